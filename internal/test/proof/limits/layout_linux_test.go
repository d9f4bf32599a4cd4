package limits

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
)

func TestAnEditPaysLittleForAListThatItLeaves(t *testing.T) {
	const size = 40 * million
	// Each document is its head, 40 MB of its unit and its tail. The edit gives it another tail.
	edits := func(format dynamic.Format, head, unit, tail, newTail string) func(*testing.T) {
		return func(t *testing.T) {
			document := slices.Concat([]byte(head), bytes.Repeat([]byte(unit), size/len(unit)), []byte(tail))
			var out []byte
			_, allocated := measure(func() {
				m := must(named("All").Decode(format, document, dynamic.KeepLayout(), dynamic.Lend()))
				out = must(must(m.ToBuilder().SetField("one_leaf.id", 2).Build()).Encode(format))
			})
			kept := len(document) - len(tail)
			if !bytes.Equal(out[:kept], document[:kept]) || string(out[kept:]) != newTail {
				t.Errorf("the result ends in %q", out[kept-len(unit):])
			}
			// That is the result, and the message in binary: as read and as edited.
			if allocated > 2*size {
				t.Errorf("allocated %d bytes for a document of %d", allocated, len(document))
			}
		}
	}
	capped(t, map[string]func(*testing.T){
		"JSON":             edits(dynamic.JSON, `{"manyInt32": [`, "7, ", `7]}`, `7], "oneLeaf": {"id": 2}}`),
		"text in brackets": edits(dynamic.Text, "many_int32: [", "7, ", "7]\n", "7]\none_leaf {\n  id: 2\n}\n"),
		"text in lines":    edits(dynamic.Text, "", "many_int32: 7\n", "", "one_leaf {\n  id: 2\n}\n"),
	})
}

func TestAnEditPaysLittleForTheRestOfItsList(t *testing.T) {
	const size = 10 * million
	tests := map[string]func(*testing.T){}
	// Each document is its head, 10 MB of elements that are 7 with separators between, and its tail.
	for form, d := range map[string]struct {
		format                dynamic.Format
		head, separator, tail string
	}{
		"JSON":             {dynamic.JSON, `{"manyInt32": [`, ", ", "]}"},
		"text in brackets": {dynamic.Text, "many_int32: [", ", ", "]\n"},
		"text in lines":    {dynamic.Text, "many_int32: ", "\nmany_int32: ", "\n"},
	} {
		half := size / 2 / len("7"+d.separator)
		around := func(middle ...string) []byte {
			front, back := strings.Repeat("7"+d.separator, half), strings.Repeat(d.separator+"7", half)
			return []byte(d.head + front + strings.Join(middle, d.separator) + back + d.tail)
		}
		middle := fmt.Sprintf("many_int32[%d]", half)
		edits := func(edit func(*dynamic.Builder) *dynamic.Builder, want func() []byte) func(*testing.T) {
			return func(t *testing.T) {
				document := around("1", "2")
				m := must(named("All").Decode(d.format, document, dynamic.KeepLayout(), dynamic.Lend()))
				edited := must(edit(m.ToBuilder()).Build())
				var out []byte
				_, allocated := measure(func() { out = must(edited.Encode(d.format)) })
				if !bytes.Equal(out, want()) {
					t.Error("the result is not the document with that one edit")
				}
				// That is the result, and the message in binary: as edited and as read back.
				if allocated > 2*size {
					t.Errorf("allocated %d bytes for a document of %d", allocated, len(document))
				}
			}
		}
		tests[form+", append"] = edits(
			func(b *dynamic.Builder) *dynamic.Builder { return b.AddRepeatedField("many_int32", 3) },
			func() []byte {
				return append(bytes.TrimSuffix(around("1", "2"), []byte(d.tail)), d.separator+"3"+d.tail...)
			})
		tests[form+", change"] = edits(
			func(b *dynamic.Builder) *dynamic.Builder { return b.SetField(middle, 3) },
			func() []byte { return around("3", "2") })
		tests[form+", removal"] = edits(
			func(b *dynamic.Builder) *dynamic.Builder { return b.ClearField(middle) },
			func() []byte { return around("2") })
	}
	capped(t, tests)
}

func TestCommentsFollowInLinearTime(t *testing.T) {
	commented := func(n int) (*dynamic.Builder, []int) {
		var document strings.Builder
		values := make([]int, n)
		for i := range values {
			values[i] = i
			fmt.Fprintf(&document, "many_int32: %d # %[1]d\n", i)
		}
		return must(named("All").Decode(dynamic.Text, []byte(document.String()), dynamic.KeepLayout())).ToBuilder(), values
	}
	firstLine := func(b *dynamic.Builder) string {
		line, _, _ := bytes.Cut(must(must(b.Build()).Encode(dynamic.Text)), []byte{'\n'})
		return string(line)
	}
	capped(t, map[string]func(*testing.T){
		"reversed": func(t *testing.T) {
			linear(t, million/20, func(n int, stage func(func())) {
				b, values := commented(n)
				slices.Reverse(values)
				stage(func() {
					equal(t, firstLine(b.SetField("many_int32", values)), fmt.Sprintf("many_int32: %d # %[1]d", n-1))
				})
			})
		},
		"every other one removed": func(t *testing.T) {
			linear(t, million/50, func(n int, stage func(func())) {
				b, _ := commented(n)
				stage(func() {
					for i := range n / 2 {
						b.ClearField(must(b.Type().Path("many_int32[?]", i)))
					}
					equal(t, firstLine(b), "many_int32: 1 # 1")
				})
			})
		},
	})
}
