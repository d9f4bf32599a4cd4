package path

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// A write is one run of the executor. At each place it converts the new value, and hands
// an edit to a tree.Batch. That changes nothing before its Commit, so the executor goes on
// seeing the message as it was, and a write that fails leaves no trace.

type verb uint8

const (
	verbSet verb = iota
	verbClear
	verbAdd
	verbSetAt
	verbInsert
	verbUpdate
	// verbFind only finds the places that a write would go to.
	verbFind
)

// request is a write, as its caller has put it.
type request struct {
	verb      verb
	converter *coerce.Converter
	value     any
	values    []any
	index     int
	update    Updater
}

// places counts those that a write has matched. verbFind also gives the first.
type places struct {
	count int
	trail tree.Trail
	first tree.Value
}

// writer is the part of a runner that writes.
type writer struct {
	request
	places
	anchor *tree.Anchor
	batch  tree.Batch
	moves  tree.Moves
	// wasEdited is set if the message has been written to before.
	wasEdited bool
	// edits counts the places that change.
	edits int

	// converted is the last value that was converted, for places like that one.
	converted     tree.Value
	convertedFor  place
	convertedFrom wire.Depth

	// held has the edits, if sorts says that they do not come depth first.
	sorts bool
	held  []heldEdit
	// changed has the places that an update has replaced or removed, if one may hold others.
	changed stepSet
}

// heldEdit is an edit to the message at a trail.
type heldEdit struct {
	trail *tree.Trail
	tree.Edit
}

var writers = sync.Pool{New: func() any { return new(writer) }}

func (p *Program) write(a *tree.Anchor, req request) (places, error) {
	v, err := a.Value()
	if err != nil {
		return places{}, err
	}
	r := p.runner(&v, mode{writing: true, clearing: req.verb == verbClear, overwriting: req.verb == verbSet})
	w := writers.Get().(*writer)
	r.writer, w.request, w.anchor, w.sorts = w, req, a, p.doublesBack
	w.wasEdited = v.Edited()
	w.batch.Begin(a, &v, p.searches > 0)
	err = r.run(p.start(), v, true)
	if err == nil && req.verb != verbFind {
		err = r.commit()
	}
	found := w.places
	if err == nil {
		p.report.matched(found.count)
	}
	w.batch.Reset()
	*w = writer{batch: w.batch}
	writers.Put(w)
	r.release()
	return found, err
}

// target writes to the current place, which holds v.
func (r *runner) target(v *tree.Value, set bool) error {
	w := r.writer
	switch w.verb {
	case verbUpdate:
		return r.update(v, set)
	case verbClear:
		w.count++
		return r.clear()
	case verbFind:
		w.count++
		if w.count == 1 {
			w.trail, w.first = r.trail(), *v
		}
		w.edits++
		return nil
	}
	w.count++
	var e tree.Edit
	depth := r.place(&e.At)
	if err := w.prepare(&e, v); err != nil {
		return r.here(err)
	}
	return r.edit(depth, &e)
}

// place gives the step that an edit to the current place has, and returns the number of
// frames that lead to its message.
func (r *runner) place(at *tree.Step) (depth int) {
	depth = len(r.frames)
	// A string inside bytes is written as those bytes.
	if depth > 0 && r.top().step.Field.Parent == nil && !r.top().step.Field.Undeclared {
		depth--
	}
	if depth == 0 {
		return 0
	}
	*at = r.frames[depth-1].step
	return depth - 1
}

// prepare completes the edit to a place that holds v.
func (w *writer) prepare(e *tree.Edit, v *tree.Value) (err error) {
	to, depth := place{v.Field, v.Shape == tree.Whole}, v.Depth
	switch {
	case w.verb == verbSet:
	case w.verb == verbAdd && !to.whole:
		return notA("list or a map", v)
	case w.verb == verbAdd:
		e.Verb = tree.Append
	case !to.whole || v.Field.IsMap():
		return notA("list", v)
	default:
		if size := v.Len(); w.index < 0 || w.index > size || w.index == size && w.verb == verbSetAt {
			return errs.New(errs.ErrNotFound, "the index %d is out of range, since the list has %d elements", w.index, size)
		}
		e.At, to.whole, depth = tree.ElementStep(v.Field, w.index), false, depth.In(v.Field)
		if w.verb == verbInsert {
			e.Verb = tree.Insert
		}
	}
	if w.convertedFor != to || w.convertedFrom != depth {
		w.convertedFor, w.convertedFrom = to, depth
		if w.verb == verbAdd {
			w.converted, err = w.converter.Elements(to.field, depth, w.values)
		} else {
			w.converted, err = convert(w.converter, to, depth, w.value)
		}
	}
	e.Value = w.converted
	return err
}

