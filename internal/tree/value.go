// Package tree holds a message as its checked source bytes, and a cell for each value that has been written since.
// A read goes to the bytes unless the field has a cell, and encoding copies the bytes around the cells.
// docs/message.md follows an example.
//
// There are two ways to write. A write to one place stores a cell: see write.go. A write to many places is a
// Rewrite, which goes from bytes to bytes and stores only its result.
package tree

import (
	"encoding/binary"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Shape says how many values a Value is.
type Shape uint8

const (
	// Single is one number, string or message.
	Single Shape = iota
	// Whole is a list or a map. Node is its holder if it has been written. Otherwise Data or Node is the message that
	// has its records.
	Whole
	// View is Data, read as a list of little-endian numbers.
	View
)

// Value is a value and its type.
type Value struct {
	Field *wire.Field
	Bits  uint64
	// Data is a string, bytes or a message's source, unless Node is set.
	Data []byte
	// Node is a message that has been indexed or written. In a bytes value it is
	// the payload, whose encoding the bytes are.
	Node *Node
	// Depth is a message's own depth, or that of the message holding the value.
	Depth wire.Depth
	Shape Shape
}

// Root returns checked bytes as a message that no field holds.
func Root(t *wire.Table, src []byte, depth wire.Depth) Value {
	v := Value{Field: t.Self, Data: src, Depth: depth}
	v.Keep()
	return v
}

// Complete notes that a message lacks no required field, so that after an edit only what
// was written is looked through. Nothing else may have seen the message yet.
func (v *Value) Complete() {
	if !v.Table().HasRequired {
		return
	}
	if v.Node == nil {
		v.Node = newNode(v.Table(), v.Data)
	}
	v.Node.complete = true
}

// Keep gives a large message a Node, in which reads can keep an index. Bytes of an undeclared field have no table,
// and so get no index.
func (v *Value) Keep() {
	if v.Node == nil && len(v.Data) >= indexedSize && v.Table() != nil {
		v.Node = newNode(v.Table(), v.Data)
	}
}

// Table returns a message's type.
func (v *Value) Table() *wire.Table { return v.Field.Message }

// IsMessage reports whether v is one message.
func (v *Value) IsMessage() bool { return v.Shape == Single && v.Field.Class == wire.Message }

// IsZero reports whether one value has no content.
func (v *Value) IsZero() bool { return v.Bits == 0 && len(v.Data) == 0 && v.Node == nil }

// TypeName names the value's type, for error messages.
func (v *Value) TypeName() string {
	if v.Shape != Single {
		return v.Field.WholeTypeName()
	}
	return v.Field.TypeName()
}

// KeyValue returns a map's key as a value of the entry's key field.
func KeyValue(keyField *wire.Field, key wire.Key) Value {
	return Value{Field: keyField, Bits: key.Bits, Data: strs.UnsafeBytes(key.Text)}
}

// Edited reports whether a message, a list or a map may differ from its source bytes.
func (v *Value) Edited() bool {
	if v.Shape == Whole {
		return v.Node.holder() != nil
	}
	return v.Node.edited()
}

// Bytes returns a string, bytes, or a message's encoding. It must only be read.
func (v *Value) Bytes() []byte {
	if !v.Node.edited() {
		return v.source()
	}
	w := wire.NewBuffer()
	defer w.Release()
	v.Node.encode(w)
	return w.Copy()
}

// Encode appends a message's encoding.
func (v *Value) Encode(w *wire.Buffer) {
	if v.Node != nil {
		v.Node.encode(w)
	} else {
		w.Add(v.Data)
	}
}

// Size returns len(v.Bytes()), without copying long values.
func (v *Value) Size() int64 {
	if !v.Node.edited() {
		return int64(len(v.source()))
	}
	w := wire.NewBuffer()
	defer w.Release()
	v.Node.encode(w)
	return w.Len()
}

// isEmpty is Size() == 0. It does not encode a payload that has a field set.
func (v *Value) isEmpty() bool {
	if v.Node.edited() {
		payload := v.Node.Value()
		for range payload.Fields {
			return false
		}
	}
	return v.Size() == 0
}

func (v *Value) source() []byte {
	if v.Node != nil {
		return v.Node.src
	}
	return v.Data
}

// child returns a value of the field f of the message that v is or lies in.
func (v *Value) child(f *wire.Field, bits uint64, data []byte) Value {
	return Value{Field: f.Element(), Bits: bits, Data: data, Depth: v.Depth.In(f)}
}

// number returns element i of a view.
func (v *Value) number(i int) Value {
	var raw [8]byte
	width := v.Field.Width
	copy(raw[:], v.Data[i*width:][:width])
	bits := binary.LittleEndian.Uint64(raw[:])
	if v.Field.Class == wire.Signed {
		unused := 64 - 8*width
		bits = uint64(int64(bits<<unused) >> unused)
	}
	if v.Field.Widen != nil {
		bits = uint64(v.Field.Widen(uint16(bits)))
	}
	return Value{Field: v.Field, Bits: bits, Depth: v.Depth}
}
