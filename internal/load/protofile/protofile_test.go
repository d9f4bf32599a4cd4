package protofile

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

func TestSkim(t *testing.T) {
	const text = `
		// import "comment.proto";
		import public "a/" 'b\x2eproto';
		option (o) = { import: "x" message { a: "};" } };
		message Outer {
			optional message field = 1 [(p) = { message: [Q] }];
			oneof o { group Lid = 2 { /* message No {} */ } }
			export message Inner { int32 broken = }
		}
		package p . q;
		message Unclosed {`
	file := Skim([]byte(text))
	if diff := cmp.Diff([]Import{{"a/b.proto", strings.Index(text, `"a/"`)}}, file.Imports); diff != "" {
		t.Errorf("imports (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff([]string{"p.q.Outer", "p.q.Outer.Lid", "p.q.Outer.Inner", "p.q.Unclosed"}, file.Messages); diff != "" {
		t.Errorf("messages (-want +got):\n%s", diff)
	}
	for word, want := range map[string]bool{"(o)": true, "(p)": true, "Q]": true, "public": false, "Outer": false, "field": false, "Lid": false} {
		if got := file.InOption(strings.Index(text, word)); got != want {
			t.Errorf("InOption at %q = %v, want %v", word, got, want)
		}
	}
}

// FuzzSkim checks that any bytes give offsets inside the text, and names that comments have no part in.
func FuzzSkim(f *testing.F) {
	f.Add([]byte("edition = '2024'; package p; import \"a\" '\\x62'; /* \xe9 */ message M { enum E {} // }\r\n extend .M { group G = 1 [(o) = {a: \"\\ud83d\\ude00\"}] {} } }"))
	f.Add([]byte("\xff\xfes\x00e\x00r\x00v\x00i\x00c\x00e\x00 \x00S\x00{\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file := Skim(data)
		offsets := []int{file.ErrOffset, file.Edition.Start, file.Edition.End}
		for _, imp := range file.Imports {
			offsets = append(offsets, imp.Offset)
		}
		for _, offset := range offsets {
			if offset < 0 || offset > len(file.Text) {
				t.Fatalf("offset %d is outside %q", offset, file.Text)
			}
		}
		for offset := range len(file.Text) {
			if file.InCustomOption(offset) && !file.InOption(offset) {
				t.Errorf("byte %d is in a custom option, but in no option", offset)
			}
		}
		// A stray byte could make a byte order mark, and a CR a line's end, once the text before it is gone.
		if !utf8.ValidString(file.Text) || strings.ContainsAny(file.Text, "\r\ufeff") {
			return
		}
		bare := Skim([]byte(WithoutComments(file.Text)))
		if diff := cmp.Diff([][]string{file.Messages, file.Enums, file.Services}, [][]string{bare.Messages, bare.Enums, bare.Services}); diff != "" {
			t.Errorf("(-with comments +without):\n%s", diff)
		}
	})
}
