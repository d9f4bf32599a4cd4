package tree

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Draft is a message being written: a root node, and what all the nodes below it share.
type Draft struct {
	root Node
	// Err is the error of the first write that failed. This package only keeps it.
	Err error
	// Owner is the builder that the draft belongs to, if any.
	Owner any
	// Listener may be nil.
	Listener Listener
	// isLoose is set if the root is no builder's, and so may be adopted.
	isLoose bool

	// nodes and cells are the unused parts of the draft's two slabs, which spare a small message an allocation for
	// each node and each array of cells. When a slab is used up it is not replaced, so slabs cannot keep much garbage
	// alive.
	nodes []Node
	cells []cell
	// wanted counts the nodes and cells that have been asked for.
	wanted room

	// version counts the writes.
	version uint64
	// lends is set if protoreflect's caller has been given a node, or has attached one, since the root's last settleAll.
	lends atomic.Bool

	// Start is the Arrangement that the draft began with. moved counts the writes since then that have inserted or
	// removed elements, and the followers are told of each. mu guards followers, because a loop over matches adds one,
	// and goroutines may run such loops at once.
	Start     Arrangement
	id, moved uint32
	followers []*Follower
	mu        sync.Mutex
}

// NewDraft returns the root of a new draft that starts as the frozen message v.
func NewDraft(v *Value) *Node { return new(Draft).Begin(v) }

// Begin is NewDraft for a zero Draft that the caller has allocated.
func (d *Draft) Begin(v *Value) *Node {
	n := &d.root
	n.draft, n.depth = d, wire.Depth{Limit: v.Depth.Limit, Secret: v.Depth.Secret}
	n.thaw(d, v, v.Table())
	return n
}

// Root returns the draft's outermost message.
func (d *Draft) Root() *Node { return &d.root }

// Version returns a number that changes with every write anywhere in the draft.
func (d *Draft) Version() uint64 { return d.version }

// Draft returns the draft that n is in, or was in before it was removed.
func (n *Node) Draft() *Draft {
	d, _ := n.Attached()
	return d
}

// Attached is Draft that also reports whether n is still in it.
func (n *Node) Attached() (*Draft, bool) {
	n = n.Top()
	return n.draft, n == &n.draft.root
}

// Top returns the root above n, or else the outermost node that has been removed with it.
func (n *Node) Top() *Node {
	for n.parent != nil {
		n = n.parent
	}
	return n
}

// IsReady reports whether n can be read and written just as it is: it is still in its draft, no
// write has failed, and it shares no value.
func (n *Node) IsReady() bool {
	d, attached := n.Attached()
	return attached && d.Err == nil && !n.volatile
}

// BeginWrite is the fast path of touch, for the writes in plain.go. It returns false, and the caller must take the
// general way, unless n IsReady, its draft is not watched, and no snapshot or loan has been taken since the last
// write.
func (n *Node) BeginWrite() bool {
	for ; !n.wasRead.Load(); n = n.parent {
		if n.parent == nil {
			d := n.draft
			if n != &d.root || d.Err != nil || n.volatile || d.IsWatched() {
				break
			}
			d.version++
			return true
		}
	}
	return false
}

// touch must come before each change to n. It drops the snapshots of n and of the nodes above it, and settles
// their loans.
func (n *Node) touch() {
	n.touchAlone()
	for n.parent != nil {
		n = n.parent
		n.touchAlone()
	}
	if n == &n.draft.root {
		n.draft.version++
	}
}

// touchAlone is touch for a node whose parent has just been touched.
func (n *Node) touchAlone() {
	if n.wasRead.Load() {
		n.forgetReads()
	}
}

func (n *Node) forgetReads() {
	n.idle = false
	n.wasRead.Store(false)
	if old := n.snapshot.Swap(nil); old != nil {
		n.large = n.large || old.edited() || len(old.src) >= indexedSize
	}
	n.settle()
}

// Pin notes that a child builder points to n. A rewrite then changes n in place, and does not replace it with
// bytes.
func (n *Node) Pin() {
	for ; n != nil && !n.pinned; n = n.parent {
		n.pinned = true
	}
}

// thaw makes the zero node n a mutable copy of v, which is of the type t. The copy is shallow:
// frozen nodes below it are thawed when they are written.
func (n *Node) thaw(d *Draft, v *Value, t *wire.Table) {
	n.table, n.mutable = t, true
	if old := v.Node; old != nil && old.table == t {
		n.copyFrom(d, old)
		n.large = old.edited()
	} else {
		n.src = v.Bytes()
	}
}

// copyFrom gives n the source and the cells of old.
func (n *Node) copyFrom(d *Draft, old *Node) {
	n.src, n.complete, n.inherits, n.holds, n.mask = old.src, old.complete, old.inherits, old.holds, old.mask
	n.shareIndex(old)
	if len(old.cells) > 0 {
		n.cells = append(d.newCells(len(old.cells)), old.cells...)
	}
	if old.more != nil {
		m := *old.more
		m.unknown, m.purged = slices.Clip(m.unknown), slices.Clip(m.purged)
		m.order, m.free, m.keys = m.order.clone(), slices.Clone(m.free), maps.Clone(m.keys)
		n.more = &m
	}
}

// Steps appends the steps from the root to n. If n or a node above it has been removed, they start at that node.
func (n *Node) Steps(out []Step) []Step {
	if n.parent == nil {
		return out
	}
	out = n.parent.Steps(out)
	if n.holds != 0 {
		return out
	}
	at := n.parent.stepTo(n)
	if at.Field.Element().Class == wire.Bytes {
		at.As = n.table
	}
	if at.As != nil && n.parent.table.WellKnown == wire.Any {
		at.Select = Unpack
	}
	return append(out, at)
}

// Place returns the place that Steps lead to.
func (n *Node) Place() errs.Place { return PlaceOf(n.Steps(nil)) }

// stepTo returns the step from n to one of its children. It searches outwards from the child's hint.
func (n *Node) stepTo(child *Node) Step {
	if at, lent := n.lentAt(child); lent {
		return at
	}
	f, size := n.Field(), len(n.cells)
	cellAt := func(i int) *cell { return &n.cells[i] }
	if f != nil && f.IsList() {
		size, cellAt = n.Len(), n.elementCell
	}
	has := func(i int) bool { return 0 <= i && i < size && cellAt(i) != nil && cellAt(i).node() == child }
	i := min(int(child.hint), size)
	for distance := 0; !has(i) && distance <= 2*size; {
		distance++
		i += distance * (distance%2*2 - 1)
	}
	switch {
	case f == nil:
		return Step{Field: n.field(&n.cells[i])}
	case f.IsMap():
		return EntryStep(f, n.cells[i-1].key())
	}
	return ElementStep(f, i)
}
