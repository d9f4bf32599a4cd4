package tree

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/wire"
)

// splicer writes a node: its source bytes, with what was written in between.
type splicer struct {
	w *wire.Buffer
	n *Node
	// copied is the offset up to which the source is dealt with. Records that
	// stay are not touched one by one, but copied in one piece when something
	// else has to be written.
	copied int
	// next counts, for each slot of a patched list, the elements written.
	next []int
	// idle holds tags whose records are known to stay as they are, by the low bits
	// of their numbers.
	idle [16]uint32
}

// skip copies the source up to from, and passes over it up to to.
func (s *splicer) skip(from, to int) {
	s.w.Add(s.n.src[s.copied:from])
	s.copied = to
}

func (n *Node) encode(w *wire.Buffer) {
	if !n.edited() {
		w.Add(n.src)
		return
	}
	e := n.edits
	if e.appended.fields != 0 || len(n.src) == 0 {
		n.encodeInOrder(w, e.slots)
		w.Add(e.unknown)
		return
	}
	var few [8]int
	s := splicer{w: w, n: n, next: few[:]}
	if len(e.slots) > len(few) {
		s.next = make([]int, len(e.slots))
	}
	// A field that the source lacks goes before the first higher number.
	unplaced := e.slots
	var r wire.Record
	for r.End < len(n.src) {
		r.Read(n.src, r.End)
		if r.Tag == s.idle[r.Number()&15] {
			continue
		}
		for ; len(unplaced) > 0 && unplaced[0].field.Number < r.Number(); unplaced = unplaced[1:] {
			if unplaced[0].end == 0 {
				s.skip(r.Start, r.Start)
				n.encodeSlot(w, &unplaced[0])
			}
		}
		s.record(&r)
	}
	s.skip(len(n.src), len(n.src))
	for i := range unplaced {
		if unplaced[i].end == 0 {
			n.encodeSlot(w, &unplaced[i])
		}
	}
	w.Add(e.unknown)
}

// record deals with one record of the source. Doing nothing keeps it.
func (s *splicer) record(r *wire.Record) {
	e, src := s.n.edits, s.n.src
	f := s.n.table.Field(r.Number())
	i, written := 0, false
	if f != nil {
		i, written = e.find(f)
	}
	switch {
	case len(e.dropped) > 0 && e.dropped[r.Start]:
		// A map's run may start with a shadowed entry, and its replacement goes there.
		s.skip(r.Start, r.End)
		if written && e.slots[i].replaced && int(e.slots[i].start) == r.Start && e.slots[i].end > 0 {
			s.n.encodeSlot(s.w, &e.slots[i])
		}
		return
	case !written && !e.unknownReplaced:
		if len(e.dropped) == 0 {
			s.idle[r.Number()&15] = r.Tag
		}
		return
	case f == nil || !f.Accepts(src, r):
		if e.unknownReplaced || e.slots[i].purged {
			s.skip(r.Start, r.End)
		}
		return
	case !written:
		return
	}
	slot := &e.slots[i]
	inRun := int(slot.start) <= r.Start && r.Start < int(slot.end)
	switch {
	case !slot.replaced && !inRun:
	case slot.list != nil:
		s.elements(slot, &s.next[i], r)
	case slot.entries != nil:
		s.entry(slot, r)
	default:
		s.skip(r.Start, r.End)
		switch {
		case !inRun || r.Start != int(slot.start):
		case slot.set:
			writeRecord(s.w, f, new(s.n.kept(slot)), src, r)
		default:
			s.n.encodeSlot(s.w, slot)
		}
	}
}

// encodeSlot writes a field without regard to the source.
func (n *Node) encodeSlot(w *wire.Buffer, slot *slot) {
	switch f := slot.field; {
	case slot.set:
		writeRecord(w, f, new(n.kept(slot)), nil, nil)
	case slot.holder != nil:
		slot.holder.encode(w)
	case slot.list != nil:
		list := wire.NewListWriter(w, f)
		for i := range slot.list.order.len() {
			if v := slot.list.load(f, ^slot.list.order.get(i)); v.Node == nil {
				list.Add(v.Bits, v.Data)
			} else {
				writeRecord(w, f, &v, nil, nil)
			}
		}
		list.Close()
	case slot.entries != nil:
		n.encodeNewEntries(w, slot)
	}
}

