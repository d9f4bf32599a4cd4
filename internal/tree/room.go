package tree

import (
	"sync/atomic"

	"github.com/dynpb/dynpb/internal/wire"
)

// Most of what a small message costs is the memory that it takes. So a type remembers in its Room how
// much its builds have needed: two numbers for the slabs of a draft, two for the cells of a message,
// each for one that began empty and for an edit, and one for the cells of each holder.

// room is the size of a draft's slabs.
type room struct{ nodes, cells uint32 }

// The limits of the slabs, which make them 32 KiB each at most.
const maxSlabNodes, maxSlabCells = 224, 800

// habit returns where the draft's type keeps the room that such a draft has needed.
func (d *Draft) habit() *atomic.Uint32 { return &d.root.table.Room[min(len(d.root.src), 1)] }

func (d *Draft) usualRoom() room {
	packed := d.habit().Load()
	return room{packed >> 16, packed & 0xffff}
}

// Learn lets the next draft of the type start with the room that this one has needed. A small
// difference is not stored, since all goroutines share the number.
func (d *Draft) Learn() {
	usual, now := d.usualRoom(), room{min(d.wanted.nodes, maxSlabNodes), min(d.wanted.cells, maxSlabCells)}
	tooSmall := now.nodes > usual.nodes || now.cells > usual.cells
	if tooSmall || now.cells+now.cells/4 < usual.cells {
		d.habit().Store(now.nodes<<16 | now.cells)
	}
}

// newNode returns a zero node. d may be nil.
func (d *Draft) newNode() *Node {
	if d == nil {
		return new(Node)
	}
	if d.nodes == nil {
		d.nodes = make([]Node, d.usualRoom().nodes)
	}
	d.wanted.nodes++
	if len(d.nodes) == 0 {
		return new(Node)
	}
	n := &d.nodes[0]
	d.nodes = d.nodes[1:]
	return n
}

// newCells returns room for so many cells, all zero. d may be nil.
func (d *Draft) newCells(count int) []cell {
	if d == nil {
		return make([]cell, 0, count)
	}
	if d.cells == nil {
		d.cells = make([]cell, d.usualRoom().cells)
	}
	d.wanted.cells += uint32(count)
	if len(d.cells) < count {
		return make([]cell, 0, count)
	}
	cells := d.cells[:0:count]
	d.cells = d.cells[count:]
	return cells
}

// makeRoom makes space for at least one more cell.
func (n *Node) makeRoom(d *Draft) {
	// No node starts with more than this, in case the one that needed it was an exception.
	most, began := 8, min(len(n.src), 1)
	habit := &n.table.Room[2+began]
	switch {
	case n.holds != 0:
		most, habit = 4, &n.table.Room[wire.SpareRoom+n.holds-1]
	case n.parent == nil && n.draft != nil:
		most = 16
	case began == 1:
		most = 3
	}
	needed, usual := len(n.cells)+1, int(habit.Load())
	if usual < needed && needed <= most {
		habit.Store(uint32(needed))
	}
	old := n.cells
	n.cells = append(d.newCells(max(2*len(old), min(usual, most), 1)), old...)
	clear(old) // they may lie in the draft's slab, which would keep their values alive
}
