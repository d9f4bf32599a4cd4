package tree

import (
	"maps"
	"slices"
	"sort"
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/wire"
)

// Node is a message that may get an index, or that has been written.
type Node struct {
	table *wire.Table
	src   []byte
	// complete promises that src lacks no required field, at any depth.
	complete bool
	// scans, found and opened are what reads have left behind.
	scans  atomic.Uint32
	found  atomic.Pointer[index]
	opened atomic.Pointer[payloads]
	// edits is nil until the node is copied for writing.
	edits *edits
	held  held
}

// edits is what has been written over a node's source bytes.
type edits struct {
	// serial names this copy of the node. A child, list or map may be changed in
	// place only while its owner is the serial of the copy that holds it, so
	// copying a node shares everything below at no cost. A read clears the owner
	// of what it hands out, and several goroutines may read at once.
	serial uint64
	owner  atomic.Uint64
	// id is the same in every copy of the node. A child builder knows it by that.
	id uint64
	changes
}

// changes is the part of edits that a copy of the node takes over.
type changes struct {
	appended appended

	// slots holds the written fields by number, and says how they relate to the source.
	// values holds the singular ones. A list or a map has its own dynamicpb value.
	values *dynamicpb.Message
	slots  []slot

	// dropped holds the starts of shadowed records that encoding leaves out, and
	// unshadowed the oneofs that have all theirs in it.
	dropped    map[int]bool
	unshadowed []*wire.Oneof
	// unknown follows the source's unknown fields, or takes their place.
	unknown         []byte
	unknownReplaced bool
}

// slot is one written field.
type slot struct {
	field *wire.Field
	// start and end bound the field's run in the source. end is 0 if it has none.
	start, end int32
	// replaced leaves out the source's records of the field, and purged also
	// the unknown ones with its number. Otherwise the records are patched.
	replaced, purged bool

	// set, note and member are for a singular field.
	set    bool
	note   note
	member *protoreflect.Value
	// A patched list or map has one of these.
	list    *list
	entries *entries
	// holder is a message whose only field is the replacement for a whole list
	// or map. Later writes to its elements patch it as they would any source.
	holder *Node
}

// serials numbers the copies of nodes. Pointers would do, but they would keep
// every earlier copy alive.
var serials atomic.Uint64

func newNode(t *wire.Table, src []byte) *Node {
	n := new(Node)
	n.init(t, src)
	return n
}

func (n *Node) init(t *wire.Table, src []byte) { n.table, n.src, n.held = t, src, held{t.Empty, n} }

// writable returns a copy of the message v, of type t, for owner to change.
func writable(v *Value, t *wire.Table, owner uint64) *Node {
	both := new(struct {
		Node
		own edits
	})
	n, e := &both.Node, &both.own
	n.init(t, nil)
	n.edits = e
	old := v.Node
	if old == nil || old.table != t {
		n.src, old = v.Bytes(), nil
	} else {
		n.src, n.complete = slices.Clip(old.src), old.complete
		if len(n.src) >= indexedSize {
			n.found.Store(old.index())
		}
		if opened := old.opened.Load(); opened != nil {
			n.opened.Store(opened)
		}
	}
	if old != nil && old.edits != nil {
		e.id, e.changes = old.edits.id, old.edits.changes
		e.values, e.slots, e.dropped, e.unknown = nil, slices.Clone(e.slots), maps.Clone(e.dropped), slices.Clip(e.unknown)
		for i := range e.slots {
			if s := &e.slots[i]; s.set && s.member == nil {
				n.values().Set(s.field.Desc, old.edits.values.Get(s.field.Desc))
			}
		}
	}
	e.serial = serials.Add(1)
	e.owner.Store(owner)
	if e.id == 0 {
		e.id = e.serial
	}
	return n
}

// value returns n for reading. The depth does not matter to a write.
func (n *Node) value() Value { return Value{Field: n.table.Self, Node: n} }

func (n *Node) edited() bool {
	if n == nil || n.edits == nil {
		return false
	}
	e := n.edits
	return len(e.slots) > 0 || e.appended.unordered || len(e.dropped) > 0 || len(e.unknown) > 0 || e.unknownReplaced
}

func (n *Node) owns(child *Node) bool {
	return child != nil && child.edits != nil && child.edits.owner.Load() == n.edits.serial
}

// ownsIn is owns for a child in the field f, which a holder may lie between.
func (n *Node) ownsIn(f *wire.Field, child *Node) bool {
	if n.owns(child) {
		return true
	}
	s := n.slot(f)
	return s != nil && n.owns(s.holder) && s.holder.owns(child)
}

// knownInitialized reports whether a message that was read from the field f lies in the part
// of the source that is known to be complete. It may be false though it does.
func (n *Node) knownInitialized(f *wire.Field, v *Value) bool {
	if n == nil || !n.complete {
		return false
	}
	// Whatever has been written has a Node.
	s := n.slot(f)
	return s == nil || !s.replaced && v.Node == nil
}

// slot returns what has been written to f, or nil. n and f may be nil.
func (n *Node) slot(f *wire.Field) *slot {
	if n == nil || n.edits == nil || f == nil {
		return nil
	}
	if i, ok := n.edits.find(f); ok {
		return &n.edits.slots[i]
	}
	return nil
}

func (e *edits) find(f *wire.Field) (int, bool) {
	const few = 8
	if len(e.slots) > few {
		i := sort.Search(len(e.slots), func(i int) bool { return e.slots[i].field.Number >= f.Number })
		return i, i < len(e.slots) && e.slots[i].field == f
	}
	for i := range e.slots {
		if g := e.slots[i].field; g.Number >= f.Number {
			return i, g == f
		}
	}
	return len(e.slots), false
}
