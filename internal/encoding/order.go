package encoding

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// arrange puts the records of a message in order, in place.
func (r *Reader) arrange(f *Frame) {
	spans, members := r.spans[f.base:], f.Names.Members
	if r.stopped || len(spans) < 2 {
		return
	}
	from, end := spans[0].start, uint32(len(r.Out))
	for i := len(spans) - 1; i >= 0; i-- {
		spans[i].end, end = end, spans[i].start
	}
	const few = 24
	switch {
	case !f.entries && len(spans) <= few:
		sortByRank(spans)
	case r.sort(f, spans):
		return
	}
	for i := 1; i < len(spans); i++ {
		if m := spans[i].member; m >= 0 && m == spans[i-1].member && members[m].Packed {
			r.join(members, spans, from)
			return
		}
	}
	r.move(spans, from)
}

// sortByRank is a stable sort that is quick for a few spans.
func sortByRank(spans []span) {
	for i := 1; i < len(spans); i++ {
		for j := i; j > 0 && spans[j-1].rank > spans[j].rank; j-- {
			spans[j-1], spans[j] = spans[j], spans[j-1]
		}
	}
}

// sort orders any spans, and empties each entry that a later one overrides. It reports
// whether there was nothing to do.
func (r *Reader) sort(f *Frame, spans []span) (wasSorted bool) {
	members := f.Names.Members
	isEntry := func(s *span) bool { return s.member >= 0 && s.start < s.end && members[s.member].IsMap() && f.entries }
	for i := range spans {
		if s := &spans[i]; isEntry(s) {
			s.key = keyOrder(members[s.member].Field, r.keyOf(&members[s.member], s))
		} else if s.start == s.end {
			s.rank, s.member = 0, -1 // out of the way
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
	wasSorted = true
	for i := 1; i < len(spans) && wasSorted; i++ {
		wasSorted = compare(&spans[i-1], &spans[i]) < 0
	}
	if wasSorted {
		return true
	}
	slices.SortFunc(spans, func(a, b span) int {
		if order := compare(&a, &b); order != 0 {
			return order
		}
		return cmp.Compare(a.start, b.start)
	})
	for i := 1; i < len(spans); i++ {
		before, s := &spans[i-1], &spans[i]
		if !isEntry(s) || compare(before, s) != 0 {
			continue
		}
		before.end = before.start
		if m := &members[s.member]; r.json {
			r.Fail(s.at, errs.New(errs.ErrMalformed, "the key %s is given twice", strs.Shorten(m.KeyText(r.keyOf(m, s)), 80)))
		} else if r.KeepLayout {
			r.shadowed = append(r.shadowed, before.at)
		}
	}
	return false
}

func (r *Reader) contents(s *span) []byte {
	if s.start == s.end {
		return nil
	}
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
		if size > 0 {
			all = appendVarint(appendVarint(all, uint64(members[first.member].packedTag)), uint64(size))
		}
		for i := range n {
			all = append(all, r.contents(&spans[i])...)
		}
		spans = spans[n:]
	}
	r.Out, r.scratch = append(r.Out[:from], all...), all
}
