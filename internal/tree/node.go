package tree

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Node is a message, or a list or a map of one: source bytes, and a cell for each value that
// has been written over them. The node of a list or a map is called its holder.
//
// A node is either frozen, and then never changes, or mutable. A mutable node keeps its
// address for as long as it lives, so a child builder is just a pointer to it.
type Node struct {
	table *wire.Table
	src   []byte
	// A message has one cell for each written field, in the order of their numbers. For the first 64 fields, mask has
	// the bit for the Index of each that has a cell, so the bits below it count the cells before it. Any other cell is
	// found by binary search. For the cells of a holder, see list.go and entries.go.
	cells []cell
	mask  uint64
	// more holds what few nodes need, or is nil.
	more *more

	// parent is nil for a root, and for a node that has been removed from its parent. draft is set only if parent is
	// nil.
	parent *Node
	draft  *Draft

	// Reads fill these caches, and several goroutines may read at once.
	found    atomic.Pointer[index]
	snapshot atomic.Pointer[Node]
	loans    atomic.Pointer[loans]
	scans    atomic.Uint32
	// wasRead tells the next write to drop the snapshot, settle the loans and clear idle.
	wasRead atomic.Bool

	// holds is 0 for a message. For a holder it is one more than the Index of its field.
	holds int32
	// hint is, for an element or a map's value, the position that it had when it was stored, where a search for it
	// starts. For the holder of a list it is the number of elements in the source plus one, or 0 until they have been
	// counted.
	hint  int32
	depth wire.Depth

	mutable bool
	// complete promises that src lacks no required field, at any depth.
	complete bool
	// inherits is set if a holder's source is the whole source of its message, and not only the records of its field.
	inherits bool
	// pinned is set once a child builder or a protoreflect value may point to the node, or below it.
	pinned bool
	// idle is set for a node that a read has opened and no write has changed. Its source records are then copied as
	// they are.
	idle bool
	// large is set once the node has had a snapshot of indexedSize or more.
	large bool
	// volatile is explained in shared.go.
	volatile bool
}

// cell is one written value: a number, the bytes of a string or an encoded message, or the node of a message, a list
// or a map. For a list or a map that was replaced whole, the bytes are its records.
type cell struct {
	content strs.Union[Node]
	// at is, in a message, the Index of the field. In a holder it is the source offset of the element or entry that
	// the cell replaces, or 0 for a new one.
	at int32
	// set is false for a field that was cleared, and for an entry that was removed.
	set bool
	// purges is set if the unknown records with the field's number are dropped too.
	purges bool
	// sparesShadowed is set for a message in a oneof that was changed only in part. If the source has earlier members
	// of the oneof, which this message overrides, their records stay in the output.
	sparesShadowed bool
}

// more is the rarely needed part of a node. It is there if unknown fields have been written, or if a list or a
// map has been edited other than by appending.
type more struct {
	// unknown has the unknown fields that writes have added. They follow those of the source, which dropsUnknown
	// leaves out.
	unknown []byte
	// purged lists fields that have no cell, but whose unknown records are dropped all the same. They are members of a
	// oneof whose cell another member has taken over.
	purged []*wire.Field
	// shared is the value that the node stands in for.
	shared any

	// order and free are for a list, once it is ordered.
	order sequence
	free  []int32
	// keys and lost are for a map. lost is the number of key and value pairs in its cells, less the number of entries
	// that it has gained.
	keys map[wire.Key]int32
	lost int
	// shed counts the bytes of the source's elements or entries that are replaced or removed.
	shed int

	dropsUnknown, ordered bool
	// dropsShadowed and dropsStrays are for a map. A stray is an unknown field in an entry.
	dropsShadowed, dropsStrays bool
}

func newNode(t *wire.Table, src []byte) *Node { return &Node{table: t, src: src} }

func (n *Node) needMore() *more {
	if n.more == nil {
		n.more = new(more)
	}
	return n.more
}

// Table returns the type of the message, or of the one that has the list or map.
func (n *Node) Table() *wire.Table { return n.table }

// Depth returns the depth of the message, or of the one that has the list or map.
func (n *Node) Depth() wire.Depth { return n.depth }

// Field returns a holder's list or map. For a message it returns nil.
func (n *Node) Field() *wire.Field {
	if n.holds == 0 {
		return nil
	}
	return n.table.Fields[n.holds-1]
}

// Value returns the node for reading. What is read from a mutable node must be frozen to
// outlast the next write.
func (n *Node) Value() Value {
	if n.holds != 0 {
		return Value{Field: n.Field(), Node: n, Depth: n.depth, Shape: Whole}
	}
	return Value{Field: n.table.Self, Node: n, Depth: n.depth}
}

// ReadInto is Value for a message, into the zero Value v. To copy a Value that has just been
// filled in stalls the processor for longer than a read takes.
func (n *Node) ReadInto(v *Value) { v.Field, v.Node, v.Depth = n.table.Self, n, n.depth }

// edited reports whether the node may differ from its source. n may be nil.
func (n *Node) edited() bool { return n != nil && (len(n.cells) > 0 || n.more != nil) }

// isMutable is false for a nil node.
func (n *Node) isMutable() bool { return n != nil && n.mutable }

// holder returns n if it is the holder of an edited list or map, and otherwise nil.
func (n *Node) holder() *Node {
	if n.edited() && n.holds != 0 {
		return n
	}
	return nil
}

// cell returns the cell of the field f or of another member of its oneof, or nil. n may be nil.
func (n *Node) cell(f *wire.Field) *cell {
	if n == nil || len(n.cells) == 0 {
		return nil
	}
	return n.findCell(f)
}

