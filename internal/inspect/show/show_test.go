package show_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/yard"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestShowSaysHowMuchItHides(t *testing.T) {
	b := yard.Type().NewBuilder().SetField("route", strings.Repeat("é", 1024)).SetField("photo", make([]byte, 3<<20)).
		SetField("levels", make([]float32, 5000))
	for i := range 1000 {
		b.AddRepeatedField("crates", map[string]any{"label": "pears"}).SetField(fmt.Sprintf(`counts["%03d"]`, i), i)
	}
	m := must(b.Build())
	short, full := yard.Shown(t, m), yard.Shown(t, m, inspect.Full())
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
	got := yard.Shown(t, yard.Text(strings.Repeat(`route: "r" tags: "t" next {`, 90)+strings.Repeat("}", 90)))
	if lines := strings.Count(got, "\n"); lines > 200 || lines < 190 || !strings.Contains(got, "next { … ") {
		t.Errorf("got %d lines:\n%s", lines, got)
	}
}

func TestShowMasksSecretsUnlessFull(t *testing.T) {
	const load = "type.googleapis.com/yard.Load"
	for _, m := range []*dynamic.Message{
		yard.Text(`next {password: "hunter2"}`),
		yard.Text(`sealed {label: "hunter2"}`),
		yard.Text(`extra {[` + load + `] {password: "hunter2"}}`),
	} {
		if got := yard.Shown(t, m); strings.Contains(got, "hunter2") || !strings.Contains(got, "[REDACTED]") {
			t.Errorf("got %s", got)
		}
		if got := yard.Shown(t, m, inspect.Full()); !strings.Contains(got, "hunter2") {
			t.Errorf("in full, got %s", got)
		}
	}
	damaged := yard.Binary(yard.Field(4, yard.Field(1, load)+yard.Field(2, yard.Field(7, "hunter2")+"\xff")))
	if got := yard.Shown(t, damaged); !strings.Contains(got, "cannot be opened: byte 9") || !strings.Contains(got, "value: … (10 B)") {
		t.Errorf("got %s", got)
	}
}

type brokenWriter struct{ writes int }

var errBroken = errors.New("broken")

func (w *brokenWriter) Write([]byte) (int, error) { w.writes++; return 0, errBroken }

func TestShowStopsAtAFailedWrite(t *testing.T) {
	var w brokenWriter
	err := inspect.Show(&w, yard.Binary(strings.Repeat(yard.Field(2, yard.Field(1, "pears")), 50000)), inspect.Full())
	if !errors.Is(err, errBroken) || w.writes != 1 {
		t.Errorf("got %v after %d writes", err, w.writes)
	}
}
