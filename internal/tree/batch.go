package tree

import (
	"bytes"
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
	err      error
}

// deferredEdit is an edit to the message at a trail.
type deferredEdit struct {
	trail *Trail
	Edit
}

type level struct {
	// step leads here from the level above, where the message is set or not. trail is
	// the whole way, once that is needed.
	step  Step
	set   bool
	trail *Trail

	// message has the edits so far, other than deferred ones. Its Node is the level's
	// own if opened is set. Its Data lies in a level's buffer if borrowed is.
	message          Value
	opened, borrowed bool
	// inDraft is set if the message has a node in the draft, which child builders know
	// it by. defers is set once that has edits, or is to get some.
	inDraft, defers bool
	// changed is set once message is not what it was, and heavy if it has been given a
	// large value. complete is as in a Node.
	changed, heavy, complete bool

	list listPass
	// last holds the edits that come after all inside the message. closing is set for their turn.
	last    []Edit
	closing bool

	// The message is written from one buffer to the other.
	buffers [2]wire.Buffer
	spare   int
}

// Begin starts a batch of edits to the anchor's message, which is v.
func (b *Batch) Begin(a *Anchor, v *Value, nested bool) {
	b.anchor, b.nested = a, nested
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
	deferred := b.deferred
	if cap(deferred) > 64 {
		deferred = nil
	}
	clear(deferred)
	*b = Batch{levels: b.levels, deferred: deferred[:0]}
}

func (b *Batch) push(at *Step, v *Value) *level {
	if b.open == len(b.levels) {
		b.levels = append(b.levels, new(level))
	}
	l := b.levels[b.open]
	b.open++
	b.deepest = max(b.deepest, b.open)
	l.step, l.message, l.trail = *at, *v, nil
	l.opened, l.borrowed, l.inDraft, l.defers = false, false, false, false
	l.changed, l.heavy, l.complete, l.closing = false, false, false, false
	l.message.Keep()
	return l
}

// Enter goes to the message at a step from the one that lies depth steps down the way.
// It is created if an edit is made in it.
func (b *Batch) Enter(depth int, at *Step) {
	if depth+1 < b.open && b.levels[depth+1].step.equals(at) {
		return
	}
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
	l.set, l.borrowed, l.complete = set, above.borrowed, complete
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

// Write makes an edit to the message that lies depth steps down the way. After an
// error, the batch can only be reset.
func (b *Batch) Write(depth int, e *Edit) error {
	b.leave(depth)
	l := b.levels[depth]
	if f := e.At.Field; b.nested && e.Verb != Drop && (f == nil || f.Oneof != nil || f.Element().Class == wire.Message) {
		l.last = append(l.last, *e)
	} else {
		b.write(l, e)
	}
	return b.err
}

func (b *Batch) write(l *level, e *Edit) {
	if f := e.At.Field; f != nil && (f.Undeclared || e.At.Select == Element && e.overwrites()) {
		b.writeElement(l, e)
		return
	}
	b.endList(l)
	if src := l.message.source(); l.isBytes() && len(src) < indexedSize && e.isLight() {
		if w := l.buffer(0); e.splice(w, src) {
			l.become(w)
			return
		}
	}
	b.apply(l, e)
}

// isBytes reports whether the level's source is all there is of its message.
func (l *level) isBytes() bool { return !l.defers && !l.opened && !l.message.Edited() }

// buffer returns an empty buffer for a result of about the size.
func (l *level) buffer(size int) *wire.Buffer {
	if size >= indexedSize {
		return &wire.Buffer{Inline: make([]byte, 0, size+size/8), Flat: true}
	}
	w := &l.buffers[l.spare]
	w.Inline, w.Flat = w.Inline[:0], true
	return w
}

// result returns the contents of a buffer from l.buffer.
func (l *level) result(w *wire.Buffer) (data []byte, borrowed bool) {
	switch {
	case w == &l.buffers[l.spare]:
		return w.Inline, true
	case len(w.Inline) < cap(w.Inline)/4:
		return bytes.Clone(w.Inline), false
	}
	return slices.Clip(w.Inline), false
}

// become makes the contents of w the level's message.
func (l *level) become(w *wire.Buffer) {
	l.message.Node, l.changed, l.complete = nil, true, false
	l.message.Data, l.borrowed = l.result(w)
	l.spare ^= 1
	l.message.Keep()
}

// ownSource moves the level's message out of a buffer.
func (l *level) ownSource() {
	if l.borrowed {
		l.message = Value{Field: l.message.Field, Data: bytes.Clone(l.message.source())}
		l.message.Keep()
		l.borrowed = false
	}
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

// flatten makes a level isBytes. The child builders inside it are detached if it changes.
func (l *level) flatten() {
	if !l.isBytes() {
		l.message = Value{Field: l.message.Field, Data: l.message.Bytes()}
		l.defers, l.opened, l.borrowed = false, false, false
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