// mayHaveCell is false for most fields that have none, and inlines.
func (n *Node) mayHaveCell(f *wire.Field) bool {
	return n.mask&f.Rivals != 0 || f.Wide && len(n.cells) > 0
}

func (n *Node) findCell(f *wire.Field) *cell {
	if c := n.narrowCell(f); c != nil || !f.Wide {
		return c
	}
	return n.wideCell(f)
}

// narrowCell is the part of cell that inlines. It finds only the cells of the first 64 fields.
func (n *Node) narrowCell(f *wire.Field) *cell {
	if hit := n.mask & f.Rivals; hit != 0 {
		return &n.cells[bits.OnesCount64(n.mask&(hit-1))]
	}
	return nil
}

// wideCell is the other part.
func (n *Node) wideCell(f *wire.Field) *cell {
	if i := n.search(f); i >= 0 {
		return &n.cells[i]
	}
	return nil
}

// find is cell that returns a position in n.cells, or -1.
func (n *Node) find(f *wire.Field) int {
	if hit := n.mask & f.Rivals; hit != 0 {
		return bits.OnesCount64(n.mask & (hit - 1))
	}
	if !f.Wide {
		return -1
	}
	return n.search(f)
}

// search is find for the cells that the mask lacks.
func (n *Node) search(f *wire.Field) int {
	if f.Oneof == nil {
		if i := rank(n.cells, f.Index); i < len(n.cells) && n.cells[i].at == f.Index {
			return i
		}
		return -1
	}
	for i := rank(n.cells, f.Oneof.First); i < len(n.cells) && n.cells[i].at <= f.Oneof.Last; i++ {
		if n.field(&n.cells[i]).Oneof == f.Oneof {
			return i
		}
	}
	return -1
}

// rank returns how many of a message's cells come before that of the field with the index. It is
// slices.BinarySearchFunc, but inlines.
func rank(cells []cell, index int32) int {
	low, high := 0, len(cells)
	for low < high {
		if middle := int(uint(low+high) / 2); cells[middle].at < index {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// addCell gives the field f, which has no cell, an empty one.
func (n *Node) addCell(f *wire.Field) *cell {
	old := len(n.cells)
	c := n.grow()
	if old > 0 && n.cells[old-1].at > f.Index {
		i := rank(n.cells[:old], f.Index)
		copy(n.cells[i+1:], n.cells[i:])
		c = &n.cells[i]
		*c = cell{}
	}
	n.mask |= 1 << uint(f.Index)
	c.at = f.Index
	return c
}

// removeCell is the inverse of addCell.
func (n *Node) removeCell(f *wire.Field) {
	i := rank(n.cells, f.Index)
	n.mask &^= 1 << uint(f.Index)
	n.cells = slices.Delete(n.cells, i, i+1)
}

// grow appends an empty cell, and returns it.
func (n *Node) grow() *cell {
	if len(n.cells) == cap(n.cells) {
		n.makeRoom()
	}
	n.cells = n.cells[:len(n.cells)+1]
	return &n.cells[len(n.cells)-1]
}

// field returns the field of a message's cell.
func (n *Node) field(c *cell) *wire.Field { return n.table.Fields[c.at] }

func (c *cell) node() *Node { return c.content.Pointer() }

func (c *cell) bits() uint64 {
	_, _, bits := c.content.Open()
	return bits
}

func (c *cell) data() []byte {
	_, data, _ := c.content.Open()
	return data
}

func (c *cell) text() string { return strs.UnsafeString(c.data()) }

// hold sets the cell to a number or a text.
func (c *cell) hold(bits uint64, text string) {
	c.content, c.set = strs.UnionOf[Node](nil, strs.UnsafeBytes(text), bits), true
}

func (c *cell) holdNode(n *Node) { c.content, c.set = strs.UnionOf(n, nil, 0), true }

// value returns the content of a cell, as a value of f with no depth.
func (c *cell) value(f *wire.Field) Value {
	n, data, bits := c.content.Open()
	return Value{Field: f, Bits: bits, Data: data, Node: n}
}

// isIdle reports whether the cell holds only what the source has there.
func (c *cell) isIdle() bool { return c.node() != nil && c.node().idle }

// store gives one of n's cells the value v of the field f, or with a nil v no value.
func (n *Node) store(c *cell, f *wire.Field, v *Value) {
	if old := c.node(); old != nil {
		n.detach(old)
	}
	if v == nil {
		c.content, c.set = strs.Union[Node]{}, false
		return
	}
	c.content, c.set = strs.UnionOf(v.Node, v.Data, v.Bits), true
	if v.Node != nil || len(v.Data) >= indexedSize {
		n.storeNode(c, f, v)
	}
}

// storeNode is the part of store for a value that has a node, or is large enough to need an index.
func (n *Node) storeNode(c *cell, f *wire.Field, v *Value) {
	switch {
	case v.Node != nil:
		if v.Node.mutable {
			v.Node.parent, v.Node.draft = n, nil
		}
		for ; v.Node.volatile && n != nil; n = n.parent {
			n.volatile = true
		}
	case f.Repeated && n.holds == 0:
		c.holdNode(newNode(n.table, v.Data))
	case f.Message != nil:
		c.holdNode(newNode(f.Message, v.Data))
	}
}

// detach makes a child that has lost its place in n a message of its own.
func (n *Node) detach(child *Node) {
	if child.mutable && child.parent == n {
		child.touchAlone() // it is not idle in any place that adopts it
		child.parent, child.draft = nil, n.Draft()
	}
}
