package path

import (
	"encoding/base64"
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
	// skipAbsent skips a field that has no value. Without it, such a field reads as its default.
	skipAbsent bool
	// strict fails on a field whose value is in the data but cannot be read.
	strict bool
	// lenient passes over a missing element or key, and an Any of another type,
	// where otherwise they are errors.
	lenient bool
	// writing lets the last step name a place that does not exist yet. Without skipAbsent, every step may. clearing
	// is set for a write that creates nothing.
	writing, clearing bool
	// overwriting is set for a write that does not need the old value of the place.
	overwriting bool
	// guardsOneofs is set for a write that must not discard a message in a oneof. updating is set for Update, which
	// skips the fields that have no value.
	guardsOneofs, updating bool
	// selecting is set for a read that wants only the matches' values and places. The caller may write to the
	// message between two matches, so the executor freezes whatever it loops over.
	selecting bool
}

// runner is the executor: it follows steps through a message, depth first.
type runner struct {
	mode
	root *tree.Node
	// above is Program.above. It starts every trail, but has no frames.
	above *tree.Trail
	// keepsUnknown is Dialect.KeepUnknown.
	keepsUnknown bool

	// A match goes to the probe if it has a condition, else to the Yield if there is one, else to the writer. The Yield
	// is passed from call to call, since to store it here would move the caller's loop to the heap.
	probe  probe
	writer *writer
	// places is set if the Yield wants the Location of each match.
	places bool

	// frames is the stack of steps to the current place, and deepest is the greatest length that it has had.
	frames  []frame
	deepest int
	links   []tree.Trail
	// searched holds the places where a .. has already run, if an earlier .. in the path can lead there twice.
	searched map[searchStart]bool
	searches int
	// fields is a stack of the set fields of the messages that a .. is in.
	fields []tree.Value
	// verdicts caches the result of a .. in a filter, for each message that it has searched.
	verdicts map[searchedMessage]error
}

// frame is one step on the way to the current place. link is a copy of it that outlasts the run, and is made when
// it is first needed.
type frame struct {
	step tree.Step
	link *tree.Trail
	// alone is set if the path names no other element of the list.
	alone bool
}

// errStop ends a run early. It is not a failure.
var errStop = errors.New("stop")

// isStop is errors.Is for errStop, which is never wrapped.
func isStop(err error) bool { return err == errStop } //nolint:errorlint // every comparison of a filter ends here

var runners = sync.Pool{New: func() any { return new(runner) }}

func (p *Program) runner(root *tree.Value, m mode) *runner {
	r := runners.Get().(*runner)
	r.mode, r.root, r.above, r.keepsUnknown = m, root.Node, p.above, p.recipe.KeepUnknown
	r.skipAbsent = m.skipAbsent || p.Many()
	r.lenient = m.lenient || p.Many() || p.recipe.AllowMissing
	return r
}

func (r *runner) release() {
	clear(r.frames[:r.deepest])
	clear(r.fields[:cap(r.fields)])
	*r = runner{frames: r.frames[:0], fields: r.fields[:0]}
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
		return r.above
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
	switch {
	case len(r.frames) > 0:
		return tree.Trail{Up: r.link(len(r.frames) - 1), Step: r.top().step}
	case r.above != nil:
		return *r.above
	}
	return tree.Trail{}
}

// here puts the current place on an error.
func (r *runner) here(err error) error {
	trail := r.trail()
	return errs.PrependPath(err, trail.Place()...)
}

// missing returns the error for a place that does not exist, or nil if the run is lenient.
func (r *runner) missing(format string, args ...any) error {
	if r.lenient {
		return nil
	}
	return r.here(errs.New(errs.ErrNotFound, format, args...))
}

