package library

import (
	"buf.build/go/hyperpb"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

// readEach reads the sample's field in every element. Neither side copies the input.
// hyperpb reuses its memory, and runs both as compiled and as recompiled with a
// profile of this very input.
func readEach(in *input) (contest, error) {
	route := newRoute(in.typ.Descriptor(), in.field)
	path := route.path(every)
	ours := func(a *answer) error {
		msg, err := in.typ.Decode(dynamic.Binary, in.data, dynamic.Lend())
		if err != nil {
			return err
		}
		for match, err := range msg.Select(path) {
			if err != nil {
				return err
			}
			if err := a.ours(match.Value); err != nil {
				return err
			}
		}
		return nil
	}

	theirs := func(typ *hyperpb.MessageType, options ...hyperpb.UnmarshalOption) side {
		shared := new(hyperpb.Shared)
		options = append(options, hyperpb.WithAllowAlias(true))
		return func(a *answer) error {
			defer shared.Free()
			msg := shared.NewMessage(typ)
			if err := msg.Unmarshal(in.data, options...); err != nil {
				return err
			}
			route.readEach(msg, a)
			return nil
		}
	}
	plain := hyperpb.CompileMessageDescriptor(in.typ.Descriptor(), hyperpb.WithExtensionsFromFiles(in.files))
	profile := plain.NewProfile()
	if err := theirs(plain, hyperpb.WithRecordProfile(profile, 1))(new(answer)); err != nil {
		return contest{}, err
	}
	return contest{ours, []side{theirs(plain), theirs(plain.Recompile(profile))}, sameValues}, nil
}

func (r route) readEach(m protoreflect.Message, a *answer) {
	field, rest := r[0], r[1:]
	switch v := m.Get(field); {
	case len(rest) == 0 && field.IsList():
		a.theirs(field.Kind(), v.List().Get(0))
	case len(rest) == 0:
		a.theirs(field.Kind(), v)
	case field.IsList():
		list := v.List()
		for i := range list.Len() {
			rest.readEach(list.Get(i).Message(), a)
		}
	default:
		rest.readEach(v.Message(), a)
	}
}

// visitAll takes out every scalar that is set, in lists, map values and extensions
// too. Both sides copy the input.
func visitAll(in *input) (contest, error) {
	ours := func(a *answer) error {
		msg, err := in.typ.Decode(dynamic.Binary, in.data)
		if err != nil {
			return err
		}
		for place := range inspect.Walk(msg) {
			if v := place.Value(); !v.IsList() && !v.IsMap() && !isMessage(v.Kind()) {
				if err := a.ours(v); err != nil {
					return err
				}
			}
		}
		return nil
	}
	theirs := func(a *answer) error {
		msg, err := in.unmarshal(in.typ.Descriptor(), in.data)
		if err == nil {
			visit(msg, a)
		}
		return err
	}
	return contest{ours, []side{theirs}, sameValues}, nil
}

func visit(m protoreflect.Message, a *answer) {
	m.Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		switch {
		case field.IsList():
			list, kind := v.List(), field.Kind()
			for i := range list.Len() {
				visitValue(kind, list.Get(i), a)
			}
		case field.IsMap():
			kind := field.MapValue().Kind()
			v.Map().Range(func(_ protoreflect.MapKey, v protoreflect.Value) bool {
				visitValue(kind, v, a)
				return true
			})
		default:
			visitValue(field.Kind(), v, a)
		}
		return true
	})
}

func visitValue(kind protoreflect.Kind, v protoreflect.Value, a *answer) {
	if isMessage(kind) {
		visit(v.Message(), a)
	} else {
		a.theirs(kind, v)
	}
}

func isMessage(kind protoreflect.Kind) bool {
	return kind == protoreflect.MessageKind || kind == protoreflect.GroupKind
}