// elements patches one record of a list. New elements follow the element
// before them, packed if that one is. It moves r.End on over the records that follow,
// for as long as they are this list's and stay.
func (s *splicer) elements(slot *slot, next *int, r *wire.Record) {
	f, l, src := slot.field, slot.list, s.n.src
	if f.IsPacked(r) {
		s.packed(slot, next, r)
		return
	}
	fresh := func(at int) {
		for ; *next < l.order.len() && l.origin(*next) == 0; *next++ {
			s.skip(at, at)
			writeRecord(s.w, f, new(l.load(f, ^l.order.get(*next))), nil, nil)
		}
	}
	fresh(r.Start)
	if *next == l.order.len() || l.origin(*next) != r.Value {
		s.skip(r.Start, r.End)
		return
	}
	if ref := l.order.get(*next); ref < 0 {
		s.skip(r.Start, r.End)
		writeRecord(s.w, f, new(l.load(f, ^ref)), src, r)
	}
	*next++
	var ahead wire.Record
	for *next < l.order.len() && l.order.get(*next) >= 0 {
		ahead.Read(src, r.End)
		if ahead.Tag != r.Tag || int(l.order.get(*next)) != ahead.Value {
			break
		}
		r.End = ahead.End
		*next++
	}
	fresh(r.End)
}

func (s *splicer) packed(slot *slot, next *int, r *wire.Record) {
	f, l, src := slot.field, slot.list, s.n.src
	s.skip(r.Start, r.Body)
	mark := s.w.Begin(f)
	fresh := func(at int) {
		for ; *next < l.order.len() && l.origin(*next) == 0; *next++ {
			s.skip(at, at)
			s.w.Number(f, l.load(f, ^l.order.get(*next)).Bits)
		}
	}
	fresh(r.Body)
	c := f.Elements(src[r.Start:r.End])
	for c.Next() {
		at := r.Start + c.Offset
		_, end := f.ReadNumber(src, at)
		if *next == l.order.len() || l.origin(*next) != at {
			s.skip(at, end)
			continue
		}
		if ref := l.order.get(*next); ref < 0 {
			s.skip(at, end)
			s.w.Number(f, l.load(f, ^ref).Bits)
		}
		*next++
		fresh(end)
	}
	s.skip(r.End, r.End)
	if s.w.Since(mark) == 0 && r.Body < r.Stop {
		s.w.Cancel(mark)
	} else {
		s.w.EndLike(mark, src, r)
	}
}

// entry patches one record of a map. New entries follow the last record.
func (s *splicer) entry(slot *slot, r *wire.Record) {
	f, src := slot.field, s.n.src
	body := src[r.Body:r.Stop]
	key := f.ReadKey(body)
	if slot.entries.removed[key] {
		s.skip(r.Start, r.End)
	} else if value, written := slot.entries.load(f, key); written {
		s.skip(r.Start, r.End)
		if old, _ := s.n.origin(slot.entries, f, key); old.Offset == r.Value {
			mark := s.w.Begin(f)
			s.entryValue(f.Value, value, body)
			s.w.EndLike(mark, src, r)
		}
	}
	if r.End == int(slot.end) {
		s.skip(r.End, r.End)
		s.n.encodeNewEntries(s.w, slot)
	}
}

// entryValue writes the contents of an entry, with v in place of its value.
func (s *splicer) entryValue(f *wire.Field, v Value, entry []byte) {
	done := false
	for r := range wire.Records(entry) {
		if uint64(r.Tag) != protowire.EncodeTag(f.Number, f.Wire) {
			s.w.Add(entry[r.Start:r.End])
		} else if !done {
			writeRecord(s.w, f, &v, entry, r)
			done = true
		}
	}
	if !done {
		writeRecord(s.w, f, &v, nil, nil)
	}
}

func (n *Node) encodeNewEntries(w *wire.Buffer, slot *slot) {
	f := slot.field
	for _, key := range slot.entries.keys(f) {
		if _, old := n.origin(slot.entries, f, key); !old {
			value, _ := slot.entries.load(f, key)
			mark := w.BeginEntry(f, key)
			writeRecord(w, f.Value, &value, nil, nil)
			w.End(f, mark)
		}
	}
}

// writeRecord writes v as one record of f. If r is not nil, that takes the place of
// the record r of src, and keeps its tag.
func writeRecord(w *wire.Buffer, f *wire.Field, v *Value, src []byte, r *wire.Record) {
	switch {
	case v.Node == nil && f.Omits(v.Bits, v.Data):
	case v.Node == nil && r == nil:
		w.Field(f, v.Bits, v.Data)
	case f.Class.IsPackable():
		w.Add(src[r.Start:r.Value])
		w.Number(f, v.Bits)
	case v.Node == nil:
		w.FieldLike(v.Data, src, r)
	default:
		mark := w.Begin(f)
		v.Encode(w)
		switch {
		case w.Since(mark) == 0 && f.Omits(0, nil):
			w.Cancel(mark)
		case r == nil:
			w.End(f, mark)
		default:
			w.EndLike(mark, src, r)
		}
	}
}
