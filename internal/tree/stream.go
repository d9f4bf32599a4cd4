package tree

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/wire"
)

// listPass is a level's way along one list. Edits to the elements wait in pending. Once
// they are so many that to copy the list costs less than to keep them, the pass turns into
// a stream: it writes the list's records anew, and each later edit goes straight there.
type listPass struct {
	// whole is the list. Its Field is nil between passes.
	whole   Value
	pending []Edit
	// needed is how many more light edits will start the stream.
	needed int

	// A stream copies src to out, and has come as far as copied. src is the level's whole
	// message, or else only the list's records. out is nil until the stream starts.
	src          []byte
	wholeMessage bool
	// seekable is set if src holds the list as it is.
	seekable bool
	out      *wire.Buffer
	copied   int
	written  bool

	// The stream stands at the element with the index, which is src[start:end] of the record.
	// isPacked tells of that record, and packed is its mark once out has its tag.
	index, start, end  int
	record             wire.Record
	isPacked, inPacked bool
	packed             wire.Mark
}

const (
	// A list is streamed when it has an edit for each bytesPerEdit bytes. In a large
	// message, it needs minEdits.
	bytesPerEdit = 4096
	minEdits     = 8
)

// pass returns the level's pass along the list of a step.
func (b *Batch) pass(l *level, at *Step) *listPass {
	p, f := &l.list, at.Field
	if g := p.whole.Field; g != nil && g.Number == f.Number && (p.out == nil || at.Index() >= p.index) {
		return p
	}
	b.endList(l)
	l.newPass(f)
	return p
}

func (l *level) newPass(f *wire.Field) {
	p := &l.list
	if f.Undeclared {
		l.flatten()
	}
	p.rewind()
	p.src, p.wholeMessage, p.seekable = l.message.source(), l.isBytes(), true
	if f.Undeclared || p.wholeMessage && len(p.src) < indexedSize {
		p.whole, p.needed = Value{Field: f, Data: p.src, Shape: Whole}, 1
		if f.Undeclared {
			p.begin(l)
		}
		return
	}
	p.whole, _ = l.message.Get(f)
	p.needed = math.MaxInt
	// A deferred edit to the list would be lost in records that were made without it.
	if holder := p.whole.Node; holder.slot(f) != nil || holder.edited() && holder.edits.appended.unordered || l.defers && l.closing {
		p.seekable = false
		return
	}
	run := p.whole.sourceRun(f)
	p.wholeMessage = p.wholeMessage && run.End-run.Start >= len(p.src)/8
	if !p.wholeMessage {
		p.src = p.whole.source()[run.Start:run.End]
	}
	p.needed = max(minEdits, len(p.src)/bytesPerEdit)
}

func (p *listPass) rewind() { p.index, p.record.End, p.isPacked = -1, 0, false }

// begin starts the stream, if the list's records can be replaced as one.
func (p *listPass) begin(l *level) {
	if !p.wholeMessage && !locate(p.whole.Field, p.whole.source(), new(wire.Record)) {
		return
	}
	p.out, p.copied, p.written = l.buffer(len(p.src)), 0, false
	p.rewind()
	for i := range p.pending {
		p.write(&p.pending[i])
	}
	p.pending = p.pending[:0]
}

// seek moves on to the element of a step, and reports whether there is one.
func (p *listPass) seek(at *Step) bool {
	f, r := at.Field, &p.record
	for i := at.Index(); p.index < i; {
		if p.isPacked && p.end < r.Stop {
			var bits uint64
			p.start = p.end
			bits, p.end = f.ReadNumber(p.src, p.start)
			if f.Enum == nil || f.Enum.Allows(bits) {
				p.index++
			}
			continue
		}
		p.endPacked()
		if r.End == len(p.src) {
			return false
		}
		r.Read(p.src, r.End)
		p.isPacked = false
		switch {
		case r.Number() != f.Number || !f.Undeclared && !f.Accepts(p.src, r):
		case f.Class.IsPackable() && r.Type() == protowire.BytesType && !f.IsUntyped():
			p.isPacked, p.end = true, r.Body
		default:
			p.index++
		}
	}
	return true
}

func (p *listPass) copyTo(from, to int) {
	if p.copied < from {
		p.out.Add(p.src[p.copied:from])
	}
	p.copied = to
}

