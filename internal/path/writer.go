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

// A write is one run of the executor. At each place it converts the new value, and hands an edit to a tree.Rewrite.
// The rewrite changes nothing before its Commit, so the executor goes on seeing the message as it was, and a write
// that fails leaves no trace.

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

// request is a write as its caller asked for it.
type request struct {
	verb      verb
	converter *coerce.Converter
	value     any
	values    []any
	index     int
	update    Updater
}

// places counts the places that a write has matched. For verbFind, it also has the trail and the value of the
// first.
type places struct {
	count int
	trail tree.Trail
	first tree.Value
}

// writer is the part of a runner that writes.
type writer struct {
	request
	places
	draft   *tree.Draft
	node    *tree.Node
	rewrite tree.Rewrite
	news    tree.News
	// edits counts the places that change.
	edits int

	// converted caches the last converted value. It is used again for each place of the same type and depth.
	converted     tree.Value
	convertedFor  place
	convertedFrom wire.Depth

	// sorts is set if the executor may produce edits out of depth-first order. They then wait in held, and are
	// sorted before the commit.
	sorts bool
	held  []heldEdit
	// changed has the messages that an update through .. has replaced or removed, so that it skips the matches
	// inside them.
	changed stepSet
}

// heldEdit is an edit to the message at a trail.
type heldEdit struct {
	trail *tree.Trail
	tree.Edit
}

var writers = sync.Pool{New: func() any { return new(writer) }}

func (p *Program) write(n *tree.Node, req request) (places, error) {
	v, updating, clearing := n.Value(), req.verb == verbUpdate, req.verb == verbClear
	r := p.runner(&v, mode{
		writing: true, clearing: clearing, overwriting: req.verb == verbSet, updating: updating, strict: updating,
		guardsOneofs: !clearing && (p.Many() || p.recipe.KeepOneofs),
	})
	w := writers.Get().(*writer)
	r.writer, w.request, w.draft, w.node, w.sorts = w, req, n.Draft(), n, p.doublesBack
	w.rewrite.Begin(n, p.searches > 0)
	err := r.run(p.first, v, true, nil)
	// An update that keeps everything leaves even the shadowed records as they are.
	if err == nil && req.verb != verbFind && (!updating || w.edits > 0) {
		err = r.commit(p)
	} else if err == nil {
		w.news.Commit(w.draft)
	}
	found := w.places
	if err == nil {
		p.report.matched(found.count)
	}
	w.rewrite.Reset()
	*w = writer{rewrite: w.rewrite}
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
		return r.clear(true)
	case verbFind:
		w.count++
		if w.count == 1 {
			w.trail, w.first = r.trail(), *v
		}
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

// place stores in at the step for an edit to the current place, and returns the number of frames that lead to the
// place's message.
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
		index, ok := w.indexIn(v.Len())
		if !ok {
			return errs.New(errs.ErrNotFound, "the index %d is out of range, since the list has %d elements", w.index, v.Len())
		}
		e.At, to.whole, depth = tree.ElementStep(v.Field, index), false, depth.In(v.Field)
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

// indexIn returns the request's index in a list of the size, counted from its start, if it is in range.
func (r *request) indexIn(size int) (index int, ok bool) {
	if index = r.index; index < 0 {
		index += size
	}
	return index, 0 <= index && (index < size || index == size && r.verb == verbInsert)
}

// convert converts a value for a place. depth is the Depth of a tree.Value there.
func convert(c *coerce.Converter, to place, depth wire.Depth, value any) (tree.Value, error) {
	switch {
	case to.whole:
		return c.Whole(to.field, depth, value)
	case to.field.IsUntyped():
		return convertUntyped(c, to.field, depth, value)
	}
	v, err := c.Single(to.field, depth, value)
	if err == nil && to.field.Base64 {
		v.Data, err = decodeBase64(v.Data)
	}
	return v, err
}

// clear unsets or removes the current place. Even if that changes no bytes, the draft's Listener is told, since its
// document may have an explicit zero there.
func (r *runner) clear(changesBytes bool) error {
	e := tree.Edit{Verb: tree.Clear, ChangesNothing: !changesBytes}
	depth := r.place(&e.At)
	switch {
	case e.At.Select != tree.Unpack:
	case depth == 0:
		e.At = tree.Step{}
	default:
		depth--
		e.At = r.frames[depth].step
	}
	if !changesBytes {
		r.tell(depth, &e)
		return nil
	}
	return r.edit(depth, &e)
}

// edit changes a place in the message that the first frames lead to.
func (r *runner) edit(depth int, e *tree.Edit) error {
	r.writer.edits++
	r.tell(depth, e)
	return r.send(depth, e)
}

// tell records an edit for the draft's followers and its Listener.
func (r *runner) tell(depth int, e *tree.Edit) {
	if w := r.writer; w.draft.Wants(e) {
		var way []tree.Step
		if w.draft.IsWatched() {
			way = r.link(depth).Steps(nil)[r.above.Len():]
		}
		w.news.Add(w.draft, w.node, way, e)
	}
}

// send hands an edit to the rewrite.
func (r *runner) send(depth int, e *tree.Edit) error {
	w := r.writer
	if w.sorts {
		w.held = append(w.held, heldEdit{r.link(depth), *e})
		return nil
	}
	for i := range r.frames[:depth] {
		w.rewrite.Enter(i, &r.frames[i].step, r.frames[i].alone)
	}
	// An edit to an element that the path's last step does not name has the verb's own index.
	alone := depth < len(r.frames) && (r.frames[depth].alone || r.frames[depth].step.Select == tree.Field)
	return w.rewrite.Write(depth, e, alone)
}

func (r *runner) commit(p *Program) (err error) {
	w := r.writer
	if w.sorts {
		err = r.editInOrder()
	}
	if err == nil {
		err = w.rewrite.Commit()
	}
	if err != nil {
		return err
	}
	w.news.Commit(w.draft)
	if p.searches > 0 && w.draft.Listener != nil {
		w.draft.Listener.Hear(nil, &tree.Edit{Verb: tree.Unshadow})
	}
	return nil
}

// editInOrder sorts the held edits depth first, and makes them. Within a message, the edits that drop shadowed
// records come first.
func (r *runner) editInOrder() error {
	var x, y []tree.Step
	place := func(e *heldEdit, out []tree.Step) []tree.Step {
		out = e.trail.Steps(out[:0])
		if e.Verb != tree.Unshadow && e.At.Field != nil {
			out = append(out, e.At)
		}
		return out
	}
	held := make([]*heldEdit, len(r.writer.held))
	for i := range held {
		held[i] = &r.writer.held[i]
	}
	slices.SortStableFunc(held, func(a, b *heldEdit) int {
		x, y = place(a, x), place(b, y)
		return slices.CompareFunc(x, y, func(a, b tree.Step) int {
			return cmp.Or(cmp.Compare(a.Field.Number, b.Field.Number), cmp.Compare(a.Key.Bits, b.Key.Bits), strings.Compare(a.Key.Text, b.Key.Text))
		})
	})
	for _, e := range held {
		x = e.trail.Steps(x[:0])
		for i := range x {
			r.writer.rewrite.Enter(i, &x[i], false)
		}
		if err := r.writer.rewrite.Write(len(x), &e.Edit, false); err != nil {
			return err
		}
	}
	return nil
}
