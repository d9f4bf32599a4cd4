package path

import (
	"errors"
	"sync"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// mode says what the executor does about a place that does not exist.
type mode struct {
	// skipAbsent passes over an unset field that has presence, where otherwise
	// it reads as its default.
	skipAbsent bool
	// lenient passes over a missing element or key, and an Any of another type,
	// where otherwise they are errors.
	lenient bool
	// writing lets the last step name what does not exist yet, and without
	// skipAbsent every step. clearing is a write that creates nothing.
	writing, clearing bool
	// overwriting is a write that has no use for what the last step holds.
	overwriting bool
	// sweeping is set if only the matches' values and places are wanted.
	sweeping bool
}

// runner is the executor: it follows steps through a message, depth first.
type runner struct {
	mode
	root *tree.Node
	// report may be nil. replaced holds the fields in its Replaced.
	report   *Report
	replaced []*wire.Field
	// unset counts the frames that lead to the outermost unset message or member of
	// a oneof on the way, or is 0.
	unset int

	// A match goes to the probe if it has a condition, else to yield if that is
	// set, else to the writer.
	probe  probe
	yield  func(*Match) bool
	writer *writer
	// found is the match that yield is given. It has a Location if places is set.
	found  Match
	places bool
	// shadowed holds the records that a write through .. has to remove.
	shadowed []shadowedRecord

	// frames is the way to the current place, and deepest the longest it has been.
	frames  []frame
	deepest int
	links   []tree.Trail
	// searched holds where a .. has been that another .. comes before.
	searched map[searchStart]bool
	searches int
	// verdicts holds what a .. in a filter has come to.
	verdicts map[searchedMessage]error
}

// frame is a step on the way. link is its lasting copy, once one is needed.
type frame struct {
	step tree.Step
	link *tree.Trail
	// indexed is set if the path names only this element of its list, or with sliced a slice.
	indexed, sliced bool
}

// errStop ends a run early. It is not a failure.
var errStop = errors.New("stop")

var runners = sync.Pool{New: func() any { return new(runner) }}

func (p *Program) runner(root *tree.Value, m mode) *runner {
	r := runners.Get().(*runner)
	r.mode, r.report, r.root = m, p.report, root.Node
	r.skipAbsent = m.skipAbsent || p.Many()
	r.lenient = m.lenient || p.Many() || p.recipe.AllowMissing
	return r
}

func (r *runner) release() {
	clear(r.frames[:r.deepest])
	*r = runner{frames: r.frames[:0]}
	runners.Put(r)
}

func (r *runner) push(s tree.Step) {
	r.frames = append(r.frames, frame{step: s})
	r.deepest = max(r.deepest, len(r.frames))
}

func (r *runner) pop()        { r.frames = r.frames[:len(r.frames)-1] }
func (r *runner) top() *frame { return &r.frames[len(r.frames)-1] }

// link returns the first frames as a trail that outlasts the run.
func (r *runner) link(frames int) *tree.Trail {
	if frames == 0 {
		return nil
	}
	f := &r.frames[frames-1]
	if f.link == nil {
		up := r.link(frames - 1)
		if len(r.links) == cap(r.links) {
			r.links = make([]tree.Trail, 0, min(4*cap(r.links)+2, 128))
		}
		r.links = append(r.links, tree.Trail{Up: up, Step: f.step})
		f.link = &r.links[len(r.links)-1]
	}
	return f.link
}

// trail returns the way to the current place, in a form that outlasts the run.
func (r *runner) trail() tree.Trail {
	if len(r.frames) == 0 {
		return tree.Trail{}
	}
	return tree.Trail{Up: r.link(len(r.frames) - 1), Step: r.top().step}
}

// path returns the path of the current place.
func (r *runner) path() string {
	trail := r.trail()
	return trail.String()
}

// here puts the path of the current place on an error.
func (r *runner) here(err error) error { return errs.PrependPath(err, r.path()) }

// missing deals with a place that is not there.
func (r *runner) missing(format string, args ...any) error {
	if r.lenient {
		return nil
	}
	return r.here(errs.New(errs.ErrNotFound, format, args...))
}

// run follows s and the steps after it from v. set says whether v exists.
func (r *runner) run(s *step, v tree.Value, set bool) error {
	if v.Depth.Level > v.Depth.Limit {
		return r.here(v.Depth.Err())
	}
	switch s.op {
	case opEnd:
		return r.match(&v, set)
	case opField:
		if s.sweep != nil && r.sweeping && !v.Edited() {
			return r.sweep(s, &v)
		}
		return r.field(s, &v)
	case opAnywhere:
		return r.search(s, &v)
	case opUnpack:
		return r.unpack(s, &v)
	case opView:
		return r.view(s, &v, set)
	case opFilter:
		return r.filtered(s, &v, set)
	case opUndeclared:
		return r.undeclaredField(s, &v)
	}
	// The other steps refine the last one, which is restored afterwards.
	last := *r.top()
	var err error
	switch s.op {
	case opElement:
		err = r.element(s, &v)
	case opEntry:
		err = r.entry(s, &v)
	case opEach:
		err = r.each(s, &v)
	case opOpen:
		err = r.open(s, &v, set)
	}
	*r.top() = last
	return err
}

func (r *runner) match(v *tree.Value, set bool) error {
	switch {
	case r.probe.condition != nil:
		settled := r.probe.test(v, set)
		if r.unset > 0 && (settled || r.probe.collecting) {
			r.probe.defaulted = r.link(r.unset)
		}
		if settled {
			return errStop
		}
	case r.yield == nil:
		return r.target(v, set)
	default:
		if r.unset > 0 && r.report != nil {
			r.noteDefault()
		}
		r.found = Match{Value: *v, set: set}
		if r.places {
			r.found.Location.trail = r.link(len(r.frames))
		}
		if !r.yield(&r.found) {
			return errStop
		}
	}
	return nil
}

func (r *runner) field(s *step, v *tree.Value) (err error) {
	f := s.field
	r.push(tree.Step{Field: f})
	last := s.next.op == opEnd
	if r.overwriting && last && !f.Repeated && f.Oneof == nil {
		err = r.run(s.next, v.Default(f), false)
		r.pop()
		return err
	}
	value, set := v.Get(f)
	absent := !set && f.Presence && r.skipAbsent
	switch {
	case r.clearing && (last || s.next.opensBytes() && s.next.next.op == opEnd):
		if !absent {
			r.writer.count++
		}
		// An unset field may still have old copies, which clearing removes.
		if set && !f.Repeated || v.Mentions(f) {
			err = r.clear()
		}
	case !absent && !set && !r.writing && r.unset == 0 && (f.Class == wire.Message || f.Oneof != nil):
		r.unset = len(r.frames)
		err = r.run(s.next, value, set)
		r.unset = 0
	case absent && (!r.writing || !last):
	case !set && f.Oneof != nil && r.report != nil && r.writing && !r.clearing:
		before := r.writer.edits
		err = r.run(s.next, value, set)
		if r.writer.edits > before {
			r.noteReplaced(v, f)
		}
	default:
		err = r.run(s.next, value, set)
	}
	r.pop()
	return err
}

func (r *runner) element(s *step, list *tree.Value) error {
	i := s.index
	if i < 0 {
		i += list.Len()
	}
	element, ok := list.At(i)
	if !ok && r.lenient {
		return nil
	} else if !ok {
		return r.missing("there is no element %d, since the list has %d", s.index, list.Len())
	}
	*r.top() = frame{step: tree.ElementStep(list.Field, i), indexed: true}
	return r.run(s.next, element, true)
}

func (r *runner) entry(s *step, m *tree.Value) error {
	value, ok := m.Lookup(s.key)
	switch {
	case ok || r.writing && !r.clearing && (!r.skipAbsent || s.next.op == opEnd):
		*r.top() = frame{step: tree.EntryStep(m.Field, s.key)}
		return r.run(s.next, value, ok)
	case r.clearing || r.lenient:
		return nil
	}
	return r.missing("the map has no key %s", m.Field.KeyText(s.key))
}

func (r *runner) each(s *step, whole *tree.Value) (err error) {
	var from, to int
	if s.slice != nil {
		from, to = s.slice.bounds(whole.Len())
	}
	if s.list && s.filter == nil && whole.Shape == tree.Whole && !whole.Edited() {
		return r.eachInSource(s, whole)
	}
	whole.Items(func(at tree.Step, v tree.Value) bool {
		if s.slice != nil && (at.Index() < from || at.Index() >= to) {
			return at.Index() < to
		}
		*r.top() = frame{step: at, indexed: s.slice != nil, sliced: s.slice != nil}
		ok := true
		if s.filter != nil {
			ok, err = r.passes(s.filter, &v, at)
		}
		if ok {
			err = r.run(s.next, v, true)
		}
		return err == nil
	})
	return err
}

// eachInSource is each for all of a list that no write has touched.
func (r *runner) eachInSource(s *step, whole *tree.Value) error {
	f := whole.Field
	c, element := f.Elements(whole.Records(f)), tree.Value{Field: f, Depth: whole.Depth.In(f)}
	sets, edits := s.sweep != nil && r.overwriting && !r.writer.anchor.IsFollowed(), 0
	if sets {
		edits = r.writer.edits
	}
	*r.top() = frame{step: tree.ElementStep(f, 0)}
	for i := 0; c.Next(); i++ {
		at := r.top()
		at.step.Key.Bits, at.link = uint64(i), nil
		element.Bits, element.Data = c.Bits, c.Data
		if err := r.run(s.next, element, true); err != nil {
			return err
		}
		if !sets || r.writer.edits == edits {
			continue
		}
		swept, err := r.setRest(s, i)
		if swept.All || err != nil {
			return err
		}
		for range swept.Elements {
			c.Next()
		}
		i, edits = i+swept.Elements, r.writer.edits
	}
	return nil
}

func (r *runner) open(s *step, v *tree.Value, set bool) error {
	if !set && r.writing && r.skipAbsent && s.next.op != opEnd {
		return nil
	}
	inner, err := v.Open(s.field.Message, r.root)
	if err != nil {
		return r.here(err)
	}
	r.top().step.As, r.top().link = s.field.Message, nil
	return r.run(s.next, inner, set)
}

func (r *runner) unpack(s *step, v *tree.Value) error {
	t := s.field.Message
	url, payload := v.Any()
	empty := url == "" && payload.Size() == 0
	switch {
	case empty && (r.clearing || r.skipAbsent && (!r.writing || s.next.op != opEnd)):
		return nil
	case !empty && wire.URLName(url) != t.Name():
		return r.missing("the Any holds %s, not %s", strs.Quote(url), t.Name())
	}
	inner, err := payload.Open(t, r.root)
	if err != nil {
		return r.here(err)
	}
	r.push(tree.UnpackStep(v.Table(), t))
	err = r.run(s.next, inner, !empty)
	r.pop()
	return err
}

func (r *runner) view(s *step, v *tree.Value, set bool) (err error) {
	f := s.field
	view := tree.Value{Field: f, Data: v.Bytes(), Depth: v.Depth}
	r.push(tree.Step{Field: f})
	switch {
	case f.Width == 0 && !r.writing && !utf8.Valid(view.Data):
		err = r.here(errs.New(errs.ErrMalformed, "the bytes are not valid UTF-8"))
	case f.Width == 0:
		err = r.run(s.next, view, set)
	case r.writing:
		err = r.here(errs.New(errs.ErrPath, "numbers inside bytes can only be read. Set the bytes as a whole"))
	case len(view.Data)%f.Width != 0:
		err = r.here(errs.New(errs.ErrMalformed, "%d bytes are not a whole number of %d-byte values", len(view.Data), f.Width))
	default:
		view.Shape = tree.View
		err = r.run(s.next, view, set)
	}
	r.pop()
	return err
}
