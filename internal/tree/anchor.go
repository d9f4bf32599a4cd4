package tree

import (
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Anchor is a message being written: a draft's root, or a message inside it.
// An inner anchor finds its message anew on each use, since the nodes above it
// may have been copied and its siblings moved.
type Anchor struct {
	Table *wire.Table
	Depth wire.Depth

	// A root has the message, and the serial that marks the message as its own.
	root   Value
	serial uint64
	// version counts the writes to the draft.
	version uint64

	// An inner anchor has the step from its parent and its node's id.
	up   *Anchor
	step Step
	id   uint64
}

// Draft returns the root of a draft that starts as the frozen message v.
func Draft(v *Value) Anchor {
	depth := wire.Depth{Limit: v.Depth.Limit}
	return Anchor{
		Table: v.Table(), Depth: depth, serial: serials.Add(1),
		root: Value{Field: v.Table().Self, Data: v.Data, Node: v.Node, Depth: depth},
	}
}

// Value returns the message as it is now. It, and whatever is read from it,
// must be frozen to outlast the next write.
func (a *Anchor) Value() (Value, error) {
	if a.up == nil {
		v := a.root
		v.owned = v.Node != nil && v.Node.edits != nil && v.Node.edits.owner.Load() == a.serial
		return v, nil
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

// Version returns a number that changes with every write anywhere in the draft.
func (a *Anchor) Version() uint64 {
	for a.up != nil {
		a = a.up
	}
	return a.version
}

// Edit returns the message for writing. Value must have succeeded since the
// last write.
func (a *Anchor) Edit() *Node {
	if a.up != nil {
		return a.up.Edit().Edit(a.step)
	}
	a.version++
	if v, _ := a.Value(); !v.owned {
		a.root.Node, a.root.Data = writable(&v, a.Table, a.serial), nil
	}
	return a.root.Node
}

// Child returns an anchor for the message at a step, which it creates if need
// be. It has the same condition as Edit.
func (a *Anchor) Child(at Step) *Anchor {
	n := a.Edit()
	child := &Anchor{Table: at.Table(), Depth: at.Depth(a.Depth), up: a, step: at, id: n.Edit(at).edits.id}
	if at.Select == Element {
		place := ^n.holder(at.Field).list(at.Field).order[at.Index()]
		child.step.Select, child.step.Key.Bits = stored, uint64(place)
	}
	return child
}

// Path returns the way from the draft's root to the message. An element that is
// no longer in its list is named by the list alone.
func (a *Anchor) Path() string {
	if a.up == nil {
		return ""
	}
	step := a.step
	if step.Select == stored {
		step.Select = Field
		if _, err := a.Value(); err == nil {
			parent, _ := a.up.Value()
			list, _ := parent.Get(step.Field)
			i := slices.Index(list.Node.slot(step.Field).list.order, ^int32(step.Index()))
			step.Select, step.Key.Bits = Element, uint64(i)
		}
	}
	return errs.JoinPath(a.up.Path(), step.String())
}
