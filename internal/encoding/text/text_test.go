package text

import (
	"slices"
	"testing"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// The tests use a well-known type, which every schema has. The bytes are those of protoc --encode,
// and the text that of protoc --decode.
var location, _ = wire.NewSchema(nil).Exact("google.protobuf.SourceCodeInfo.Location")

const (
	data    = "\x0a\x02\x01\x10\x1a\x02a\n"
	printed = "path: 1\npath: 16\nleading_comments: \"a\\n\"\n"
)

func TestEachSpellingReadsAsTheSameBytes(t *testing.T) {
	for _, document := range []string{
		printed,
		`path: [1, 0x10], leading_comments: 'a' "\012";`,
		"path: 1 # one\nleading_comments: \"\\x61\\n\" path: 020",
	} {
		if got, _, err := Read(location, []byte(document), wire.Top, encoding.ReadOptions{}); string(got) != data {
			t.Errorf("%q reads as %q, %v", document, got, err)
		}
	}
}

func TestEachEncodingIsWrittenAsTheSameText(t *testing.T) {
	for _, encoded := range []string{data, "\x08\x01\x1a\x01z\x08\x10\x1a\x02a\n"} {
		if got, err := Write(nil, new(tree.Root(location, []byte(encoded), wire.Top)), encoding.WriteOptions{}); string(got) != printed {
			t.Errorf("%q is written as %q, %v", encoded, got, err)
		}
	}
}

func TestFieldsHaveTheirOffsets(t *testing.T) {
	var got []encoding.Item
	Fields([]byte("a: 1; # c\nb { c: 2 }"), func(item encoding.Item) { got = append(got, item) })
	want := []encoding.Item{{Name: "a", NameEnd: 1, Value: 3, End: 4, Separator: 4}, {Name: "b", Start: 10, NameEnd: 11, Value: 12, End: 20}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAHashInAStringIsNoComment(t *testing.T) {
	for piece, want := range map[string]bool{`a: "#"`: false, `a: "\"#"`: false, `a: '"' # c`: true, `a: "\\" # c`: true} {
		if HasComment([]byte(piece)) != want {
			t.Errorf("%s: want %v", piece, want)
		}
	}
}

func TestLooseEnumsAreReadAndNotKeptUnread(t *testing.T) {
	field, _ := wire.NewSchema(nil).Exact("google.protobuf.Field")
	for _, keep := range []bool{false, true} {
		got, _, err := Read(field, []byte("kind: String"), wire.Top, encoding.ReadOptions{LooseEnums: true, KeepLayout: keep})
		if string(got) != "\x08\x09" {
			t.Errorf("got %q, %v", got, err)
		}
	}
	if got, _, err := Read(field, []byte("kind: String"), wire.Top, encoding.ReadOptions{}); err == nil {
		t.Errorf("a strict reading gives %q", got)
	}
}
