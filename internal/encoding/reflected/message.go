package reflected

import (
	"bytes"
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

func (m *message) table() *wire.Table { return m.node().Table() }

// value returns the message for reading. A builder whose write has failed gives no content.
func (m *message) value() (v tree.Value) {
	m.read(&v)
	return v
}

// read is value into the zero Value v, which spares a copy.
func (m *message) read(v *tree.Value) {
	n := m.node()
	if v.Field, v.Depth = n.Table().Self, n.Depth(); errOf(n) == nil {
		v.Node = n
	}
}

func (m *message) Descriptor() protoreflect.MessageDescriptor { return m.table().Desc }

func (m *message) Type() protoreflect.MessageType {
	return messageType{ownerOf(m.node()), m.table(), wire.Depth{Limit: m.node().Depth().Limit}}
}

func (m *message) New() protoreflect.Message { return m.Type().New() }

func (m *message) IsValid() bool { return m.node().IsMutable() }

func (m *message) Interface() protoreflect.ProtoMessage { return ownerOf(m.node()).Builder(m.node()) }

// field returns the field that a descriptor names, or nil if the type may have it but
// the schema does not know it. It panics on a field of another type.
func (m *message) field(desc protoreflect.FieldDescriptor) *wire.Field {
	if f := m.table().Described(desc); f != nil {
		return f
	}
	return m.otherField(desc)
}

// otherField is field for a descriptor that is not the very one which the schema has.
func (m *message) otherField(desc protoreflect.FieldDescriptor) *wire.Field {
	t := m.table()
	f := t.Field(desc.Number())
	_, isExtension := desc.(protoreflect.ExtensionTypeDescriptor)
	switch {
	case desc.Parent() == t.Desc && !desc.IsExtension():
		return f
	case !isExtension || desc.ContainingMessage().FullName() != t.Desc.FullName():
		panic(fmt.Sprintf("%s: the field descriptor does not belong to this %s", desc.FullName(), t.Name()))
	case f != nil && f.Desc.FullName() == desc.FullName() && f.Kind == desc.Kind() && f.Repeated == desc.IsList():
		return f
	}
	return nil
}

// enter turns the message v into its field f, and reports whether that is populated.
func enter(v *tree.Value, f *wire.Field) bool {
	set := v.Enter(f)
	if !f.Repeated {
		return set
	}
	switch shared, isShared := v.Node.Shared().(protoreflect.Value); {
	case !isShared:
		return !v.IsEmptyWhole()
	case f.IsMap():
		return shared.Map().Len() > 0
	default:
		return shared.List().Len() > 0
	}
}

func (m *message) Has(desc protoreflect.FieldDescriptor) bool {
	f, v := m.field(desc), m.value()
	if f == nil {
		_, set := m.undeclared(desc)
		return set
	}
	return enter(&v, f)
}

func (m *message) Get(desc protoreflect.FieldDescriptor) protoreflect.Value {
	var v tree.Value
	f := m.table().Described(desc)
	if f == nil {
		// A message or a list of another extension's descriptor must have that descriptor's Go type.
		if f = m.otherField(desc); f == nil || f.Desc != desc && (f.Repeated || f.Class == wire.Message) {
			value, _ := m.undeclared(desc)
			return value
		}
	}
	switch m.read(&v); {
	case f.IsPayload():
		return m.payload()
	case !f.Repeated && f.Class != wire.Message:
		v.Enter(f)
		return scalar(&v)
	case enter(&v, f):
		return m.fieldValue(f, &v)
	case f.Repeated:
		return m.table().Empty.Get(desc)
	}
	return viewOf(tree.NewReadOnly(m.node().Draft(), f.Message, v.Depth))
}

// fieldValue returns what Get and Range give for the field f, which has been read as v.
func (m *message) fieldValue(f *wire.Field, v *tree.Value) protoreflect.Value {
	if f.IsPayload() {
		return m.payload()
	}
	if !f.Repeated && f.Class != wire.Message {
		return scalar(v)
	}
	value := viewOf(m.node().Lend(&tree.Step{Field: f}))
	if f.Extension && f.IsList() {
		return extensionList(f, value.List())
	}
	return value
}

// payload returns the value of an Any. Like GetUnknown, it leaves out the text that KeepLayout has kept.
func (m *message) payload() protoreflect.Value {
	v := m.value()
	_, payload := v.Any()
	if encoding.CheckPayload(payload.Field, payload.Bytes()) != nil {
		_, data := m.table().ReadAny(encoding.WithoutKept(m.table(), v.Bytes(), v.Depth))
		payload = tree.Value{Field: payload.Field, Data: data}
	}
	return scalar(&payload)
}

func (m *message) Range(yield func(protoreflect.FieldDescriptor, protoreflect.Value) bool) {
	// The loop may write, so the fields are found first.
	var scratch [8]tree.Value
	v, set := m.value(), scratch[:0]
	if m.node().IsVolatile() {
		for _, f := range m.table().Fields {
			if value := v; enter(&value, f) {
				set = append(set, value)
			}
		}
	} else {
		for value := range v.Fields {
			set = append(set, value)
		}
	}
	version := m.node().Draft().Version()
	for i := range set {
		f := set[i].Field
		if d, attached := m.node().Attached(); !attached || d.Version() != version {
			if set[i] = m.value(); !enter(&set[i], f) {
				continue
			}
		}
		if f.Extension && f.IsList() {
			if !m.yieldCopy(f, yield) {
				return
			}
		} else if !yield(f.Desc, m.fieldValue(f, &set[i])) {
			return
		}
	}
	if m.table().Desc.ExtensionRanges().Len() == 0 {
		return
	}
	foreign, _, _ := m.foreign()
	for _, x := range foreign {
		if value, set := m.undeclared(x); set && !yield(x, value) {
			return
		}
	}
}

func (m *message) WhichOneof(desc protoreflect.OneofDescriptor) protoreflect.FieldDescriptor {
	if desc.Parent() != m.table().Desc {
		panic(fmt.Sprintf("%s: the oneof descriptor does not belong to this %s", desc.FullName(), m.table().Name()))
	}
	v := m.value()
	if f := v.WhichOneof(m.table().Oneofs[desc.Index()]); f != nil {
		return f.Desc
	}
	return nil
}

func (m *message) NewField(desc protoreflect.FieldDescriptor) protoreflect.Value {
	switch n, f := m.node(), m.field(desc); {
	case f == nil:
		return m.table().Empty.NewField(desc)
	case f.Repeated:
		return viewOf(tree.NewLoose(n.Draft().Owner, m.table(), f, n.Depth()))
	case f.Class == wire.Message:
		return newValue(n, f)
	default:
		return scalar(&tree.Value{Field: f, Bits: f.DefaultBits, Data: f.DefaultBytes})
	}
}

func (m *message) Mutable(desc protoreflect.FieldDescriptor) protoreflect.Value {
	n, f, v := m.node(), m.field(desc), m.value()
	mustBeMutable(n)
	if f == nil {
		fail(n, "Mutable", errUndeclared(m.table(), desc))
	}
	switch {
	case errOf(n) != nil:
		return m.NewField(desc)
	case f.Repeated || f.Class == wire.Message && v.Enter(f):
		return viewOf(n.Lend(&tree.Step{Field: f}))
	}
	return create(n, "Mutable", &tree.Edit{At: tree.Step{Field: f}})
}

func (m *message) Set(desc protoreflect.FieldDescriptor, value protoreflect.Value) {
	var v tree.Value
	switch n, f := m.node(), m.field(desc); {
	case f == nil:
		m.setUndeclared(desc, value)
	case !f.Repeated && f.Class != wire.Message && fits(f, value) && convertScalar(f, value, &v) == nil && n.BeginWrite():
		n.SetScalar(f, v.Bits, strs.UnsafeString(v.Data))
	default:
		store(n, "Set", &tree.Edit{At: tree.Step{Field: f}}, value)
	}
}

func (m *message) Clear(desc protoreflect.FieldDescriptor) {
	switch f := m.field(desc); {
	case !m.IsValid():
	case f == nil:
		m.setUndeclared(desc, protoreflect.Value{})
	default:
		m.node().Write(nil, &tree.Edit{At: tree.Step{Field: f}, Verb: tree.Clear})
	}
}

func (m *message) GetUnknown() protoreflect.RawFields {
	_, _, unknown := m.foreign()
	return unknown
}

// SetUnknown reads a field that the type knows as that field, as the next decoder would.
func (m *message) SetUnknown(raw protoreflect.RawFields) {
	_, extensions, _ := m.foreign()
	m.replaceUnknown(append(extensions, raw...))
}

func (m *message) replaceUnknown(raw []byte) {
	n := m.node()
	mustBeMutable(n)
	if err := Check(m.table(), raw, limitOf(n)); err != nil {
		fail(n, "SetUnknown", errs.New(errs.ErrMalformed, "in the unknown fields: %v", err))
		return
	}
	n.WriteBytes(tree.ClearUnknown, nil)
	if len(raw) > 0 {
		n.WriteBytes(tree.MergeBytes, bytes.Clone(raw))
	}
}
