package script

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/test/proof/model"
)

func anyField(protoreflect.FieldDescriptor) bool { return true }

func repeated(fd protoreflect.FieldDescriptor) bool { return fd.IsList() || fd.IsMap() }

func inOneof(fd protoreflect.FieldDescriptor) bool {
	return fd.ContainingOneof() != nil && !fd.ContainingOneof().IsSynthetic()
}

func oneString(fd protoreflect.FieldDescriptor) bool {
	return fd.Kind() == protoreflect.StringKind && !fd.IsList() && !fd.IsExtension()
}

func oneMessage(fd protoreflect.FieldDescriptor) bool { return holdsMessages(fd) && !repeated(fd) }

func manyMessages(fd protoreflect.FieldDescriptor) bool { return holdsMessages(fd) && repeated(fd) }

func messageList(fd protoreflect.FieldDescriptor) bool { return holdsMessages(fd) && fd.IsList() }

var writeRules = []rule{
	{SetField, 14, writer, creating, anyField, (*generator).setField},
	{SetBytes, 4, writer, creating, oneString, (*generator).setField},
	{ClearField, 5, writer, existing, anyField, func(_ *generator, op *Op, m *model.Message) bool {
		m.Clear(op.Field)
		m.DropUnknown(op.Field)
		return true
	}},
	{AddRepeatedField, 10, writer, creating, repeated, func(g *generator, op *Op, m *model.Message) bool {
		if op.Field.IsList() && g.OneIn(2) {
			m.Add(op.Field, g.value(op))
		} else {
			g.addLiterals(op, m, 1+g.IntN(3))
		}
		return true
	}},
	{SetRepeatedField, 10, writer, existing, protoreflect.FieldDescriptor.IsList, func(g *generator, op *Op, m *model.Message) bool {
		f := m.Get(op.Field)
		if len(f.Values) == 0 {
			return false
		}
		f.Values[op.choose(g, f)] = g.value(op)
		return true
	}},
	{Insert, 5, writer, creating, protoreflect.FieldDescriptor.IsList, func(g *generator, op *Op, m *model.Message) bool {
		op.Index = g.IntN(len(m.Get(op.Field).Values) + 1)
		m.Insert(op.Field, op.Index, g.value(op))
		return true
	}},
	{Remove, 10, writer, existing, repeated, func(g *generator, op *Op, m *model.Message) bool {
		if !m.Has(op.Field) {
			return false
		}
		m.Remove(op.Field, op.choose(g, m.Get(op.Field)))
		return true
	}},
	{Put, 8, writer, creating, protoreflect.FieldDescriptor.IsMap, func(g *generator, op *Op, m *model.Message) bool {
		op.Key = g.Key(op.Field)
		m.Put(op.Field, op.Key, g.value(op))
		return true
	}},
	{ClearOneof, 3, writer, direct, inOneof, func(_ *generator, op *Op, m *model.Message) bool {
		members := op.Field.ContainingOneof().Fields()
		for i := range members.Len() {
			m.Clear(members.Get(i))
			m.DropUnknown(members.Get(i))
		}
		return true
	}},
	{MergeFrom, 6, writer, direct, nil, func(g *generator, op *Op, m *model.Message) bool {
		from := g.argument(op, m.Desc)
		if from == nil || !g.merges(m, from) {
			return false
		}
		m.Merge(from)
		return true
	}},
	{MergeField, 4, writer, creating, oneMessage, func(g *generator, op *Op, m *model.Message) bool {
		from := g.literal(op).Message
		if !g.opens(op.Field) || !g.merges(m, from) {
			return false
		}
		m.Child(op.Field).Merge(from)
		return true
	}},
	{MergeBytes, 4, writer, direct, nil, func(g *generator, op *Op, m *model.Message) bool {
		op.Data = g.Bytes(g.Message(m.Desc, g.IntN(2)))
		return m.MergeBytes(op.Data) == nil
	}},
	{MergeDelimited, 1, writer, direct, nil, func(g *generator, op *Op, m *model.Message) bool {
		data := g.Bytes(g.Message(m.Desc, 0))
		op.Data = protowire.AppendBytes(nil, data)
		return m.MergeBytes(data) == nil
	}},
	{SetUnknownFields, 1, writer, direct, nil, func(g *generator, op *Op, m *model.Message) bool {
		for range g.IntN(3) {
			op.Data = append(op.Data, g.Unknown()...)
		}
		m.Unknown = op.Data
		return true
	}},
	{MergeUnknownFields, 1, writer, direct, nil, func(g *generator, op *Op, m *model.Message) bool {
		op.Data = g.Unknown()
		m.Unknown = slices.Concat(m.Unknown, op.Data)
		return true
	}},
	{Clear, 1, writer, direct, nil, func(_ *generator, _ *Op, m *model.Message) bool {
		m.Fields, m.Unknown = nil, nil
		return true
	}},
}