// run follows s and the steps after it from v. set says whether v exists.
func (r *runner) run(s *step, v tree.Value, set bool, yield Yield) error {
	if v.Depth.Level > v.Depth.Limit {
		return r.here(v.Depth.Err())
	}
	switch s.op {
	case opEnd:
		return r.match(&v, set, yield)
	case opField:
		if s.sweep != nil && r.selecting {
			return r.sweep(s, &v, yield)
		}
		return r.field(s, &v, yield)
	case opAnywhere:
		return r.search(s, &v, yield)
	case opUnpack:
		return r.unpack(s, &v, yield)
	case opView:
		return r.view(s, &v, set, yield)
	case opFilter:
		return r.filtered(s, &v, set, yield)
	case opUndeclared:
		return r.undeclaredField(s, &v, yield)
	case opEither:
		for _, choice := range s.choices {
			if err := r.run(choice, v, set, yield); err != nil {
				return err
			}
		}
		return nil
	}
	// The other steps change the top frame, as from a list to one of its elements. The frame is restored
	// afterwards.
	last := *r.top()
	var err error
	switch s.op {
	case opElement:
		err = r.element(s, &v, yield)
	case opEntry:
		err = r.entry(s, &v, yield)
	case opEach:
		err = r.each(s, &v, yield)
	case opOpen:
		err = r.open(s, &v, set, yield)
	}
	*r.top() = last
	return err
}

func (r *runner) match(v *tree.Value, set bool, yield Yield) error {
	switch {
	case r.probe.condition != nil:
		if f := r.probe.misread(v); f != nil {
			return r.here(tree.MisreadError(f))
		}
		if r.probe.test(v, set) {
			return errStop
		}
	case yield == nil:
		return r.target(v, set)
	default:
		var at Location
		if r.places {
			v.Freeze()
			at.trail = r.link(len(r.frames))
		}
		if !yield(v.Pack().If(set), at) {
			return errStop
		}
	}
	return nil
}

func (r *runner) field(s *step, v *tree.Value, yield Yield) error {
	r.push(tree.Step{Field: s.field})
	err := r.inField(s, v, yield)
	r.pop()
	return err
}

// inField is field once the frame has been pushed.
func (r *runner) inField(s *step, v *tree.Value, yield Yield) error {
	f, last := s.field, s.next.op == opEnd
	if r.overwriting && last && !f.Repeated && f.Oneof == nil {
		return r.run(s.next, v.Default(f), false, yield)
	}
	value, set := v.Get(f)
	needsValue := r.strict || r.writing && r.skipAbsent && !last
	if needsValue && (!set || f.Repeated || mayHideValue(f)) && v.Misread(f) {
		return r.here(tree.MisreadError(f))
	}
	hasValue := set || f.AlwaysValued || r.probe.condition.takesZero(f)
	absent := !hasValue && r.skipAbsent
	switch {
	case r.clearing && (last || s.next.opensBytes() && s.next.next.op == opEnd):
		if !absent {
			r.writer.count++
		}
		// An unset field may still have old copies, which clearing removes.
		return r.clear(set && !f.Repeated || v.Mentions(f))
	case absent && (!r.writing || !last), !hasValue && r.updating:
		return nil
	case !set && f.Oneof != nil && r.guardsOneofs:
		switch other := v.WhichOneof(f.Oneof); {
		case other == nil:
		case !last:
			return nil
		case other.Class == wire.Message:
			return r.here(errs.New(errs.ErrValue, "this would discard %s, which is set in the same oneof. "+
				"Clear that first, or pass over it with a filter such as !has(%[1]s)", other.Name))
		}
	}
	return r.run(s.next, value, set, yield)
}

// mayHideValue reports whether a singular field may be set, and yet have its true value in a record that cannot be
// read. That record is a later number that a closed enum lacks, or has the digits of a Struct's number that a
// double cannot hold.
func mayHideValue(f *wire.Field) bool {
	return f.IsClosed() || f.Class == wire.Float && f.Parent.WellKnown == wire.JSONValue
}

func (r *runner) element(s *step, list *tree.Value, yield Yield) error {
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
	*r.top() = frame{step: tree.ElementStep(list.Field, i), alone: true}
	return r.run(s.next, element, true, yield)
}

func (r *runner) entry(s *step, m *tree.Value, yield Yield) error {
	value, ok := m.Lookup(s.key)
	switch {
	case ok && r.strict && value.IsZero() && m.MisreadsEntry(&s.key):
		return r.here(tree.MisreadError(m.Field))
	case ok || r.writing && !r.clearing && (!r.skipAbsent || s.next.op == opEnd):
		*r.top() = frame{step: tree.EntryStep(m.Field, s.key)}
		return r.run(s.next, value, ok, yield)
	case r.clearing || r.lenient:
		return nil
	}
	return r.missing("the map has no key %s", m.Field.KeyText(s.key))
}