// convert converts a value for a place. The depth is that which a tree.Value there has.
func convert(c *coerce.Converter, to place, depth wire.Depth, value any) (tree.Value, error) {
	switch {
	case to.whole:
		return c.Whole(to.field, depth, value)
	case to.field.IsUntyped():
		return convertUntyped(c, to.field, depth, value)
	}
	return c.Single(to.field, depth, value)
}

// clear unsets or removes the current place.
func (r *runner) clear() error {
	e := tree.Edit{Verb: tree.Clear}
	depth := r.place(&e.At)
	switch {
	case e.At.Select != tree.Unpack:
	case depth == 0:
		e.At = tree.Step{}
	default:
		depth--
		e.At = r.frames[depth].step
	}
	return r.edit(depth, &e)
}

// edit makes an edit to the message that the first frames lead to.
func (r *runner) edit(depth int, e *tree.Edit) error {
	w := r.writer
	w.edits++
	if len(r.shadowed) > 0 {
		if err := r.dropShadowed(); err != nil {
			return err
		}
	}
	if e.Concerns() {
		r.noteMove(depth, e)
	}
	if w.sorts {
		w.held = append(w.held, heldEdit{r.link(depth), *e})
		return nil
	}
	for i := range r.frames {
		frame := &r.frames[i]
		if i <= depth && w.wasEdited && frame.step.Select == tree.Element && !frame.indexed {
			w.batch.Sweep(i, frame.step.Field)
		}
		if i == depth-1 && r.isOnlyEdit(depth) {
			return w.batch.WriteOnce(i, &frame.step, e)
		}
		if i < depth {
			w.batch.Enter(i, &frame.step)
		}
	}
	return w.batch.Write(depth, e)
}

// isOnlyEdit reports whether the path names no other place in the message that the first
// frames lead to.
func (r *runner) isOnlyEdit(depth int) bool {
	if depth == len(r.frames) || r.searches > 0 {
		return false
	}
	last := &r.frames[depth]
	return !last.step.Field.Undeclared && (last.step.Select == tree.Field || last.indexed && !last.sliced)
}

func (r *runner) noteMove(depth int, e *tree.Edit) {
	var way []tree.Step
	if r.writer.anchor.IsFollowed() {
		way = r.link(depth).Steps(nil)
	}
	r.writer.moves.Add(r.writer.anchor, way, e)
}

// dropShadowed makes the edits for the records that a .. has found since the last edit.
func (r *runner) dropShadowed() error {
	for i := range r.shadowed {
		record := &r.shadowed[i]
		e := heldEdit{&record.trail, tree.Edit{Verb: tree.Drop, At: tree.Step{Field: record.field, Key: wire.Key{Bits: uint64(record.start)}}}}
		if r.writer.sorts {
			r.writer.held = append(r.writer.held, e)
		} else if err := r.editAt(e.trail.Steps(nil), &e.Edit); err != nil {
			return err
		}
	}
	r.shadowed = nil
	return nil
}

func (r *runner) editAt(way []tree.Step, e *tree.Edit) error {
	for i := range way {
		r.writer.batch.Enter(i, &way[i])
	}
	return r.writer.batch.Write(len(way), e)
}

func (r *runner) commit() (err error) {
	w := r.writer
	// An update that keeps everything leaves the bytes as they are.
	if w.verb != verbUpdate || w.edits > 0 {
		err = r.dropShadowed()
	}
	if err == nil && w.sorts {
		err = r.editInOrder()
	}
	if err == nil {
		err = r.writer.batch.Commit()
	}
	if err == nil {
		w.moves.Commit(w.anchor)
	}
	return err
}

// editInOrder makes the held edits depth first. A message's shadowed records go first.
func (r *runner) editInOrder() error {
	var x, y []tree.Step
	place := func(e *heldEdit, out []tree.Step) []tree.Step {
		out = e.trail.Steps(out[:0])
		if e.Verb != tree.Drop && e.At.Field != nil {
			out = append(out, e.At)
		}
		return out
	}
	held := make([]*heldEdit, len(r.writer.held))
	for i := range held {
		held[i] = &r.writer.held[i]
		x = place(held[i], x)
		if slices.ContainsFunc(x, isUndeclared) {
			r.writer.batch.Flatten()
		}
	}
	slices.SortStableFunc(held, func(a, b *heldEdit) int {
		x, y = place(a, x), place(b, y)
		return slices.CompareFunc(x, y, func(a, b tree.Step) int {
			return cmp.Or(cmp.Compare(a.Field.Number, b.Field.Number), cmp.Compare(a.Key.Bits, b.Key.Bits), strings.Compare(a.Key.Text, b.Key.Text))
		})
	})
	for _, e := range held {
		x = e.trail.Steps(x[:0])
		if err := r.editAt(x, &e.Edit); err != nil {
			return err
		}
	}
	return nil
}