func (p *listPass) write(e *Edit) {
	f, r := e.At.Field, &p.record
	p.written = true
	switch {
	case !p.seek(&e.At):
		p.add(e)
	case !p.isPacked && e.Verb == Insert:
		p.copyTo(r.Start, r.Start)
		writeRecord(p.out, f, &e.Value, nil, nil)
	case !p.isPacked:
		p.copyTo(r.Start, r.End)
		if e.Verb != Clear {
			writeRecord(p.out, f, &e.Value, p.src, r)
		}
	default:
		if !p.inPacked {
			p.copyTo(r.Start, r.Body)
			p.packed, p.inPacked = p.out.Begin(f), true
		}
		p.copyTo(p.start, p.end)
		if e.Verb == Insert {
			p.copied = p.start
		}
		if e.Verb != Clear {
			p.out.Number(f, e.Value.Bits)
		}
	}
}

// add writes a new last value of an undeclared field: after its other records, or else before the
// first higher number.
func (p *listPass) add(e *Edit) {
	at, found := len(p.src), false
	for r := range wire.Records(p.src) {
		if r.Number() == e.At.Field.Number {
			at, found = r.End, true
		} else if r.Number() > e.At.Field.Number && !found {
			at = min(at, r.Start)
		}
	}
	p.copyTo(at, at)
	if e.Verb != Clear {
		writeRecord(p.out, e.At.Field, &e.Value, nil, nil)
	}
}

func (p *listPass) endPacked() {
	if !p.inPacked {
		return
	}
	p.inPacked = false
	p.copyTo(p.record.Stop, p.record.End)
	if p.out.Since(p.packed) == 0 {
		p.out.Cancel(p.packed)
	} else {
		p.out.EndLike(p.packed, p.src, &p.record)
	}
}

// spliceAny is splice that also takes an edit to one element, by a stream of its own.
func (e *Edit) spliceAny(w *wire.Buffer, src []byte) bool {
	if e.At.Select != Element || !e.overwrites() {
		return e.splice(w, src)
	}
	p := listPass{src: src, out: w}
	p.rewind()
	p.write(e)
	p.finish()
	return true
}

// finish copies what follows the last edit.
func (p *listPass) finish() {
	p.endPacked()
	p.copyTo(len(p.src), len(p.src))
}

// element returns the element at a step from a level.
func (b *Batch) element(l *level, at *Step) (Value, bool) {
	p := b.pass(l, at)
	// An element that is far ahead is quicker to find by the list's index.
	const near = 16
	if ahead := at.Index() - p.index; p.out == nil && (!p.seekable || ahead < 0 || ahead > near) {
		return p.whole.At(at.Index())
	}
	if !p.seek(at) {
		return Value{}, false
	}
	return Value{Data: p.src[p.record.Body:p.record.Stop]}, true
}

// writeElement replaces or removes an element.
func (b *Batch) writeElement(l *level, e *Edit) {
	p := b.pass(l, &e.At)
	if p.out == nil && e.isLight() {
		p.needed--
		if p.needed == 0 {
			p.begin(l)
		}
	}
	if p.out == nil {
		p.pending = append(p.pending, e.own())
		return
	}
	p.write(e)
	if b.err == nil {
		b.err = wire.CheckSize(p.out.Len())
	}
}

// endList finishes the level's pass, if it has one.
func (b *Batch) endList(l *level) {
	if l.list.whole.Field != nil {
		b.endPass(l)
	}
}

func (b *Batch) endPass(l *level) {
	p := &l.list
	f := p.whole.Field
	p.whole.Field = nil
	if p.out == nil {
		removed := uint64(0)
		for i := range p.pending {
			e := &p.pending[i]
			e.At.Key.Bits -= removed
			if e.Verb == Clear {
				removed++
			}
			b.apply(l, e)
		}
		p.pending = p.pending[:0]
		return
	}
	p.finish()
	out := p.out
	p.out = nil
	switch {
	case !p.written:
	case p.wholeMessage:
		l.become(out)
	default:
		e := Edit{At: Step{Field: f}, Verb: rewrite}
		e.Value.Data, e.borrowed = l.result(out)
		b.apply(l, &e)
	}
}
