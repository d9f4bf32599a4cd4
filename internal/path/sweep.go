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

// canSweep reports whether s is a list with [*], and the path from it is plain.
func (s *step) canSweep() bool {
	if s.op != opField || !s.whole || s.next.op != opEach {
		return false
	}
	sweeps, plain := s.plainFrom()
	return plain && sweeps <= maxIndexes
}

// planSweep records the steps of the sweep from s, and the type and depth of its matches.
func (s *step) planSweep() {
	s.sweep = s.swept()
	match := tree.Value{Field: s.sweep[len(s.sweep)-1].Field, Depth: tree.DepthAt(wire.Depth{}, s.sweep)}
	s.match = match.Pack()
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

// sweep runs s from the message v.
func (r *runner) sweep(s *step, v *tree.Value, yield Yield) error {
	var trail *tree.Trail
	if r.places {
		for _, at := range s.sweep {
			r.push(at)
		}
		trail = r.link(len(r.frames))
		r.frames = r.frames[:len(r.frames)-len(s.sweep)]
	}
	switch swept, err := s.sweepFrom(v, trail, yield); {
	case !swept:
		return r.field(s, v, yield)
	case err == nil || isStop(err):
		return err
	default:
		return r.here(err)
	}
}

// wholeSweep is a path of singular fields and then a sweep, as graph.node[*].name is.
type wholeSweep struct {
	lead  []tree.Step
	first *step
	trail *tree.Trail
}

// wholeSweepOf returns the path from s as a wholeSweep, or nil if it is none.
func wholeSweepOf(s *step) *wholeSweep {
	var lead []tree.Step
	for ; s.op == opField && !s.whole; s = s.next {
		lead = append(lead, tree.Step{Field: s.field})
	}
	if s.sweep == nil || len(lead) > maxDirect {
		return nil
	}
	return &wholeSweep{lead, s, LocationOf(slices.Concat(lead, s.sweep)).trail}
}

// sweepAlone runs a path that is a wholeSweep, and reports whether it could.
func (p *Program) sweepAlone(v *tree.Value, yield Yield) (swept bool, err error) {
	if len(p.sweep.lead) > 0 {
		if v = new(*v); Peek(v, p.sweep.lead) != Set {
			return false, nil
		}
	}
	swept, err = p.sweep.first.sweepFrom(v, p.sweep.trail, yield)
	if err != nil && !isStop(err) {
		err = errs.PrependPath(err, tree.PlaceOf(p.sweep.lead)...)
	}
	return swept, err
}

// sweepFrom runs the sweep s from the message v, unless its list has been written. trail is that of the matches.
func (s *step) sweepFrom(v *tree.Value, trail *tree.Trail, yield Yield) (swept bool, err error) {
	holder := v
	if v.Edited() {
		holder = new(*v)
		holder.Enter(s.field)
		if holder.Freeze(); holder.Edited() || v.Misread(s.field) {
			return false, nil
		}
	}
	var w sweeper // to copy a literal would stall the processor
	w.steps, w.match, w.trail = s.sweep, s.match.From(v.Depth), trail
	return true, w.follow(s, 0, holder.Records(s.field), indexes{}, yield)
}

// sweeper is what all the matches of a sweep share.
type sweeper struct {
	steps []tree.Step
	match tree.Packed
	trail *tree.Trail
}

// follow follows s from a value that lies in the elements at the indexes.
func (w *sweeper) follow(s *step, bits uint64, data []byte, in indexes, yield Yield) error {
	set := true
	for ; s.op == opField; s = s.next {
		f, message := s.field, data
		if s.whole {
			return w.followList(s, message, in, yield)
		}
		bits, data, set = f.Read(message)
		if (!set || mayHideValue(f)) && f.Misread(message) {
			return w.misread(s, in)
		}
		if !set && !f.AlwaysValued {
			return nil
		}
	}
	if !yield(w.match.With(bits, data).If(set), Location{w.trail, in}) {
		return errStop
	}
	return nil
}

// followList is follow for a step to a list of the message.
func (w *sweeper) followList(s *step, message []byte, in indexes, yield Yield) error {
	brackets, c := s.next, s.field.Elements(message)
	if brackets.op == opElement && s.field.Misread(message) {
		return w.misread(s, in)
	}
	for i := 0; c.Next() && !c.Misread; i++ {
		if brackets.op == opEach {
			if err := w.follow(brackets.next, c.Bits, c.Data, in.push(i), yield); err != nil {
				return err
			}
		} else if i == brackets.index {
			return w.follow(brackets.next, c.Bits, c.Data, in, yield)
		}
	}
	if c.Misread {
		return w.misread(s, in)
	}
	return nil
}

// misread returns the error for the field of s, whose value cannot be read.
func (w *sweeper) misread(s *step, in indexes) error {
	way := slices.Clone(w.steps[:len(w.steps)-len(s.swept())])
	in.fill(way)
	return errs.PrependPath(tree.MisreadError(s.field), tree.PlaceOf(append(way, tree.Step{Field: s.field}))...)
}
