package tree

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/wire"
)

// splicer goes once along the elements of a list in src, and writes src to out with changes.
// What stays is not touched element by element, but copied in one piece before the next change.
type splicer struct {
	field *wire.Field
	src   []byte
	out   *wire.Buffer
	// copied is the offset up to which src is dealt with.
	copied int

	// The splicer stands at the element with the index, which is the record, or if that
	// isPacked the part of it from start to end, which has the number bits.
	index, start, end int
	bits              uint64
	record            wire.Record
	isPacked          bool
	// inPacked is set once out has the start of the packed record, and packed marks that.
	inPacked bool
	packed   wire.Mark
	// misread is set once the splicer has passed a record with the field's number that the field cannot hold.
	misread bool
}

func newSplicer(out *wire.Buffer, f *wire.Field, src []byte) splicer {
	return splicer{field: f, src: src, out: out, index: -1}
}

// next moves on to the next element, and reports whether there is one.
func (s *splicer) next() bool {
	f, r := s.field, &s.record
	for {
		if s.isPacked && s.end < r.Stop {
			s.start = s.end
			s.bits, s.end = f.ReadNumber(s.src, s.start)
			if f.Enum == nil || f.Enum.Allows(s.bits) {
				s.index++
				return true
			}
			continue
		}
		s.endPacked()
		if r.End == len(s.src) {
			return false
		}
		r.Read(s.src, r.End)
		s.isPacked = false
		switch {
		case r.Number() != f.Number:
		case !f.Undeclared && !f.Accepts(s.src, r):
			s.misread = true
		case f.Class.IsPackable() && r.Type() == protowire.BytesType && !f.IsUntyped():
			s.isPacked, s.end = true, r.Body
		default:
			s.index++
			return true
		}
	}
}

// seek moves on to element i, and reports whether there is one.
func (s *splicer) seek(i int) bool {
	for s.index < i {
		if !s.next() {
			return false
		}
	}
	return true
}

// seekLast moves to the end of the last record of src, which is the list's.
func (s *splicer) seekLast() {
	r := &s.record
	for r.End < len(s.src) {
		r.Read(s.src, r.End)
	}
	s.isPacked, s.start, s.end = s.field.IsPacked(r), r.Stop, r.Stop
}

// offset returns where the element lies, as a wire.Cursor gives it.
func (s *splicer) offset() int {
	if s.isPacked {
		return s.start
	}
	return s.record.Value
}

// data returns the contents of an element that is no number.
func (s *splicer) data() []byte { return s.src[s.record.Body:s.record.Stop] }

// skip copies src up to from, and passes over it up to to.
func (s *splicer) skip(from, to int) {
	if s.copied < from {
		s.out.Add(s.src[s.copied:from])
	}
	s.copied = max(s.copied, to)
}

// bounds returns those of the element. For a packed one, it starts writing its record anew.
func (s *splicer) bounds() (start, end int) {
	r := &s.record
	if !s.isPacked {
		return r.Start, r.End
	}
	if !s.inPacked {
		s.skip(r.Start, r.Body)
		s.packed, s.inPacked = s.out.BeginLike(s.src, r), true
	}
	return s.start, s.end
}

func (s *splicer) remove() { s.skip(s.bounds()) }

func (s *splicer) replace(v *Value) {
	s.remove()
	if s.isPacked {
		s.out.Number(s.field, v.Bits)
	} else {
		v.encodeLike(s.out, s.field, s.src, &s.record)
	}
}

func (s *splicer) insertBefore(v *Value) {
	start, _ := s.bounds()
	s.insertAt(start, v)
}

func (s *splicer) insertAfter(v *Value) {
	_, end := s.bounds()
	s.insertAt(end, v)
}

func (s *splicer) insertAt(offset int, v *Value) {
	s.skip(offset, offset)
	if s.inPacked {
		s.out.Number(s.field, v.Bits)
	} else {
		v.encodeRecord(s.out, s.field)
	}
}

// add writes a new last value of an undeclared field: after its other records, or else before the
// first higher number.
func (s *splicer) add(v *Value) {
	at, found := len(s.src), false
	for r := range wire.Records(s.src) {
		if r.Number() == s.field.Number {
			at, found = r.End, true
		} else if r.Number() > s.field.Number && !found {
			at = min(at, r.Start)
		}
	}
	s.insertAt(at, v)
}

func (s *splicer) endPacked() {
	if !s.inPacked {
		return
	}
	s.inPacked = false
	s.skip(s.record.Stop, s.record.End)
	if s.out.Since(s.packed) == 0 {
		s.out.Cancel(s.packed)
	} else {
		s.out.EndLike(s.packed, s.src, &s.record)
	}
}

// finish copies what follows the last change.
func (s *splicer) finish() {
	s.endPacked()
	s.skip(len(s.src), len(s.src))
}

// spliceField writes the message src with v as the value of the singular field f, or with a nil v without f,
// just as a cell would. It writes nothing and returns false if src has the field's number more
// than once, or in a record that f cannot hold.
func spliceField(out *wire.Buffer, src []byte, f *wire.Field, v *Value) bool {
	var r, own wire.Record
	higher := len(src)
	for r.End < len(src) {
		switch r.Read(src, r.End); {
		case r.Number() > f.Number:
			higher = min(higher, r.Start)
		case r.Number() < f.Number:
		case own.End > 0 || !f.Accepts(src, &r):
			return false
		default:
			own = r
		}
	}
	isNew := own.End == 0
	if isNew {
		own.Start, own.End = higher, higher
	}
	switch out.Add(src[:own.Start]); {
	case v == nil:
	case isNew:
		v.encodeRecord(out, f)
	default:
		v.encodeLike(out, f, src, &own)
	}
	out.Add(src[own.End:])
	return true
}
