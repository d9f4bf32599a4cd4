package library

import (
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
)

// edit is dynpb's side of each row that decodes, sets and encodes.
func (in *input) edit(path string, options ...dynamic.Option) side {
	return func(a *answer) error {
		msg, err := in.typ.Decode(dynamic.Binary, in.data, options...)
		if err != nil {
			return err
		}
		return encode(msg.ToBuilder().SetField(path, in.value), a)
	}
}

func encode(b *dynamic.Builder, a *answer) error {
	msg, err := b.Build()
	if err == nil {
		a.output, err = msg.Encode(dynamic.Binary)
	}
	return err
}

// middle returns the path to the sample's field, through the middle of each list.
func (in *input) middle() (string, error) {
	root, err := in.unmarshal(in.typ.Descriptor(), in.data)
	if err != nil {
		return "", err
	}
	indexes := map[protoreflect.FieldDescriptor]string{}
	route := newRoute(in.typ.Descriptor(), in.field)
	route.descend(root, func(list protoreflect.FieldDescriptor, index int) { indexes[list] = strconv.Itoa(index) })
	return route.path(func(list protoreflect.FieldDescriptor) string { return indexes[list] }), nil
}

// descend returns the message that holds the route's last field, for writing. It takes
// the middle element of each list, and tells chosen.
func (r route) descend(m protoreflect.Message, chosen func(list protoreflect.FieldDescriptor, index int)) protoreflect.Message {
	for _, field := range r[:len(r)-1] {
		if v := m.Mutable(field); field.IsList() {
			index := v.List().Len() / 2
			chosen(field, index)
			m = v.List().Get(index).Message()
		} else {
			m = v.Message()
		}
	}
	return m
}

// holder is descend for a caller that need not know the way.
func (r route) holder(m protoreflect.Message) (protoreflect.Message, protoreflect.FieldDescriptor) {
	return r.descend(m, func(protoreflect.FieldDescriptor, int) {}), r[len(r)-1]
}

// setOneVT edits one element. Neither side copies the input.
func setOneVT(in *input) (contest, error) {
	theirs := func(a *answer) (err error) {
		msg := in.generated.New()
		if err := msg.UnmarshalVTUnsafe(in.data); err != nil {
			return err
		}
		in.generated.SetOne(msg)
		a.output, err = msg.MarshalVT()
		return err
	}
	path, err := in.middle()
	return contest{in.edit(path, dynamic.Lend()), []side{theirs}, in.sameMessage(in.typ.Descriptor(), in.data)}, err
}

// setOneDynamic edits one element. Both sides copy the input.
func setOneDynamic(in *input) (contest, error) {
	desc := in.typ.Descriptor()
	route, value := newRoute(desc, in.field), protoreflect.ValueOf(in.value)
	theirs := func(a *answer) error {
		msg, err := in.unmarshal(desc, in.data)
		if err != nil {
			return err
		}
		if holder, field := route.holder(msg); field.IsList() {
			holder.Mutable(field).List().Set(0, value)
		} else {
			holder.Set(field, value)
		}
		a.output, err = proto.Marshal(msg)
		return err
	}
	path, err := in.middle()
	return contest{in.edit(path), []side{theirs}, in.sameMessage(desc, in.data)}, err
}

// editGenerated is the side of generated code in each row that sets many elements.
func (in *input) editGenerated(edit func(Message)) side {
	return func(a *answer) (err error) {
		msg := in.generated.New()
		if err := proto.Unmarshal(in.data, msg); err != nil {
			return err
		}
		edit(msg)
		a.output, err = proto.Marshal(msg)
		return err
	}
}

// setAll gives every element the same value. Both sides copy the input.
func setAll(in *input) (contest, error) {
	desc := in.typ.Descriptor()
	ours := in.edit(newRoute(desc, in.field).path(every))
	return contest{ours, []side{in.editGenerated(in.generated.SetAll)}, in.sameMessage(desc, in.data)}, nil
}

// setEach gives each element its own value, which takes a write for each. Both sides
// copy the input.
func setEach(in *input) (contest, error) {
	desc := in.typ.Descriptor()
	path := newRoute(desc, in.field).path(every)
	_, isText := in.value.(string)
	ours := func(a *answer) error {
		msg, err := in.typ.Decode(dynamic.Binary, in.data)
		if err != nil {
			return err
		}
		b, n := msg.ToBuilder(), 0
		for match, err := range b.Select(path) {
			switch {
			case err != nil:
				return err
			case isText:
				b.SetField(match, NthText(n))
			default:
				b.SetField(match, n)
			}
			n++
		}
		return encode(b, a)
	}
	return contest{ours, []side{in.editGenerated(in.generated.SetEach)}, in.sameMessage(desc, in.data)}, nil
}

// updateEach does the work of setEach in one write.
func updateEach(in *input) (contest, error) {
	c, err := setEach(in)
	path := newRoute(in.typ.Descriptor(), in.field).path(every)
	_, isText := in.value.(string)
	c.ours = func(a *answer) error {
		msg, err := in.typ.Decode(dynamic.Binary, in.data)
		if err != nil {
			return err
		}
		n := -1
		return encode(msg.ToBuilder().Update(path, func(dynamic.Match) (any, error) {
			n++
			if isText {
				return NthText(n), nil
			}
			return n, nil
		}), a)
	}
	return c, err
}

// buildSmall makes the sample's small message. dynpb names each field by a string, as
// its users do, while dynamicpb is handed descriptors and ready values.
func buildSmall(in *input) (contest, error) {
	typ, err := in.typ.Resolver().Type(in.small)
	if err != nil {
		return contest{}, err
	}
	ours := func(a *answer) error {
		b := typ.NewBuilder()
		for _, s := range in.settings {
			if list, ok := s.value.([]any); ok {
				b.AddRepeatedField(s.field, list...)
			} else {
				b.SetField(s.field, s.value)
			}
		}
		return encode(b, a)
	}

	desc := typ.Descriptor()
	routes, values := make([]route, len(in.settings)), make([][]protoreflect.Value, len(in.settings))
	for i, s := range in.settings {
		routes[i] = newRoute(desc, s.field)
		list, ok := s.value.([]any)
		if !ok {
			list = []any{s.value}
		}
		for _, v := range list {
			values[i] = append(values[i], protoreflect.ValueOf(v))
		}
	}
	theirs := func(a *answer) (err error) {
		msg := dynamicpb.NewMessage(desc)
		for i, route := range routes {
			holder, field := route.holder(msg)
			if !field.IsList() {
				holder.Set(field, values[i][0])
				continue
			}
			list := holder.Mutable(field).List()
			for _, v := range values[i] {
				list.Append(v)
			}
		}
		a.output, err = proto.MarshalOptions{Deterministic: true}.Marshal(msg)
		return err
	}
	return contest{ours, []side{theirs}, in.sameMessage(desc, nil)}, nil
}
