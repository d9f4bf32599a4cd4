package path

import (
	"github.com/dynpb/dynpb/internal/tree"
)

// A sweep is the executor's shortcut for the commonest path: all the elements
// of a list that no write has touched, and a plain path from each. It passes
// bytes where run passes values, and its matches share one trail, in which only
// the indexes differ. To set them all is one edit over and over, which the batch repeats.

// maxSweeps is how many [*] one sweep can take.
const maxSweeps = 4

// Location is where a match lies.
type Location struct {
	trail *tree.Trail
	// indexes fills in the steps of the trail whose index is tree.Every.
	indexes [maxSweeps]int32
}

// String returns the path to the place.
func (p *Location) String() string { return tree.PathOf(p.Steps()) }

// Steps returns the way to the place.
func (p *Location) Steps() []tree.Step { return p.StepsIn(nil) }

// StepsIn is Steps that uses scratch, if that has room.
func (p *Location) StepsIn(scratch []tree.Step) []tree.Step {
	steps, indexes := p.trail.Steps(scratch[:0]), p.indexes[:]
	for i := range steps {
		if at := &steps[i]; at.Select == tree.Element && at.Index() == tree.Every {
			*at, indexes = tree.ElementStep(at.Field, int(indexes[0])), indexes[1:]
		}
	}
	return steps
}

// canSweep reports whether s is a list with [*], followed only by more of those,
// by fields and by elements counted from the start.
func (s *step) canSweep() bool {
	sweeps := 0
	for ; s.op == opField; s = s.next {
		if !s.whole {
			if sweeps == 0 {
				return false
			}
			continue
		}
		s = s.next
		switch {
		case s.op == opEach && s.filter == nil && s.list:
			sweeps++
		case s.op != opElement || s.index < 0 || sweeps == 0:
			return false
		}
	}
	return s.op == opEnd && sweeps > 0 && sweeps <= maxSweeps
}

// swept returns the steps of a sweep from s.
func (s *step) swept() (steps []tree.Step) {
	for ; s.op == opField; s = s.next {
		at := tree.Step{Field: s.field}
		if s.whole {
			s = s.next
			if s.op == opEach {
				at = tree.ElementStep(at.Field, tree.Every)
			} else {
				at = tree.ElementStep(at.Field, s.index)
			}
		}
		steps = append(steps, at)
	}
	return steps
}

// sweptValue returns the type and depth of the matches of a sweep from a message.
func (s *step) sweptValue(from *tree.Value) tree.Value {
	v := tree.Value{Depth: from.Depth}
	for i := range s.sweep {
		v.Field, v.Depth = s.sweep[i].Field, s.sweep[i].Depth(v.Depth)
	}
	return v
}

// sweep runs s on the source of the message v.
func (r *runner) sweep(s *step, v *tree.Value) error {
	r.found = Match{Value: s.sweptValue(v), set: true}
	if outer := len(r.frames); r.places {
		for _, at := range s.sweep {
			r.push(at)
		}
		r.found.Location.trail, r.frames = r.link(len(r.frames)), r.frames[:outer]
	}
	if !r.sweepOn(s, 0, v.Records(s.field), 0) {
		return errStop
	}
	return nil
}

// sweepOn follows s from a value, and reports whether to go on.
func (r *runner) sweepOn(s *step, bits uint64, data []byte, sweeps int) bool {
	for ; s.op == opField; s = s.next {
		f := s.field
		if !s.whole {
			var set bool
			bits, data, set = f.Read(data)
			if !set && f.Presence {
				return true
			}
			continue
		}
		c := f.Elements(data)
		s = s.next
		if s.op == opEach {
			for i := int32(0); c.Next(); i++ {
				r.found.Location.indexes[sweeps] = i
				if !r.sweepOn(s.next, c.Bits, c.Data, sweeps+1) {
					return false
				}
			}
			return true
		}
		for i := 0; i <= s.index; i++ {
			if !c.Next() {
				return true
			}
		}
		bits, data = c.Bits, c.Data
	}
	r.found.Value.Bits, r.found.Value.Data = bits, data
	return r.yield(&r.found)
}

// setRest has the batch go on alone from element i of a sweep that sets, which has just been written.
func (r *runner) setRest(s *step, i int) (tree.Swept, error) {
	w := r.writer
	swept, err := w.batch.SetRest(len(r.frames)-1, i, s.sweep, &w.converted)
	w.count, w.edits = w.count+swept.Places, w.edits+swept.Places
	return swept, err
}
