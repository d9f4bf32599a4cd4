package tree

import "github.com/dynpb/dynpb/internal/wire"

// This file reads lists, maps and views.

// Len returns the number of elements of a list, a map or a view.
func (v *Value) Len() int {
	f, holder := v.Field, v.Node.holder()
	switch {
	case v.Shape == View:
		return len(v.Data) / f.Width
	case !f.IsMap() && holder != nil:
		return holder.Len()
	case !f.IsMap():
		return v.sourceLen()
	}
	var scratch [8]wire.Entry
	size := len(v.sourceEntries(f, scratch[:]))
	if holder != nil {
		size += holder.addedEntries()
	}
	return size
}

// IsEmptyWhole is Len() == 0, and does not count.
func (v *Value) IsEmptyWhole() bool {
	if v.Shape == View || v.Edited() {
		return v.Len() == 0
	}
	if x := v.Node.index(); x != nil {
		return x.find(v.Field) < 0
	}
	c := v.Field.Elements(v.source())
	return !c.Next()
}

// Length is len( ) of a path: the elements of a list, a map or a view, or the bytes
// of a string or bytes. No other value has one.
func (v *Value) Length() (n int, ok bool) {
	switch {
	case v.Shape != Single:
		return v.Len(), true
	case v.Field == nil || !v.Field.Class.IsText():
		return 0, false
	}
	return int(v.Size()), true
}

// At returns element i of a list or a view, if it has one.
func (v *Value) At(i int) (element Value, ok bool) {
	element = *v
	if !element.EnterElement(i) {
		return Value{}, false
	}
	return element, true
}

// EnterElement is At in place. If there is no such element, v is left in no useful state.
func (v *Value) EnterElement(i int) (ok bool) {
	f, n := v.Field, v.Node
	if i < 0 {
		return false
	}
	if v.Shape == View {
		if ok = i < v.Len(); ok {
			*v = v.number(i)
		}
		return ok
	}
	if n.holder() != nil {
		if c := n.elementCell(i); c != nil {
			v.enterItem(c.bits(), c.data(), c.node())
			return true
		}
		if n.isOrdered() {
			return i < n.more.order.len() && v.enterOffset(n.index(), int(n.more.order.get(i)))
		}
	}
	if x := n.index(); x != nil {
		offsets := x.field(f, n.src).offsets
		return i < len(offsets) && v.enterOffset(x, int(offsets[i]))
	}
	c := f.Elements(v.source())
	for ; c.Next(); i-- {
		if i == 0 {
			v.enterItem(c.Bits, c.Data, nil)
			return true
		}
	}
	return false
}

// enterOffset turns a list into its element at an offset of the source. The index x may be nil.
func (v *Value) enterOffset(x *index, offset int) bool {
	bits, data := v.Field.ReadValue(v.Node.src, offset)
	v.enterItem(bits, data, nil)
	x.keep(v, offset)
	return true
}

// enterItem turns a list or a map into one of its values.
func (v *Value) enterItem(bits uint64, data []byte, n *Node) {
	v.Depth = v.Depth.In(v.Field)
	v.Field, v.Bits, v.Data, v.Node, v.Shape = v.Field.Element(), bits, data, n, Single
}

// Elements yields the elements of a list or a view, with their indexes.
func (v *Value) Elements(yield func(int, Value) bool) {
	f, n := v.Field, v.Node.holder()
	if v.Shape == View || n != nil && n.isOrdered() {
		for i := range v.Len() {
			if element, _ := v.At(i); !yield(i, element) {
				return
			}
		}
		return
	}
	depth, i := v.Depth.In(f), 0
	c := f.Elements(v.Records(f))
	for ; c.Next(); i++ {
		if !yield(i, Value{Field: f, Bits: c.Bits, Data: c.Data, Depth: depth}) {
			return
		}
	}
	for k := 0; n != nil && k < len(n.cells); k++ {
		element := n.cells[k].value(f)
		if element.Depth = depth; !yield(i+k, element) {
			return
		}
	}
}

// Lookup returns the value of a map's entry. If there is none, it returns a
// default value and false.
func (v *Value) Lookup(key wire.Key) (value Value, ok bool) {
	value = *v
	ok = value.EnterEntry(key)
	return value, ok
}

// EnterEntry is Lookup in place.
func (v *Value) EnterEntry(key wire.Key) (ok bool) {
	f, n := v.Field, v.Node
	var c *cell
	if n.holder() != nil {
		c = n.entryCell(key)
	}
	if c != nil && c.set {
		v.enterItem(c.bits(), c.data(), c.node())
		return true
	}
	if c == nil {
		if e, found := v.sourceEntry(f, key); found {
			v.enterItem(e.Bits, e.Data, nil)
			if len(e.Data) >= indexedSize {
				n.index().keep(v, e.Offset)
			}
			return true
		}
	}
	v.enterItem(f.Value.DefaultBits, nil, nil)
	return false
}

// Entries yields the entries of a map, in key order.
func (v *Value) Entries(yield func(wire.Key, Value) bool) {
	var (
		scratch [4]wire.Entry
		few     [8]int32
		written []int32
	)
	f, n := v.Field, v.Node.holder()
	entries := v.sourceEntries(f, scratch[:])
	if n != nil {
		written = n.sortedKeys(few[:0], func(_, _ *cell) bool { return true })
	}
	for len(entries) > 0 || len(written) > 0 {
		if len(written) == 0 || len(entries) > 0 && f.CompareKeys(entries[0].Key, n.cells[written[0]].key()) < 0 {
			e := &entries[0]
			entries = entries[1:]
			if !yield(e.Key, v.child(f, e.Bits, e.Data)) {
				return
			}
			continue
		}
		key, c := n.cells[written[0]].key(), &n.cells[written[0]+1]
		written = written[1:]
		if len(entries) > 0 && entries[0].Key == key {
			entries = entries[1:]
		}
		value := *v
		if value.enterItem(c.bits(), c.data(), c.node()); c.set && !yield(key, value) {
			return
		}
	}
}

// Items yields each single value in a field's value, with the step to it: the
// elements of a list, the values of a map, or v itself.
func (v *Value) Items(yield func(Step, Value) bool) {
	switch f := v.Field; {
	case v.Shape == Single:
		yield(Step{Field: f}, *v)
	case f.IsMap():
		v.Entries(func(key wire.Key, value Value) bool { return yield(EntryStep(f, key), value) })
	default:
		v.Elements(func(i int, element Value) bool { return yield(ElementStep(f, i), element) })
	}
}
