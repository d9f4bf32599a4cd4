package diff_test

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/proof/inline"
)

const source = `message M { int32 id = 1; string name = 2; bytes load = 3; }`

func changes(t *testing.T, a, b iter.Seq2[int, *dynamic.Message], options ...inspect.Option) (lines []string) {
	t.Helper()
	for c, err := range inspect.DiffStreams(a, b, options...) {
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fmt.Sprintf("%d %d %v", c.OldRecord, c.NewRecord, c))
	}
	return lines
}

func TestRecordsAreAlignedAsElementsAre(t *testing.T) {
	typ := inline.Type(t, source)
	// Each word is an id of one digit, and a name.
	stream := func(words string) iter.Seq2[int, *dynamic.Message] {
		var all []*dynamic.Message
		for word := range strings.FieldsSeq(words) {
			all = append(all, inline.Text(t, typ, fmt.Sprintf("id: %s name: %q", word[:1], word[1:])))
		}
		return slices.All(all)
	}
	byID, inAnyOrder := inspect.Key(".", "id"), inspect.Unordered(".")
	for _, c := range []struct {
		a, b    string
		options []inspect.Option
		want    []string
	}{
		{"1a 2b 3c", "1a 3c", nil, []string{`1 -1 - .: { id: 2, name: "b" }`}},
		{"1a 2b 3c", "2x 3c 4d", nil, []string{`0 -1 - .: { id: 1, name: "a" }`, `1 0 ~ name: "b" → "x"`, `-1 2 + .: { id: 4, name: "d" }`}},
		{"1a 2b 3c", "2y 3z", []inspect.Option{inspect.Ignore("name")}, []string{`0 -1 - .: { id: 1, name: "a" }`}},
		{"1a 2b 3c", "3c 1a 2b", []inspect.Option{inAnyOrder}, nil},
		{"1a 1a 2b", "2b 1a", []inspect.Option{inAnyOrder}, []string{`1 -1 - .: { id: 1, name: "a" }`}},
		{"1a 2b 3c", "3x 1a 2b", []inspect.Option{byID}, []string{`2 0 ~ name: "c" → "x"`, `-1 -1 ~ .: reordered (1 of 3 moved)`}},
		{"1a 2b 3c", "3x 1a 2b", []inspect.Option{byID, inAnyOrder}, []string{`2 0 ~ name: "c" → "x"`}},
		{"", "1a", nil, []string{`-1 0 + .: { id: 1, name: "a" }`}},
	} {
		if got := changes(t, stream(c.a), stream(c.b), c.options...); !slices.Equal(got, c.want) {
			t.Errorf("%s to %s: got %q, want %q", c.a, c.b, got, c.want)
		}
	}
}

func TestStreamsStayInStepFromWindowToWindow(t *testing.T) {
	const records = 1000
	typ := inline.Type(t, source)
	template := typ.NewBuilder().SetField("load", make([]byte, 50_000))
	without := func(every int, name string) iter.Seq2[int, *dynamic.Message] {
		return func(yield func(int, *dynamic.Message) bool) {
			for id := 1; id <= records; id++ {
				m, _ := template.SetField("id", id).SetField("name", name).Build()
				if id%every != 0 && !yield(id, m) {
					return
				}
			}
		}
	}
	// One stream lacks 10 records that the other has, and the other 6.
	lines := changes(t, without(97, "a"), without(150, "b"), inspect.Ignore("name"))
	if all := strings.Join(lines, "\n"); len(lines) != 16 || strings.Count(all, " + .") != 10 || strings.Count(all, " - .") != 6 {
		t.Errorf("got %s", all)
	}
}
