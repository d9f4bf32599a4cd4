package tree

import (
	"bytes"
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

// pass is the progress of a level along one list. At first, edits to the elements wait in pending, and become
// cells at the end. Once there are so many that to copy the list is cheaper, the pass starts to stream: it writes
// the list's records anew, and each later edit goes straight into that output.
type pass struct {
	// whole is the list. Its Field is nil between passes.
	whole   Value
	pending []Edit
	// mayStream is false if only one element of a long list is edited, or if child builders point into the list. If it
	// is true, the stream starts after needed more edits.
	mayStream bool
	needed    int
	// isMessage is set if the splicer has the level's whole message, and not just the list.
	isMessage bool
	// seeks is set if the splicer can be used to find elements, since no edit has changed its list. Its out is nil
	// until the stream starts.
	seeks bool
	splicer
	// from is where the result starts in out.
	from    int
	written bool
}

// A long list is streamed when it has an edit for each bytesPerEdit bytes, and at least minEdits.
const bytesPerEdit, minEdits = 4096, 8

// passAlong returns the level's pass along the list of a step.
func (r *Rewrite) passAlong(l *level, at *Step, alone bool) *pass {
	p := &l.pass
	if f := p.whole.Field; f == nil || f.Number != at.Field.Number || p.out != nil && at.Index() < p.index {
		r.endPass(l)
		l.beginPass(at.Field, alone)
	}
	return p
}

func (l *level) beginPass(f *wire.Field, alone bool) {
	p := &l.pass
	p.isMessage = f.Undeclared || l.small && !l.message.Edited()
	if p.isMessage {
		src := l.rebased
		if src == nil {
			src = l.message.Bytes()
		}
		p.whole, p.splicer = Value{Field: f, Data: src, Shape: Whole}, newSplicer(nil, f, src)
		p.mayStream, p.seeks = true, true
		p.stream(l)
		return
	}
	p.whole, _ = l.message.Get(f)
	p.splicer, p.seeks = newSplicer(nil, f, nil), false
	holder := p.whole.Node
	isPinned := holder != nil && holder.holds != 0 && holder.pinned
	// The edits that a level in the draft has had inside the list would be lost in a stream.
	if p.mayStream = !alone && !isPinned && (!l.inDraft || !l.closing); !p.mayStream {
		return
	}
	run := p.whole.sourceRun(f)
	p.needed = max(minEdits, (run.End-run.Start)/bytesPerEdit)
	if !p.whole.Edited() {
		p.splicer, p.seeks = newSplicer(nil, f, p.whole.source()[run.Start:run.End]), true
	}
}

// stream starts writing the list's records, with the edits so far.
func (p *pass) stream(l *level) {
	src := p.src
	if !p.isMessage {
		src = p.whole.records(l.message.Node.cell(p.whole.Field))
	}
	out := &l.store
	if !l.small {
		out = &wire.Buffer{Inline: make([]byte, 0, len(src)+len(src)/8), Flat: true}
	}
	p.splicer, p.seeks, p.from, p.written = newSplicer(out, p.whole.Field, src), true, len(out.Inline), false
	for i := range p.pending {
		p.write(&p.pending[i])
	}
	p.pending = p.pending[:0]
}

// records returns all the records of a whole list as it is now, with those of other fields between them.
// c is the list's cell, or nil.
func (v *Value) records(c *cell) []byte {
	if v.Edited() {
		var w wire.Buffer
		v.Node.encodeAlone(&w)
		return w.Bytes()
	}
	if c != nil && (c.node() == nil || !c.node().inherits) { // the source is the list's own
		return v.source()
	}
	start, end := v.sourceStretch()
	return v.source()[start:end]
}

// element returns the message at a step into the list.
func (p *pass) element(at *Step) Value {
	if !p.seeks || at.Index() < p.index {
		element, _ := p.whole.At(at.Index())
		return element
	}
	if p.field = at.Field; !p.seek(at.Index()) {
		return Value{}
	}
	return Value{Data: p.data()}
}

// writeElement replaces or removes an element, or makes any edit to an undeclared field.
func (r *Rewrite) writeElement(l *level, e *Edit, alone bool) {
	p := r.passAlong(l, &e.At, alone)
	isLight := e.Value.Node.isMutable() || e.Value.Node == nil && len(e.Value.Data) < indexedSize
	if p.out == nil && p.mayStream && isLight {
		if p.needed--; p.needed == 0 {
			p.stream(l)
		}
	}
	if p.out == nil {
		l.keep(e)
		p.pending = append(p.pending, *e)
		return
	}
	p.write(e)
	if p.out.Len() > wire.MaxSize {
		r.err = wire.CheckSize(p.out.Len())
	}
}

func (p *pass) isStreaming() bool { return p.whole.Field != nil && p.out != nil }

func (p *pass) write(e *Edit) {
	// The records of an undeclared field may each be read as another type.
	p.field, p.written = e.At.Field, true
	switch found := p.seek(e.At.Index()); {
	case !found && e.Verb != Clear:
		p.add(&e.Value)
	case !found:
	case e.Verb == Clear:
		p.remove()
	case e.Verb == Insert:
		p.insertBefore(&e.Value)
	default:
		p.replace(&e.Value)
	}
}

// endPass finishes the level's pass, if it has one.
func (r *Rewrite) endPass(l *level) {
	if l.pass.whole.Field != nil {
		r.finishPass(l, &l.pass)
	}
}

func (r *Rewrite) finishPass(l *level, p *pass) {
	f := p.whole.Field
	p.whole.Field = nil
	if p.out == nil {
		removed := uint64(0)
		for i := range p.pending {
			e := &p.pending[i]
			if e.At.Key.Bits -= removed; e.Verb == Clear {
				removed++
			}
			r.apply(l, e)
		}
		p.pending = p.pending[:0]
		return
	}
	if !p.written {
		return
	}
	p.finish()
	e := Edit{Value: Value{Data: slices.Clip(p.out.Inline[p.from:])}, Verb: Patch}
	if !l.small && len(e.Value.Data) < cap(p.out.Inline)/4 {
		e.Value.Data = bytes.Clone(e.Value.Data)
	}
	switch {
	case !p.isMessage:
		e.At.Field = f
	case l.isBytes():
		l.message.Data, l.spliced = e.Value.Data, true
		return
	case f.Undeclared:
		if e.Verb = Rebase; l.inDraft {
			l.rebased = e.Value.Data
		}
	}
	r.apply(l, &e)
}
