package library

import (
	"math/rand/v2"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
)

// An assignment is one step in building a message: a scalar, an element or an entry, or a
// message with the steps that fill it.
type assignment struct {
	field protoreflect.FieldDescriptor
	// name is the field's, boxed as a string constant in a program is.
	name          any
	isList, isMap bool
	key           string
	value         protoreflect.Value
	inner         []assignment
}

// assignments returns the steps that build m, with its fields in a random order.
func assignments(m protoreflect.Message, random *rand.Rand) (steps []assignment) {
	fields := fieldsOf(m)
	random.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	for _, field := range fields {
		add := func(key string, kind protoreflect.Kind, v protoreflect.Value) {
			step := assignment{field, string(field.Name()), field.IsList(), field.IsMap(), key, v, nil}
			if isMessage(kind) {
				step.inner = assignments(v.Message(), random)
			}
			steps = append(steps, step)
		}
		switch v := m.Get(field); {
		case field.IsMap():
			for _, key := range presentKeys {
				add(key, protoreflect.StringKind, v.Map().Get(protoreflect.ValueOfString(key).MapKey()))
			}
		case field.IsList():
			for i := range v.List().Len() {
				add("", field.Kind(), v.List().Get(i))
			}
		default:
			add("", field.Kind(), v)
		}
	}
	return steps
}

// fillBuilder boxes each value as it goes, as a program with typed variables does.
func fillBuilder(b *dynamic.Builder, steps []assignment) {
	for i := range steps {
		switch s := &steps[i]; {
		case s.isMap:
			b.SetField(dynamic.At(s.name, s.key), s.value.String())
		case s.inner != nil && s.isList:
			fillBuilder(b.AddFieldBuilder(s.name), s.inner)
		case s.inner != nil:
			fillBuilder(b.FieldBuilder(s.name), s.inner)
		case s.isList:
			b.AddRepeatedField(s.name, s.value.Interface())
		default:
			b.SetField(s.name, s.value.Interface())
		}
	}
}

func fillDynamic(m protoreflect.Message, steps []assignment) {
	for i := range steps {
		switch s := &steps[i]; {
		case s.isMap:
			m.Mutable(s.field).Map().Set(protoreflect.ValueOfString(s.key).MapKey(), s.value)
		case s.inner != nil && s.isList:
			fillDynamic(m.Mutable(s.field).List().AppendMutable().Message(), s.inner)
		case s.inner != nil:
			fillDynamic(m.Mutable(s.field).Message(), s.inner)
		case s.isList:
			m.Mutable(s.field).List().Append(s.value)
		default:
			m.Set(s.field, s.value)
		}
	}
}

// builds is the contest of making a message by the steps, and encoding it.
func (in *input) builds(steps []assignment) contest {
	desc := in.typ.Descriptor()
	ours := func(a *answer) error {
		b := in.typ.NewBuilder()
		fillBuilder(b, steps)
		return encode(b, a)
	}
	theirs := func(a *answer) (err error) {
		msg := dynamicpb.NewMessage(desc)
		fillDynamic(msg, steps)
		a.output, err = proto.Marshal(msg)
		return err
	}
	return contest{ours, []side{theirs}, in.sameMessage(desc, nil)}
}

// buildWhole makes all of a small sample.
func buildWhole(in *input) (contest, error) {
	m, err := in.unmarshal(in.typ.Descriptor(), in.data)
	if err != nil {
		return contest{}, err
	}
	return in.builds(assignments(m, rand.New(rand.NewPCG(1, 2)))), nil
}

// putEntries fills the map of an empty message, with keys in no order.
func putEntries(in *input) (contest, error) {
	const entries = 20
	field := newRoute(in.typ.Descriptor(), in.field)[0]
	var steps []assignment
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(entries) {
		value := protoreflect.ValueOfString(NthText(n))
		steps = append(steps, assignment{field: field, name: in.field, isMap: true, key: "label-" + strconv.Itoa(n), value: value})
	}
	return in.builds(steps), nil
}
