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

// Build is Freeze for a whole message that the caller is unlikely to ask for again before the next write. So a small
// message does not remember its snapshot, which spares a node. If the writes have left little of a large source in
// use, as when a large field was cleared, Build encodes the message anew, so that the source can be freed.
func (v *Value) Build() {
	const minHeld, factor = 4096, 4
	if n := v.Node; n.isMutable() && n.snapshot.Load() == nil {
		data := n.cheapEncoding()
		if data != nil && len(data) < indexedSize && !n.table.HasRequired {
			v.Data, v.Node = data, nil
			return
		}
		if n.edited() {
			n.remember(n.snapshotOf(data))
		}
	}
	if v.Freeze(); !v.Edited() {
		return
	}
	held := 0
	if size := v.Node.estimate(&held); held >= minHeld && size <= held/factor {
		*v = Value{Field: v.Field, Data: v.Bytes(), Depth: v.Depth}
	}
}

// frozen returns the snapshot of a mutable node.
func (n *Node) frozen() *Node {
	if s := n.snapshot.Load(); s != nil {
		return s
	}
	return n.remember(n.takeSnapshot())
}

func (n *Node) remember(snapshot *Node) *Node {
	n.snapshot.Store(snapshot)
	n.wasRead.Store(true)
	return snapshot
}

func (n *Node) takeSnapshot() *Node { return n.snapshotOf(n.cheapEncoding()) }

// snapshotOf returns a snapshot that has n's encoding, or if that is nil a copy of n's cells.
func (n *Node) snapshotOf(encoding []byte) *Node {
	if encoding != nil {
		return &Node{table: n.table, src: encoding, complete: n.isComplete()}
	}
	s := &Node{table: n.table, idle: n.idle}
	s.copyFrom(nil, n)
	for i := range s.cells {
		if c := &s.cells[i]; c.node().isMutable() {
			c.holdNode(c.node().frozen())
		}
	}
	return s
}

// cheapEncoding returns the encoding of a node that has been written, or nil if to encode would cost much more than
// the writes have. It also declines if n has had a large snapshot before, since it is then likely to be built
// again and again.
func (n *Node) cheapEncoding() []byte {
	const bytesPerCell, slack = 512, 16 << 10
	if !n.edited() || n.idle || n.large || n.extent() > indexedSize+bytesPerCell*len(n.cells) {
		return nil
	}
	w := wire.NewBuffer()
	defer w.Release()
	n.encodeAlone(w)
	if w.Len() > int64(2*len(w.Inline)+slack) { // most of it is long values, which need no copy
		return nil
	}
	return w.Copy()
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
