package encoding

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Frame is a message being read, or the entries of one map in JSON.
type Frame struct {
	Names *Names

	// base is where the frame's spans start in Reader.spans.
	base int
	seen uint64
	// rank is that of the latest span.
	rank              int32
	unsorted, entries bool
}

// span is a stretch of Out that moves as one: the records that one mention of a
// field gave, or one entry of a map.
type span struct {
	// key orders entries, as far as 64 bits can. It and end are set by Close.
	key        uint64
	start, end uint32
	// member is an index of Members, or -1 for what KeepLayout has kept.
	member, rank int32
	// at is the offset in the document.
	at int
}

// Open starts a message.
func (r *Reader) Open(names *Names) Frame { return Frame{Names: names, base: len(r.spans)} }

// Field starts the records of a field that is named at the offset, and whose value
// is at Pos. It fails if the field has been given already, unless text format lets
// it repeat.
func (r *Reader) Field(f *Frame, m *Member, at int) bool {
	if f.seen&m.rivals != 0 {
		if m.Repeated && !r.json {
			if f.rank == r.rankOf(m) {
				return true
			}
		} else if !r.checkRivals(f, m, at) {
			return false
		}
	}
	f.seen |= m.bit
	r.push(f, m.index, r.rankOf(m), at)
	return true
}

// Entry starts one entry of a map.
func (r *Reader) Entry(f *Frame, m *Member, at int) {
	f.entries = true
	r.push(f, m.index, r.rankOf(m), at)
}

func (r *Reader) rankOf(m *Member) int32 {
	if r.payloads > 0 {
		return m.ranks[1]
	}
	return m.ranks[0]
}

func (r *Reader) push(f *Frame, member, rank int32, at int) {
	if rank < f.rank {
		f.unsorted = true
	}
	f.rank = rank
	r.spans = append(r.spans, span{start: uint32(len(r.Out)), member: member, rank: rank, at: at})
}

// Has reports whether a field has been given, in a type of at most 64 fields.
func (f *Frame) Has(m *Member) bool { return f.seen&m.bit != 0 }

func (r *Reader) checkRivals(f *Frame, m *Member, at int) bool {
	end := uint32(len(r.Out))
	unset := r.json && !m.HoldsNull() && bytes.HasPrefix(r.Src[r.Pos:], []byte("null"))
	for _, s := range slices.Backward(r.spans[f.base:]) {
		switch {
		case s.member == m.index:
			r.Fail(at, errs.New(errs.ErrMalformed, "the field %s is given twice", m.Name))
			return false
		// A member of a oneof that wrote nothing was null.
		case s.member >= 0 && m.Oneof != nil && f.Names.Members[s.member].Oneof == m.Oneof && s.start < end && !unset:
			r.Fail(at, errs.New(errs.ErrMalformed, "%s and %s are both given, and the oneof %s holds only one", f.Names.Members[s.member].Name, m.Name, m.Oneof.Name))
			return false
		}
		end = s.start
	}
	return true
}

// KeptNumber is the number of the unknown fields that hold, as they were written,
// the members of a document that KeepLayout keeps without reading them. Edits thus
// treat these as they do unknown fields in binary. No schema may declare the number.
const KeptNumber = protowire.LastReservedNumber

// Keep adds the member that runs from the offset to Pos as an unknown field, under
// KeepLayout.
func (r *Reader) Keep(f *Frame, at int) {
	if !r.KeepLayout || r.stopped {
		return
	}
	r.push(f, -1, math.MaxInt32, at)
	r.Reserve(r.Pos - at)
	r.Out = protowire.AppendBytes(protowire.AppendTag(r.Out, KeptNumber, protowire.BytesType), r.Src[at:r.Pos])
	r.kept = append(r.kept, at)
}

// Close finishes a message. Its records are then by rank, with each packed list in
// one record, and each map by key.
func (r *Reader) Close(f *Frame) {
	if f.unsorted || f.entries {
		r.arrange(f)
	}
	r.spans = r.spans[:f.base]
}

