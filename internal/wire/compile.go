package wire

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/strs"
)

// denseNumbers bounds the numbers that are looked up in a slice.
const denseNumbers = 4096

// compiler builds the tables of one type and of all that it reaches. It runs
// under the schema's lock.
type compiler struct {
	schema *Schema
	fresh  []*Table
}

func (c *compiler) run(desc protoreflect.MessageDescriptor) *Table {
	root := c.table(desc)
	for i := 0; i < len(c.fresh); i++ {
		c.fill(c.fresh[i])
	}
	for _, t := range c.fresh {
		for _, f := range t.Fields {
			if f.Desc.IsMap() {
				f.Key, f.Value = f.Message.Field(1), f.Message.Field(2)
				f.closedEnum, f.Value.valueOf = f.Value.closedEnum, f
			}
			if f.Number < 16 && f.Wire == protowire.BytesType && !f.closedEnum {
				f.shortTag = byte(protowire.EncodeTag(f.Number, f.Wire))
			}
			if f.Number < 16 && f.Wire == protowire.VarintType && !f.isZigZag() {
				f.varintTag = byte(protowire.EncodeTag(f.Number, f.Wire))
			}
		}
	}
	c.markRequired()
	c.markSecrets()
	c.markShallow()
	for _, t := range c.fresh {
		t.markQuick()
	}
	return root
}

// table returns the table for desc. A new table is empty until fill has run on it.
func (c *compiler) table(desc protoreflect.MessageDescriptor) *Table {
	if t := c.schema.tables[desc]; t != nil {
		return t
	}
	t := &Table{Desc: desc, Schema: c.schema, WellKnown: wellKnown(desc), Empty: dynamicpb.NewMessage(desc)}
	t.Self = &Field{
		Kind: protoreflect.MessageKind, Class: Message, Wire: protowire.BytesType,
		Presence: true, Message: t, Name: "as(" + t.Name() + ")",
	}
	c.schema.tables[desc] = t
	c.fresh = append(c.fresh, t)
	return t
}

func (c *compiler) fill(t *Table) {
	names := map[string]*Field{}
	for i := range t.Desc.Oneofs().Len() {
		t.Oneofs = append(t.Oneofs, &Oneof{Name: string(t.Desc.Oneofs().Get(i).Name())})
	}
	for i := range t.Desc.Fields().Len() {
		desc := t.Desc.Fields().Get(i)
		if !hasKind(desc) {
			continue
		}
		f := c.field(t, desc)
		t.Fields = append(t.Fields, f)
		if names[f.Desc.JSONName()] == nil {
			names[f.Desc.JSONName()] = f
		}
		names[f.Name] = f
	}
	t.byName = tableByName(names)
	t.byStep = t.byName
	if size := len(names); size > len(withoutSyntax(names)) {
		t.byStep = tableByName(names)
	}
	for _, desc := range c.schema.extensionsOf(t.Desc) {
		if hasKind(desc) {
			t.Fields = append(t.Fields, c.field(t, dynamicpb.NewExtensionType(desc).TypeDescriptor()))
		}
	}
	slices.SortFunc(t.Fields, func(a, b *Field) int { return cmp.Compare(a.Number, b.Number) })
	t.byDescriptor = tableByDescriptor(t.Fields)
	t.Room = make([]atomic.Uint32, SpareRoom+len(t.Fields))
	for i, f := range t.Fields {
		f.Index, f.Rivals, f.Wide = int32(i), 1<<i, i >= 64
		f.Extension = f.Desc.IsExtension()
		f.oneofMask.add(f.Number)
		switch {
		case f.Required:
			t.RequiredFields++
		case f.Desc.IsMap():
			t.Maps = append(t.Maps, f)
		case f.Repeated && f.closedEnum:
			t.ClosedLists = append(t.ClosedLists, f)
		}
	}
	for _, o := range t.Oneofs {
		o.link()
	}
	for _, f := range t.Fields {
		if f.Number < denseNumbers {
			t.dense = append(t.dense, make([]*Field, int(f.Number)+1-len(t.dense))...)
			t.dense[f.Number] = f
			continue
		}
		if t.sparse == nil {
			t.sparse = map[protowire.Number]*Field{}
		}
		t.sparse[f.Number] = f
	}
}

