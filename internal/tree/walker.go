package tree

import (
	"sync"

	"github.com/dynpb/dynpb/internal/wire"
)

// This file is the walker: the one way to visit all that a message holds, by what it means. It reads
// the message's encoding, so it passes over shadowed records and joins the parts of a split message.
// Work that needs the records as they are written, such as to measure them or to infer a schema, reads those itself.

// Place is where a walk stands. It is reused for each step, and must only be read.
type Place struct {
	// Value is a single value, or a whole list or map. Its Node is nil.
	Value
	// Steps leads here from the value that the walk began at.
	Steps []Step
	// From is the depth of that value.
	From wire.Depth
	// Run is where a whole list or map lies in Data, which is then the message that holds it.
	Run *wire.Run

	skip, scanned, unpacked bool
	// layout is valid once scanned is set, and the other three once unpacked is.
	layout   wire.Layout
	inner    *wire.Table
	payload  []byte
	unopened error

	yield func(*Place) bool
	// runs and entries are stacks, with a stretch for each message and each map that is being walked.
	runs    []wire.Run
	entries []wire.Entry
}

// walkMemory is what a walk starts with. To allocate it would take as long as to walk a small message.
type walkMemory struct {
	Place
	steps   [8]Step
	entries [32]wire.Entry
}

var walkMemories = sync.Pool{New: func() any { return &walkMemory{Place: Place{runs: make([]wire.Run, 0, 64)}} }}

// Walk yields the single value v and then every value that is set in it, each before those inside it:
// fields by number, a whole list and then its elements, a whole map and then its values by key, and an
// Any and then its payload. An Any that cannot be opened is walked as its two fields.
func (v *Value) Walk(yield func(*Place) bool) {
	m := walkMemories.Get().(*walkMemory)
	m.Place = Place{yield: yield, From: v.Depth, Steps: m.steps[:0], runs: m.runs[:0], entries: m.entries[:0]}
	m.single(v.Field, v.Bits, v.Bytes(), v.Depth)
	m.Place, m.steps = Place{runs: m.runs}, [8]Step{}
	walkMemories.Put(m)
}

// Messages is Walk that yields only the messages.
func (v *Value) Messages(yield func(*Place) bool) {
	v.Walk(func(p *Place) bool {
		if p.Field.Element().Class != wire.Message {
			p.Skip()
		}
		return !p.IsMessage() || yield(p)
	})
}

// Skip makes the walk pass over all that is inside this place.
func (p *Place) Skip() { p.skip = true }

// IsItem reports whether the place is an element of a list or a value of a map.
func (p *Place) IsItem() bool {
	n := len(p.Steps)
	return n > 0 && (p.Steps[n-1].Select == Element || p.Steps[n-1].Select == Entry)
}

// Layout returns the layout of the message at this place. The walk goes on to use it, so it costs nothing.
func (p *Place) Layout() *wire.Layout {
	if !p.scanned {
		p.layout, p.scanned = p.Table().Scan(p.Data, p.runs[len(p.runs):]), true
	}
	return &p.layout
}

// Unopened says why the Any at this place cannot be opened. It is nil at any other place.
func (p *Place) Unopened() error {
	if !p.IsMessage() || p.Table().WellKnown != wire.Any {
		return nil
	}
	if !p.unpacked {
		p.inner, p.payload, p.unopened = p.Table().Unpack(p.Data, p.Depth)
		p.unpacked = true
	}
	return p.unopened
}

// The methods below return false once the walk has been stopped. They set a step's fields one by one,
// since to build a Step and copy it takes a tenth of a walk.

func (p *Place) visit(f *wire.Field, bits uint64, data []byte, depth wire.Depth, shape Shape) bool {
	p.Field, p.Bits, p.Data, p.Depth, p.Shape = f, bits, data, depth, shape
	p.skip, p.scanned, p.unpacked = false, false, false
	return p.yield(p)
}

func (p *Place) single(f *wire.Field, bits uint64, data []byte, depth wire.Depth) bool {
	switch {
	case !p.visit(f, bits, data, depth, Single):
		return false
	case f.Class != wire.Message || p.skip:
		return true
	case f.Message.WellKnown != wire.Any || p.Unopened() != nil || p.inner == nil:
		return p.fields(data, depth)
	}
	p.Steps = append(p.Steps, UnpackStep(f.Message, p.inner))
	more := p.single(p.inner.Self, 0, p.payload, depth.Below())
	p.Steps = p.Steps[:len(p.Steps)-1]
	return more
}

func (p *Place) fields(b []byte, depth wire.Depth) bool {
	base, level, runs := len(p.runs), len(p.Steps), p.Layout().Runs
	p.runs = reserve(p.runs, len(runs))
	p.Steps = append(p.Steps, Step{})
	for i := range runs {
		run := &runs[i]
		f := run.Field
		step := &p.Steps[level]
		step.Field, step.Select, step.Key.Bits, step.Key.Text = f, Field, 0, ""
		if !f.Repeated {
			if bits, data := run.Value(b); !p.single(f, bits, data, depth.In(f)) {
				return false
			}
			continue
		}
		p.Run = run
		if !p.visit(f, 0, b, depth, Whole) || !p.skip && !p.items(run, b, depth.In(f)) {
			return false
		}
	}
	p.runs, p.Steps = p.runs[:base], p.Steps[:level]
	return true
}

func (p *Place) items(run *wire.Run, b []byte, depth wire.Depth) bool {
	f, level, c := run.Field, len(p.Steps)-1, run.Elements(b)
	if f.IsMap() {
		base := len(p.entries)
		entries := c.Entries(p.entries[base:])
		p.entries = reserve(p.entries, len(entries))
		for i := range entries {
			e, step := &entries[i], &p.Steps[level]
			step.Select, step.Key.Bits, step.Key.Text = Entry, e.Key.Bits, e.Key.Text
			if !p.single(f.Value, e.Bits, e.Data, depth) {
				return false
			}
		}
		p.entries = p.entries[:base]
		return true
	}
	p.Steps[level].Select = Element
	for i := uint64(0); c.Next(); i++ {
		p.Steps[level].Key.Bits = i
		if !p.single(f, c.Bits, c.Data, depth) {
			return false
		}
	}
	return true
}

// reserve claims the n items that have just been built past the end of a stack. If they did not fit there,
// they have memory of their own, and the stack gets more room for the next time.
func reserve[T any](stack []T, n int) []T {
	const mostRoom = 1 << 10
	switch size := len(stack) + n; {
	case size <= cap(stack):
		return stack[:size]
	case n <= mostRoom:
		return make([]T, len(stack), 2*size)
	}
	return stack
}
