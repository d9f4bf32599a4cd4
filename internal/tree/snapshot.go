package tree

import "github.com/dynpb/dynpb/internal/wire"

// A snapshot is a frozen copy of a mutable node, which the node remembers until it is next written.
// A small node's snapshot is simply its encoding. A large one's has a copy of its cells, over the
// same source, with snapshots of its children. So neither a snapshot nor the write after it costs
// the size of the message.

// Freeze makes v immutable, so that it outlasts later writes to the draft that it came from.
func (v *Value) Freeze() {
	if v.Node.isMutable() {
		v.freeze()
	}
}

func (v *Value) freeze() {
	n := v.Node
	switch onlySource := !n.edited() || v.Shape == Whole && n.holds == 0; {
	case !onlySource:
		v.Node = n.frozen()
	case len(n.src) < indexedSize:
		v.Data, v.Node = n.src, nil
	default:
		v.Node = &Node{table: n.table, src: n.src, complete: n.complete}
		v.Node.shareIndex(n)
	}
}

// frozen returns the snapshot of a mutable node.
func (n *Node) frozen() *Node {
	s := n.snapshot.Load()
	if s == nil {
		s = n.takeSnapshot()
		n.snapshot.Store(s)
		n.wasRead.Store(true)
	}
	return s
}

func (n *Node) takeSnapshot() *Node {
	s := &Node{table: n.table}
	if n.edited() && !n.idle && n.encodeIfCheap(s) {
		return s
	}
	s.copyFrom(nil, n)
	s.idle = n.idle
	for i := range s.cells {
		if c := &s.cells[i]; c.node().isMutable() {
			c.holdNode(c.node().frozen())
		}
	}
	return s
}

// encodeIfCheap makes the encoding of n the source of its snapshot s, unless to encode would cost much more than
// the writes to n have. It also declines if n has had a large snapshot before, since it is then likely to be built
// again and again.
func (n *Node) encodeIfCheap(s *Node) bool {
	const bytesPerCell, slack = 512, 16 << 10
	if n.large || n.extent() > indexedSize+bytesPerCell*len(n.cells) {
		return false
	}
	w := wire.NewBuffer()
	defer w.Release()
	n.encodeAlone(w)
	if w.Len() > int64(2*len(w.Inline)+slack) { // most of it is long values, which need no copy
		return false
	}
	s.src, s.complete = w.Copy(), n.isComplete()
	return true
}

// extent returns the size of n's source, or for a large holder the part of it that is its own.
func (n *Node) extent() int {
	if !n.inherits || len(n.src) < indexedSize {
		return len(n.src)
	}
	v := n.Value()
	run := v.sourceRun(v.Field)
	return run.End - run.Start
}

// Shrink encodes a frozen message anew if most of the source that it keeps alive is no
// longer part of it, as after a large field was cleared.
func (v *Value) Shrink() {
	const minHeld, factor = 4096, 4
	if !v.Edited() {
		return
	}
	held := 0
	if size := v.Node.estimate(&held); held >= minHeld && size <= held/factor {
		*v = Value{Field: v.Field, Data: v.Bytes(), Depth: v.Depth}
	}
}

// estimate returns about the size of n's encoding, and raises held to the size of the
// largest source in it. It takes time only for the large messages that were edited.
func (n *Node) estimate(held *int) int {
	// A holder with more cells than this counts as the source that they have replaced.
	const few = 64
	*held = max(*held, len(n.src))
	size := n.extent()
	if !n.edited() || n.holds != 0 && len(n.cells) > few {
		return size + len(n.cells)
	}
	v, isLarge := n.Value(), len(n.src) >= indexedSize
	if m := n.more; m != nil {
		size += len(m.unknown) - m.shed
		if m.dropsUnknown && isLarge {
			size -= len(n.table.AppendUnknown(nil, n.src))
		}
	}
	for i := range n.cells {
		c := &n.cells[i]
		size += len(c.text())
		if c.node() != nil {
			size += c.node().estimate(held)
		}
		if n.holds == 0 && isLarge {
			run := v.sourceRunInOneof(n.field(c))
			size -= run.End - run.Start
		}
	}
	return size
}