// link gives each member of the oneof the masks that name all its members.
func (o *Oneof) link() {
	var (
		members numbers
		rivals  uint64
	)
	o.First = math.MaxInt32
	for _, f := range o.Fields {
		members.add(f.Number)
		rivals |= f.Rivals
		o.First, o.Last = min(o.First, f.Index), max(o.Last, f.Index)
	}
	for _, f := range o.Fields {
		f.oneofMask, f.Rivals, f.Wide = members, rivals, o.Last >= 64
	}
}

// hasKind is false for a field whose type was never resolved, and so could be a
// message or an enum. Such a field is left unknown.
func hasKind(desc protoreflect.FieldDescriptor) bool {
	return desc.Kind().IsValid() && (!desc.IsMap() || desc.MapValue().Kind().IsValid())
}

func (c *compiler) field(t *Table, desc protoreflect.FieldDescriptor) *Field {
	f := Describe(desc)
	f.Parent = t
	f.TextName = desc.TextName()
	f.JSONName, f.ProtoName = string(strs.AppendJSON(nil, desc.JSONName())), `"`+desc.TextName()+`"`
	// An entry's key and value are written even when they are zero.
	f.Presence = desc.HasPresence() || t.Desc.IsMapEntry()
	f.UTF8 = f.Class == String && verifiesUTF8(desc)
	f.Required = desc.Cardinality() == protoreflect.Required
	if oneof := desc.ContainingOneof(); oneof != nil {
		o := t.Oneofs[oneof.Index()]
		o.Fields = append(o.Fields, f)
		if !oneof.IsSynthetic() {
			f.Oneof = o
		}
	}
	isOptionalScalar := f.Presence && f.Class != Message && f.Oneof == nil
	f.AlwaysValued = !f.Presence || isOptionalScalar && desc.HasDefault()
	switch {
	case f.Class == Message:
		f.Message = c.table(desc.Message())
	case f.Kind == protoreflect.EnumKind:
		f.Enum = c.enum(desc.Enum())
		f.closedEnum = f.Enum.Closed
	}
	if !f.Repeated && f.Class != Message {
		f.DefaultBits, f.DefaultBytes = f.FromReflect(desc.Default())
	}
	// The first value of an enum is its default, and need not be zero.
	f.EqualsZero = isOptionalScalar && desc.Syntax() != protoreflect.Proto3 && f.DefaultBits == 0
	f.accepts = 1 << f.Wire
	if f.Repeated && f.Class.IsPackable() {
		f.accepts |= 1 << protowire.BytesType
	}
	f.check = checkFor(f)
	return f
}

// Describe returns a Field that has just enough to write desc's values.
func Describe(desc protoreflect.FieldDescriptor) *Field {
	f := Scalar(desc.Kind())
	f.Desc, f.Number, f.Name = desc, desc.Number(), string(desc.Name())
	if desc.IsExtension() {
		f.Name = "(" + string(desc.FullName()) + ")"
	}
	f.Repeated, f.Packed = desc.Cardinality() == protoreflect.Repeated, desc.IsPacked()
	return f
}

// Scalar returns a stand-in Field for one value of the kind.
func Scalar(kind protoreflect.Kind) *Field {
	return &Field{Kind: kind, Class: kinds[kind].class, Wire: kinds[kind].wire}
}

