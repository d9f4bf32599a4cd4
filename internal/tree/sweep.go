package tree

import "github.com/dynpb/dynpb/internal/wire"

// Every is the index of a step that stands for each element in turn.
const Every = -1

// Swept says how far SetRest has come.
type Swept struct {
	// Elements counts the elements that it has dealt with, and Places what it has set in them.
	Elements, Places int
	// All is set if the list has no more.
	All bool
}

// SetRest is the shortcut for setting all the places on a way to one value. The way starts
// with Every element of a list of the message at the depth, and has only fields and elements.
// The element at the index has just been written. If the list is streamed, SetRest deals with
// the elements after it, up to the first that is large or irregular.
func (b *Batch) SetRest(depth, index int, way []Step, v *Value) (Swept, error) {
	s := sweeper{Edit: Edit{Value: *v}}
	if b.nested || b.open <= depth || !s.isLight() {
		return Swept{}, nil
	}
	b.leave(depth)
	p := &b.levels[depth].list
	if p.out == nil || p.whole.Field != way[0].Field || p.index != index {
		return Swept{}, b.err
	}
	for len(b.spliced) < len(way) {
		b.spliced = append(b.spliced, wire.Buffer{Flat: true})
	}
	s.buffers = b.spliced
	next, all := s.elements(p, way, index+1)
	return Swept{next - index - 1, s.places, all}, wire.CheckSize(p.out.Len())
}

// sweeper goes from bytes to bytes. Its Edit has the value.
type sweeper struct {
	Edit
	places int
	// buffers has one for each step of the way.
	buffers []wire.Buffer
}

// elements follows the way through the stream's elements from i on, or through element i
// alone if the way names that. It returns the first that it has not dealt with.
func (s *sweeper) elements(p *listPass, way []Step, i int) (next int, ok bool) {
	e := Edit{At: ElementStep(way[0].Field, i), Value: s.Value}
	for ; p.seek(&e.At); e.At.Key.Bits++ {
		before := s.places
		if len(way) == 1 {
			s.places++
		} else {
			e.Value.Data, ok = s.message(p.src[p.record.Body:p.record.Stop], way[1:])
			if !ok {
				s.places = before
				return e.At.Index(), false
			}
		}
		if s.places > before {
			p.write(&e)
		}
		if way[0].Index() != Every || p.out.Len() > wire.MaxSize {
			return e.At.Index() + 1, p.out.Len() <= wire.MaxSize
		}
	}
	return e.At.Index(), true
}

// message returns what the message src becomes, if the way has a place in it.
func (s *sweeper) message(src []byte, way []Step) (_ []byte, ok bool) {
	if len(src) >= indexedSize {
		return nil, false
	}
	at, w := &way[0], &s.buffers[len(way)]
	w.Inline = w.Inline[:0]
	if at.Select == Element {
		p := listPass{src: src, out: w}
		p.rewind()
		_, ok = s.elements(&p, way, max(at.Index(), 0))
		p.finish()
		return w.Inline, ok
	}
	var r wire.Record
	if !locate(at.Field, src, &r) {
		return nil, false
	}
	if len(way) == 1 {
		s.At = *at
		s.places++
		s.spliceAt(w, src, &r)
		return w.Inline, true
	}
	if r.Start == r.End {
		return nil, true
	}
	e := Edit{At: *at}
	e.Value.Data, ok = s.message(src[r.Body:r.Stop], way[1:])
	e.spliceAt(w, src, &r)
	return w.Inline, ok
}
