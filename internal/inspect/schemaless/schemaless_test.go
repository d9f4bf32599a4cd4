package schemaless_test

import (
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/yard"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestShowWithoutASchema(t *testing.T) {
	for data, want := range map[string]string{
		yard.Field(1, "hi"):                               `1: "hi" (or a message)`,
		yard.Field(1, ""):                                 `1: ""`,
		yard.Field(1, "crème\n"):                          `1: "crème\n"`,
		yard.Field(1, "a\u202eb"):                         `1: "a\342\200\256b"`,
		yard.Field(1, "\xff\x00"):                         `1: 0xff00`,
		yard.Field(1, "\x01\x02\x03"):                     `1: 0x010203 (varints 1, 2, 3)`,
		yard.Field(1, "\x00\x00\x80\x3f\x00\x00\x20\xc0"): `1: 0x0000803f000020c0 (floats 1, -2.5)`,
		// All of this is printable, but it is a message with a string of 32 bytes.
		yard.Field(2, yard.Field(1, strings.Repeat("x", 32))): `2 { 1: "` + strings.Repeat("x", 32) + `" (or a message) } (or text)`,
		// A trace id that happens to parse, as the fields 13, 426 and 946.
		yard.Field(1, "\x68\x46\xd1\x1a\x67\x1d\x9d\x1d\x8b\xb9\x57\x52\x90\x3b\xb1\x3e"): `1: 0x6846d11a671d9d1d8bb95752903bb13e`,
		yard.Varint(3):                               `1: 3 (sint -2)`,
		yard.Varint(1<<64 - 1):                       `1: -1 (unsigned 18446744073709551615)`,
		yard.Varint(1700000000000):                   `1: 1700000000000 (2023-11-14T22:13:20Z)`,
		"\x0d\x07\x00\x00\x00":                       `1: 7 (fixed32)`,
		"\x0d\x00\x00\x00\x40":                       `1: 2.0 (fixed32 1073741824)`,
		"\x0b\x10\x00\x0c":                           `1 { 2: 0 }`,
		yard.Varint(1) + "\x10\x00" + yard.Varint(2): "1[*]: [1, 2]\n2: 0",
	} {
		if got := yard.Shown(t, must(inspect.Raw([]byte(data)))); got != want+"\n" {
			t.Errorf("%x:\n got %swant %s", data, got, want)
		}
	}
}
