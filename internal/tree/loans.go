package tree

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dynpb/dynpb/internal/wire"
)

// protoreflect's Get returns a message, a list or a map that can be written, and that sees later
// writes. So it needs a mutable node. But Get is a read, which goroutines may do at once, and so it
// must not change any cell. It keeps the node aside as a loan. The next write to the lender, or
// below it, settles the loans by moving them into cells.

// loans is the nodes that one node has lent, in the order in which they were lent. To add one takes mu. Most can be
// found without it.
type loans struct {
	mu sync.Mutex
	// The first count loans lie in room, or if that is nil in few.
	count atomic.Int32
	room  atomic.Pointer[[]loan]
	few   [2]loan
	// others has the loans that quickFind would miss.
	others map[wire.Key]*Node
}

// fewLoans is the most loans that are searched one by one.
const fewLoans = 8

// loan is a node and its place: a field's Index, an element's index or an entry's key.
type loan struct {
	key  wire.Key
	node *Node
}

// Lend returns the mutable node of the message, the list or the map at a step. A message must
// be set there. Goroutines may call Lend at once, and while others read.
func (n *Node) Lend(at *Step) *Node {
	var c *cell
	key := at.Key
	if n.holds == 0 {
		c, key = n.cell(at.Field), wire.Key{Bits: uint64(at.Field.Index)}
	} else {
		c = n.cellAt(at)
	}
	if n.Lent(); c != nil && c.node().isMutable() {
		return c.node()
	}
	l := n.loans.Load()
	if l == nil {
		n.loans.CompareAndSwap(nil, new(loans))
		n.wasRead.Store(true)
		l = n.loans.Load()
	}
	if child := l.quickFind(key); child != nil {
		return child
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	child := l.quickFind(key)
	if child == nil {
		child = l.others[key]
	}
	if child == nil {
		child = n.newLoan(at, c)
		l.add(key, child)
	}
	return child
}

// LentElement is the fast path of Lend for a list that has been lent in order. It returns nil for any other.
func (n *Node) LentElement(i int) *Node {
	if l := n.loans.Load(); l != nil {
		if all := l.all(); uint(i) < uint(len(all)) && all[i].key.Bits == uint64(i) {
			return all[i].node
		}
	}
	return nil
}

// newLoan returns a node for the place at a step, whose cell c may be nil.
func (n *Node) newLoan(at *Step, c *cell) (child *Node) {
	if n.holds == 0 && at.Field.Repeated {
		if child = n.newHolder(nil, at.Field, c); at.Field.IsList() {
			child.keepCount()
		}
	} else {
		child = n.child(nil, at)
	}
	child.parent, child.idle = n, c == nil || c.isIdle()
	child.wasRead.Store(true)
	return child
}

// Lent notes that n, or a node below it, is handed to protoreflect's caller, and returns n.
func (n *Node) Lent() *Node {
	if d := n.Draft(); !d.lends.Load() {
		d.lends.Store(true)
	}
	return n
}

// IsAt reports whether child is what lies at a step from n.
func (n *Node) IsAt(at *Step, child *Node) bool {
	if child.parent != n {
		return false
	}
	n.touch()
	c := n.cell(at.Field)
	if n.holds != 0 {
		c = n.cellAt(at)
	}
	return c != nil && c.node() == child && (n.holds != 0 || c.at == at.Field.Index)
}

func (l *loans) all() []loan {
	count := l.count.Load() // first, since add stores it last
	if room := l.room.Load(); room != nil {
		return (*room)[:count]
	}
	return l.few[:count]
}

// quickFind finds a loan whose key is its position, as in a loop along a list, or one of the first few.
func (l *loans) quickFind(key wire.Key) *Node {
	all := l.all()
	if key.Bits < uint64(len(all)) && all[key.Bits].key == key {
		return all[key.Bits].node
	}
	for i := range all[:min(len(all), fewLoans)] {
		if all[i].key == key {
			return all[i].node
		}
	}
	return nil
}

func (l *loans) add(key wire.Key, n *Node) {
	all := l.all()
	if len(all) == cap(all) {
		all = slices.Grow(all, len(all))
		l.room.Store(new(all))
	}
	if len(all) >= fewLoans && key != (wire.Key{Bits: uint64(len(all))}) {
		if l.others == nil {
			l.others = map[wire.Key]*Node{}
		}
		l.others[key] = n
	}
	l.count.Store(int32(len(append(all, loan{key, n}))))
}

// place returns the step to the loan with a key.
func (n *Node) place(key wire.Key) Step {
	if n.holds == 0 {
		return Step{Field: n.table.Fields[key.Bits]}
	}
	return ItemStep(n.Field(), key)
}

// lentAt returns the step to a child, if that is a loan.
func (n *Node) lentAt(child *Node) (Step, bool) {
	if l := n.loans.Load(); l != nil {
		for _, loan := range l.all() {
			if loan.node == child {
				return n.place(loan.key), true
			}
		}
	}
	return Step{}, false
}

// settle moves n's loans into its cells.
func (n *Node) settle() {
	if l := n.loans.Swap(nil); l != nil {
		for _, loan := range l.all() {
			at := n.place(loan.key)
			n.set(&at, &Value{Node: loan.node}, false)
		}
	}
}

// settleAll settles the loans of n and of all below it, and pins every mutable node, since
// any of them may have been lent.
func (n *Node) settleAll() {
	n.settle()
	n.pinned = true
	for i := range n.cells {
		if child := n.cells[i].node(); child.isMutable() {
			child.settleAll()
		}
	}
}
