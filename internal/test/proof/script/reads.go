package script

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/test/proof/model"
)

func (op *Op) answers(answer string) bool {
	op.Answer = answer
	return true
}

func getField(_ *generator, op *Op, m *model.Message) bool {
	return op.answers(m.Get(op.Field).String())
}

func whole(_ *generator, op *Op, m *model.Message) bool { return op.answers(m.String()) }

var readRules = []rule{
	{GetField, 4, either, creating, anyField, getField},
	{GetBytes, 2, either, creating, oneString, getField},
	{GetElement, 5, either, existing, repeated, func(g *generator, op *Op, m *model.Message) bool {
		f := m.Get(op.Field)
		return len(f.Values) > 0 && op.answers(f.Values[op.choose(g, f)].Dump(model.Element(op.Field)))
	}},
	{HasField, 2, either, creating, func(fd protoreflect.FieldDescriptor) bool { return !repeated(fd) },
		func(_ *generator, op *Op, m *model.Message) bool {
			return op.answers(strconv.FormatBool(m.Has(op.Field)))
		}},
	{Count, 2, either, creating, repeated, func(_ *generator, op *Op, m *model.Message) bool {
		return op.answers(strconv.Itoa(len(m.Get(op.Field).Values)))
	}},
	{AllFields, 1, either, direct, nil, whole},
	{WhichOneof, 2, either, direct, inOneof, func(_ *generator, op *Op, m *model.Message) bool {
		if fd := m.Which(op.Field.ContainingOneof()); fd != nil {
			return op.answers(string(fd.Name()))
		}
		return true
	}},
	{UnknownFields, 1, either, direct, nil, func(_ *generator, op *Op, m *model.Message) bool {
		return op.answers((&model.Message{Unknown: m.Unknown}).String())
	}},
	{Missing, 1, either, direct, nil, func(g *generator, op *Op, m *model.Message) bool {
		paths := strings.Join(m.Missing(), " ")
		if g.Java && strings.Contains(paths, "map_") {
			return false // Java names an entry by its position, and dynpb by its key
		}
		return op.answers(paths)
	}},
	{Equals, 5, message, direct, nil, func(g *generator, op *Op, m *model.Message) bool {
		other := g.argument(op, m.Desc)
		if other == nil {
			return false
		}
		same := m.String() == other.String()
		if same && !bytes.Equal(m.Encode(), other.Encode()) {
			return false // only the spelling of unknown fields differs, which Java does not keep
		}
		return op.answers(strconv.FormatBool(same))
	}},
	{Size, 3, message, direct, nil, func(g *generator, op *Op, m *model.Message) bool {
		if g.Java && len(m.Missing()) > 0 {
			return false // Java cannot size a map whose value lacks a required field
		}
		return !m.HasUnknown() && op.answers(strconv.Itoa(len(m.Encode())))
	}},
	{WriteTo, 4, message, direct, nil, whole},
	{ToString, 4, message, direct, nil, func(g *generator, op *Op, m *model.Message) bool {
		if g.Java && m.Contains(holdsUndeclaredNumber) {
			return false // Java's text parser refuses it, even for an open enum
		}
		return !m.HasUnknown() && whole(g, op, m)
	}},
}

func holdsUndeclaredNumber(m *model.Message) bool {
	return slices.ContainsFunc(m.Fields, func(f *model.Field) bool {
		enum := model.Element(f.Desc).Enum()
		return enum != nil && slices.ContainsFunc(f.Values, func(v model.Value) bool {
			return enum.Values().ByNumber(protoreflect.EnumNumber(v.Bits)) == nil
		})
	})
}
