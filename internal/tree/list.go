package tree

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/wire"
)

// list is the changes to a list. An element that no write has touched stays in
// the source, and costs four bytes here.
type list struct {
	owner uint64
	// order has one number for each element: its offset in the source, or the
	// complement of its cell, which is its index in stored.
	order sequence
	// stored is a dynamicpb list of the written elements, in no order. An element
	// keeps its cell for as long as it exists, and free holds those of removed ones.
	stored protoreflect.List
	free   []int32
	// origins holds, by cell, the offset of the element that is replaced. For a new
	// element it has 0, or ends before.
	origins []int32
	notes   notes[int32]
	// shed counts the bytes of the source's elements that are replaced or removed.
	shed int
}

// list returns the changes to f, for writing.
func (n *Node) list(f *wire.Field) *list {
	s := n.open(f)
	old := s.list
	if old != nil && old.owner == n.edits.serial {
		return old
	}
	l := &list{owner: n.edits.serial, stored: n.table.Empty.NewField(f.Desc).List()}
	switch x := n.index(); {
	case old != nil:
		l.order, l.free, l.origins = old.order.clone(), slices.Clone(old.free), slices.Clone(old.origins)
		l.notes, l.shed = maps.Clone(old.notes), old.shed
		for i := range old.stored.Len() {
			l.stored.Append(old.stored.Get(i))
		}
	case x != nil:
		l.order.items = slices.Clone(x.field(f, n.src).offsets)
	case s.end > 0:
		l.order.items = offsets(f.Elements(n.src))
	}
	s.list = l
	return l
}

func (l *list) load(f *wire.Field, cell int32) Value {
	return load(f, l.stored.Get(int(cell)), l.notes.get(cell))
}

func (l *list) set(f *wire.Field, cell int32, v *Value) {
	value, note := store(f, v)
	if int(cell) < l.stored.Len() {
		l.stored.Set(int(cell), value)
	} else {
		l.stored.Append(value)
	}
	l.notes.set(cell, note)
}

// add stores an element and returns its number for order.
func (l *list) add(f *wire.Field, v *Value, origin int32) int32 {
	cell := int32(l.stored.Len())
	if last := len(l.free) - 1; last >= 0 {
		cell, l.free = l.free[last], l.free[:last]
	}
	l.set(f, cell, v)
	if lacking := int(cell) + 1 - len(l.origins); lacking > 0 && origin != 0 {
		l.origins = append(l.origins, make([]int32, lacking)...)
	}
	if int(cell) < len(l.origins) {
		l.origins[cell] = origin
	}
	return ^cell
}

// origin returns the source offset of element i, or 0 if it is new.
func (l *list) origin(i int) int {
	switch ref := l.order.get(i); {
	case ref >= 0:
		return int(ref)
	case int(^ref) < len(l.origins):
		return int(l.origins[^ref])
	}
	return 0
}

// leave notes that the element at an offset of the source is no longer used.
func (l *list) leave(f *wire.Field, src []byte, offset int32) {
	_, data := f.ReadValue(src, int(offset))
	l.shed += len(data) + 1
}

func (n *Node) setElement(at *Step, v *Value) {
	f := at.Field
	l := n.list(f)
	if at.Select == stored {
		l.set(f, int32(at.Index()), v)
		return
	}
	ref := l.order.ref(at.Index())
	if *ref < 0 {
		l.set(f, ^*ref, v)
		return
	}
	l.leave(f, n.src, *ref)
	*ref = l.add(f, v, *ref)
}

// Insert puts an element before element i of a list.
func (n *Node) Insert(f *wire.Field, i int, v Value) {
	l := n.holder(f).list(f)
	l.order.insert(i, l.add(f, &v, 0))
}

// Append adds one element to a list, or all of a Whole value to a list or a map.
func (n *Node) Append(f *wire.Field, v Value) {
	switch self := n.value(); {
	case n.appendRecords(&Step{Field: f}, &v, true):
	case v.Shape == Whole && f.IsList() && n.slot(f) == nil && !self.mentions(f):
		// The records of a list's first elements can be kept as they are.
		n.replace(f, &v)
	default:
		n.append(f, v)
	}
}

func (n *Node) append(f *wire.Field, v Value) {
	if v.Shape == Single {
		l := n.holder(f).list(f)
		l.order.insert(l.order.len(), l.add(f, &v, 0))
		return
	}
	c := f.Elements(v.Data)
	for c.Next() {
		if f.IsMap() {
			e := f.ReadEntry(c.Data)
			n.holder(f).put(f, e.Key, &Value{Bits: e.Bits, Data: e.Data})
		} else {
			n.append(f, Value{Bits: c.Bits, Data: c.Data})
		}
	}
}

// Remove deletes elements of a list. The indexes are in rising order.
func (n *Node) Remove(f *wire.Field, indexes []int) {
	for gone, i := range indexes {
		n.removeElement(f, i-gone)
	}
}

func (n *Node) removeElement(f *wire.Field, i int) {
	n = n.holder(f)
	l := n.list(f)
	if ref := l.order.get(i); ref >= 0 {
		l.leave(f, n.src, ref)
	} else {
		l.set(f, ^ref, &Value{})
		l.free = append(l.free, ^ref)
	}
	l.order.remove(i)
}
