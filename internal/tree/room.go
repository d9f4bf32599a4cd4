package tree

import (
	"sync/atomic"

	"github.com/dynpb/dynpb/internal/wire"
)

// Allocation is most of what it costs to build a small message. So each type remembers in its Room how much memory
// its recent builds have needed, and the next build allocates that much at once.
//
// These constants are positions in Room. Each is for a message that began empty, and the next position is for an
// edit of a decoded message. From wire.SpareRoom on, there is one position for each field, which has the number of
// cells in its holder.
const slabRoom, newMessageRoom = 0, 2

// No node starts with more cells than this, in case the one that needed them was an exception.
const maxFirstCells = 8

// room is the size of a draft's slabs.
type room struct{ nodes, cells uint32 }

// The limits of the slabs, which make them 32 KiB each at most.
const maxSlabNodes, maxSlabCells = 224, 1360

// habit returns where the draft's type keeps the room that such a draft has needed.
func (d *Draft) habit() *atomic.Uint32 { return &d.root.table.Room[slabRoom+min(len(d.root.src), 1)] }

func (d *Draft) usualRoom() room {
	packed := d.habit().Load()
	return room{packed >> 16, packed & 0xffff}
}

// Learn lets the next draft of the type start with as much room as this one has needed. It stores only a large
// difference, since all goroutines share the numbers.
func (d *Draft) Learn() {
	usual, now := d.usualRoom(), room{min(d.wanted.nodes, maxSlabNodes), min(d.wanted.cells, maxSlabCells)}
	tooSmall := now.nodes > usual.nodes || now.cells > usual.cells
	if tooSmall || now.cells+now.cells/4 < usual.cells {
		d.habit().Store(now.nodes<<16 | now.cells)
	}
	for i := range d.root.cells {
		if holder := d.root.cells[i].node(); holder.isMutable() && holder.holds != 0 {
			habit := holder.habit()
			if usual, now := habit.Load(), uint32(min(len(holder.cells), maxSlabNodes)); now > usual || 2*now < usual {
				habit.Store(now)
			}
		}
	}
}

// slabs returns the draft whose slabs n may use. A node that has been removed has none.
func (n *Node) slabs() *Draft {
	if d, attached := n.Attached(); attached {
		return d
	}
	return nil
}

// habit returns where n's type keeps the number of cells that such a node has needed.
func (n *Node) habit() *atomic.Uint32 {
	if n.holds != 0 {
		return &n.table.Room[wire.SpareRoom+n.holds-1]
	}
	return &n.table.Room[newMessageRoom+min(len(n.src), 1)]
}

// newNode returns an empty node that has room for at least so many cells, up to maxFirstCells. d may be nil.
func (d *Draft) newNode(cells int) *Node {
	if d == nil {
		return &Node{cells: make([]cell, 0, cells)}
	}
	if d.nodes == nil {
		d.nodes = make([]Node, d.usualRoom().nodes)
	}
	d.wanted.nodes++
	if len(d.nodes) == 0 {
		d.wanted.cells += uint32(cells)
		return nodeWithCells(cells)
	}
	n := &d.nodes[0]
	if d.nodes = d.nodes[1:]; cells > 0 {
		n.cells = d.newCells(cells)
	}
	return n
}

// nodeWithCells is newNode in one allocation.
func nodeWithCells(count int) *Node {
	switch {
	case count <= 2:
		return withCells(func(cells *[2]cell) []cell { return cells[:0] })
	case count <= 4:
		return withCells(func(cells *[4]cell) []cell { return cells[:0] })
	}
	return withCells(func(cells *[maxFirstCells]cell) []cell { return cells[:0] })
}

func withCells[Array any](slice func(*Array) []cell) *Node {
	both := new(struct {
		node  Node
		cells Array
	})
	both.node.cells = slice(&both.cells)
	return &both.node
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
func (n *Node) makeRoom() {
	d, habit, most := n.slabs(), n.habit(), maxFirstCells
	switch {
	case n.holds != 0 && d != nil && n.parent == &d.root:
		most = maxSlabNodes // Learn also lowers this habit
	case n.holds != 0 || n.parent != nil && len(n.src) > 0:
		most = maxFirstCells / 2
	case n.parent == nil:
		most = 2 * maxFirstCells
	}
	needed, usual := len(n.cells)+1, int(habit.Load())
	if usual < needed && needed <= most {
		habit.Store(uint32(needed))
	}
	old := n.cells
	n.cells = append(d.newCells(max(2*len(old), min(usual, most), 1)), old...)
	clear(old) // they may lie in the draft's slab, which would keep their values alive
}
