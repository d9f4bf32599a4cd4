package reflected

import (
	"cmp"
	"maps"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// An extension's descriptor brings a Go type of its own, and proto.GetExtension
// panics on a value of any other. So where a view is not of that type, reads give copies.

// Extensions finds those that a builder has met under protoreflect, and that its schema may lack.
type Extensions struct {
	resolver Finder
	given    map[extensionKey]protoreflect.ExtensionTypeDescriptor
}

// Finder is the part of a resolver that Unmarshal uses.
type Finder interface {
	FindExtensionByNumber(protoreflect.FullName, protoreflect.FieldNumber) (protoreflect.ExtensionType, error)
}

type extensionKey struct {
	message protoreflect.FullName
	number  protoreflect.FieldNumber
}

// meet adds the extensions of from, which may be nil, to those of n's builder.
func meet(n *tree.Node, from *Extensions) {
	own := ownerOf(n).Extensions()
	if own == nil || from == nil || *own == from {
		return
	}
	if *own != nil {
		both := &Extensions{cmp.Or(from.resolver, (*own).resolver), map[extensionKey]protoreflect.ExtensionTypeDescriptor{}}
		maps.Copy(both.given, (*own).given)
		maps.Copy(both.given, from.given)
		from = both
	}
	*own = from
}

// linked is what most calls of Unmarshal bring.
var linked = &Extensions{resolver: protoregistry.GlobalTypes}

func meetResolver(n *tree.Node, resolver Finder) {
	if types, ok := resolver.(*protoregistry.Types); ok && types == protoregistry.GlobalTypes {
		meet(n, linked)
	} else if resolver != nil {
		meet(n, &Extensions{resolver: resolver})
	}
}

func extensionsOf(n *tree.Node) *Extensions {
	if own := ownerOf(n).Extensions(); own != nil {
		return *own
	}
	return nil
}

// foreign returns the extensions that m has met and has among its unknown fields. records are theirs, and
// rest the other unknown fields.
func (m *message) foreign() (found []protoreflect.ExtensionTypeDescriptor, records, rest []byte) {
	v, t, met := m.value(), m.table(), extensionsOf(m.node())
	unknown := encoding.WithoutKept(t, v.Unknown(), v.Depth)
	if met == nil || len(unknown) == 0 || t.Desc.ExtensionRanges().Len() == 0 {
		return nil, nil, unknown
	}
	known := map[protoreflect.FieldNumber]bool{}
	for r := range wire.Records(unknown) {
		if _, asked := known[r.Number()]; !asked {
			x := met.find(t, r.Number())
			if known[r.Number()] = x != nil && readsAs(x, unknown); known[r.Number()] {
				found = append(found, x)
			}
		}
		if known[r.Number()] {
			records = append(records, unknown[r.Start:r.End]...)
		} else {
			rest = append(rest, unknown[r.Start:r.End]...)
		}
	}
	return found, records, rest
}

func readsAs(x protoreflect.ExtensionTypeDescriptor, unknown []byte) bool {
	_, set, err := Extension(x, unknown)
	return set && err == nil
}

func (e *Extensions) find(t *wire.Table, number protoreflect.FieldNumber) protoreflect.ExtensionTypeDescriptor {
	x := e.given[extensionKey{t.Desc.FullName(), number}]
	switch {
	case t.Field(number) != nil || !t.Desc.ExtensionRanges().Has(number):
		return nil
	case x == nil && e.resolver != nil:
		if found, err := e.resolver.FindExtensionByNumber(t.Desc.FullName(), number); err == nil {
			return found.TypeDescriptor()
		}
	}
	return x
}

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

// yieldCopy is a step of Range for a list of the schema's extension f. What the loop changes in the copy that it
// gets is then changed in the list.
func (m *message) yieldCopy(f *wire.Field, yield func(protoreflect.FieldDescriptor, protoreflect.Value) bool) bool {
	list := viewOf(m.node().Lend(&tree.Step{Field: f})).List()
	given, before := extensionList(f, list), extensionList(f, list).List()
	more := yield(f.Desc, given)
	after := given.List()
	for i := range min(before.Len(), after.Len(), list.Len()) {
		x, y := before.Get(i), after.Get(i)
		if isSame := f.Message != nil && x.Message() == y.Message() || x.Equal(y); !isSame {
			list.Set(i, y)
		}
	}
	if after.Len() < before.Len() {
		list.Truncate(min(after.Len(), list.Len()))
	}
	for i := before.Len(); i < after.Len(); i++ {
		list.Append(after.Get(i))
	}
	return more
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
	v := m.value()
	unknown := v.Unknown()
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
	if x, ok := desc.(protoreflect.ExtensionTypeDescriptor); ok && value.IsValid() {
		key := extensionKey{m.table().Desc.FullName(), x.Number()}
		meet(m.node(), &Extensions{given: map[extensionKey]protoreflect.ExtensionTypeDescriptor{key: x}})
	}
	m.replaceUnknown(e.Out.Bytes())
}

func errUndeclared(t *wire.Table, desc protoreflect.FieldDescriptor) error {
	return errs.New(errs.ErrName, "the schema does not know %s as a field of %s. Load the file that defines it", desc.FullName(), t.Name())
}