func (r *runner) each(s *step, whole *tree.Value, yield Yield) (err error) {
	if r.selecting {
		whole.Freeze()
	}
	if r.strict && whole.Field.IsMap() && whole.MisreadsEntry(nil) {
		return r.here(tree.MisreadError(whole.Field))
	}
	var from, to int
	if s.slice != nil {
		from, to = s.slice.bounds(whole.Len())
	}
	if s.list && whole.Shape == tree.Whole && !whole.Edited() {
		return r.eachInSource(s, whole, yield)
	}
	whole.Items(func(at tree.Step, v tree.Value) bool {
		if s.slice != nil && (at.Index() < from || at.Index() >= to) {
			return at.Index() < to
		}
		*r.top() = frame{step: at}
		ok := true
		if s.filter != nil {
			ok, err = r.holds(s.filter, &v, at.Key)
		}
		if ok {
			err = r.run(s.next, v, true, yield)
		}
		return err == nil
	})
	return err
}

// eachInSource is the fast path of each, for a whole list that has not been written.
func (r *runner) eachInSource(s *step, whole *tree.Value, yield Yield) error {
	f := whole.Field
	c, element := f.Elements(whole.Records(f)), tree.Value{Field: f, Depth: whole.Depth.In(f)}
	*r.top() = frame{step: tree.ElementStep(f, 0)}
	for i := 0; c.Next(); i++ {
		element.Bits, element.Data = c.Bits, c.Data
		ok, err := r.enterElement(s, i, &element)
		if ok && r.overwriting && s.streams {
			var done bool
			if done, err = r.setElement(s, i, &element); done {
				return err
			}
		} else if ok {
			err = r.run(s.next, element, true, yield)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// enterElement makes element i the current place, and reports whether it passes the filter of s.
func (r *runner) enterElement(s *step, i int, element *tree.Value) (bool, error) {
	at := r.top()
	at.step.Key.Bits, at.link = uint64(i), nil
	if s.filter == nil {
		return true, nil
	}
	return r.holds(s.filter, element, at.step.Key)
}

func (r *runner) open(s *step, v *tree.Value, set bool, yield Yield) error {
	if !set && r.writing && r.skipAbsent && s.next.op != opEnd {
		return nil
	}
	inner, err := v.Open(s.field.Message, r.root)
	if err != nil {
		return r.here(err)
	}
	inner.Depth = v.Depth.Opening(v.Field).Below()
	r.top().step.As, r.top().link = s.field.Message, nil
	return r.run(s.next, inner, set, yield)
}

func (r *runner) unpack(s *step, v *tree.Value, yield Yield) error {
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
	err = r.run(s.next, inner, !empty, yield)
	r.pop()
	return err
}

func (r *runner) view(s *step, v *tree.Value, set bool, yield Yield) (err error) {
	f := s.field
	view := tree.Value{Field: f, Data: v.Bytes(), Depth: v.Depth.Opening(v.Field)}
	r.push(tree.Step{Field: f})
	switch {
	case f.Base64:
		view.Data = base64.StdEncoding.AppendEncode(nil, view.Data)
		err = r.run(s.next, view, set, yield)
	case f.Width == 0 && !r.writing && !utf8.Valid(view.Data):
		err = r.here(errs.New(errs.ErrMalformed, "the bytes are not valid UTF-8"))
	case f.Width == 0:
		err = r.run(s.next, view, set, yield)
	case r.writing:
		err = r.here(errs.New(errs.ErrPath, "numbers inside bytes can only be read. Set the bytes as a whole"))
	case len(view.Data)%f.Width != 0:
		err = r.here(errs.New(errs.ErrMalformed, "%d bytes are not a whole number of %d-byte values", len(view.Data), f.Width))
	default:
		view.Shape = tree.View
		err = r.run(s.next, view, set, yield)
	}
	r.pop()
	return err
}
