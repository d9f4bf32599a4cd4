package reflected

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// An extension's descriptor brings a Go type of its own, and proto.GetExtension
// panics on a value of any other. So where a view is not of that type, reads give copies.

// extensionList copies a list of the schema's extension f. Its messages stay views.
func extensionList(f *wire.Field, from protoreflect.List) protoreflect.Value {
	t := f.Desc.(protoreflect.ExtensionTypeDescriptor).Type()
	if from.Len() == 0 {
		return t.Zero()
	}
	out := t.New()
	for i := range from.Len() {
		out.List().Append(from.Get(i))
	}
	return out
}

// undeclared reads a field whose descriptor is not the schema's, and reports
// whether it is set.
func (m *message) undeclared(desc protoreflect.FieldDescriptor) (protoreflect.Value, bool) {
	if x, ok := desc.(protoreflect.ExtensionTypeDescriptor); ok {
		v, _ := m.current() // after an error it is empty
		if value, set, err := Extension(x, v.Bytes()); err == nil {
			return value, set
		}
	}
	return m.table().Empty.Get(desc), false
}

// Extension reads the extension x out of a checked message, as x's own Go type.
func Extension(x protoreflect.ExtensionTypeDescriptor, message []byte) (value protoreflect.Value, set bool, err error) {
	var records []byte
	for r := range wire.Records(message) {
		if r.Number() == x.Number() {
			records = append(records, message[r.Start:r.End]...)
		}
	}
	holder := dynamicpb.NewMessage(x.ContainingMessage())
	options := proto.UnmarshalOptions{AllowPartial: true, Resolver: withExtension{protoregistry.GlobalTypes, x}}
	if err := options.Unmarshal(records, holder); err != nil {
		return value, false, errs.New(errs.ErrMalformed, "the bytes do not fit %s: %v", x.FullName(), err)
	}
	return holder.Get(x), holder.Has(x), nil
}

// withExtension adds one extension to a resolver.
type withExtension struct {
	protoregistry.ExtensionTypeResolver
	x protoreflect.ExtensionTypeDescriptor
}

func (r withExtension) FindExtensionByNumber(message protoreflect.FullName, number protoreflect.FieldNumber) (protoreflect.ExtensionType, error) {
	if number == r.x.Number() && message == r.x.ContainingMessage().FullName() {
		return r.x.Type(), nil
	}
	return r.ExtensionTypeResolver.FindExtensionByNumber(message, number)
}

// setUndeclared keeps an extension that the schema lacks as unknown fields. The
// zero Value removes them.
func (m *message) setUndeclared(desc protoreflect.FieldDescriptor, value protoreflect.Value) {
	if !desc.IsExtension() || m.table().Field(desc.Number()) != nil {
		fail(m.node(), "Set", errUndeclared(m.table(), desc))
		return
	}
	var e Encoder
	unknown := m.GetUnknown()
	for r := range wire.Records(unknown) {
		if r.Number() != desc.Number() {
			e.Out.Add(unknown[r.Start:r.End])
		}
	}
	holder := dynamicpb.NewMessage(m.table().Desc)
	if value.IsValid() {
		holder.Set(desc, value)
	}
	if err := e.Message(nil, holder, limitOf(m.node())); err != nil {
		fail(m.node(), "Set", err)
		return
	}
	m.SetUnknown(e.Out.Bytes())
}

func errUndeclared(t *wire.Table, desc protoreflect.FieldDescriptor) error {
	return errs.New(errs.ErrName, "the schema does not know %s as a field of %s. Load the file that defines it", desc.FullName(), t.Name())
}
