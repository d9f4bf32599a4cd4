package protofile

import (
	"strings"
	"testing"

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
