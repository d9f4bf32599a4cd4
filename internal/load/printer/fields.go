package printer

// This file prints fields, with the oneofs and extend blocks that hold them.

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/strs"
)

type fieldProto = descriptorpb.FieldDescriptorProto

func (p *Printer) isGroup(field *fieldProto) bool {
	return field.GetType() == descriptorpb.FieldDescriptorProto_TYPE_GROUP && !p.hasEdition()
}

// declaredBy returns the index of the message that a map or a group declares, or -1.
func (p *Printer) declaredBy(s scope, field *fieldProto) int {
	if !p.isGroup(field) && !strings.HasSuffix(field.GetTypeName(), "Entry") {
		return -1
	}
	return slices.IndexFunc(s.messages, func(m *descriptorpb.DescriptorProto) bool {
		isEntry := m.GetOptions().GetMapEntry() && len(m.Field) == 2
		return (isEntry || p.isGroup(field)) && field.GetTypeName() == "."+string(s.nameOf(m))
	})
}

func inOneof(field *fieldProto) bool { return field.OneofIndex != nil && !field.GetProto3Optional() }

// fields returns an item for each oneof of a message, and for each field outside those.
func (p *Printer) fields(s scope, m *descriptorpb.DescriptorProto) (items []item) {
	for from, to := 0, 0; from < len(m.Field); from = to {
		first := m.Field[from]
		to = from + 1
		if !inOneof(first) {
			at := s.at.child(messageField, from)
			items = append(items, item{at: p.at(at), nested: p.declaredBy(s, first) + 1, print: func() { p.field(s, at, first) }})
			continue
		}
		for to < len(m.Field) && inOneof(m.Field[to]) && m.Field[to].GetOneofIndex() == first.GetOneofIndex() {
			to++
		}
		items = append(items, p.oneof(s, m, from, to))
	}
	return items
}

// oneof returns the item for the oneof of a range of fields.
func (p *Printer) oneof(s scope, m *descriptorpb.DescriptorProto, from, to int) item {
	index := int(m.Field[from].GetOneofIndex())
	oneof, at := m.OneofDecl[index], s.at.child(messageOneof, index)
	it := item{at: p.at(at)}
	for _, field := range m.Field[from:to] {
		if it.nested == 0 {
			it.nested = p.declaredBy(s, field) + 1
		}
	}
	it.print = func() {
		p.block(it.at, "oneof "+oneof.GetName(), func() {
			p.optionStatements(s.name, at.child(oneofOptions), oneof.Options)
			for i := from; i < to; i++ {
				p.field(s, s.at.child(messageField, i), m.Field[i])
			}
		})
	}
	return it
}

func (p *Printer) extensions(s scope) (items []item) {
	// A group starts a new block, since other messages may have to come before its own.
	continues := func(i int) bool {
		return s.extensions[i].GetExtendee() == s.extensions[i-1].GetExtendee() && !p.isGroup(s.extensions[i])
	}
	p.statements(s.extensionsAt, len(s.extensions), continues, func(at *location, from, to int) {
		items = append(items, item{at: at, nested: p.declaredBy(s, s.extensions[from]) + 1, print: func() { p.extend(s, at, from, to) }})
	})
	return items
}

func (p *Printer) extend(s scope, at *location, from, to int) {
	p.block(at, "extend "+p.symbols.typeName(s.name, s.extensions[from].GetExtendee()), func() {
		for i := from; i < to; i++ {
			p.field(s, s.extensionsAt.child(i), s.extensions[i])
		}
	})
}

func (p *Printer) field(s scope, at sourcePath, field *fieldProto) {
	rest := fmt.Sprintf(" = %d%s", field.GetNumber(), p.optionList(s.name, pseudoOptions(field), field.Options))
	switch i := p.declaredBy(s, field); {
	case i < 0:
		p.statement(p.at(at), "%s%s %s%s", p.label(field), p.typeOf(s, field), field.GetName(), rest)
	case p.isGroup(field):
		p.messageBlock(s, i, p.label(field)+"group "+s.messages[i].GetName()+rest)
	default:
		entry := s.enter(i)
		p.statement(p.at(at), "map<%s, %s> %s%s", p.typeOf(entry, entry.fields[0]), p.typeOf(entry, entry.fields[1]), field.GetName(), rest)
	}
}

func (p *Printer) label(field *fieldProto) string {
	isProto2 := !p.hasEdition() && p.file.GetSyntax() != "proto3"
	switch {
	case field.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_REPEATED:
		return "repeated "
	case field.GetProto3Optional():
		return "optional "
	case !isProto2 || inOneof(field):
		return ""
	case field.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_REQUIRED:
		return "required "
	}
	return "optional "
}

func (p *Printer) typeOf(s scope, field *fieldProto) string {
	if field.GetTypeName() != "" {
		return p.symbols.typeName(s.name, field.GetTypeName())
	}
	return protoreflect.Kind(field.GetType()).String()
}

// pseudoOptions returns the settings that are written as options, but are not among a field's Options.
func pseudoOptions(field *fieldProto) (settings []string) {
	if field.DefaultValue != nil {
		value := field.GetDefaultValue()
		switch field.GetType() {
		case descriptorpb.FieldDescriptorProto_TYPE_STRING:
			value = strs.Quote(value)
		case descriptorpb.FieldDescriptorProto_TYPE_BYTES:
			value = `"` + value + `"` // the descriptor has it with escapes
		}
		settings = append(settings, "default = "+value)
	}
	if field.JsonName != nil && field.Extendee == nil && field.GetJsonName() != jsonName(field.GetName()) {
		settings = append(settings, "json_name = "+strs.Quote(field.GetJsonName()))
	}
	return settings
}

// jsonName returns the JSON name that protoc gives a field.
func jsonName(name string) string {
	parts := strings.Split(name, "_")
	for i, part := range parts {
		if i > 0 && part != "" {
			parts[i] = strings.ToUpper(part[:1]) + part[1:]
		}
	}
	return strings.Join(parts, "")
}
