package path

import (
	"slices"
	"sync"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// A direct path has only fields, indexes and keys. It can be made at run time with no
// compiler, and most reads and writes can follow it with no executor. Whenever anything is
// amiss they give way, and the executor has the last word.

// maxDirect bounds the steps of a direct path, so that its depth cannot overflow.
const maxDirect = 256

// directSteps returns the steps from s, if they are a direct path.
func (s *step) directSteps() (steps []tree.Step) {
	for ; len(steps) <= maxDirect; s = s.next {
		switch s.op {
		case opEnd:
			return steps
		case opField:
			steps = append(steps, tree.Step{Field: s.field})
		case opElement:
			steps[len(steps)-1] = tree.ElementStep(steps[len(steps)-1].Field, s.index)
		case opEntry:
			steps[len(steps)-1] = tree.EntryStep(steps[len(steps)-1].Field, s.key)
		default:
			return nil
		}
	}
	return nil
}

// start returns the path's first step. One that was made at run time gets its steps here.
func (p *Program) start() *step {
	if p.first != nil {
		return p.first
	}
	size := len(p.direct) + 1
	for i := range p.direct {
		if p.direct[i].Select != tree.Field {
			size++
		}
	}
	memory := p.scratch
	if cap(memory.chain) < size {
		memory.chain = make([]step, size)
	}
	steps, next := memory.chain[:size], 0
	add := func(op op, to place) *step {
		s := &steps[next]
		s.op, s.place, s.next = op, to, nil
		next++
		if next < size {
			s.next = &steps[next]
		}
		return s
	}
	var s *step
	for i := range p.direct {
		at := &p.direct[i]
		s = add(opField, place{at.Field, at.Field.Repeated})
		switch at.Select {
		case tree.Element:
			s = add(opElement, place{field: at.Field})
			s.index = at.Index()
		case tree.Entry:
			s = add(opEntry, place{field: at.Field.Value})
			s.key = at.Key
		}
	}
	add(opEnd, s.place)
	return &steps[0]
}

// plainRecipe is that of a path without options.
var plainRecipe recipe

// Along returns the path of a match's steps, which may come from another load of t.
func Along(t *wire.Table, steps []tree.Step) (*Program, error) {
	if len(steps) > 0 && steps[0].Field.Parent != nil && steps[0].Field.Parent.Name() != t.Name() {
		err := errs.New(errs.ErrPath, "the match was found in %s, not in %s", steps[0].Field.Parent.Name(), t.Name())
		return nil, errs.PrependPath(err, tree.PathOf(steps))
	}
	indirect := func(at tree.Step) bool { return at.As != nil || at.Field.Parent == nil }
	if len(steps) == 0 || len(steps) > maxDirect || steps[0].Field.Parent != t || slices.ContainsFunc(steps, indirect) {
		return Compile(t, tree.PathOf(steps), nil)
	}
	return newDirect(t, &plainRecipe, nil, steps), nil
}

// scratch is the memory of a path that is made at run time, for one use.
type scratch struct {
	Program
	chain []step
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func newDirect(t *wire.Table, recipe *recipe, report *Report, steps []tree.Step) *Program {
	s := scratches.Get().(*scratch)
	s.scratch, s.table, s.recipe, s.report = s, t, recipe, report
	s.direct = append(s.direct[:0], steps...)
	return &s.Program
}

// Release lets the memory of a path from Along or At serve again. To any other it does nothing.
func (p *Program) Release() {
	if p.scratch != nil {
		scratches.Put(p.scratch)
	}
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

// PeekField is Peek for the path of one field.
func PeekField(v *tree.Value, f *wire.Field) Peeked {
	switch set := v.Enter(f); {
	case v.Depth.Level > v.Depth.Limit:
		return Undecided
	case set:
		return Set
	}
	return Unset
}

// Peek turns the message v into the value that a direct path names. Unless that is Found,
// v is left in no useful state.
func (p *Program) Peek(v *tree.Value) Peeked {
	if p.report != nil {
		return Undecided
	}
	if len(p.direct) == 1 && p.direct[0].Select == tree.Field {
		return PeekField(v, p.direct[0].Field)
	}
	return peek(v, p.direct)
}

func peek(v *tree.Value, steps []tree.Step) Peeked {
	result := Undecided
	for i := range steps {
		at := &steps[i]
		switch set := v.Enter(at.Field); {
		case at.Select != tree.Field:
			result = peekItem(v, at.Key)
		case set:
			result = Set
		default:
			result = Unset
		}
		if result == Missing {
			return Missing
		}
	}
	if v.Depth.Level > v.Depth.Limit {
		return Undecided
	}
	return result
}

// peekItem turns a list or a map into one of its values.
func peekItem(v *tree.Value, key wire.Key) Peeked {
	var ok bool
	switch i := int(key.Bits); {
	case v.Field.IsMap():
		ok = v.EnterEntry(key)
	case i < 0:
		*v, ok = v.At(i + v.Len())
	default:
		*v, ok = v.At(i)
	}
	if !ok {
		return Missing
	}
	return Set
}

// lastStep returns the last step of a direct path that a write cannot fail to match, with the
// depth of a value there. The path's elements exist, and the write creates the rest as it goes.
// For any other path it returns nil.
func (p *Program) lastStep(a *tree.Anchor) (last *tree.Step, depth wire.Depth) {
	depth = a.Depth
	var toElement []tree.Step
	for i := range p.direct {
		last = &p.direct[i]
		// A report is told which member of a oneof is lost.
		if last.Select == tree.Element && last.Index() < 0 || p.report != nil && last.Field.Oneof != nil {
			return nil, depth
		}
		if last.Select == tree.Element {
			toElement = p.direct[:i+1]
		}
		if last.Select != tree.Field || !last.Field.Repeated {
			depth = depth.In(last.Field)
		}
	}
	if depth.Level > depth.Limit || toElement != nil && !exists(a, toElement) {
		return nil, depth
	}
	return last, depth
}

func exists(a *tree.Anchor, way []tree.Step) bool {
	v, err := a.Value()
	return err == nil && peek(&v, way) == Set
}

// placeOf returns the type of what a step of a direct path leads to.
func placeOf(at *tree.Step) place {
	if at.Select == tree.Field {
		return place{at.Field, at.Field.Repeated}
	}
	return place{field: at.Field.Element()}
}
