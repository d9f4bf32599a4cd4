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
	// stored is a dynamicpb map of the written entries. notes has their keys,
	// and those of the removed ones.
	stored protoreflect.Map
	notes  map[wire.Key]note
}

// entries returns the changes to f, for writing.
func (n *Node) entries(f *wire.Field) *entries {
	s := n.open(f)
	old := s.entries
	if old != nil && old.owner == n.edits.serial {
		return old
	}
	fresh := n.values().NewField(f.Desc)
	n.values().Set(f.Desc, fresh)
	m := &entries{owner: n.edits.serial, stored: fresh.Map()}
	if old == nil {
		v := n.value()
		m.size, m.notes = len(v.sourceEntries(f, nil)), map[wire.Key]note{}
	} else {
		m.size, m.notes = old.size, maps.Clone(old.notes)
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

func (m *entries) load(f *wire.Field, key wire.Key) Value {
	return load(f.Value, m.stored.Get(mapKey(f, key)), m.notes[key])
}

// keys returns the keys that were written or removed, in order.
func (m *entries) keys(f *wire.Field) []wire.Key {
	return slices.SortedFunc(maps.Keys(m.notes), f.CompareKeys)
}

// touch returns the note for a key, which starts from the source's entry.
func (n *Node) touch(f *wire.Field, key wire.Key) (*entries, note) {
	m := n.entries(f)
	if old, touched := m.notes[key]; touched {
		return m, old
	}
	v := n.value()
	e, ok := v.sourceEntry(f, key)
	return m, note{origin: int32(e.Offset), removed: !ok}
}

func (n *Node) put(f *wire.Field, key wire.Key, v *Value) {
	m, old := n.touch(f, key)
	if old.removed {
		// The entry is a new one, so nothing of the removed one comes back.
		m.size, old.origin = m.size+1, 0
	}
	value, note := store(f.Value, v)
	note.origin = old.origin
	m.stored.Set(mapKey(f, key), value)
	m.notes[key] = note
}

// Delete removes an entry of a map, if it has it.
func (n *Node) Delete(f *wire.Field, key wire.Key) {
	n = n.holder(f)
	m, old := n.touch(f, key)
	if old.removed {
		return
	}
	m.size--
	m.stored.Clear(mapKey(f, key))
	v := n.value()
	if e, inSource := v.sourceEntry(f, key); inSource {
		m.notes[key] = note{origin: int32(e.Offset), removed: true}
	} else {
		delete(m.notes, key)
	}
}