func (r *Reader) arrange(f *Frame) {
	spans, members := r.spans[f.base:], f.Names.Members
	if r.stopped || len(spans) < 2 {
		return
	}
	from, end := spans[0].start, uint32(len(r.Out))
	for i := len(spans) - 1; i >= 0; i-- {
		spans[i].end, end = end, spans[i].start
	}
	spans = slices.DeleteFunc(spans, func(s span) bool { return s.start == s.end })
	if len(spans) < 2 {
		return
	}
	isEntry := func(s *span) bool { return f.entries && s.member >= 0 && members[s.member].IsMap() }
	for i := range spans {
		if s := &spans[i]; isEntry(s) {
			s.key = keyOrder(members[s.member].Field, r.keyOf(&members[s.member], s))
		}
	}
	compare := func(a, b *span) int {
		switch {
		case a.rank != b.rank:
			return cmp.Compare(a.rank, b.rank)
		case a.key != b.key || !isEntry(a):
			return cmp.Compare(a.key, b.key)
		}
		m := &members[a.member]
		return m.CompareKeys(r.keyOf(m, a), r.keyOf(m, b))
	}
	sorted := !f.unsorted
	for i := 1; i < len(spans) && sorted; i++ {
		sorted = compare(&spans[i-1], &spans[i]) < 0
	}
	if sorted {
		return
	}
	slices.SortFunc(spans, func(a, b span) int {
		if order := compare(&a, &b); order != 0 {
			return order
		}
		return cmp.Compare(a.start, b.start)
	})
	split := false
	for i := 1; i < len(spans); i++ {
		switch before, s := &spans[i-1], &spans[i]; {
		case s.member < 0 || s.member != before.member:
		case !isEntry(s):
			split = split || members[s.member].Packed
		case compare(before, s) == 0:
			before.end = before.start // the last entry for a key wins
			if m := &members[s.member]; r.json {
				r.Fail(s.at, errs.New(errs.ErrMalformed, "the key %s is given twice", strs.Shorten(m.KeyText(r.keyOf(m, s)), 80)))
			} else if r.KeepLayout {
				r.shadowed = append(r.shadowed, before.at)
			}
		}
	}
	if split {
		r.join(members, spans, from)
	} else {
		r.move(spans, from)
	}
}

func (r *Reader) contents(s *span) []byte {
	var record wire.Record
	record.Read(r.Out, int(s.start))
	return r.Out[record.Body:record.Stop]
}

func (r *Reader) keyOf(m *Member, s *span) wire.Key { return m.ReadKey(r.contents(s)) }

func keyOrder(f *wire.Field, key wire.Key) uint64 {
	switch f.Key.Class {
	case wire.String:
		var start [8]byte
		copy(start[:], key.Text)
		return binary.BigEndian.Uint64(start[:])
	case wire.Signed:
		return key.Bits ^ 1<<63
	}
	return key.Bits
}

// move puts the spans one after another from the offset. The largest, which is often
// nearly all, goes straight to its place, and only the others by way of scratch.
func (r *Reader) move(spans []span, from uint32) {
	largest, size := &spans[0], uint32(0)
	for i := range spans {
		s := &spans[i]
		size += s.end - s.start
		if s.end-s.start > largest.end-largest.start {
			largest = s
		}
	}
	rest, before := slices.Grow(r.scratch[:0], int(size-(largest.end-largest.start))), 0
	for i := range spans {
		if s := &spans[i]; s == largest {
			before = len(rest)
		} else {
			rest = append(rest, r.Out[s.start:s.end]...)
		}
	}
	place := r.Out[from:]
	moved := copy(place[before:], r.Out[largest.start:largest.end])
	copy(place, rest[:before])
	copy(place[before+moved:], rest[before:])
	r.Out, r.scratch = r.Out[:from+size], rest
}

// join is move for text that names a packed list in several places.
func (r *Reader) join(members []Member, spans []span, from uint32) {
	all := r.scratch[:0]
	for len(spans) > 0 {
		first := &spans[0]
		if first.member < 0 || !members[first.member].Packed {
			all, spans = append(all, r.Out[first.start:first.end]...), spans[1:]
			continue
		}
		n, size := 0, 0
		for ; n < len(spans) && spans[n].member == first.member; n++ {
			size += len(r.contents(&spans[n]))
		}
		all = appendVarint(appendVarint(all, uint64(members[first.member].packedTag)), uint64(size))
		for i := range n {
			all = append(all, r.contents(&spans[i])...)
		}
		spans = spans[n:]
	}
	r.Out, r.scratch = append(r.Out[:from], all...), all
}
