package tree

import "github.com/dynpb/dynpb/internal/wire"

// Every is the index of a step that stands for each element in turn.
const Every = -1

// Stream is the rest of a list that a rewrite is writing anew. It lets a caller that gives the same
// value to many places do so in one recursion from bytes to bytes, with no edit for each place.
type Stream struct {
	rewrite *Rewrite
	depth   int
	pass    *pass
}

// Stream returns the stream of the list whose element has just been edited, and false if that list is not being
// streamed. The message that has the list lies depth steps below the first.
func (r *Rewrite) Stream(depth int) (Stream, bool) {
	p := &r.at(depth).pass
	return Stream{r, depth, p}, p.isStreaming()
}

// Next reads the next element into v, and reports whether there is one.
func (s *Stream) Next(v *Value) bool {
	p := s.pass
	if !s.hasRoom() || !p.next() {
		return false
	}
	switch {
	case p.isPacked:
		v.Bits = p.bits
	case p.field.Class.IsPackable():
		v.Bits, _ = p.field.ReadNumber(p.src, p.offset())
	default:
		v.Data = p.data()
	}
	return true
}

// Fill gives v to all the remaining elements, and returns how many there are.
func (s *Stream) Fill(v *Value) (count int) {
	for p := s.pass; s.hasRoom() && p.next(); count++ {
		p.replace(v)
	}
	return count
}

// hasRoom fails the rewrite if its result has grown too large.
func (s *Stream) hasRoom() bool {
	if size := s.pass.out.Len(); size > wire.MaxSize {
		s.rewrite.err = wire.CheckSize(size)
	}
	return s.rewrite.err == nil
}

// Leave ends the edits that the caller has made to the current element through the Rewrite.
func (s *Stream) Leave() { s.rewrite.at(s.depth) }

// Set gives v to each place that steps lead to from the current element, and returns how many there are.
// Each step is to a field outside a oneof, or to one or Every element of a list. The last is to no message.
// If the element's records are irregular, Set changes nothing and returns false.
func (s *Stream) Set(steps []Step, v *Value) (count int, ok bool) {
	p := s.pass
	if len(steps) == 0 {
		p.replace(v)
		return 1, true
	}
	copied, size := p.copied, len(p.out.Inline)
	if count, ok = p.setBelow(steps, v); !ok {
		p.copied, p.out.Inline = copied, p.out.Inline[:size]
	}
	return count, ok
}

// setBelow is Stream.Set for the message that s stands at. If it fails, it leaves part of a result.
func (s *splicer) setBelow(steps []Step, v *Value) (count int, ok bool) {
	s.remove()
	mark := s.out.BeginLike(s.src, &s.record)
	if f := steps[0].Field; len(steps) == 1 && !f.Repeated {
		count, ok = 1, spliceField(s.out, s.data(), f, v)
	} else {
		inner := newSplicer(s.out, f, s.data())
		count, ok = inner.setEach(&steps[0], steps[1:], v)
	}
	s.out.EndLike(mark, s.src, &s.record)
	return count, ok
}

// setEach is setBelow for each value that a step names in the splicer's field.
func (s *splicer) setEach(at *Step, steps []Step, v *Value) (count int, ok bool) {
	for s.next() {
		if at.Select == Element && at.Index() != Every && at.Index() != s.index {
			continue
		}
		if len(steps) == 0 {
			s.replace(v)
			count++
			continue
		}
		isSplit := s.index > 0 && !s.field.Repeated
		below, ok := s.setBelow(steps, v)
		if !ok || isSplit {
			return 0, false
		}
		count += below
	}
	s.finish()
	return count, !s.misread
}
