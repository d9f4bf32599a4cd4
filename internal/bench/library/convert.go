package library

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
)

// convertByName moves a decoded message to a version of its schema in which the fields of every message
// have exchanged their numbers. That is the worst case for dynpb, since it can copy no message whole.
func convertByName(in *input) (contest, error) {
	next, err := in.revised(reverseNumbers)
	if err != nil {
		return contest{}, err
	}
	ourSource, err := in.typ.Decode(dynamic.Binary, in.data)
	if err != nil {
		return contest{}, err
	}
	theirSource, err := in.unmarshal(in.typ.Descriptor(), in.data)
	ours := func(a *answer) error {
		m, err := next.typ.Convert(ourSource)
		if err == nil && a.thorough {
			a.output, err = m.Encode(dynamic.Binary)
		}
		return err
	}
	c := copier{types: next.types, fields: map[protoreflect.FieldDescriptor]protoreflect.FieldDescriptor{}}
	theirs := func(a *answer) (err error) {
		m := dynamicpb.NewMessage(next.typ.Descriptor())
		c.copy(m, theirSource)
		if a.thorough {
			a.output, err = proto.Marshal(m)
		}
		return err
	}
	return contest{ours, []side{theirs}, next.sameMessage(next.typ.Descriptor(), nil)}, err
}

// revised returns the input's type in a copy of its schema, after a call of change for each top-level message.
func (in *input) revised(change func(*descriptorpb.DescriptorProto)) (*input, error) {
	var set descriptorpb.FileDescriptorSet
	for file := range in.files.RangeFiles {
		copied := protodesc.ToFileDescriptorProto(file)
		if !strings.HasPrefix(file.Path(), "google/protobuf/") {
			for _, m := range copied.GetMessageType() {
				change(m)
			}
		}
		set.File = append(set.File, copied)
	}
	files, err := protodesc.NewFiles(&set)
	if err != nil {
		return nil, err
	}
	typ, err := dynamic.NewResolver(slices.Collect(files.RangeFiles)...).Type(in.message)
	return &input{typ: typ, types: dynamicpb.NewTypes(files)}, err
}

func reverseNumbers(m *descriptorpb.DescriptorProto) {
	if m.GetOptions().GetMapEntry() {
		return
	}
	for fields := m.GetField(); len(fields) > 1; fields = fields[1 : len(fields)-1] {
		first, last := fields[0], fields[len(fields)-1]
		first.Number, last.Number = last.Number, first.Number
	}
	for _, nested := range m.GetNestedType() {
		reverseNumbers(nested)
	}
}

// copier is the peer. It looks each field up only once, shares strings and bytes, and checks nothing.
type copier struct {
	types  *dynamicpb.Types
	fields map[protoreflect.FieldDescriptor]protoreflect.FieldDescriptor
}

func (c copier) counterpart(in protoreflect.Message, f protoreflect.FieldDescriptor) protoreflect.FieldDescriptor {
	g, ok := c.fields[f]
	if ok {
		return g
	}
	g = in.Descriptor().Fields().ByName(f.Name())
	if extension, err := c.types.FindExtensionByName(f.FullName()); err == nil {
		g = extension.TypeDescriptor()
	}
	c.fields[f] = g
	return g
}

func (c copier) copy(to, from protoreflect.Message) {
	for f, v := range from.Range {
		switch g := c.counterpart(to, f); {
		case f.IsMap():
			entries := to.Mutable(g).Map()
			for key, value := range v.Map().Range {
				if f.MapValue().Message() != nil {
					c.copy(entries.Mutable(key).Message(), value.Message())
				} else {
					entries.Set(key, value)
				}
			}
		case f.IsList():
			list := to.Mutable(g).List()
			for i := range v.List().Len() {
				if element := v.List().Get(i); f.Message() != nil {
					c.copy(list.AppendMutable().Message(), element.Message())
				} else {
					list.Append(element)
				}
			}
		case f.Message() != nil:
			c.copy(to.Mutable(g).Message(), v.Message())
		default:
			to.Set(g, v)
		}
	}
}
