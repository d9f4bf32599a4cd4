package schemaless_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/test/yard"
	"github.com/dynpb/dynpb/internal/wire"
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

// Package wire reads a Message without checks, so each must be one to protobuf-go too.
func TestWhatIsJudgedAMessageParses(t *testing.T) {
	// These are tags of each wire type, small lengths, and the makings of long varints.
	const alphabet = "\x00\x01\x02\x08\x09\x0a\x0b\x0c\x0d\x0e\x14\x7f\x80\x8a\xff"
	random, messages := rand.New(rand.NewPCG(1, 2)), 0
	for range 300_000 {
		f := schemaless.Field{Type: protowire.BytesType, Data: make([]byte, 1+random.IntN(12))}
		for i := range f.Data {
			f.Data[i] = alphabet[random.IntN(len(alphabet))]
		}
		if f.Kind(wire.Top) != schemaless.Message {
			continue
		}
		messages++
		if err := proto.Unmarshal(f.Data, new(emptypb.Empty)); err != nil {
			t.Fatalf("%x: %v", f.Data, err)
		}
	}
	if messages < 1000 {
		t.Errorf("only %d were judged messages", messages)
	}
}
