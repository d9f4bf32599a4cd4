package tree

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// entries is the changes to a map. An entry that no write has touched stays in
// the source.
type entries struct {
	owner uint64
	size  int
	// stored is a dynamicpb map of the written entries.
	stored protoreflect.Map
	notes  notes[wire.Key]
	// removed holds the keys whose entries in the source are gone. If such a key is
	// put again its entry is a new one, so that nothing of the old one comes back.
	removed map[wire.Key]bool
	// shed counts the bytes of the source's values that are replaced or removed.
	shed int
}

// entries returns the changes to f, for writing.
func (n *Node) entries(f *wire.Field) *entries {
	s := n.open(f)
	old := s.entries
	if old != nil && old.owner == n.edits.serial {
		return old
	}
	m := &entries{owner: n.edits.serial, stored: n.table.Empty.NewField(f.Desc).Map()}
	if old == nil {
		v := n.value()
		m.size = len(v.sourceEntries(f, nil))
	} else {
		m.size, m.notes, m.removed, m.shed = old.size, maps.Clone(old.notes), maps.Clone(old.removed), old.shed
		for key, value := range old.stored.Range {
			m.stored.Set(key, value)
		}
	}
	s.entries = m
	return m
}

func mapKey(f *wire.Field, key wire.Key) protoreflect.MapKey {
	return f.Key.ToReflect(key.Bits, strs.UnsafeBytes(key.Text)).MapKey()
}

// load returns the value that was written for a key, if one was.
func (m *entries) load(f *wire.Field, key wire.Key) (Value, bool) {
	value := m.stored.Get(mapKey(f, key))
	if !value.IsValid() {
		return Value{}, false
	}
	return load(f.Value, value, m.notes.get(key)), true
}

// keys returns the keys of the written entries, in order.
func (m *entries) keys(f *wire.Field) []wire.Key {
	keys := make([]wire.Key, 0, m.stored.Len())
	for key := range m.stored.Range {
		bits, text := f.Key.FromReflect(key.Value())
		keys = append(keys, wire.Key{Bits: bits, Text: strs.UnsafeString(text)})
	}
	slices.SortFunc(keys, f.CompareKeys)
	return keys
}

// origin returns the source's entry for a key, unless that has been removed.
func (n *Node) origin(m *entries, f *wire.Field, key wire.Key) (wire.Entry, bool) {
	if len(n.src) == 0 || m.removed[key] {
		return wire.Entry{}, false
	}
	v := n.value()
	return v.sourceEntry(f, key)
}

func (n *Node) put(f *wire.Field, key wire.Key, v *Value) {
	m := n.entries(f)
	value, note := store(f.Value, v)
	written := m.stored.Len()
	m.stored.Set(mapKey(f, key), value)
	m.notes.set(key, note)
	if m.stored.Len() == written {
		return
	}
	if old, ok := n.origin(m, f, key); ok {
		m.shed += len(old.Data)
	} else {
		m.size++
	}
}

// Stray returns an entry of the whole map v that has unknown fields, or nil. An entry whose
// value is replaced keeps them.
func (v *Value) Stray() []byte {
	f, c := v.Field, v.Field.Elements(v.source())
	s := v.Node.slot(f)
	for c.Next() {
		if !f.IsStray(c.Data) {
			continue
		}
		if s == nil || s.entries == nil {
			return c.Data
		}
		// To write a key drops the entries that its last one shadows.
		key := f.ReadKey(c.Data)
		_, written := s.entries.load(f, key)
		if last, ok := v.Node.origin(s.entries, f, key); ok && (!written || last.Offset == c.Offset) {
			return c.Data
		}
	}
	return nil
}

// Delete removes an entry of a map, if it has it.
func (n *Node) Delete(f *wire.Field, key wire.Key) {
	n = n.holder(f)
	m := n.entries(f)
	written := m.stored.Len()
	m.stored.Clear(mapKey(f, key))
	m.notes.set(key, note{})
	wasWritten := m.stored.Len() < written
	old, inSource := n.origin(m, f, key)
	if wasWritten || inSource {
		m.size--
	}
	if !inSource {
		return
	}
	if m.removed == nil {
		m.removed = map[wire.Key]bool{}
	}
	m.removed[key] = true
	if !wasWritten {
		m.shed += len(key.Text) + len(old.Data)
	}
}
