package inplace

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Read returns a copy of the message. If only is not nil, the copy has just that field, the other members of its
// oneof, and the unknown fields.
func (h *Host) Read(only *wire.Field) (tree.Value, error) {
	m := h.Message
	if only != nil {
		m = m.New()
		fields := []*wire.Field{only}
		if only.Oneof != nil {
			fields = only.Oneof.Fields
		}
		for _, f := range fields {
			if desc := reflected.FieldIn(h.Message, f); h.Message.Has(desc) {
				m.Set(desc, h.Message.Get(desc))
			}
		}
		m.SetUnknown(h.Message.GetUnknown())
	}
	return Copy(m, h.Table, h.Depth)
}

// Copy returns the message m, whose type is t, as checked bytes.
func Copy(m protoreflect.Message, t *wire.Table, depth wire.Depth) (tree.Value, error) {
	data, err := reflected.Marshal(t, m, depth)
	if err == nil {
		err = reflected.Check(t, data, depth)
	}
	if err != nil {
		return tree.Value{}, err
	}
	return tree.Root(t, data, depth), nil
}

// Find returns the value at the end of a direct path, and whether it is set. ok is false if the caller must use a
// shadow instead: an element or a key is missing, or the value may depend on something that protoreflect does not
// show, such as an unknown field with the same number.
func (h *Host) Find(steps []tree.Step) (value protoreflect.Value, set, ok bool) {
	m := h.Message
	for i := range steps {
		at, f := &steps[i], steps[i].Field
		if f.IsClosed() && f.Repeated || hasUnknown(m, f.Number) {
			return value, false, false
		}
		desc := reflected.FieldIn(m, f)
		value = m.Get(desc)
		switch index := at.Index(); {
		case at.Select == tree.Entry:
			if value = value.Map().Get(reflected.MapKey(f, at.Key)); !value.IsValid() {
				return value, false, false
			}
			set = true
		case at.Select == tree.Field:
			set = i < len(steps)-1 || m.Has(desc)
		case index < 0 || index >= value.List().Len():
			return value, false, false
		default:
			value, set = value.List().Get(index), true
		}
		if i < len(steps)-1 {
			m = value.Message()
		}
	}
	return value, set, len(steps) > 0
}

// Peek stores in v the number, string or bytes at the end of a direct path. ok is false if the path ends at
// anything else, or if Find cannot read it.
func (h *Host) Peek(steps []tree.Step, v *tree.Value) (set, ok bool) {
	if len(steps) == 0 {
		return false, false
	}
	at := &steps[len(steps)-1]
	f := at.Field.Element()
	if f.Class == wire.Message || at.Field.Repeated && at.Select == tree.Field {
		return false, false
	}
	value, set, ok := h.Find(steps)
	if !ok {
		return false, false
	}
	*v = tree.Value{Field: f, Depth: tree.DepthAt(h.Depth, steps)}
	if v.Bits, v.Data = f.FromReflect(value); f.Class == wire.Bytes {
		v.Data = bytes.Clone(v.Data)
	}
	return set, f.Enum == nil || f.Enum.Allows(v.Bits)
}

// hasUnknown reports whether m has an unknown field with the number. That happens, for example, to an extension
// that was not known when m was decoded.
func hasUnknown(m protoreflect.Message, number protowire.Number) bool {
	unknown := m.GetUnknown()
	if len(unknown) == 0 {
		return false
	}
	own, _ := split(unknown, number)
	return len(own) > 0
}

// split divides unknown fields into those that have the number and the others. Malformed bytes go with the others.
func split(unknown []byte, number protowire.Number) (own, others []byte) {
	for len(unknown) > 0 {
		found, _, size := protowire.ConsumeField(unknown)
		switch {
		case size < 0:
			return own, append(others, unknown...)
		case found == number:
			own = append(own, unknown[:size]...)
		default:
			others = append(others, unknown[:size]...)
		}
		unknown = unknown[size:]
	}
	return own, others
}
