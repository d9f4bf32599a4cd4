package wire

import (
	"encoding/binary"
	"maps"
	"math/bits"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/strs"
)

// fieldTable finds a field by its name or its descriptor, in about half the time of a Go map. It is a hash table
// with open addressing, at most a third full.
type fieldTable []keyedField

// keyedField is a field under two words: the ends of its name, or the strs.Identity of its descriptor.
type keyedField struct {
	head, tail uint64
	name       string
	field      *Field
}

// shortName is the greatest length at which ends covers every byte of a name.
const shortName = 16

// ends returns the first and the last bytes of a name, up to eight of each.
func ends(name string) (head, tail uint64) {
	switch b, n := []byte(name), len(name); { // the compiler makes no copy
	case n >= 8:
		return binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[n-8:])
	case n >= 4:
		return uint64(binary.LittleEndian.Uint32(b)), uint64(binary.LittleEndian.Uint32(b[n-4:]))
	case n > 0:
		return uint64(b[0]) | uint64(b[n/2])<<8, uint64(b[n-1])
	}
	return 0, 0
}

func mix(head, tail uint64) uint {
	const golden, root2 = 0x9e3779b97f4a7c15, 0x6a09e667f3bcc909
	high, low := bits.Mul64(head^golden, tail^root2)
	return uint(high ^ low)
}

func newFieldTable(size int) fieldTable { return make(fieldTable, 1<<bits.Len(uint(3*size))) }

func (t fieldTable) add(e keyedField) {
	i := mix(e.head, e.tail)
	for t[i&uint(len(t)-1)].field != nil {
		i++
	}
	t[i&uint(len(t)-1)] = e
}

func tableByName(fields map[string]*Field) fieldTable {
	t := newFieldTable(len(fields))
	for name, f := range fields {
		head, tail := ends(name)
		t.add(keyedField{head, tail, name, f})
	}
	return t
}

func tableByDescriptor(fields []*Field) fieldTable {
	t := newFieldTable(len(fields))
	for _, f := range fields {
		kind, data := strs.Identity(f.Desc)
		t.add(keyedField{head: kind, tail: data, field: f})
	}
	return t
}

func (t fieldTable) named(name string) *Field {
	head, tail := ends(name)
	for i := mix(head, tail); len(t) > 0; i++ {
		e := &t[i&uint(len(t)-1)]
		if e.head == head && e.tail == tail && sameMiddle(e.name, name) || e.field == nil {
			return e.field
		}
	}
	return nil
}

// sameMiddle is == for names that have the same ends. It calls nothing, which keeps the search in registers.
func sameMiddle(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := shortName / 2; i < len(a)-shortName/2; i++ {
		if a[i] != b[i] {
			return false
		}
	}
	return true
}

// Described returns the field whose Desc is the very value desc, or nil. It calls no method of desc, which may be
// anything.
func (t *Table) Described(desc any) *Field {
	kind, data := strs.Identity(desc)
	for i := mix(kind, data); len(t.byDescriptor) > 0; i++ {
		e := &t.byDescriptor[i&uint(len(t.byDescriptor)-1)]
		if e.field == nil || e.head == kind && e.tail == data {
			return e.field
		}
	}
	return nil
}

// withoutSyntax deletes the names that are not identifiers, and returns names. A JSON name such as "a.b" would be
// read as two steps in a path.
func withoutSyntax(names map[string]*Field) map[string]*Field {
	maps.DeleteFunc(names, func(name string, _ *Field) bool { return !protoreflect.Name(name).IsValid() })
	return names
}