var kinds = [...]struct {
	class Class
	wire  protowire.Type
}{
	protoreflect.BoolKind:     {Bool, protowire.VarintType},
	protoreflect.EnumKind:     {Signed, protowire.VarintType},
	protoreflect.Int32Kind:    {Signed, protowire.VarintType},
	protoreflect.Sint32Kind:   {Signed, protowire.VarintType},
	protoreflect.Uint32Kind:   {Unsigned, protowire.VarintType},
	protoreflect.Int64Kind:    {Signed, protowire.VarintType},
	protoreflect.Sint64Kind:   {Signed, protowire.VarintType},
	protoreflect.Uint64Kind:   {Unsigned, protowire.VarintType},
	protoreflect.Sfixed32Kind: {Signed, protowire.Fixed32Type},
	protoreflect.Fixed32Kind:  {Unsigned, protowire.Fixed32Type},
	protoreflect.FloatKind:    {Float, protowire.Fixed32Type},
	protoreflect.Sfixed64Kind: {Signed, protowire.Fixed64Type},
	protoreflect.Fixed64Kind:  {Unsigned, protowire.Fixed64Type},
	protoreflect.DoubleKind:   {Float, protowire.Fixed64Type},
	protoreflect.StringKind:   {String, protowire.BytesType},
	protoreflect.BytesKind:    {Bytes, protowire.BytesType},
	protoreflect.MessageKind:  {Message, protowire.BytesType},
	protoreflect.GroupKind:    {Message, protowire.StartGroupType},
}

func (c *compiler) enum(desc protoreflect.EnumDescriptor) *Enum {
	if e := c.schema.enums[desc]; e != nil {
		return e
	}
	e := &Enum{Desc: desc, Closed: desc.IsClosed(), Null: desc.FullName() == "google.protobuf.NullValue"}
	e.dense = make([]string, min(2*desc.Values().Len(), denseNumbers))
	for i := desc.Values().Len() - 1; i >= 0; i-- {
		if value := desc.Values().Get(i); uint(value.Number()) < uint(len(e.dense)) {
			e.dense[value.Number()] = string(value.Name())
		}
	}
	c.schema.enums[desc] = e
	return e
}

// verifiesUTF8 resolves the utf8_validation feature. protobuf-go does not
// expose it, and ignores it on extensions.
func verifiesUTF8(desc protoreflect.FieldDescriptor) bool {
	if desc.Syntax() != protoreflect.Editions {
		return desc.Syntax() == protoreflect.Proto3
	}
	scopes := []protoreflect.Descriptor{desc}
	if entry := desc.ContainingMessage(); entry.IsMapEntry() {
		if outer, ok := entry.Parent().(protoreflect.MessageDescriptor); ok {
			for i := range outer.Fields().Len() {
				if outer.Fields().Get(i).Message() == entry {
					scopes = append(scopes, outer.Fields().Get(i))
				}
			}
		}
	}
	type featured interface {
		GetFeatures() *descriptorpb.FeatureSet
	}
	for _, scope := range append(scopes, desc.ParentFile()) {
		if options, ok := scope.Options().(featured); ok {
			if setting := options.GetFeatures().GetUtf8Validation(); setting != 0 {
				return setting == descriptorpb.FeatureSet_VERIFY
			}
		}
	}
	return true
}

// markRequired sets HasRequired, and assigns a bit to each field that Check must find in a complete message.
func (c *compiler) markRequired() {
	for changed := true; changed; {
		changed = false
		for _, t := range slices.Backward(c.fresh) {
			if !t.HasRequired && slices.ContainsFunc(t.Fields, func(f *Field) bool {
				return f.Required || f.Message != nil && f.Message.HasRequired
			}) {
				t.HasRequired, changed = true, true
			}
		}
	}
	for _, t := range c.fresh {
		const never = 1 << 63 // no field gets this bit, so Check never calls such a message complete
		bit := uint64(1)
		for _, f := range t.Fields {
			// An entry without its value stands for an empty message.
			needed := t.Desc.IsMapEntry() && f.Message != nil && f.Message.HasRequired
			if !needed && !f.Required {
				continue
			}
			t.required |= bit
			if bit != never {
				f.required, bit = bit, bit<<1
			}
		}
	}
}
