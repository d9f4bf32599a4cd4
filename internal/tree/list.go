package tree

import (
	"github.com/dynpb/dynpb/internal/wire"
)

// This file has the holder of a list. While the list has only been appended to, its cells are the new elements,
// which follow those of the source. So to append never reads the source. Any other change gives the list an order,
// which has one number for each element: its offset in the source, or for a written element the bitwise complement
// of its position in the cells.

func (n *Node) isOrdered() bool { return n.more != nil && n.more.ordered }

// Len returns the number of elements in a holder's list.
func (n *Node) Len() int {
	if n.isOrdered() {
		return n.more.order.len()
	}
	return n.sourceLength() + len(n.cells)
}

func (n *Node) sourceLength() int {
	if n.hint > 0 {
		return int(n.hint - 1)
	}
	return n.countSource()
}

func (n *Node) countSource() int {
	if len(n.src) == 0 {
		return 0
	}
	v := n.Value()
	return v.sourceLen()
}

// keepCount remembers the number of elements in the source. No other goroutine may be reading the holder.
func (n *Node) keepCount() { n.hint = int32(n.sourceLength() + 1) }

// elementCell returns the cell of element i, or nil if it has none or does not exist.
func (n *Node) elementCell(i int) *cell {
	if !n.isOrdered() {
		i -= n.sourceLength()
	} else if order := &n.more.order; uint(i) < uint(order.len()) {
		i = int(^order.get(i))
	} else {
		return nil
	}
	if uint(i) >= uint(len(n.cells)) {
		return nil
	}
	return &n.cells[i]
}

// needOrder returns the list's order, which it makes if need be.
func (n *Node) needOrder() *sequence {
	m := n.needMore()
	if m.ordered {
		return &m.order
	}
	if x := n.index(); x != nil {
		m.order.items = append(m.order.first[:0], x.field(n.Field(), n.src).offsets...)
	} else {
		m.order.items = appendOffsets(m.order.first[:0], n.Field().Elements(n.src))
	}
	n.hint = int32(len(m.order.items) + 1)
	for i := range n.cells {
		m.order.items = append(m.order.items, ^int32(i))
	}
	m.ordered = true
	return &m.order
}

// newElement returns an empty cell for an ordered list, and its number for the order.
func (n *Node) newElement() (*cell, int32) {
	if m := n.more; len(m.free) > 0 {
		i := m.free[len(m.free)-1]
		m.free = m.free[:len(m.free)-1]
		return &n.cells[i], ^i
	}
	return n.grow(), ^int32(len(n.cells) - 1)
}

// storeElement gives the cell of element i the value v.
func (n *Node) storeElement(c *cell, i int, v *Value) {
	n.store(c, n.Field(), v)
	if v.Node.isMutable() {
		v.Node.hint = int32(i)
	}
}

func (n *Node) setElement(i int, v *Value) {
	var c *cell
	if len(n.cells) > 0 {
		n.keepCount()
		c = n.elementCell(i)
	}
	if c == nil {
		ref := n.needOrder().ref(i)
		offset := *ref
		c, *ref = n.newElement()
		c.at = offset
		n.shedElement(offset)
	}
	n.storeElement(c, i, v)
}

// shedElement notes that the element at an offset of the source is no longer used.
func (n *Node) shedElement(offset int32) {
	_, data := n.Field().ReadValue(n.src, int(offset))
	n.more.shed += len(data) + 1
}

// insert puts an element before element i.
func (n *Node) insert(i int, v *Value) {
	order := n.needOrder()
	c, ref := n.newElement()
	order.insert(i, ref)
	n.storeElement(c, i, v)
}

// pushCell appends an element, and returns its empty cell.
func (n *Node) pushCell() *cell {
	if !n.isOrdered() {
		return n.grow()
	}
	c, ref := n.newElement()
	n.more.order.insert(n.more.order.len(), ref)
	return c
}

// push appends an element.
func (n *Node) push(v *Value) {
	c := n.pushCell()
	n.storeElement(c, n.lastHint(), v)
}

// lastHint returns about the index of the last element. It leaves out those of the source, unless they have been ordered.
func (n *Node) lastHint() int {
	if n.isOrdered() {
		return n.more.order.len() - 1
	}
	return len(n.cells) - 1
}

