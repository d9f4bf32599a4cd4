package tree

import (
	"encoding/binary"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/wire"
)

// A small message that starts empty is built by a shortcut: each new field, element
// or entry is appended to its source as a record, and nothing is opened. The order of
// records means nothing to a read, so they are put in order only for encoding.

// appended describes a source that was made that way. No slot has a run in it.
type appended struct {
	// fields has the bit of each field that has a record. Several share a bit.
	fields uint64
	// last is the highest number so far. unordered is set once the records differ from
	// the message's encoding.
	last      protowire.Number
	unordered bool
}

// fieldBit is the same for all members of a oneof.
func fieldBit(f *wire.Field) uint64 {
	if f.Oneof != nil {
		f = f.Oneof.Fields[0]
	}
	return 1 << (f.Number % 64)
}

// appendRecords appends v as the records of a step's place. With adding set, v follows
// the elements or entries that there are. It reports false, having done nothing, if
// the write needs the general way.
func (n *Node) appendRecords(at *Step, v *Value, adding bool) bool {
	// The source stays small, so that reading it between writes is quick without an index.
	const maxSize = indexedSize - 8*binary.MaxVarintLen64
	f, e := at.Field, n.edits
	a := &e.appended
	switch {
	case a.fields == 0 && len(n.src) > 0, len(e.unknown) > 0, v.Node != nil:
		return false
	case len(n.src)+len(v.Data)+len(at.Key.Text) >= maxSize, !adding && a.fields&fieldBit(f) != 0:
		return false
	}
	for i := range e.slots {
		if g := e.slots[i].field; g == f || g.Oneof != nil && g.Oneof == f.Oneof {
			return false
		}
	}
	// What was read from the source before is not touched by appending to it.
	w := wire.Buffer{Inline: n.src, Flat: true}
	switch room := len(v.Data) + len(at.Key.Text) + 6; {
	case len(n.src) == 0:
		w.Inline = make([]byte, 0, room+min(12*len(n.table.Fields), 160))
	case cap(n.src)-len(n.src) < room:
		w.Inline = append(make([]byte, 0, 3*len(n.src)+room), n.src...)
	}
	switch {
	case at.Select == Entry:
		w.MapEntry(f, at.Key, v.Bits, v.Data)
	case v.Shape == Whole:
		w.Add(v.Data)
	case f.Packed:
		mark := w.Begin(f)
		w.Number(f, v.Bits)
		w.End(f, mark)
	case !f.Omits(v.Bits, v.Data):
		w.Field(f, v.Bits, v.Data)
	}
	a.unordered = a.unordered || f.Number < a.last || f.Number == a.last && (f.Packed || f.IsMap())
	a.fields, a.last = a.fields|fieldBit(f), max(a.last, f.Number)
	n.src, n.complete = w.Inline, false
	return true
}

// stopAppending makes the source an ordinary one, in which a slot can have a run.
func (n *Node) stopAppending() {
	if n.edits.appended.unordered {
		w := wire.Buffer{Inline: make([]byte, 0, len(n.src)), Flat: true}
		n.encodeInOrder(&w, nil)
		n.src = w.Inline
	}
	n.edits.appended = appended{}
}

// encodeInOrder writes appended records and the slots' fields, all by number.
func (n *Node) encodeInOrder(w *wire.Buffer, slots []slot) {
	var scratch [8]wire.Run
	runs := n.table.Scan(n.src, scratch[:]).Runs
	for i := range runs {
		run := &runs[i]
		for ; len(slots) > 0 && slots[0].field.Number < run.Field.Number; slots = slots[1:] {
			n.encodeSlot(w, &slots[0])
		}
		switch {
		case !run.Several:
			w.Add(n.src[run.Start:run.End])
		case run.Field.IsMap():
			encodeEntries(w, run, n.src)
		default:
			list, c := wire.NewListWriter(w, run.Field), run.Elements(n.src)
			for c.Next() {
				list.Add(c.Bits, c.Data)
			}
			list.Close()
		}
	}
	for i := range slots {
		n.encodeSlot(w, &slots[i])
	}
}

func encodeEntries(w *wire.Buffer, run *wire.Run, src []byte) {
	var scratch [32]wire.Entry
	entries := run.Elements(src).Entries(scratch[:])
	for i := range entries {
		_, entry := run.Field.ReadValue(src, entries[i].Offset)
		w.Field(run.Field, 0, entry)
	}
}
