package reflected

import (
	"bytes"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Decode returns the message v as a dynamicpb message that shares no memory
// with it.
func Decode(v *tree.Value) *dynamicpb.Message {
	m := dynamicpb.NewMessage(v.Table().Desc)
	MergeInto(m, v.Table(), v.Bytes(), false)
	return m
}

// MergeInto changes m, which has the type t, as if the checked bytes src followed its encoding. With
// replaceAny, an Any is replaced and not merged. m shares no memory with src.
func MergeInto(m protoreflect.Message, t *wire.Table, src []byte, replaceAny bool) {
	if replaceAny && t.WellKnown == wire.Any && len(src) > 0 {
		ClearAll(m)
	}
	var (
		r       wire.Record
		unknown []byte
	)
	for r.End < len(src) {
		r.Read(src, r.End)
		f := t.FieldOf(src, &r)
		if f == nil || f.IsClosed() {
			unknown = t.AppendUnknown(unknown, src[r.Start:r.End])
		}
		if f != nil && f.Extension {
			Adopt(m, f) // or else the old records would be encoded last, and win
		}
		switch {
		case f == nil:
		case f.Repeated:
			if !f.IsClosed() {
				r.SkipAlike(src)
			}
			mergeItems(m, f, src[r.Start:r.End])
		case f.Class == wire.Message && (!replaceAny || f.Message.WellKnown != wire.Any):
			MergeInto(m.Mutable(FieldIn(m, f)).Message(), f.Message, src[r.Body:r.Stop], replaceAny)
		default:
			bits, data := f.ReadValue(src, r.Value)
			SetField(m, f, bits, bytes.Clone(data))
		}
	}
	if len(unknown) > 0 {
		m.SetUnknown(append(slices.Clip(m.GetUnknown()), unknown...))
	}
}

func mergeItems(m protoreflect.Message, f *wire.Field, records []byte) {
	whole, c := m.Mutable(FieldIn(m, f)), f.Elements(records)
	for c.Next() {
		if f.IsMap() {
			e := f.ReadEntry(bytes.Clone(c.Data))
			whole.Map().Set(MapKey(f, e.Key), ValueOf(f.Value, e.Bits, e.Data, whole.Map().NewValue))
		} else {
			whole.List().Append(ValueOf(f, c.Bits, bytes.Clone(c.Data), whole.List().NewElement))
		}
	}
}

// SetField gives the singular field f of m a value, as ValueOf takes it.
func SetField(m protoreflect.Message, f *wire.Field, bits uint64, data []byte) {
	desc, isOmitted := FieldIn(m, f), f.Omits(bits, data)
	// Generated code keeps a scalar that has presence behind a pointer, which other fields may share. Set alone would
	// write through it.
	if isOmitted || f.Presence && f.Class != wire.Message {
		m.Clear(desc)
	}
	if !isOmitted {
		m.Set(desc, ValueOf(f, bits, data, func() protoreflect.Value { return m.NewField(desc) }))
	}
}

// ValueOf converts one value of f. A string shares data, which must never change. A message is made by empty.
func ValueOf(f *wire.Field, bits uint64, data []byte, empty func() protoreflect.Value) protoreflect.Value {
	switch f.Class {
	case wire.Message:
		value := empty()
		MergeInto(value.Message(), f.Message, data, false)
		return value
	case wire.Bytes:
		data = append([]byte{}, data...)
	}
	return f.ToReflect(bits, data)
}

// MapKey converts a key of the map f.
func MapKey(f *wire.Field, key wire.Key) protoreflect.MapKey {
	return f.Key.ToReflect(key.Bits, strs.UnsafeBytes(key.Text)).MapKey()
}

// ClearAll unsets every field of m, and removes its unknown fields.
func ClearAll(m protoreflect.Message) {
	for desc := range m.Range {
		m.Clear(desc)
	}
	m.SetUnknown(nil)
}

// FieldIn returns the descriptor by which m knows f. That of an extension brings a Go type, so it has to be
// the one that m has been given, or else the one that generated code would ask with.
func FieldIn(m protoreflect.Message, f *wire.Field) protoreflect.FieldDescriptor {
	if !f.Extension {
		return f.Desc
	}
	return extensionIn(m, f)
}

func extensionIn(m protoreflect.Message, f *wire.Field) protoreflect.FieldDescriptor {
	if m.Has(f.Desc) && isDynamic(m) {
		return f.Desc
	}
	for desc := range m.Range {
		if desc.Number() == f.Number {
			return desc
		}
	}
	if linked, err := protoregistry.GlobalTypes.FindExtensionByName(f.Desc.FullName()); err == nil && !isDynamic(m) {
		return linked.TypeDescriptor()
	}
	return f.Desc
}

func isDynamic(m protoreflect.Message) bool {
	_, ok := m.(*dynamicpb.Message)
	return ok
}
