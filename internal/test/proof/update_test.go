package proof

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
)

// TestAnUpdateEqualsWritingEachPlace compares the bytes after one Update of many places with
// those after the same edits, made one at a time.
func TestAnUpdateEqualsWritingEachPlace(t *testing.T) {
	forReadable(t, 200, func(s *specimen) error {
		text, _ := newWildcardPath(s.Maker, s.want)
		if text == "" {
			return nil
		}
		// Repeating the bytes gives long lists: interleaved, and in canonical form contiguous.
		long := decode(s.typ, bytes.Repeat(s.data, 1+min(30, 20000/len(s.data))))
		contiguous := decode(s.typ, must(long.Encode(dynamic.Binary, dynamic.Canonical())))
		edited := snapshot(contiguous.ToBuilder().SetField("last", 1))
		for i, m := range []*dynamic.Message{decode(s.typ, s.data), long, contiguous, edited} {
			root := (*opaque.Message)(m).Content()
			var (
				ways     [][]tree.Step
				outcomes []any
				values   []tree.Value
			)
			must(0, must(path.Compile(root.Table(), text, nil)).Select(root, func(match tree.Packed, at path.Location) bool {
				ways, values = append(ways, at.Steps()), append(values, match.Value())
				return true
			}))
			got := encode(snapshot(m.ToBuilder().Update(text, func(match dynamic.Match) (any, error) {
				outcome := []any{dynamic.Keep, dynamic.Remove, values[s.IntN(len(values))]}[s.IntN(3)]
				if outcome == dynamic.Remove && !match.IsSet() {
					outcome = dynamic.Keep
				}
				outcomes = append(outcomes, outcome)
				if v, ok := outcome.(tree.Value); ok {
					return dynamic.Value(opaque.ValueOf(v.Pack())), nil
				}
				return outcome, nil
			})))
			if len(outcomes) != len(ways) {
				return fmt.Errorf("form %d, %s: Update has %d matches, and Select %d", i, text, len(outcomes), len(ways))
			}
			draft := tree.NewDraft(root)
			for k, way := range slices.Backward(ways) {
				e := tree.Edit{At: way[len(way)-1], Verb: tree.Clear}
				if v, ok := outcomes[k].(tree.Value); ok {
					e.Verb, e.Value = tree.Replace, v.Copied()
				} else if outcomes[k] == dynamic.Keep {
					continue
				}
				draft.Write(way[:len(way)-1], &e)
			}
			if want := draft.Value(); !bytes.Equal(got, want.Bytes()) {
				return fmt.Errorf("form %d, %s: got\n%.600x, want\n%.600x", i, text, got, want.Bytes())
			}
		}
		return nil
	})
}
