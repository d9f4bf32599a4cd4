package inspect

import (
	"iter"
	"sync"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Walk yields m and then every value that is set in it, each before the values
// inside it: fields by number, a whole list and then its elements, a whole map
// and then its values by key, an Any and then its payload. It leaves out
// unknown fields. Break to stop, or call [Place.Skip] to pass over a subtree.
//
// The Place is reused, so it is good only until the next step. What its methods
// return may be kept.
func Walk(m *dynamic.Message) iter.Seq[*Place] {
	return func(yield func(*Place) bool) {
		if root := open(m); root != nil {
			s := walkStacks.Get().(*walkStack)
			w := walker{yield: yield, runs: s.runs[:0]}
			w.steps, w.content = s.steps[:0], contentOf(&w.value)
			w.single(root.Field, 0, root.Bytes(), root.Depth)
			w.steps = nil
			clear(s.steps[:])
			walkStacks.Put(s)
		}
	}
}

// walkStack is the memory that a walk starts with. To allocate it would take as long as to
// walk a small message.
type walkStack struct {
	runs  [64]wire.Run
	steps [8]tree.Step
}

var walkStacks = sync.Pool{New: func() any { return new(walkStack) }}

// Place is where a [Walk] stands.
type Place struct {
	steps []tree.Step
	value dynamic.Value
	err   error
	skip  bool
}

// Value returns what the place holds.
func (p *Place) Value() dynamic.Value {
	if p == nil {
		return dynamic.Value{}
	}
	return p.value
}

// Path returns the path to the place. It is "." for the message itself.
func (p *Place) Path() string {
	if p == nil {
		return ""
	}
	return tree.PathOf(p.steps)
}

// Depth returns how many fields and payloads lie on the path to the place. A
// list and its elements have the same depth.
func (p *Place) Depth() int {
	if p == nil {
		return 0
	}
	return len(p.steps)
}

// Skip makes the walk pass over all that is inside this place.
func (p *Place) Skip() {
	if p != nil {
		p.skip = true
	}
}

// Err is nil unless the place is an Any that cannot be opened: its type is
// unknown, or its payload is damaged or too deep. The walk then goes on to the
// Any's own two fields.
func (p *Place) Err() error {
	if p == nil || p.err == nil {
		return nil
	}
	err := failed("Walk", p.err)
	err.Path = errs.JoinPath(p.Path(), err.Path)
	return err
}

// The methods of a walker return false once the walk has been stopped.
type walker struct {
	Place
	// content is that of the Place's value.
	content *tree.Value
	yield   func(*Place) bool
	// runs is a stack of the layouts of the messages being walked.
	runs []wire.Run
}

func (w *walker) visit(f *wire.Field, bits uint64, data []byte, depth wire.Depth, shape tree.Shape) bool {
	v := w.content
	v.Field, v.Bits, v.Data, v.Depth, v.Shape, w.skip = f, bits, data, depth, shape, false
	return w.yield(&w.Place)
}

func (w *walker) single(f *wire.Field, bits uint64, data []byte, depth wire.Depth) bool {
	if f.Class == wire.Message && f.Message.WellKnown == wire.Any {
		return w.any(f, data, depth)
	}
	if !w.visit(f, bits, data, depth, tree.Single) {
		return false
	}
	return f.Class != wire.Message || w.skip || w.fields(f.Message, data, depth)
}

func (w *walker) any(f *wire.Field, b []byte, depth wire.Depth) bool {
	inner, payload, err := f.Message.Unpack(b, depth)
	w.err = err
	more := w.visit(f, 0, b, depth, tree.Single)
	w.err = nil
	switch {
	case !more || w.skip:
		return more
	case inner == nil:
		return w.fields(f.Message, b, depth)
	}
	w.steps = append(w.steps, tree.UnpackStep(f.Message, inner))
	more = w.single(inner.Self, 0, payload, depth.Below())
	w.steps = w.steps[:len(w.steps)-1]
	return more
}

func (w *walker) fields(t *wire.Table, b []byte, depth wire.Depth) bool {
	base, level := len(w.runs), len(w.steps)
	runs := t.Scan(b, w.runs[base:]).Runs
	if base+len(runs) <= cap(w.runs) {
		w.runs = w.runs[:base+len(runs)]
	} else {
		w.runs = make([]wire.Run, base, 2*(base+len(runs)))
	}
	w.steps = append(w.steps, tree.Step{})
	for i := range runs {
		run := &runs[i]
		f, step := run.Field, &w.steps[level]
		step.Field, step.Select = f, tree.Field
		if !f.Repeated {
			if bits, data := run.Value(b); !w.single(f, bits, data, depth.In(f)) {
				return false
			}
		} else if !w.visit(f, 0, b, depth, tree.Whole) || !w.skip && !w.items(run, b, depth.In(f)) {
			return false
		}
	}
	w.runs, w.steps = w.runs[:base], w.steps[:level]
	return true
}

func (w *walker) items(run *wire.Run, b []byte, depth wire.Depth) bool {
	f, level, c := run.Field, len(w.steps)-1, run.Elements(b)
	if f.IsMap() {
		var scratch [8]wire.Entry
		for _, e := range c.Entries(scratch[:]) {
			w.steps[level] = tree.EntryStep(f, e.Key)
			if !w.single(f.Value, e.Bits, e.Data, depth) {
				return false
			}
		}
		return true
	}
	w.steps[level].Select = tree.Element
	for i := uint64(0); c.Next(); i++ {
		w.steps[level].Key.Bits = i
		if !w.single(f, c.Bits, c.Data, depth) {
			return false
		}
	}
	return true
}
