package layout

import (
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file matches the elements of an edited list with those in the document.

// pair returns the elements of the list f with their origins. That is f's excerpt if it has one, and otherwise all
// the elements.
func (s *splicer) pair(e *elements, f field) (x *excerpt, err error) {
	if f.excerpt != nil {
		return f.excerpt, nil
	}
	x = &excerpt{before: valuesOf(f.was, f.before.data), after: valuesOf(f.is, f.after.data), place: f.place}
	if f.place.stateOf() == cleared {
		x.origins = slices.Repeat([]int{inserted}, len(x.after))
		return x, nil
	}
	x.place = &leaves[f.place.asWhole()][0]
	x.origins, err = s.pairEquals(e, f.Field, x.before, x.after, x.place.state)
	return x, err
}

// pairEquals pairs each element of a replaced list with an old element that equals it. It fails if an old element
// has comments and its pairing is only a guess.
func (s *splicer) pairEquals(e *elements, f *wire.Field, before, after []value, state state) ([]int, error) {
	// equal has the indexes of the old elements that have the same value. paired counts those that have a partner
	// so far.
	type equal struct {
		indexes []int
		paired  int
	}
	byValue, equals := map[identity]*equal{}, make([]*equal, len(before))
	for i, v := range before {
		id := identityOf(f, v)
		if byValue[id] == nil {
			byValue[id] = new(equal)
		}
		equals[i] = byValue[id]
		equals[i].indexes = append(equals[i].indexes, i)
	}
	origins, paired := slices.Repeat([]int{inserted}, len(after)), make([]bool, len(before))
	for j, v := range after {
		if old := byValue[identityOf(f, v)]; old != nil && old.paired < len(old.indexes) {
			origins[j] = old.indexes[old.paired]
			paired[origins[j]] = true
			old.paired++
		}
	}
	// If some elements have gone and others have come, any of them may have been changed.
	mayHaveChanged := state == mixed || slices.Contains(origins, inserted) && slices.Contains(paired, false)
	for i, old := range equals {
		stays := i < len(origins) && origins[i] == i
		oneOfFewer := 0 < old.paired && old.paired < len(old.indexes)
		isGuess := oneOfFewer || mayHaveChanged && !stays
		if isGuess && len(after) > 0 && s.hasComments(e, i) {
			return nil, errs.New(errs.ErrValue, "the list was replaced as a whole, so there is no telling which new element the comments of element %d belong to. "+
				"Change its elements one by one, or clear it first to drop them with their comments", i)
		}
	}
	if isInOrder(origins) {
		// A new element takes the spelling of an old one that has gone from its place.
		next := 0
		for j := range origins {
			if origins[j] == inserted && next < len(before) && !paired[next] {
				origins[j] = next
			}
			next = max(next, origins[j]+1)
		}
	}
	return origins, nil
}

// identity is the same for equal values of one field.
type identity struct {
	bits uint64
	data string
}

func identityOf(f *wire.Field, v value) identity {
	if f.Message != nil {
		v.data = f.Message.EqualityKey(v.data)
	}
	return identity{v.bits, strs.UnsafeString(v.data)}
}

// isInOrder reports whether the elements that come from the document are still in the document's order.
func isInOrder(origins []int) bool {
	last := inserted
	for _, origin := range origins {
		if origin != inserted && origin < last {
			return false
		}
		last = max(last, origin)
	}
	return true
}
