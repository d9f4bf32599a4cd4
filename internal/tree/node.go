package tree

import (
	"maps"
	"math"
	"slices"
	"sort"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/wire"
)

// Node is a message that is large enough to index, or that has been written.
type Node struct {
	table *wire.Table
	src   []byte
	// complete promises that src lacks no required field, at any depth.
	complete bool
	// found, passed and opened are what reads have left behind.
	found  atomic.Pointer[index]
	passed atomic.Bool
	opened atomic.Pointer[payloads]
	// edits is nil until the node is copied for writing.
	edits *edits
	held  held
}

// held is a Node as dynamicpb stores it. dynamicpb asks a stored message only
// for its descriptor, which the embedded empty message gives.
type held struct {
	protoreflect.Message
	node *Node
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
	// last is the highest field number, in a source that extend has made.
	last protowire.Number

	// values holds the written values, and slots, by number, what dynamicpb has
	// no place for: which fields are written, and how they relate to the source.
	values *dynamicpb.Message
	slots  []slot

	// dropped holds the starts of shadowed records that encoding leaves out, and
	// settled the oneofs that have all theirs in it.
	dropped map[int]bool
	settled []*wire.Oneof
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

	// set and note are for a singular field.
	set  bool
	note note
	// A patched list or map has one of these.
	list    *list
	entries *entries
	// holder is a message whose only field is the replacement for a whole list
	// or map. Later writes to its elements patch it as they would any source.
	holder *Node
}

// note is what dynamicpb cannot keep about one stored value.
type note struct {
	// payload is the opened message whose encoding a bytes value is.
	payload *Node
	// origin is the offset of the element or entry that this replaces, or 0.
	origin int32
	// signalling marks a float32 NaN that protoreflect.Value has made quiet.
	signalling bool
	// removed marks a map's entry that is gone.
	removed bool
}

// serials numbers the copies of nodes. Pointers would do, but they would keep
// every earlier copy alive.
var serials atomic.Uint64

func newNode(t *wire.Table, src []byte) *Node {
	n := &Node{table: t, src: src}
	n.held = held{t.Empty, n}
	return n
}

// writable returns a copy of the message v, of type t, for owner to change.
func writable(v *Value, t *wire.Table, owner uint64) *Node {
	both := new(struct {
		Node
		own edits
	})
	n, e := &both.Node, &both.own
	n.table, n.edits, n.held = t, e, held{t.Empty, n}
	old := v.Node
	if old == nil || old.table != t {
		n.src, old = v.Bytes(), nil
	} else {
		n.src, n.complete = slices.Clip(old.src), old.complete
		n.found.Store(old.index())
		n.opened.Store(old.opened.Load())
	}
	if old != nil && old.edits != nil {
		e.id, e.changes = old.edits.id, old.edits.changes
		e.values, e.slots, e.dropped, e.unknown = nil, slices.Clone(e.slots), maps.Clone(e.dropped), slices.Clip(e.unknown)
		for i := range e.slots {
			switch s := &e.slots[i]; {
			case s.set:
				n.values().Set(s.field.Desc, old.edits.values.Get(s.field.Desc))
			case s.list != nil:
				n.values().Set(s.field.Desc, protoreflect.ValueOfList(s.list.stored))
			case s.entries != nil:
				n.values().Set(s.field.Desc, protoreflect.ValueOfMap(s.entries.stored))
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

func (n *Node) values() *dynamicpb.Message {
	if n.edits.values == nil {
		n.edits.values = dynamicpb.NewMessage(n.table.Desc)
	}
	return n.edits.values
}

// value returns n for reading. The depth does not matter to a write.
func (n *Node) value() Value { return Value{Field: n.table.Self, Node: n} }

func (n *Node) edited() bool {
	if n == nil || n.edits == nil {
		return false
	}
	e := n.edits
	return len(e.slots) > 0 || len(e.dropped) > 0 || len(e.unknown) > 0 || e.unknownReplaced
}

func (n *Node) owns(child *Node) bool {
	return child != nil && child.edits != nil && child.edits.owner.Load() == n.edits.serial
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

const quietBit = 1 << 22

// store converts a value of the field f for dynamicpb.
func store(f *wire.Field, v *Value) (protoreflect.Value, note) {
	switch {
	case f.Class != wire.Message:
		signalling := f.Kind == protoreflect.FloatKind && v.Bits&quietBit == 0 && math.IsNaN(f.Float(v.Bits))
		return f.ToReflect(v.Bits, v.Data), note{payload: v.Node, signalling: signalling}
	case v.Node != nil:
		return protoreflect.ValueOfMessage(&v.Node.held), note{}
	}
	return protoreflect.ValueOfMessage(&newNode(f.Message, v.Data).held), note{}
}

// load is the inverse of store.
func load(f *wire.Field, stored protoreflect.Value, n note) Value {
	if f.Class == wire.Message {
		return Value{Field: f, Node: stored.Message().(*held).node}
	}
	v := Value{Field: f, Node: n.payload}
	if v.Bits, v.Data = f.FromReflect(stored); n.signalling {
		v.Bits &^= quietBit
	}
	return v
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
