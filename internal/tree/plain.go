package tree

import (
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file has the fast paths for the commonest edits. They store the same cells as Apply does, but take their
// arguments in registers. BeginWrite or EditAlong must come before each. A scalar is passed as its bits or its
// text.

// SetScalar replaces the singular field f.
func (n *Node) SetScalar(f *wire.Field, bits uint64, text string) {
	c := n.narrowCell(f)
	if c == nil && f.Wide {
		c = n.wideCell(f)
	}
	if c == nil {
		c = n.addCell(f)
	}
	if n.standsAlone(c, f) {
		c.hold(bits, text)
		c.purges = true
	} else {
		n.put(f, &Value{Bits: bits, Data: strs.UnsafeBytes(text)}, true)
	}
}

// ClearField unsets a whole field and removes every old copy of it.
func (n *Node) ClearField(f *wire.Field) {
	c := n.narrowCell(f)
	if c == nil && f.Wide {
		c = n.wideCell(f)
	}
	if c != nil && n.standsAlone(c, f) {
		c.content, c.set = strs.Union[Node]{}, false
		c.purges, c.sparesShadowed = true, false
	} else {
		n.clear(f)
	}
}

// standsAlone reports whether c is the cell of f, and a write to it changes nothing else: no other member of
// a oneof, no child, no added unknown field and no open payload.
func (n *Node) standsAlone(c *cell, f *wire.Field) bool {
	hasAddedUnknown := n.more != nil && len(n.more.unknown) > 0
	return c.at == f.Index && c.node() == nil && !hasAddedUnknown && n.table.WellKnown != wire.Any
}

// AddScalar appends to the list f.
func (n *Node) AddScalar(f *wire.Field, bits uint64, text string) {
	c := n.openHolder(f).pushCell()
	c.hold(bits, text)
}

// SetElement replaces element i of the list f, if an earlier write has. It reports whether it has done so.
func (n *Node) SetElement(f *wire.Field, i int, bits uint64, text string) bool {
	list := n.cell(f)
	if list == nil || !list.node().isMutable() {
		return false
	}
	list.node().keepCount()
	c := list.node().elementCell(i)
	if c == nil || c.node() != nil {
		return false
	}
	list.node().touchAlone()
	c.hold(bits, text)
	return true
}

// AddMessage appends an empty message to the list f, and returns it.
func (n *Node) AddMessage(f *wire.Field) *Node {
	holder := n.openHolder(f)
	child, c := holder.newMessage(f), holder.pushCell()
	c.holdNode(child)
	child.hint = int32(holder.lastHint())
	return child
}

// OpenField is Edit for the singular message f.
func (n *Node) OpenField(f *wire.Field) *Node {
	if len(n.src) > 0 || n.cell(f) != nil {
		child := n.open(&Step{Field: f})
		child.touchAlone()
		return child
	}
	child, c := n.newMessage(f), n.addCell(f)
	c.holdNode(child)
	return child
}

// newMessage returns an empty child of n, for the field f. It has room for as many cells as its type usually needs.
func (n *Node) newMessage(f *wire.Field) *Node {
	child := n.slabs().newNode(min(int(f.Message.Room[newMessageRoom].Load()), maxFirstCells))
	child.table, child.parent, child.mutable, child.depth = f.Message, n, true, n.depth.In(f)
	return child
}

// OpenedField follows a direct path to a whole field, through messages that earlier writes have
// opened. It returns that field and its message, or else a nil field.
func (n *Node) OpenedField(steps []Step) (*Node, *wire.Field) {
	last := len(steps) - 1
	if last < 0 || steps[last].Select != Field {
		return nil, nil
	}
	for i := range steps[:last] {
		if n = n.Opened(&steps[i]); n == nil {
			return nil, nil
		}
	}
	return n, steps[last].Field
}
