package edit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/internal/strs"
)

// tally sums the results of a file's records.
type tally struct {
	// matched and whyNot are by edit, and nil before the first record.
	matched []bool
	whyNot  []error
	// whyNotIn says which record whyNot is about, if there may be others.
	whyNotIn string
	// replacing counts the records that have lost a member of a oneof to another. lost
	// holds the names of those members, and winner is the path of the first to be set.
	replacing int64
	lost      []string
	winner    string
}

func (t *tally) add(r result) {
	if t.matched == nil {
		t.matched, t.whyNot = make([]bool, len(r.matched)), r.whyNot
	}
	for i, matched := range r.matched {
		t.matched[i] = t.matched[i] || matched
	}
	if len(r.replaced) == 0 {
		return
	}
	t.replacing++
	for _, old := range slices.Sorted(maps.Keys(r.replaced)) {
		if _, name := strs.CutLastStep(old); !slices.Contains(t.lost, name) {
			t.lost = append(t.lost, name)
		}
		t.winner = cmp.Or(t.winner, r.replaced[old])
	}
}

// warnReplaced warns that records of a stream have been turned into another kind.
func (t *tally) warnReplaced(con *console.Console, prefix string) {
	verb := "lose"
	if t.replacing == 1 {
		verb = "loses"
	}
	advice := fmt.Sprintf("To change only the records that have it, give --where 'has(%s)'", t.winner)
	// The members may differ from one element to the next, which --where cannot tell.
	if _, _, member, inElement := strs.CutLastSubscript(t.winner); inElement {
		advice = fmt.Sprintf("To change only the elements that have it, choose them with [has(%s)]", strings.TrimPrefix(member, "."))
	}
	con.Warnf("%s%s %s %s, since %s is a member of the same oneof\n  %s", prefix, strs.Count(t.replacing, "record"), verb, strings.Join(t.lost, " or "), t.winner, advice)
}
