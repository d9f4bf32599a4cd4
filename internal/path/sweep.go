package path

import (
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// A sweep is the executor's fast path for reading a path such as items[*].sku: every element of a list that has not
// been written, and a plain path from each. It passes raw bytes down where run passes a tree.Value. Its matches
// share one trail, and differ only in their indexes.

// maxSweeps is the greatest number of [*] in one sweep.
const maxSweeps = 4

// Location is where a match lies.
type Location struct {
	trail *tree.Trail
	// indexes fills in the steps of the trail whose index is tree.Every.
	indexes [maxSweeps]int32
}

// LocationOf returns the place at the end of steps.
func LocationOf(steps []tree.Step) (l Location) {
	for _, at := range steps {
		l.trail = &tree.Trail{Up: l.trail, Step: at}
	}
	return l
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

// canSweep reports whether s is a list with [*], and the path from it is plain.
func (s *step) canSweep() bool {
	if s.op != opField || !s.whole || s.next.op != opEach {
		return false
	}
	sweeps, plain := s.plainFrom()
	return plain && sweeps <= maxSweeps
}

// plainFrom reports whether the path from s has only fields, [*] on lists, and elements counted from the
// start. It counts the [*].
func (s *step) plainFrom() (sweeps int, plain bool) {
	for ; s.op == opField; s = s.next {
		if !s.whole {
			continue
		}
		switch s = s.next; {
		case s.op == opEach && s.filter == nil && s.list:
			sweeps++
		case s.op != opElement || s.index < 0:
			return 0, false
		}
	}
	return sweeps, s.op == opEnd
}

// swept returns the steps of a plain path from s.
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

// sweep runs s from the message v.
func (r *runner) sweep(s *step, v *tree.Value) error {
	whole, _ := v.Get(s.field)
	if whole.Freeze(); whole.Edited() || v.Edited() && v.Misread(s.field) {
		return r.field(s, v)
	}
	r.found = Match{Value: s.sweptValue(v), set: true}
	if r.places {
		r.found.Location.trail = r.sweepTrail(s)
	}
	misread, more := r.sweepOn(s, 0, whole.Records(s.field), 0)
	switch {
	case misread != nil:
		place := Location{r.sweepTrail(s), r.found.Location.indexes}
		steps, outer := place.Steps(), len(r.frames)
		last := slices.IndexFunc(steps[outer:], func(at tree.Step) bool { return at.Field == misread })
		return errs.PrependPath(errMisread(misread), tree.PathOf(append(steps[:outer+last], tree.Step{Field: misread})))
	case !more:
		return errStop
	}
	return nil
}

// sweepTrail returns the trail that the matches of a sweep share.
func (r *runner) sweepTrail(s *step) *tree.Trail {
	if s.trail != nil {
		return s.trail
	}
	for _, at := range s.sweep {
		r.push(at)
	}
	trail := r.link(len(r.frames))
	r.frames = r.frames[:len(r.frames)-len(s.sweep)]
	return trail
}

// keepTrail builds the trail of the path's first sweep at compile time, if the steps that lead to the sweep are the
// same in every run.
func (s *step) keepTrail() {
	if _, plain := s.plainFrom(); !plain {
		return
	}
	trail := LocationOf(s.swept()).trail
	for ; s.op != opEnd && s.op != opEach; s = s.next {
		if s.sweep != nil {
			s.trail = trail
		}
	}
}

// sweepOn follows s from a value, and reports whether to go on. It stops at a field whose value cannot be read.
func (r *runner) sweepOn(s *step, bits uint64, data []byte, sweeps int) (misread *wire.Field, more bool) {
	set := true
	for ; s.op == opField; s = s.next {
		f, message := s.field, data
		if !s.whole {
			bits, data, set = f.Read(message)
			if (!set || mayHideValue(f)) && f.Misread(message) {
				return f, false
			}
			if !set && !f.AlwaysValued {
				return nil, true
			}
			continue
		}
		c := f.Elements(message)
		if s = s.next; s.op == opEach {
			for i := int32(0); c.Next() && !c.Misread; i++ {
				r.found.Location.indexes[sweeps] = i
				if misread, more := r.sweepOn(s.next, c.Bits, c.Data, sweeps+1); !more {
					return misread, false
				}
			}
			set = false
		} else {
			for i := 0; i <= s.index && set; i++ {
				set = c.Next()
			}
		}
		if c.Misread || s.op == opElement && f.Misread(message) {
			return f, false
		}
		if !set {
			return nil, true
		}
		bits, data = c.Bits, c.Data
	}
	r.found.Value.Bits, r.found.Value.Data, r.found.set = bits, data, set
	return nil, r.yield(&r.found)
}
