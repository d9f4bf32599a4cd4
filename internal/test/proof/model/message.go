// Package model is a plain, slow protobuf runtime that the proofs compare dynpb
// with. It follows the encoding guide and the C++ runtime, shares no code with
// dynpb, and is itself checked against Java and protobuf-go.
package model

import (
	"cmp"
	"math"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Value is a scalar or a message. Which member counts depends on the field.
type Value struct {
	Bits    uint64 // an integer or enum extended to 64 bits, 0 or 1, or a float's bits
	Bytes   string
	Message *Message
}

// Field is a field that is set. A singular field has one value.
type Field struct {
	Desc   protoreflect.FieldDescriptor
	Keys   []Value // of a map, one for each value
	Values []Value
}

// Message is a mutable tree. A sub-message keeps its address until it is
// cleared or replaced, so a pointer to it behaves as a child builder should.
type Message struct {
	Desc    protoreflect.MessageDescriptor
	Fields  []*Field // by number
	Unknown []byte
}

// New returns an empty message.
func New(desc protoreflect.MessageDescriptor) *Message { return &Message{Desc: desc} }

// Declared returns the fields of desc, and the extensions of it that stand at
// the top level of its own file.
func Declared(desc protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	var all []protoreflect.FieldDescriptor
	for i := range desc.Fields().Len() {
		all = append(all, desc.Fields().Get(i))
	}
	extensions := desc.ParentFile().Extensions()
	for i := range extensions.Len() {
		if x := extensions.Get(i); x.ContainingMessage().FullName() == desc.FullName() {
			all = append(all, x)
		}
	}
	return all
}

// ByNumber returns the field among Declared(desc) with that number, or nil.
func ByNumber(desc protoreflect.MessageDescriptor, number protoreflect.FieldNumber) protoreflect.FieldDescriptor {
	if fd := desc.Fields().ByNumber(number); fd != nil || !desc.ExtensionRanges().Has(number) {
		return fd
	}
	for _, fd := range Declared(desc)[desc.Fields().Len():] {
		if fd.Number() == number {
			return fd
		}
	}
	return nil
}

// Element describes the values of fd: it is the value field of a map, else fd.
func Element(fd protoreflect.FieldDescriptor) protoreflect.FieldDescriptor {
	if fd.IsMap() {
		return fd.MapValue()
	}
	return fd
}

// IsAny reports whether desc is google.protobuf.Any. It may be nil.
func IsAny(desc protoreflect.MessageDescriptor) bool {
	return desc != nil && desc.FullName() == "google.protobuf.Any"
}

// Default returns what the singular field fd reads as when it is unset.
func Default(fd protoreflect.FieldDescriptor) Value {
	if fd.Message() != nil {
		return Value{Message: New(fd.Message())}
	}
	return Scalar(fd.Default().Interface())
}

// Scalar converts one of the Go types that protoreflect uses for scalars.
func Scalar(value any) Value {
	switch v := value.(type) {
	case bool:
		if v {
			return Value{Bits: 1}
		}
		return Value{}
	case int32:
		return Value{Bits: uint64(v)}
	case int64:
		return Value{Bits: uint64(v)}
	case protoreflect.EnumNumber:
		return Value{Bits: uint64(v)}
	case uint32:
		return Value{Bits: uint64(v)}
	case uint64:
		return Value{Bits: v}
	case float32:
		return Value{Bits: uint64(math.Float32bits(v))}
	case float64:
		return Value{Bits: math.Float64bits(v)}
	case string:
		return Value{Bytes: v}
	default:
		return Value{Bytes: string(v.([]byte))}
	}
}

// Go is the inverse of Scalar for a value of the field fd.
func (v Value) Go(fd protoreflect.FieldDescriptor) any {
	switch fd.Kind() {
	case protoreflect.BoolKind:
		return v.Bits != 0
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return int32(v.Bits)
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return int64(v.Bits)
	case protoreflect.EnumKind:
		return protoreflect.EnumNumber(v.Bits)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return uint32(v.Bits)
	case protoreflect.FloatKind:
		return math.Float32frombits(uint32(v.Bits))
	case protoreflect.DoubleKind:
		return math.Float64frombits(v.Bits)
	case protoreflect.StringKind:
		return v.Bytes
	case protoreflect.BytesKind:
		return append([]byte{}, v.Bytes...)
	default:
		return v.Bits
	}
}

// Clone returns a deep copy.
func (v Value) Clone() Value {
	if v.Message != nil {
		v.Message = v.Message.Clone()
	}
	return v
}

// Clone returns a deep copy.
func (m *Message) Clone() *Message {
	out := New(m.Desc)
	out.Merge(m)
	return out
}

func (m *Message) find(fd protoreflect.FieldDescriptor) (int, bool) {
	return slices.BinarySearchFunc(m.Fields, fd.Number(), func(f *Field, n protoreflect.FieldNumber) int {
		return cmp.Compare(f.Desc.Number(), n)
	})
}

// Get returns the field fd, which has no values if it is unset.
func (m *Message) Get(fd protoreflect.FieldDescriptor) *Field {
	if i, ok := m.find(fd); ok {
		return m.Fields[i]
	}
	return &Field{Desc: fd}
}

// Has reports whether fd has a value.
func (m *Message) Has(fd protoreflect.FieldDescriptor) bool {
	_, ok := m.find(fd)
	return ok
}

// Clear unsets fd.
func (m *Message) Clear(fd protoreflect.FieldDescriptor) {
	if i, ok := m.find(fd); ok {
		m.Fields = slices.Delete(m.Fields, i, i+1)
	}
}

// Which returns the member of the oneof that is set, or nil.
func (m *Message) Which(oneof protoreflect.OneofDescriptor) protoreflect.FieldDescriptor {
	for _, f := range m.Fields {
		if f.Desc.ContainingOneof() == oneof {
			return f.Desc
		}
	}
	return nil
}

func (m *Message) open(fd protoreflect.FieldDescriptor) *Field {
	i, ok := m.find(fd)
	if !ok {
		m.Fields = slices.Insert(m.Fields, i, &Field{Desc: fd})
	}
	return m.Fields[i]
}

// Set gives a singular field a value, in place of any other member of its oneof.
func (m *Message) Set(fd protoreflect.FieldDescriptor, v Value) {
	m.Clear(fd)
	if oneof := fd.ContainingOneof(); oneof != nil && m.Which(oneof) != nil {
		m.Clear(m.Which(oneof))
	}
	if fd.HasPresence() || v != (Value{}) {
		m.open(fd).Values = []Value{v}
	}
}

// Child returns the message in a singular field, which it sets if need be.
func (m *Message) Child(fd protoreflect.FieldDescriptor) *Message {
	if !m.Has(fd) {
		m.Set(fd, Default(fd))
	}
	return m.Get(fd).Values[0].Message
}

// Add appends to a list.
func (m *Message) Add(fd protoreflect.FieldDescriptor, v Value) {
	m.Insert(fd, len(m.Get(fd).Values), v)
}

// Insert puts v before element i of a list.
func (m *Message) Insert(fd protoreflect.FieldDescriptor, i int, v Value) {
	f := m.open(fd)
	f.Values = slices.Insert(f.Values, i, v)
}

// Put sets an entry of a map.
func (m *Message) Put(fd protoreflect.FieldDescriptor, key, v Value) {
	f := m.open(fd)
	if i := slices.Index(f.Keys, key); i >= 0 {
		f.Values[i] = v
		return
	}
	f.Keys, f.Values = append(f.Keys, key), append(f.Values, v)
}

// Remove takes out value i of a list or map.
func (m *Message) Remove(fd protoreflect.FieldDescriptor, i int) {
	f := m.Get(fd)
	f.Values = slices.Delete(f.Values, i, i+1)
	if fd.IsMap() {
		f.Keys = slices.Delete(f.Keys, i, i+1)
	}
	if len(f.Values) == 0 {
		m.Clear(fd)
	}
}

// Merge copies in the fields that are set in from. A map entry and an Any are
// replaced whole.
func (m *Message) Merge(from *Message) {
	for _, f := range from.Fields {
		for i, v := range f.Values {
			switch fd := f.Desc; {
			case fd.IsMap():
				m.Put(fd, f.Keys[i], v.Clone())
			case fd.IsList():
				m.Add(fd, v.Clone())
			case v.Message != nil && !IsAny(fd.Message()):
				m.Child(fd).Merge(v.Message)
			default:
				m.Set(fd, v.Clone())
			}
		}
	}
	m.Unknown = slices.Concat(m.Unknown, from.Unknown)
}

// Contains reports whether match holds for m or a message at any depth in it.
func (m *Message) Contains(match func(*Message) bool) bool {
	if match(m) {
		return true
	}
	for _, f := range m.Fields {
		for _, v := range f.Values {
			if v.Message != nil && v.Message.Contains(match) {
				return true
			}
		}
	}
	return false
}

// HasUnknown reports whether there is an unknown field at any depth.
func (m *Message) HasUnknown() bool {
	return m.Contains(func(sub *Message) bool { return len(sub.Unknown) > 0 })
}
