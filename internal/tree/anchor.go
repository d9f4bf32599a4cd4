package tree

import (
	"sync"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Anchor is a message being written: a draft's root, or a message inside it.
// An inner anchor finds its message anew after others have written, since the nodes
// above it may have been copied and its siblings moved.
type Anchor struct {
	Table *wire.Table
	Depth wire.Depth

	// node is the message. A root that has not been written may have only data. For an
	// inner anchor, node holds while version is that of the root, which counts all writes.
	node    *Node
	data    []byte
	version uint64
	// id is the owner that marks a root's node as its own, or the id of an inner anchor's.
	id uint64

	// An inner anchor has the step from its parent. An element was once at the index hint.
	up   *Anchor
	step Step
	hint int32

	// hasChildren is set once there has been an anchor below this one.
	hasChildren bool
	// Start is the Arrangement that a root began with.
	Start Arrangement
	// A root counts the writes that have moved elements, and tells its followers of them.
	// mu guards the list of those against readers, since a loop over matches is a read.
	moved     uint32
	followers *[]*Follower
	mu        sync.Mutex
}

// Draft returns the root of a draft that starts as the frozen message v.
func Draft(v *Value) Anchor {
	return Anchor{Table: v.Table(), Depth: wire.Depth{Limit: v.Depth.Limit, Secret: v.Depth.Secret}, id: serials.Add(1), node: v.Node, data: v.Data}
}

// Root returns the anchor of the draft's outermost message.
func (a *Anchor) Root() *Anchor {
	for a.up != nil {
		a = a.up
	}
	return a
}

// owns reports whether the draft may change a.node in place.
func (a *Anchor) owns() bool {
	for ; a.up != nil; a = a.up {
		if !a.up.node.ownsIn(a.step.Field, a.node) {
			return false
		}
	}
	return a.node != nil && a.node.edits != nil && a.node.edits.owner.Load() == a.id
}

// isCurrent reports whether the nodes of a and of the anchors above it are their messages.
func (a *Anchor) isCurrent() bool { return a.up == nil || a.version == a.Version() }

// Version returns a number that changes with every write anywhere in the draft.
func (a *Anchor) Version() uint64 { return a.Root().version }

// Err returns the error of Value.
func (a *Anchor) Err() error {
	if a.isCurrent() {
		return nil
	}
	_, err := a.Value()
	return err
}

// Value returns the message as it is now. It, and whatever is read from it,
// must be frozen to outlast the next write.
func (a *Anchor) Value() (Value, error) {
	if a.isCurrent() {
		return Value{Field: a.Table.Self, Data: a.data, Node: a.node, Depth: a.Depth, owned: a.owns()}, nil
	}
	parent, err := a.up.Value()
	if err != nil {
		return Value{}, err
	}
	v, _ := parent.Step(a.step)
	attached := v.Node != nil && v.Node.edits != nil && v.Node.edits.id == a.id
	if attached && a.step.Select == Unpack {
		url, _ := parent.Any()
		attached = wire.URLName(url) == a.Table.Name()
	}
	if !attached {
		return Value{}, errs.New(errs.ErrDetached, "the builder's %s was cleared, replaced or removed. Ask its parent for a new builder", a.Table.Name())
	}
	return Value{Field: a.Table.Self, Node: v.Node, Depth: a.Depth, owned: v.owned}, nil
}

// Edit returns the message for writing. Value must have succeeded since the
// last write.
func (a *Anchor) Edit() *Node {
	if a.up == nil {
		a.version++
		if !a.owns() {
			a.node, a.data = writable(&Value{Data: a.data, Node: a.node}, a.Table, a.id), nil
		}
		return a.node
	}
	current := a.isCurrent()
	if parent := a.up.Edit(); !current || !parent.ownsIn(a.step.Field, a.node) {
		a.node = parent.Edit(a.step)
	}
	a.version = a.up.version
	return a.node
}

// Child makes the zero anchor child that of the message at a step, which it creates if
// need be. It has the same condition as Edit.
func (a *Anchor) Child(child *Anchor, at Step) {
	n := a.Edit()
	a.adopt(child, at, n.Edit(at))
	if at.Select == Element {
		child.pin(^n.holder(at.Field).list(at.Field).order.get(at.Index()))
	}
}

// AddChild is Child for a new last element of the list f.
func (a *Anchor) AddChild(child *Anchor, f *wire.Field) {
	n := a.Edit().holder(f)
	l, element := n.list(f), Value{Node: writable(&Value{}, f.Message, n.edits.serial)}
	a.adopt(child, ElementStep(f, l.order.len()), element.Node)
	ref := l.add(f, &element, 0)
	l.order.insert(l.order.len(), ref)
	child.pin(^ref)
}

func (a *Anchor) adopt(child *Anchor, at Step, n *Node) {
	a.hasChildren = true
	child.up, child.step, child.version = a, at, a.version
	child.Table, child.Depth, child.node, child.id = n.table, at.Depth(a.Depth), n, n.edits.id
}

// pin makes the anchor of an element know it by its cell, which outlasts its index.
func (a *Anchor) pin(cell int32) {
	a.hint = int32(a.step.Index())
	a.step.Select, a.step.Key.Bits = stored, uint64(cell)
}

// steps appends the way from the draft's root to the message. An element that is
// no longer in its list is named by the list alone.
func (a *Anchor) steps(out []Step) []Step {
	if a.up == nil {
		return out
	}
	step := a.step
	if step.Select == stored {
		step.Select = Field
		if a.Err() == nil {
			parent, _ := a.up.Value()
			list, _ := parent.Get(step.Field)
			i := list.Node.slot(step.Field).list.order.index(^int32(step.Index()), int(a.hint))
			step.Select, step.Key.Bits = Element, uint64(i)
		}
	}
	return append(a.up.steps(out), step)
}

// Steps returns the way from the draft's root to the message.
func (a *Anchor) Steps() []Step { return a.steps(nil) }

// Path returns the way from the draft's root to the message, which is "" for the root.
func (a *Anchor) Path() string {
	if a.up == nil {
		return ""
	}
	return PathOf(a.steps(nil))
}
