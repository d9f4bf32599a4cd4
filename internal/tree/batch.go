package tree

import (
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

// Batch makes any number of edits to a draft, all or none, in one pass.
//
// The edits come depth first, and the batch keeps a level open for each message on the
// way to the current one. Leaving a level turns all that was done in it into one edit of
// the level above. So memory goes with the size of the result, not the number of edits.
// A level takes an edit in the first of these ways that it can:
//
//   - It writes its bytes anew. That is for a small message, and for a list of which many
//     elements change: see stream.go.
//   - It applies the edit to a node of its own, which nothing else can see yet.
//   - It defers the edit to Commit. That is for a message that the draft has opened already.
type Batch struct {
	anchor *Anchor
	// nested is set if one edit may lie inside the place of another.
	nested bool
	// levels[:open] are the open ones. The others keep their buffers.
	levels   []*level
	open     int
	deepest  int
	deferred []deferredEdit
	// spliced holds WriteOnce's buffer, and then those of SetRest.
	spliced []wire.Buffer
	err     error
}

// deferredEdit is an edit to the message at a trail.
type deferredEdit struct {
	trail *Trail
	Edit
}

// Begin starts a batch of edits to the anchor's message, which is v.
func (b *Batch) Begin(a *Anchor, v *Value, nested bool) {
	b.anchor, b.nested = a, nested
	if b.spliced == nil {
		b.spliced = []wire.Buffer{{Flat: true}}
	}
	l := b.push(&Step{}, v)
	l.inDraft, l.defers = true, v.Edited()
}

// Reset forgets a batch, and readies b for the next.
func (b *Batch) Reset() {
	const maxKept = 64 << 10
	for _, l := range b.levels[:b.deepest] {
		buffers := l.buffers
		*l = level{}
		for i := range buffers {
			if cap(buffers[i].Inline) <= maxKept {
				l.buffers[i] = buffers[i]
			}
		}
	}
	for i := range b.spliced {
		if w := &b.spliced[i]; cap(w.Inline) > maxKept {
			w.Inline = nil
		}
	}
	deferred := b.deferred
	if cap(deferred) > 64 {
		deferred = nil
	}
	clear(deferred)
	*b = Batch{levels: b.levels, deferred: deferred[:0], spliced: b.spliced}
}

func (b *Batch) push(at *Step, v *Value) *level {
	if b.open == len(b.levels) {
		b.levels = append(b.levels, new(level))
	}
	l := b.levels[b.open]
	b.open++
	b.deepest = max(b.deepest, b.open)
	l.step, l.message, l.trail, l.swept, l.dropped, l.deferredBefore = *at, *v, nil, nil, nil, len(b.deferred)
	l.opened, l.borrowed, l.inDraft, l.defers = false, false, false, false
	l.changed, l.heavy, l.complete, l.closing, l.flattened = false, false, false, false, false
	l.message.Keep()
	return l
}

// Enter goes to the message at a step from the one that lies depth steps down the way.
// It is created if an edit is made in it.
func (b *Batch) Enter(depth int, at *Step) {
	if depth+1 >= b.open || !b.levels[depth+1].step.equals(at) {
		b.enter(depth, at)
	}
}

func (b *Batch) enter(depth int, at *Step) {
	b.leave(depth)
	above := b.levels[depth]
	v, set := b.child(above, at)
	t := at.Table()
	if v.Node != nil && v.Node.table != t {
		v = Value{Data: v.Bytes()}
	}
	complete := set && at.As == nil && above.message.Node.knownInitialized(at.Field, &v)
	v.Field = at.Field
	if t != nil {
		v.Field = t.Self
	}
	l := b.push(at, &v)
	l.set, l.borrowed, l.complete, l.flattened = set, above.borrowed, complete, above.flattened
	l.inDraft = above.defers && v.Node != nil && v.Node.edits != nil
	l.defers = l.inDraft && v.Edited()
}

func (b *Batch) child(l *level, at *Step) (Value, bool) {
	if at.Select == Element || at.Field.Undeclared {
		return b.element(l, at)
	}
	b.endList(l)
	return l.message.Step(*at)
}

// Sweep tells of an edit inside a list of the message at the depth, by a path that goes
// along all of that list. It comes before Enter or Write. If the list is long and has been
// edited, it is encoded first so that it can be streamed.
func (b *Batch) Sweep(depth int, f *wire.Field) {
	l := b.levels[depth]
	if l.swept == f {
		return
	}
	l.swept = f
	// A child builder would lose its node, and a deferred edit would be overwritten.
	if !l.defers || b.anchor.Root().hasChildren || b.open > depth+1 || len(b.deferred) > l.deferredBefore || len(l.list.pending) > 0 {
		return
	}
	whole, _ := l.message.Get(f)
	if s := whole.Node.slot(f); s != nil && s.list != nil && s.list.order.len() >= max(1024, len(l.message.source())/bytesPerEdit) {
		b.endList(l)
		l.flatten()
	}
}

// Write makes an edit to the message that lies depth steps down the way. After an
// error, the batch can only be reset.
func (b *Batch) Write(depth int, e *Edit) error {
	b.leave(depth)
	l := b.levels[depth]
	switch f := e.At.Field; {
	case e.Verb == Drop && l.flattened:
		b.dropAll(l, f)
	case b.nested && e.Verb != Drop && (f == nil || f.Oneof != nil || f.Element().Class == wire.Message):
		l.last = append(l.last, *e)
	default:
		b.write(l, e)
	}
	return b.err
}

// WriteOnce is Enter and then Write, for the only edit that the message at the step will get.
// A small message then needs no level.
func (b *Batch) WriteOnce(depth int, at *Step, e *Edit) error {
	b.leave(depth)
	l := b.levels[depth]
	if v, set := b.child(l, at); set && v.Node == nil && at.As == nil && e.fitsIn(v.Data) {
		w := &b.spliced[0]
		w.Inline = w.Inline[:0]
		if e.spliceAny(w, v.Data) {
			b.write(l, &Edit{At: *at, Value: Value{Data: w.Inline}, Verb: patch, borrowed: true})
			return b.err
		}
	}
	b.enter(depth, at)
	return b.Write(depth+1, e)
}

// dropAll drops each shadowed record of a field, where a record's old offset no longer holds.
func (b *Batch) dropAll(l *level, f *wire.Field) {
	if l.dropped == f {
		return
	}
	l.dropped = f
	for start, old := range l.message.Shadowed() {
		if old.Field == f {
			b.apply(l, &Edit{Verb: Drop, At: Step{Field: f, Key: wire.Key{Bits: uint64(start)}}})
		}
	}
}

func (b *Batch) write(l *level, e *Edit) {
	if f := e.At.Field; f != nil && (f.Undeclared || e.At.Select == Element && e.overwrites()) {
		b.writeElement(l, e)
		return
	}
	b.endList(l)
	if src := l.message.source(); l.isBytes() && e.fitsIn(src) {
		if w := l.buffer(0); e.splice(w, src) {
			l.become(w)
			return
		}
	}
	b.apply(l, e)
}

// apply takes an edit in the general way.
func (b *Batch) apply(l *level, e *Edit) {
	l.ownSource()
	if l.inDraft {
		b.deferBytes(l)
		l.defers = true
		b.deferred = append(b.deferred, deferredEdit{b.trail(l), e.own()})
		return
	}
	if !l.opened {
		n := writable(&l.message, l.message.Table(), serials.Add(1))
		n.complete = n.complete || l.complete
		l.message, l.opened = Value{Field: l.message.Field, Node: n}, true
	}
	kept := e.own()
	kept.Apply(l.message.Node)
	l.changed, l.heavy = true, l.heavy || !e.isLight()
}

// deferBytes hands the draft's node the bytes that its level has written.
func (b *Batch) deferBytes(l *level) {
	if l.changed {
		l.ownSource()
		b.deferred = append(b.deferred, deferredEdit{b.trail(l), Edit{Value: Value{Data: l.message.source()}}})
		l.changed = false
	}
}

// Flatten is for a batch that has nested edits, some of them to undeclared fields. It
// comes before the first.
func (b *Batch) Flatten() { b.levels[0].flatten() }

func (b *Batch) trail(l *level) *Trail {
	if depth := slices.Index(b.levels, l); depth > 0 && l.trail == nil {
		l.trail = &Trail{Up: b.trail(b.levels[depth-1]), Step: l.step}
	}
	return l.trail
}

// leave closes the levels below the depth.
func (b *Batch) leave(depth int) {
	for b.open > depth+1 {
		b.close(b.levels[b.open-1])
	}
}

func (b *Batch) close(l *level) {
	b.endList(l)
	if len(l.last) > 0 {
		l.closing = true
		for i := range l.last {
			b.write(l, &l.last[i])
		}
		b.endList(l)
		l.last = l.last[:0]
	}
	b.open--
	if l.inDraft {
		b.deferBytes(l)
	}
	if !l.changed {
		return
	}
	if l.opened && !l.heavy && len(l.message.source()) < indexedSize {
		w := l.buffer(0)
		l.message.Encode(w)
		l.become(w)
		l.opened = false
	}
	e := Edit{At: l.step, Value: Value{Data: l.message.source()}, Verb: create, borrowed: l.borrowed}
	if l.opened {
		e.Value = Value{Node: l.message.Node}
	}
	if l.set {
		e.Verb = patch
	}
	b.write(b.levels[b.open-1], &e)
}

// Commit makes all the edits part of the draft, unless it returns an error.
func (b *Batch) Commit() error {
	b.leave(-1)
	if b.err != nil {
		return b.err
	}
	var n *Node
	for i := range b.deferred {
		d := &b.deferred[i]
		if i == 0 || d.trail != b.deferred[i-1].trail {
			n = b.anchor.editAt(d.trail)
		}
		d.Apply(n)
	}
	return nil
}

// editAt returns the message at a trail, for writing.
func (a *Anchor) editAt(t *Trail) *Node {
	if t == nil {
		return a.Edit()
	}
	return a.editAt(t.Up).Edit(t.Step)
}
