package library

import (
	"bytes"
	"context"
	"log/slog"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/dynamic"
)

// This file has the work on a generated message, beside the same through protoreflect by hand.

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

// setByHand has the peer look its fields up by name, as code for any message must.
func (in *input) setByHand() (path, value any, byHand func(protoreflect.Message)) {
	r := newRoute(in.typ.Descriptor(), in.uses.nested)
	outer, inner, theirs := r[0].Name(), r[1].Name(), valueOf(r[1], 1234, NewText)
	return in.uses.nested, theirs.Interface(), func(m protoreflect.Message) {
		m = m.Mutable(m.Descriptor().Fields().ByName(outer)).Message()
		m.Set(m.Descriptor().Fields().ByName(inner), theirs)
	}
}

func editOnce(in *input) (contest, error) {
	path, value, byHand := in.setByHand()
	return in.inPlace(func(m proto.Message) error { return dynamic.Edit(m).SetField(path, value).Err() }, byHand)
}

func editAgain(in *input) (contest, error) {
	path, value, byHand := in.setByHand()
	var b *dynamic.Builder
	return in.inPlace(func(m proto.Message) error {
		if b == nil {
			b = dynamic.Edit(m)
		}
		return b.SetField(path, value).Err()
	}, byHand)
}

func editEach(in *input) (contest, error) {
	r := newRoute(in.typ.Descriptor(), in.uses.element)
	path, value := any(r.path(every)), protoreflect.ValueOfString(NewText)
	return in.inPlace(func(m proto.Message) error { return dynamic.Edit(m).SetField(path, NewText).Err() }, func(m protoreflect.Message) {
		list := m.Mutable(m.Descriptor().Fields().ByName(r[0].Name())).List()
		for i := range list.Len() {
			element := list.Get(i).Message()
			element.Set(element.Descriptor().Fields().ByName(r[1].Name()), value)
		}
	})
}

func editAnywhere(in *input) (contest, error) {
	return in.clears("..name", func(field protoreflect.FieldDescriptor) bool { return field.Name() == "name" })
}

// editSecrets finds something only in an order. In the other samples, both sides look in vain.
func editSecrets(in *input) (contest, error) { return in.clears("..option(debug_redact)", isSecret) }

func isSecret(field protoreflect.FieldDescriptor) bool {
	options, _ := field.Options().(*descriptorpb.FieldOptions)
	return options.GetDebugRedact()
}

// clears is the contest of clearing some fields at every depth. Each side first puts back what it has cleared.
func (in *input) clears(path any, selects func(protoreflect.FieldDescriptor) bool) (contest, error) {
	restoring := func() func(protoreflect.Message) {
		var restores []func()
		return func(m protoreflect.Message) {
			if restores == nil {
				restores = []func(){}
				walk(m, selects, func(m protoreflect.Message, field protoreflect.FieldDescriptor) {
					value := m.Get(field)
					restores = append(restores, func() { m.Set(field, value) })
				})
			}
			for _, restore := range restores {
				restore()
			}
		}
	}
	ours, theirs := restoring(), restoring()
	c, err := in.inPlace(func(m proto.Message) error {
		ours(m.ProtoReflect())
		return dynamic.Edit(m).ClearField(path).Err()
	}, func(m protoreflect.Message) {
		theirs(m)
		walk(m, selects, protoreflect.Message.Clear)
	})
	c.same = in.sameMessage(in.typ.Descriptor(), nil)
	return c, err
}

// walk calls found for each set field that is selected, and goes into the other messages.
func walk(m protoreflect.Message, selects func(protoreflect.FieldDescriptor) bool, found func(protoreflect.Message, protoreflect.FieldDescriptor)) {
	for field, value := range m.Range {
		switch {
		case selects(field):
			found(m, field)
		case field.IsMap() || field.Message() == nil: // the samples' maps hold strings
		case field.IsList():
			for i := range value.List().Len() {
				walk(value.List().Get(i).Message(), selects, found)
			}
		default:
			walk(value.Message(), selects, found)
		}
	}
}

// logLine has slog write a generated message as JSON, with its secrets masked.
func logLine(in *input) (contest, error) {
	m := in.generated.New()
	sideOf := func(value func() any) side {
		var out bytes.Buffer
		handler := slog.NewJSONHandler(&out, nil)
		return func(a *answer) error {
			out.Reset()
			record := slog.NewRecord(time.Time{}, slog.LevelInfo, "call", 0)
			record.Add("request", value())
			err := handler.Handle(context.Background(), record)
			a.output = out.Bytes()
			return err
		}
	}
	ours, theirs := sideOf(func() any { return dynamic.Edit(m) }), sideOf(func() any { return masked(m.ProtoReflect()) })
	return contest{ours, []side{theirs}, sameJSON}, proto.Unmarshal(in.data, m)
}

// masked is a message's LogValue as one would write it on protoreflect.
func masked(m protoreflect.Message) map[string]any {
	out := map[string]any{}
	for field, value := range m.Range {
		if isSecret(field) {
			out[field.JSONName()] = "[REDACTED]"
		} else {
			out[field.JSONName()] = plainField(field, value, masked)
		}
	}
	return out
}

// fromGenerated has the peer go by way of the bytes.
func fromGenerated(in *input) (contest, error) {
	m := in.generated.New()
	ours := func(a *answer) error { return a.message(in.typ.From(m)) }
	theirs := func(a *answer) error {
		data, err := proto.Marshal(m)
		if err != nil {
			return err
		}
		return a.message(in.typ.Decode(dynamic.Binary, data))
	}
	return contest{ours, []side{theirs}, in.sameMessage(in.typ.Descriptor(), nil)}, proto.Unmarshal(in.data, m)
}

// ofGenerated has the peer make its copy with proto.Clone.
func ofGenerated(in *input) (contest, error) {
	m := in.generated.New()
	ours := func(a *answer) error { return a.message(dynamic.Of(m)) }
	theirs := func(a *answer) error { return a.reflected(proto.Clone(m)) }
	return contest{ours, []side{theirs}, in.sameMessage(in.typ.Descriptor(), nil)}, proto.Unmarshal(in.data, m)
}
