package reflected

import (
	"bytes"
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// message is a view that is a protoreflect.Message.
type message struct {
	view
	table *wire.Table
}

func (m *message) Descriptor() protoreflect.MessageDescriptor { return m.table.Desc }

func (m *message) Type() protoreflect.MessageType { return m.typeOf(m.table) }

func (m *message) New() protoreflect.Message { return m.typeOf(m.table).New() }

func (m *message) IsValid() bool { return !m.readOnly }

func (m *message) Interface() protoreflect.ProtoMessage {
	s := m.now()
	if m.up == nil && s.draft.Builder != nil {
		return s.draft.Builder
	}
	err := s.draft.Err
	if m.readOnly {
		err = new(error)
	}
	return s.draft.Facade.Builder(Link{message: m}, &tree.Anchor{Table: m.table, Depth: s.value.Depth}, err)
}

// field returns the field that a descriptor names, or nil if the type may have it but
// the schema does not know it. It panics on a field of another type.
func (m *message) field(desc protoreflect.FieldDescriptor) *wire.Field {
	f := m.table.Field(desc.Number())
	if f != nil && f.Desc == desc {
		return f
	}
	_, isExtension := desc.(protoreflect.ExtensionTypeDescriptor)
	switch {
	case desc.Parent() == m.table.Desc && !desc.IsExtension():
		return f
	case !isExtension || desc.ContainingMessage().FullName() != m.table.Desc.FullName():
		panic(fmt.Sprintf("%s: the field descriptor does not belong to this %s", desc.FullName(), m.table.Name()))
	case f != nil && f.Desc.FullName() == desc.FullName() && f.Kind == desc.Kind() && f.Repeated == desc.IsList():
		return f
	}
	return nil
}

func (m *message) Has(desc protoreflect.FieldDescriptor) bool {
	f, s := m.field(desc), m.now()
	if f == nil {
		_, set := m.undeclared(desc)
		return set
	}
	value, set := s.value.Get(f)
	return set && (!f.Repeated || value.Len() > 0)
}

func (m *message) Get(desc protoreflect.FieldDescriptor) protoreflect.Value {
	f, s := m.field(desc), m.now()
	if f == nil || f.Desc != desc && (f.Repeated || f.Class == wire.Message) {
		value, _ := m.undeclared(desc)
		return value
	}
	value, set := s.value.Get(f)
	if f.Class == wire.Message && !set {
		return protoreflect.ValueOfMessage(newMessageType(s.draft.Facade, f.Message, s.value.Depth).zero())
	}
	return m.fieldValue(&s, f, &value)
}

// fieldValue returns what Get and Range give for the value of f.
func (m *message) fieldValue(s *state, f *wire.Field, value *tree.Value) protoreflect.Value {
	if !f.Repeated {
		return m.valueAt(s, tree.Step{Field: f}, value)
	}
	size := value.Len()
	whole := m.whole(s, f, value, size, size == 0)
	if f.IsList() && f.Desc.IsExtension() {
		return extensionList(f, whole.List())
	}
	return whole
}

// whole returns the list or the map f, which has that size.
func (m *message) whole(s *state, f *wire.Field, value *tree.Value, size int, readOnly bool) protoreflect.Value {
	v := m.below(s, tree.Step{Field: f}, value)
	v.readOnly = readOnly
	if size == 0 {
		v.seen.value = emptied(value)
	}
	if f.IsMap() {
		return protoreflect.ValueOfMap(&entries{view: v})
	}
	return protoreflect.ValueOfList(newList(&v, s, size))
}

func (m *message) Range(yield func(protoreflect.FieldDescriptor, protoreflect.Value) bool) {
	// The loop may write, so the fields are found first.
	var scratch [8]tree.Value
	s, set := m.now(), scratch[:0]
	for value := range s.value.Fields {
		set = append(set, value)
	}
	for i := range set {
		if f := set[i].Field; !yield(f.Desc, m.fieldValue(&s, f, &set[i])) {
			return
		}
	}
}

func (m *message) WhichOneof(desc protoreflect.OneofDescriptor) protoreflect.FieldDescriptor {
	if desc.Parent() != m.table.Desc {
		panic(fmt.Sprintf("%s: the oneof descriptor does not belong to this %s", desc.FullName(), m.table.Name()))
	}
	s := m.now()
	if f := s.value.WhichOneof(m.table.Oneofs[desc.Index()]); f != nil {
		return f.Desc
	}
	return nil
}

func (m *message) NewField(desc protoreflect.FieldDescriptor) protoreflect.Value {
	switch f := m.field(desc); {
	case f == nil:
		return m.table.Empty.NewField(desc)
	case f.Repeated:
		whole := m.typeOf(m.table).loose().Mutable(f.Desc)
		viewOf(whole).loose = true
		return whole
	case f.Class == wire.Message:
		return m.newValue(f)
	default:
		return scalar(&tree.Value{Field: f, Bits: f.DefaultBits, Data: f.DefaultBytes})
	}
}

func (m *message) Mutable(desc protoreflect.FieldDescriptor) protoreflect.Value {
	f, s := m.field(desc), m.now()
	if m.readOnly {
		m.edit() // panics
	}
	if f == nil {
		m.fail("Mutable", errUndeclared(m.table, desc))
		return m.NewField(desc)
	}
	at := tree.Step{Field: f}
	switch value, set := s.value.Get(f); {
	case f.Repeated:
		return m.whole(&s, f, &value, value.Len(), false)
	case set && f.Class == wire.Message:
		return m.valueAt(&s, at, &value)
	}
	return m.create("Mutable", at, func(n *tree.Node, v tree.Value) { n.Set(at, v) })
}

func (m *message) Set(desc protoreflect.FieldDescriptor, value protoreflect.Value) {
	f := m.field(desc)
	if f == nil {
		m.setUndeclared(desc, value)
		return
	}
	at := tree.Step{Field: f}
	m.release(f)
	m.store("Set", at, value, func(n *tree.Node, v tree.Value) {
		if v.Shape == tree.Whole && len(v.Data) == 0 {
			n.Clear(f)
		} else {
			n.Set(at, v)
		}
	})
}

func (m *message) Clear(desc protoreflect.FieldDescriptor) {
	switch f := m.field(desc); {
	case m.readOnly:
	case f == nil:
		m.setUndeclared(desc, protoreflect.Value{})
	default:
		m.release(f)
		m.edit().Clear(f)
		m.stored(tree.Step{Field: f}, nil)
	}
}

// release comes before f is replaced. The views of a list or a map read it through
// the message's node, so the write must go to a copy of that.
func (m *message) release(f *wire.Field) {
	if !f.Repeated {
		return
	}
	s := m.now()
	if whole, _ := s.value.Get(f); whole.Len() > 0 {
		s.value.Freeze()
	}
}

// Reset empties a message that View has returned, as Clear does each field.
func Reset(of protoreflect.Message) {
	m := of.(*message)
	s := m.now()
	if s.isEmpty() {
		return
	}
	s.value.Freeze()
	m.edit().Reset(nil)
	h := m.history()
	h.below, h.others = nil, serials.Add(1)
	m.refresh()
}

func (m *message) GetUnknown() protoreflect.RawFields {
	s := m.now()
	return encoding.WithoutKept(m.table, s.value.Unknown(), s.value.Depth)
}

// SetUnknown reads a field that the type knows as that field, as the next decoder would.
func (m *message) SetUnknown(raw protoreflect.RawFields) {
	s := m.now()
	if err := Check(m.table, raw, s.value.Depth); err != nil {
		m.fail("SetUnknown", errs.New(errs.ErrMalformed, "in the unknown fields: %v", err))
		return
	}
	n := m.edit()
	n.ClearUnknown()
	n.MergeBytes(bytes.Clone(raw))
	m.refresh()
}
