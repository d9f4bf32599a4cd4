package tree

import (
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

// protoreflect's Set shares the message, the list or the map that it is given, and the caller may go on changing
// that value. If the value is a node that has no parent, it is simply adopted. For any other value the cell gets a
// stand-in, which is an empty node that points to the value.
//
// The nodes above a stand-in are called volatile. Only protoreflect may read or write a volatile node, until
// Resolve has copied the shared values in.

// NewLoose returns a node that has no parent yet: the holder of f if that is not nil, and otherwise an
// empty message of the type t. depth is that of the place that it is made for.
func NewLoose(owner any, t *wire.Table, f *wire.Field, depth wire.Depth) *Node {
	d := &Draft{Owner: owner, isLoose: true, nodes: []Node{}, cells: []cell{}}
	n := &d.root
	n.table, n.draft, n.depth, n.mutable = t, d, depth, true
	if f != nil {
		n.holds = f.Index + 1
	}
	return n
}

// NewReadOnly returns an empty frozen message, which is in no draft but knows one's owner.
func NewReadOnly(d *Draft, t *wire.Table, depth wire.Depth) *Node {
	return &Node{table: t, draft: d, depth: depth}
}

// IsMutable reports whether n may be written.
func (n *Node) IsMutable() bool { return n.mutable }

// CanAdopt reports whether child belongs to nobody, and can become the value at a step from n.
func (n *Node) CanAdopt(at *Step, child *Node) bool {
	if !child.mutable || child.parent != nil {
		return false
	}
	if child == &child.draft.root && (!child.draft.isLoose || child.draft.Err != nil) {
		return false
	}
	for above := n; above != nil; above = above.parent {
		if above == child {
			return false
		}
	}
	if at.Select == Field && at.Field.Repeated {
		return child.Field() == at.Field && child.depth == n.depth && !child.inherits
	}
	return child.holds == 0 && child.table == at.Table() && child.depth == at.Depth(n.depth)
}

// StandIn returns a stand-in for the value shared, to be stored at a step from n.
func (n *Node) StandIn(at *Step, shared any) *Node {
	s := &Node{table: at.Table(), depth: at.Depth(n.depth), mutable: true, volatile: true, more: &more{shared: shared}}
	if at.Select == Field && at.Field.Repeated {
		s.table, s.depth, s.holds = n.table, n.depth, at.Field.Index+1
	}
	return s
}

// Reaches reports whether target is n or lies below it, also by way of shared values. nodeOf returns
// the node of such a value, or nil if it has none.
func (n *Node) Reaches(target *Node, nodeOf func(shared any) *Node) bool {
	seen := map[*Node]bool{}
	for above := target; above != nil; above = above.parent {
		seen[above] = true
	}
	var reaches func(n *Node) bool
	reaches = func(n *Node) bool {
		if isAbove, known := seen[n]; known || n == nil || !n.volatile {
			return isAbove
		}
		seen[n] = false
		if shared := n.Shared(); shared != nil {
			return reaches(nodeOf(shared))
		}
		return slices.ContainsFunc(n.cells, func(c cell) bool { return reaches(c.node()) })
	}
	return reaches(n)
}

// Shared returns the value that n stands in for, or nil. n may be nil.
func (n *Node) Shared() any {
	if n == nil || n.more == nil {
		return nil
	}
	return n.more.shared
}

// IsVolatile reports whether there may be a stand-in below n.
func (n *Node) IsVolatile() bool { return n.volatile }

// Reader returns the checked bytes of what a node stands in for, as that is now. The node lies
// so many levels deeper than its Depth says.
type Reader func(standIn *Node, deeper int16) ([]byte, error)

// Resolved returns a frozen copy of n that has the bytes of the shared values in place of their stand-ins.
func (n *Node) Resolved(read Reader, deeper int16) (*Node, error) {
	if !n.volatile {
		return n.frozen(), nil
	}
	if n.Shared() != nil {
		data, err := read(n, deeper)
		return newNode(n.table, data), err
	}
	s := &Node{table: n.table, idle: n.idle}
	s.copyFrom(nil, n)
	for i := range s.cells {
		if c := &s.cells[i]; c.node().isMutable() {
			resolved, err := c.node().Resolved(read, deeper)
			if err != nil {
				return nil, err
			}
			c.holdNode(resolved)
		}
	}
	return s, nil
}

// Resolve ends the sharing: it replaces each stand-in below n with the bytes of its value.
func (n *Node) Resolve(read Reader) error {
	n.touch()
	for i := range n.cells {
		switch c := &n.cells[i]; {
		case c.node() == nil || !c.node().volatile:
		case c.node().Shared() == nil:
			if err := c.node().Resolve(read); err != nil {
				return err
			}
		default:
			data, err := read(c.node(), 0)
			if err != nil {
				return err
			}
			c.holdNode(newNode(c.node().table, data))
		}
	}
	n.volatile = false
	return nil
}
