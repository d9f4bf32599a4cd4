package inspect_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

func field(number protowire.Number, contents string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), contents))
}

func varint(value uint64) string { return string(protowire.AppendVarint([]byte{0x08}, value)) }

func TestShowWithoutASchema(t *testing.T) {
	for data, want := range map[string]string{
		field(1, "hi"):                               `1: "hi" (or a message)`,
		field(1, ""):                                 `1: ""`,
		field(1, "crème\n"):                          `1: "crème\n"`,
		field(1, "a\u202eb"):                         `1: "a\342\200\256b"`,
		field(1, "\xff\x00"):                         `1: 0xff00`,
		field(1, "\x01\x02\x03"):                     `1: 0x010203 (varints 1, 2, 3)`,
		field(1, "\x00\x00\x80\x3f\x00\x00\x20\xc0"): `1: 0x0000803f000020c0 (floats 1, -2.5)`,
		// All of this is printable, but it is a message with a string of 32 bytes.
		field(2, field(1, strings.Repeat("x", 32))): `2 { 1: "` + strings.Repeat("x", 32) + `" (or a message) } (or text)`,
		// A trace id that happens to parse, as the fields 13, 426 and 946.
		field(1, "\x68\x46\xd1\x1a\x67\x1d\x9d\x1d\x8b\xb9\x57\x52\x90\x3b\xb1\x3e"): `1: 0x6846d11a671d9d1d8bb95752903bb13e`,
		varint(3):                          `1: 3 (sint -2)`,
		varint(1<<64 - 1):                  `1: -1 (unsigned 18446744073709551615)`,
		varint(1700000000000):              `1: 1700000000000 (2023-11-14T22:13:20Z)`,
		"\x0d\x07\x00\x00\x00":             `1: 7 (fixed32)`,
		"\x0d\x00\x00\x00\x40":             `1: 2.0 (fixed32 1073741824)`,
		"\x0b\x10\x00\x0c":                 `1 { 2: 0 }`,
		varint(1) + "\x10\x00" + varint(2): "1[*]: [1, 2]\n2: 0",
	} {
		if got := shown(t, must(inspect.Raw([]byte(data)))); got != want+"\n" {
			t.Errorf("%x:\n got %swant %s", data, got, want)
		}
	}
}

func TestShowSaysHowMuchItHides(t *testing.T) {
	b := loadType().NewBuilder().SetField("route", strings.Repeat("é", 1024)).SetField("photo", make([]byte, 3<<20)).
		SetField("levels", make([]float32, 5000))
	for i := range 1000 {
		b.AddRepeatedField("crates", map[string]any{"label": "pears"}).SetField(fmt.Sprintf(`counts["%03d"]`, i), i)
	}
	m := must(b.Build())
	short, full := shown(t, m), shown(t, m, inspect.Full())
	if lines := strings.Count(short, "\n"); lines > 200 {
		t.Errorf("the short view has %d lines", lines)
	}
	crates, counts := strings.Count(short, "crates["), strings.Count(short, "counts[")
	for _, want := range []string{
		`é"… (2.0 KiB)`, "00… (3.0 MiB)", "… 4,952 more]",
		fmt.Sprintf("… %d more of crates (", 1000-crates), fmt.Sprintf("… %d more of counts\n", 1000-counts),
	} {
		if !strings.Contains(short, want) {
			t.Errorf("the short view lacks %q:\n%s", want, short)
		}
	}
	if strings.Contains(full, "…") || strings.Count(full, "crates[") != 1000 || strings.Count(full, "é") != 1024 || len(full) < 6<<20 {
		t.Errorf("the full view, of %d bytes, lacks something", len(full))
	}
}

func TestShowFoldsWhatIsTooDeep(t *testing.T) {
	got := shown(t, text(strings.Repeat(`route: "r" tags: "t" next {`, 90)+strings.Repeat("}", 90)))
	if lines := strings.Count(got, "\n"); lines > 200 || lines < 190 || !strings.Contains(got, "next { … ") {
		t.Errorf("got %d lines:\n%s", lines, got)
	}
}

func TestShowMasksSecretsUnlessFull(t *testing.T) {
	const load = "type.googleapis.com/yard.Load"
	for _, m := range []*dynamic.Message{
		text(`next {password: "hunter2"}`),
		text(`sealed {label: "hunter2"}`),
		text(`extra {[` + load + `] {password: "hunter2"}}`),
	} {
		if got := shown(t, m); strings.Contains(got, "hunter2") || !strings.Contains(got, "[REDACTED]") {
			t.Errorf("got %s", got)
		}
		if got := shown(t, m, inspect.Full()); !strings.Contains(got, "hunter2") {
			t.Errorf("in full, got %s", got)
		}
	}
	damaged := binary(field(4, field(1, load)+field(2, field(7, "hunter2")+"\xff")))
	if got := shown(t, damaged); !strings.Contains(got, "cannot be opened: byte 9") || !strings.Contains(got, "value: … (10 B)") {
		t.Errorf("got %s", got)
	}
}

type brokenWriter struct{ writes int }

var errBroken = errors.New("broken")

func (w *brokenWriter) Write([]byte) (int, error) { w.writes++; return 0, errBroken }

func TestShowStopsAtAFailedWrite(t *testing.T) {
	var w brokenWriter
	err := inspect.Show(&w, binary(strings.Repeat(field(2, field(1, "pears")), 50000)), inspect.Full())
	if !errors.Is(err, errBroken) || w.writes != 1 {
		t.Errorf("got %v after %d writes", err, w.writes)
	}
}
