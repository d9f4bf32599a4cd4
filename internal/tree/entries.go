package tree

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file has the holder of a map. Its cells come in pairs, a key and its value, in no order. A pair hides all
// the entries of the source that have its key.
//
// The key's cell has the offset of the source entry into which the value is written. When the key is removed, that
// offset is cleared, so that no part of the old entry comes back if the key is set again.

// fewKeys is the most keys that are searched one by one.
const fewKeys = 24

func (c *cell) key() wire.Key { return wire.Key{Bits: c.bits(), Text: c.text()} }

// addedEntries returns how many more entries the map has than its source.
func (n *Node) addedEntries() int {
	if n.more == nil {
		return len(n.cells) / 2
	}
	return len(n.cells)/2 - n.more.lost
}

// findKey returns the position of a key's cell, or -1.
func (n *Node) findKey(key wire.Key) int {
	if n.more != nil && n.more.keys != nil {
		return int(n.more.keys[key]) - 1
	}
	for i := 0; i < len(n.cells); i += 2 {
		if n.cells[i].key() == key {
			return i
		}
	}
	return -1
}

// entryCell returns the cell of the value for a key, or nil if the key has not been written.
func (n *Node) entryCell(key wire.Key) *cell {
	if i := n.findKey(key); i >= 0 {
		return &n.cells[i+1]
	}
	return nil
}

// addKey gives a key a pair of cells with no value, and returns the position of the first.
func (n *Node) addKey(key wire.Key) int {
	i, self := len(n.cells), n.Value()
	c := n.grow()
	c.content = strs.UnionOf[Node](nil, strs.UnsafeBytes(key.Text), key.Bits)
	if len(n.src) > 0 {
		if old, found := self.sourceEntry(self.Field, key); found {
			// In a key's cell, set says that the source has the key.
			c.at, c.set = int32(old.Offset), true
			n.needMore().shed += len(key.Text) + len(old.Data)
			n.more.lost += 2
		}
	}
	n.grow()
	switch {
	case n.more != nil && n.more.keys != nil:
		n.more.keys[key] = int32(i + 1)
	case len(n.cells) > 2*fewKeys:
		n.needMore().keys = make(map[wire.Key]int32, 2*fewKeys)
		for k := 0; k < len(n.cells); k += 2 {
			n.more.keys[n.cells[k].key()] = int32(k + 1)
		}
	}
	return i
}

func (n *Node) setEntry(key wire.Key, v *Value) {
	i := n.findKey(key)
	if i < 0 {
		i = n.addKey(key)
	}
	c := &n.cells[i+1]
	if !c.set && n.cells[i].set {
		n.more.lost--
	}
	n.store(c, n.Field().Value, v)
	if v.Node.isMutable() {
		v.Node.hint = int32(i + 1)
	}
}

// deleteEntry removes an entry of a map, if it has it.
func (n *Node) deleteEntry(f *wire.Field, key wire.Key) {
	self := n.Value()
	if _, found := self.Step(EntryStep(f, key)); !found {
		return
	}
	n = n.openHolder(f)
	i := n.findKey(key)
	if i < 0 {
		i = n.addKey(key)
	} else if n.cells[i].set {
		n.more.lost++
	}
	n.store(&n.cells[i+1], nil, nil)
	n.cells[i].at = 0
	if !n.cells[i].set {
		n.removeKey(i)
	}
}

// removeKey takes away a pair that hides nothing, so that keys which come and go leave no trace.
func (n *Node) removeKey(i int) {
	last := len(n.cells) - 2
	if n.more != nil && n.more.keys != nil {
		n.more.keys[n.cells[last].key()] = int32(i + 1)
		delete(n.more.keys, n.cells[i].key())
	}
	copy(n.cells[i:i+2], n.cells[last:])
	n.cells = slices.Delete(n.cells, last, last+2)
}

// sortedKeys appends the positions of the keys that are wanted, in key order.
func (n *Node) sortedKeys(out []int32, wanted func(key, value *cell) bool) []int32 {
	for i := 0; i < len(n.cells); i += 2 {
		if wanted(&n.cells[i], &n.cells[i+1]) {
			out = append(out, int32(i))
		}
	}
	f := n.Field()
	slices.SortFunc(out, func(a, b int32) int { return f.CompareKeys(n.cells[a].key(), n.cells[b].key()) })
	return out
}

