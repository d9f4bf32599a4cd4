package path

import (
	"slices"

	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// A direct path has only fields, indexes and keys, as in items[2].sku. It can be built at run time without the
// compiler, and most reads and writes follow it on a fast path, without the executor. If anything is unusual, the
// fast path falls back to the executor, which gives the result or the error.

// maxDirect bounds the steps of a direct path, so that its depth cannot overflow.
const maxDirect = 256

// directSteps returns the steps from s, if they are a direct path.
func (s *step) directSteps() []tree.Step {
	if steps, rest := s.leadingSteps(); rest.op == opEnd {
		return steps
	}
	return nil
}

// leadingSteps returns the steps from s as far as they are a direct path, and the step after those.
func (s *step) leadingSteps() (steps []tree.Step, rest *step) {
	for ; ; s = s.next {
		switch {
		case s.op == opField && len(steps) < maxDirect:
			steps = append(steps, tree.Step{Field: s.field})
		case s.op == opElement:
			steps[len(steps)-1] = tree.ElementStep(steps[len(steps)-1].Field, s.index)
		case s.op == opEntry:
			steps[len(steps)-1] = tree.EntryStep(steps[len(steps)-1].Field, s.key)
		default:
			return steps, s
		}
	}
}

// Direct returns the steps of the path, if it is a direct path from the type t. It returns nil for any other path,
// and for one that needs the executor because it has a Report or KeepOneofs. p may be nil.
func (p *Program) Direct(t *wire.Table) []tree.Step {
	if p == nil || p.table != t || p.report != nil || p.recipe.KeepOneofs {
		return nil
	}
	return p.direct
}

// IsDirect reports whether steps are a direct path from a message of the type t.
func IsDirect(t *wire.Table, steps []tree.Step) bool {
	for i := range steps {
		if steps[i].As != nil || steps[i].Field.Parent == nil {
			return false
		}
	}
	return len(steps) > 0 && len(steps) <= maxDirect && steps[0].Field.Parent == t
}

// newDirect is the inverse of directSteps.
func newDirect(t *wire.Table, recipe *recipe, report *Report, steps []tree.Step) *Program {
	s := &step{op: opEnd, place: placeOf(&steps[len(steps)-1])}
	for _, at := range slices.Backward(steps) {
		switch at.Select {
		case tree.Element:
			s = &step{op: opElement, place: placeOf(&at), index: at.Index(), next: s}
		case tree.Entry:
			s = &step{op: opEntry, place: placeOf(&at), key: at.Key, next: s}
		}
		s = &step{op: opField, place: place{at.Field, at.Field.Repeated}, next: s}
	}
	p := &Program{table: t, first: s, direct: steps, recipe: recipe, report: report}
	p.self = p
	return p
}

// Peeked is the result of Peek.
type Peeked uint8

const (
	// Undecided leaves the read to the executor.
	Undecided Peeked = iota
	// Missing is an element or a key that is not there.
	Missing
	// Unset is a place that reads as its default.
	Unset
	// Set is a place that has a value, or a whole list or map.
	Set
)

// Found reports whether there is a value.
func (k Peeked) Found() bool { return k == Unset || k == Set }

// Peek turns the message v into the value that a direct path names. Unless the result is Found, v is left in no
// useful state.
func Peek(v *tree.Value, steps []tree.Step) Peeked {
	if len(steps) == 0 {
		return Undecided
	}
	set := false
	for i := range steps {
		at := &steps[i]
		if set = v.Enter(at.Field); at.Select != tree.Field && !enterItem(v, at.Key) {
			return Missing
		}
	}
	return Entered(v, set)
}

// Entered returns the result of a Peek that has ended at v.
func Entered(v *tree.Value, set bool) Peeked {
	switch {
	case v.Depth.Level > v.Depth.Limit:
		return Undecided
	case set:
		return Set
	}
	return Unset
}

// enterItem turns a list or a map into one of its values, if it has that.
func enterItem(v *tree.Value, key wire.Key) bool {
	switch i := int(key.Bits); {
	case v.Field.IsMap():
		return v.EnterEntry(key)
	case i < 0:
		return v.EnterElement(i + v.Len())
	default:
		return v.EnterElement(i)
	}
}

// placeOf returns the type of what a step of a direct path leads to.
func placeOf(at *tree.Step) place {
	if at.Select == tree.Field {
		return place{at.Field, at.Field.Repeated}
	}
	return place{field: at.Field.Element()}
}
