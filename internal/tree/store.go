package tree

import (
	"math"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/wire"
)

// This file is how a value goes into dynamicpb, and comes out again.

// held is a Node as dynamicpb stores it. dynamicpb asks a stored message only
// for its descriptor, which the embedded empty message gives.
type held struct {
	protoreflect.Message
	node *Node
}

// note is what dynamicpb cannot keep about one stored value. Few values need one.
type note struct {
	// payload is the opened message whose encoding a bytes value is.
	payload *Node
	// signalling marks a float32 NaN that protoreflect.Value has made quiet.
	signalling bool
}

// notes holds those of a list's or a map's values that are not zero.
type notes[K comparable] map[K]note

func (all notes[K]) get(key K) note {
	if all == nil {
		return note{}
	}
	return all[key]
}

func (all *notes[K]) set(key K, n note) {
	switch {
	case n != note{} && *all == nil:
		*all = notes[K]{key: n}
	case n != note{}:
		(*all)[key] = n
	case *all != nil:
		delete(*all, key)
	}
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
	bits, data := f.FromReflect(stored)
	if n.signalling {
		bits &^= quietBit
	}
	return Value{Field: f, Bits: bits, Data: data, Node: n.payload}
}

// maxOneofWidth is the most members that a oneof in dynamicpb may have, since that goes
// through all of them on every write. A wider one's value is kept in its slot.
const maxOneofWidth = 32

// keep gives a slot's singular field the value v.
func (n *Node) keep(s *slot, v *Value) {
	value, note := store(s.field, v)
	s.set, s.note = true, note
	if o := s.field.Oneof; o != nil && len(o.Fields) > maxOneofWidth {
		s.member = new(value)
		return
	}
	n.values().Set(s.field.Desc, value)
}

// kept returns the value of a slot that is set.
func (n *Node) kept(s *slot) Value {
	if s.member != nil {
		return load(s.field, *s.member, s.note)
	}
	return load(s.field, n.edits.values.Get(s.field.Desc), s.note)
}

func (n *Node) values() *dynamicpb.Message {
	if n.edits.values == nil {
		n.edits.values = dynamicpb.NewMessage(n.table.Desc)
	}
	return n.edits.values
}
