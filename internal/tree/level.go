package tree

import (
	"bytes"
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

// level is a message on the way to a Batch's current edit.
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
	// flattened is set if the message, or one above it, has been encoded anew.
	flattened bool

	list listPass
	// swept and dropped are the last fields of Sweep and dropAll. deferredBefore counts the
	// edits that had been deferred when the level was opened.
	swept, dropped *wire.Field
	deferredBefore int
	// last holds the edits that come after all inside the message. closing is set for their turn.
	last    []Edit
	closing bool

	// The message is written from one buffer to the other.
	buffers [2]wire.Buffer
	spare   int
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

// flatten makes a level isBytes. The child builders inside it are detached if it changes.
func (l *level) flatten() {
	if !l.isBytes() {
		l.message = Value{Field: l.message.Field, Data: l.message.Bytes()}
		l.defers, l.opened, l.borrowed, l.changed, l.flattened = false, false, false, true, true
	}
}