func (n *Node) remove(i int) {
	order := n.needOrder()
	if ref := order.get(i); ref >= 0 {
		n.shedElement(ref)
	} else {
		c := &n.cells[^ref]
		n.store(c, nil, nil)
		c.at, n.more.free = 0, append(n.more.free, ^ref)
	}
	order.remove(i)
	if len(n.more.free) > 2*order.len()+64 {
		n.dropFreeCells()
	}
}

// dropFreeCells gives back the memory of a list that has become much shorter.
func (n *Node) dropFreeCells() {
	old, order := n.cells, sequence{}
	n.cells = nil
	for i := range n.more.order.len() {
		ref := n.more.order.get(i)
		if ref < 0 {
			ref, n.cells = ^int32(len(n.cells)), append(n.cells, old[^ref])
		}
		order.items = append(order.items, ref)
	}
	clear(old)
	n.more.order, n.more.free = order, nil
}

func (n *Node) appendValue(f *wire.Field, v *Value) {
	if v.Shape == Single {
		n.openHolder(f).push(v)
		return
	}
	if self := n.Value(); f.IsList() && n.holds == 0 && n.cell(f) == nil && !self.sourceMentions(f) {
		n.put(f, v, false) // the records of a list's first elements can be kept as they are
		return
	}
	n.appendRecords(f, v.Data)
}

// appendRecords adds the elements or entries that records have.
func (n *Node) appendRecords(f *wire.Field, records []byte) {
	c := f.Elements(records)
	for c.Next() {
		if n = n.openHolder(f); f.IsMap() {
			e := f.ReadEntry(c.Data)
			n.setEntry(e.Key, &Value{Bits: e.Bits, Data: e.Data})
		} else {
			n.push(&Value{Bits: c.Bits, Data: c.Data})
		}
	}
}

// encodeList writes a holder's list. Its source's records are those from start to end, and
// those of other fields between them are copied too.
func (n *Node) encodeList(w *wire.Buffer, start, end int) {
	f := n.Field()
	switch {
	case n.isOrdered():
		n.encodeInOrder(w, start, end)
	case start == end || !f.Class.IsPackable():
		w.Add(n.src[start:end])
		n.encodeNewElements(w, len(n.cells), func(i int) *cell { return &n.cells[i] })
	default:
		s := newSplicer(w, f, n.src[start:end])
		s.seekLast()
		for i := range n.cells {
			s.insertAfter(new(n.cells[i].value(f)))
		}
		s.finish()
	}
}

// encodeInOrder keeps each element of the source where it stands, in the form that it has.
// A new element follows the one before it, and is packed if that is.
func (n *Node) encodeInOrder(w *wire.Buffer, start, end int) {
	f, order := n.Field(), &n.more.order
	// next returns the offset in the source that element i has, or 0, and its cell, or nil.
	i := 0
	next := func() (int, *cell) {
		if i == order.len() {
			return -1, nil
		}
		ref := order.get(i)
		if ref >= 0 {
			return int(ref), nil
		}
		return int(n.cells[^ref].at), &n.cells[^ref]
	}
	s := newSplicer(w, f, n.src[start:end])
	for s.next() {
		origin, c := next()
		for ; origin == 0; origin, c = next() {
			s.insertBefore(new(c.value(f)))
			i++
		}
		if origin != start+s.offset() {
			s.remove()
			continue
		}
		if c != nil {
			s.replace(new(c.value(f)))
		}
		i++
		for origin, c = next(); origin == 0; origin, c = next() {
			s.insertAfter(new(c.value(f)))
			i++
		}
	}
	s.finish()
	n.encodeNewElements(w, order.len()-i, func(k int) *cell { return &n.cells[^order.get(i+k)] })
}

// encodeNewElements writes elements that follow none of the source's, packed if the field says so.
func (n *Node) encodeNewElements(w *wire.Buffer, count int, cellAt func(int) *cell) {
	f := n.Field()
	if !f.Packed {
		for i := range count {
			cellAt(i).encode(w, f)
		}
		return
	}
	if count > 0 {
		mark := w.Begin(f)
		for i := range count {
			w.Number(f, cellAt(i).bits())
		}
		w.End(f, mark)
	}
}
