package library

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
)

// This file has the calls that look something up in the schema.

func findType(p *pair) (contest, error) {
	name, types := p.typ.String(), p.typ.Resolver()
	return contest{func(a *answer) error {
		t, err := types.Type(name)
		if err == nil {
			a.text(string(t.Descriptor().FullName()))
		}
		return err
	}, []side{func(a *answer) error {
		t, err := p.types.FindMessageByName(protoreflect.FullName(name))
		if err == nil {
			a.text(string(t.Descriptor().FullName()))
		}
		return err
	}}, sameValues}, nil
}

// readByText is given a dotted path as data. The peer splits it, and looks each name up.
func readByText(p *pair) (contest, error) {
	text := p.uses.nested
	return readsBeside(func(a *answer) error {
		path, err := p.typ.Path(text)
		if err != nil {
			return err
		}
		value, err := p.message.GetField(path)
		if err != nil {
			return err
		}
		return a.ours(value)
	}, func(a *answer) {
		var field protoreflect.FieldDescriptor
		value := protoreflect.ValueOfMessage(p.theirs)
		for name := range strings.SplitSeq(text, ".") {
			field = value.Message().Descriptor().Fields().ByName(protoreflect.Name(name))
			value = value.Message().Get(field)
		}
		a.theirs(field.Kind(), value)
	})
}

// readOption reads a built-in option, for which the peer has a generated getter.
func readOption(p *pair) (contest, error) {
	field, types := p.nested[1], p.typ.Resolver()
	return readsBeside(func(a *answer) error {
		secret, err := dynamic.GetOption[bool](types, field, "debug_redact")
		a.truth(secret)
		return err
	}, func(a *answer) { a.truth(isSecret(field)) })
}