// merges reports whether a script may merge from into m. Java throws when it
// merges two values of an extension and the result lacks a required field.
func (g *generator) merges(m, from *model.Message) bool {
	extended := from.Contains(func(sub *model.Message) bool {
		return slices.ContainsFunc(sub.Fields, func(f *model.Field) bool { return f.Desc.IsExtension() && oneMessage(f.Desc) })
	})
	return !g.Java || !extended || len(m.Missing())+len(from.Missing()) == 0
}

func (g *generator) setField(op *Op, m *model.Message) bool {
	if repeated(op.Field) {
		m.Clear(op.Field)
		g.addLiterals(op, m, g.IntN(4))
	} else {
		m.Set(op.Field, g.value(op))
	}
	m.DropUnknown(op.Field)
	return true
}

func (g *generator) addLiterals(op *Op, m *model.Message, n int) {
	for range n {
		if op.Field.IsList() {
			m.Add(op.Field, g.literal(op))
			continue
		}
		key := g.Key(op.Field)
		op.Keys = append(op.Keys, key)
		m.Put(op.Field, key, g.literal(op))
	}
}

var registerRules = []rule{
	{FieldBuilder, 10, writer, creating, oneMessage, func(g *generator, op *Op, m *model.Message) bool {
		return g.opens(op.Field) && g.addChild(op, m.Child(op.Field))
	}},
	{ElementBuilder, 20, writer, existing, manyMessages, func(g *generator, op *Op, m *model.Message) bool {
		f := m.Get(op.Field)
		return g.opens(op.Field) && len(f.Values) > 0 && g.addChild(op, f.Values[op.choose(g, f)].Message)
	}},
	{AddBuilder, 8, writer, creating, messageList, func(g *generator, op *Op, m *model.Message) bool {
		op.Index = len(m.Get(op.Field).Values)
		return g.insertBuilder(op, m)
	}},
	{InsertBuilder, 5, writer, creating, messageList, func(g *generator, op *Op, m *model.Message) bool {
		op.Index = g.IntN(len(m.Get(op.Field).Values) + 1)
		return g.insertBuilder(op, m)
	}},
	{NewBuilder, 1, either, direct, nil, func(g *generator, _ *Op, m *model.Message) bool {
		return g.addRoot(model.New(m.Desc), false)
	}},
	{NewBuilderForField, 1, builder, direct, oneMessage, func(g *generator, op *Op, _ *model.Message) bool {
		return g.opens(op.Field) && g.addRoot(model.New(op.Field.Message()), false)
	}},
	{DefaultInstance, 1, either, direct, nil, func(g *generator, _ *Op, m *model.Message) bool {
		return g.addRoot(model.New(m.Desc), true)
	}},
	{Clone, 2, builder, direct, nil, func(g *generator, _ *Op, m *model.Message) bool {
		return g.addRoot(m.Clone(), false)
	}},
	{ToBuilder, 6, message, direct, nil, func(g *generator, _ *Op, m *model.Message) bool {
		return g.addRoot(m.Clone(), false)
	}},
	{Build, 2, builder, direct, nil, func(g *generator, op *Op, m *model.Message) bool {
		return g.addComplete(op, m.Clone())
	}},
	{BuildPartial, 3, builder, direct, nil, func(g *generator, _ *Op, m *model.Message) bool {
		return g.addRoot(m.Clone(), true)
	}},
	{ParseFrom, 1, either, direct, nil, func(g *generator, op *Op, m *model.Message) bool {
		op.Data = g.Bytes(g.Message(m.Desc, 1))
		return g.addComplete(op, decode(m.Desc, op.Data))
	}},
	{ParsePartial, 1, either, direct, nil, func(g *generator, op *Op, m *model.Message) bool {
		op.Data = g.Bytes(g.Message(m.Desc, 1))
		return g.addRoot(decode(m.Desc, op.Data), true)
	}},
	{ParseDelimited, 1, either, direct, nil, func(g *generator, op *Op, m *model.Message) bool {
		data := g.Bytes(g.Message(m.Desc, 0))
		op.Data = protowire.AppendBytes(nil, data)
		return g.addComplete(op, decode(m.Desc, data))
	}},
}

func (g *generator) insertBuilder(op *Op, m *model.Message) bool {
	if !g.opens(op.Field) {
		return false
	}
	child := model.Default(op.Field)
	m.Insert(op.Field, op.Index, child)
	return g.addChild(op, child.Message)
}

func (g *generator) addComplete(op *Op, m *model.Message) bool {
	if len(m.Missing()) > 0 {
		op.Answer = Refused
		return true
	}
	return g.addRoot(m, true)
}