// encodeEntries is encodeList for a map. New keys follow the source's, in key order.
func (n *Node) encodeEntries(w *wire.Buffer, start, end int) {
	f := n.Field()
	if start < end {
		n.encodeOldEntries(w, start, end)
	}
	var few [32]int32
	for _, i := range n.sortedKeys(few[:0], func(key, value *cell) bool { return value.set && key.at == 0 }) {
		mark := w.BeginEntry(f, n.cells[i].key())
		n.cells[i+1].encode(w, f.Value)
		w.End(f, mark)
	}
}

func (n *Node) encodeOldEntries(w *wire.Buffer, start, end int) {
	f := n.Field()
	s := newSplicer(w, f, n.src[start:end])
	for s.next() {
		key := f.ReadKey(s.data())
		entry, c := s.data(), n.entryCell(key)
		if n.more != nil && n.more.dropsStrays && f.IsStray(entry) {
			entry = without(entry, func(r *wire.Record) bool { return f.Message.FieldOf(entry, r) == nil })
		}
		switch {
		case !n.keeps(key, start+s.offset()):
			s.remove()
		case c != nil && !c.isIdle():
			s.remove()
			mark := w.BeginLike(s.src, &s.record)
			c.encodeInEntry(w, f.Value, entry)
			w.EndLike(mark, s.src, &s.record)
		case len(entry) < len(s.data()):
			s.replace(&Value{Data: entry})
		}
	}
	s.finish()
}

// encodeInEntry writes the contents of an entry, with c in place of its value.
func (c *cell) encodeInEntry(w *wire.Buffer, f *wire.Field, entry []byte) {
	v, done := c.value(f), false
	for r := range wire.Records(entry) {
		if uint64(r.Tag) != protowire.EncodeTag(f.Number, f.Wire) {
			w.Add(entry[r.Start:r.End])
		} else if !done {
			v.encodeLike(w, f, entry, r)
			done = true
		}
	}
	if !done {
		v.encodeRecord(w, f)
	}
}

// Stray returns an entry of the whole map v that has unknown fields, or nil. An entry whose
// value is replaced keeps them.
func (v *Value) Stray() []byte {
	f, holder := v.Field, v.Node.holder()
	if holder != nil && holder.more != nil && holder.more.dropsStrays {
		return nil
	}
	c := f.Elements(v.source())
	for c.Next() {
		if f.IsStray(c.Data) && (holder == nil || holder.keeps(f.ReadKey(c.Data), c.Offset)) {
			return c.Data
		}
	}
	return nil
}

// MisreadsEntry reports whether the whole map v has an entry whose value is of the wrong wire type: the one
// for a key, or if that is nil any.
func (v *Value) MisreadsEntry(key *wire.Key) bool {
	f, holder := v.Field, v.Node.holder()
	var scratch [8]wire.Entry
	entries := scratch[:1]
	if key == nil {
		entries = v.sourceEntries(f, scratch[:0])
	} else if scratch[0], _ = v.sourceEntry(f, *key); scratch[0].Offset == 0 {
		return false
	}
	for i := range entries {
		if e := &entries[i]; e.Bits == 0 && len(e.Data) == 0 && (holder == nil || holder.entryCell(e.Key) == nil) {
			if _, entry := f.ReadValue(v.source(), e.Offset); f.Value.Misread(entry) {
				return true
			}
		}
	}
	return false
}

// keeps reports whether the source's entry at the offset, which has the key, is still encoded.
func (n *Node) keeps(key wire.Key, offset int) bool {
	if i := n.findKey(key); i >= 0 && !n.cells[i+1].isIdle() {
		return int(n.cells[i].at) == offset
	}
	if n.more == nil || !n.more.dropsShadowed {
		return true
	}
	self := n.Value()
	last, _ := self.sourceEntry(self.Field, key)
	return last.Offset == offset
}
