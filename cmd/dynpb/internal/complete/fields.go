package complete

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
)

// values returns an unset value for each type that the place can have, which is none if its path is wrong.
func (p Context) values() []dynamic.Value {
	path, err := p.root.Path(p.path)
	if err != nil {
		return nil
	}
	return path.Defaults()
}

// isOpenable reports whether as( ) may follow.
func isOpenable(v dynamic.Value) bool {
	isBytes := v.Kind() == protoreflect.BytesKind && !v.IsWhole()
	return isBytes || v.Message().Type().String() == "google.protobuf.Any"
}

// isLeaf reports whether no step can follow a field.
func isLeaf(f protoreflect.FieldDescriptor) bool {
	return f.Message() == nil && !f.IsList() && f.Kind() != protoreflect.BytesKind
}

// fields returns the fields and extensions of the message here, and if deep,
// those of every message below it.
func (p Context) fields(deep bool) (fields []protoreflect.FieldDescriptor) {
	var messages []protoreflect.MessageDescriptor
	add := func(message protoreflect.MessageDescriptor) {
		if message != nil && !slices.Contains(messages, message) {
			messages = append(messages, message)
		}
	}
	for _, v := range p.values() {
		add(v.Message().Type().Descriptor())
	}
	for next := 0; next < len(messages); next++ {
		own := p.schema.Extensions(messages[next])
		for i := range messages[next].Fields().Len() {
			own = append(own, messages[next].Fields().Get(i))
		}
		slices.SortStableFunc(own, func(a, b protoreflect.FieldDescriptor) int { return cmp.Compare(a.Number(), b.Number()) })
		fields = append(fields, own...)
		for _, f := range own {
			if deep {
				add(cmp.Or(f.MapValue(), f).Message())
			}
		}
	}
	return fields
}

func (p Context) typeName(f protoreflect.FieldDescriptor) string {
	holder, _ := p.root.Resolver().TypeOf(f.ContainingMessage()) // if either fails, there is no hint
	unset, _ := holder.Default().GetField(f)
	return unset.TypeName()
}
