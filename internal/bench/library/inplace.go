package library

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
)

// This file has the writes to a generated message, beside the same through protoreflect by hand.

// inPlace is the contest of two ways to write to a generated message that each side holds.
func (in *input) inPlace(ours func(proto.Message) error, theirs func(protoreflect.Message)) (contest, error) {
	ourMessage, theirMessage := in.generated.New(), in.generated.New()
	err := proto.Unmarshal(in.data, ourMessage)
	proto.Merge(theirMessage, ourMessage)
	sideOf := func(m proto.Message, write func(proto.Message) error) side {
		return func(a *answer) (err error) {
			if err = write(m); err == nil && a.thorough {
				a.output, err = proto.Marshal(m)
			}
			return err
		}
	}
	theirSide := sideOf(theirMessage, func(m proto.Message) error { theirs(m.ProtoReflect()); return nil })
	return contest{sideOf(ourMessage, ours), []side{theirSide}, in.sameMessage(in.typ.Descriptor(), in.data)}, err
}

// editOne has the peer look its fields up by name, as code for any message must.
func editOne(in *input) (contest, error) {
	r := newRoute(in.typ.Descriptor(), in.uses.nested)
	outer, inner, value := r[0].Name(), r[1].Name(), valueOf(r[1], 1234, NewText)
	path, boxed := any(in.uses.nested), value.Interface()
	return in.inPlace(func(m proto.Message) error { return dynamic.Edit(m).SetField(path, boxed).Err() }, func(m protoreflect.Message) {
		m = m.Mutable(m.Descriptor().Fields().ByName(outer)).Message()
		m.Set(m.Descriptor().Fields().ByName(inner), value)
	})
}

// editAnywhere clears every field called name. Only the first time is there one to clear.
func editAnywhere(in *input) (contest, error) {
	return in.inPlace(func(m proto.Message) error { return dynamic.Edit(m).ClearField("..name").Err() }, clearNames)
}

func clearNames(m protoreflect.Message) {
	for field, value := range m.Range {
		switch {
		case field.Name() == "name":
			m.Clear(field)
		case field.IsMap() || field.Message() == nil: // the samples' maps hold strings
		case field.IsList():
			for i := range value.List().Len() {
				clearNames(value.List().Get(i).Message())
			}
		default:
			clearNames(value.Message())
		}
	}
}
