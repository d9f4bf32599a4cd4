package printer

// This file prints messages and enums.

import (
	"fmt"
	"math"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/strs"
)

// A scope is a file or a message, with the declarations that both can hold and their source paths.
type scope struct {
	name                              protoreflect.FullName
	at                                sourcePath
	messages                          []*descriptorpb.DescriptorProto
	enums                             []*descriptorpb.EnumDescriptorProto
	fields, extensions                []*fieldProto
	messagesAt, enumsAt, extensionsAt sourcePath
}

func (p *Printer) topScope() scope {
	return scope{
		name: protoreflect.FullName(p.file.GetPackage()), messages: p.file.MessageType, enums: p.file.EnumType, extensions: p.file.Extension,
		messagesAt: sourcePath{fileMessage}, enumsAt: sourcePath{fileEnum}, extensionsAt: sourcePath{fileExtension},
	}
}

// enter returns the scope of the message with an index.
func (s scope) enter(i int) scope {
	m, at := s.messages[i], s.messagesAt.child(i)
	return scope{
		name: s.nameOf(m), at: at, messages: m.NestedType, enums: m.EnumType, fields: m.Field, extensions: m.Extension,
		messagesAt: at.child(messageNested), enumsAt: at.child(messageEnum), extensionsAt: at.child(messageExtension),
	}
}

func (s scope) nameOf(declaration interface{ GetName() string }) protoreflect.FullName {
	return s.name.Append(protoreflect.Name(declaration.GetName()))
}

// messages leaves out the bodies of groups and the entries of maps, which their fields declare.
func (p *Printer) messages(s scope) (items []item) {
	ofField := map[int]bool{}
	for _, fields := range [][]*fieldProto{s.fields, s.extensions} {
		for _, field := range fields {
			ofField[p.declaredBy(s, field)] = true
		}
	}
	for i := range s.messages {
		if !ofField[i] {
			items = append(items, item{at: p.at(s.messagesAt.child(i)), nested: i + 1, print: func() { p.message(s, i) }})
		}
	}
	return items
}

func visibility(v descriptorpb.SymbolVisibility) string {
	switch v {
	case descriptorpb.SymbolVisibility_VISIBILITY_EXPORT:
		return "export "
	case descriptorpb.SymbolVisibility_VISIBILITY_LOCAL:
		return "local "
	}
	return ""
}

func (p *Printer) message(outer scope, i int) {
	m := outer.messages[i]
	p.messageBlock(outer, i, visibility(m.GetVisibility())+"message "+m.GetName())
}

func (p *Printer) messageBlock(outer scope, i int, head string) {
	m, s := outer.messages[i], outer.enter(i)
	last := int32(protowire.MaxValidNumber)
	if m.GetOptions().GetMessageSetWireFormat() {
		last = math.MaxInt32 - 1
	}
	var reserved []string
	for _, r := range m.ReservedRange {
		reserved = append(reserved, numberRange(r.GetStart(), r.GetEnd()-1, last))
	}
	p.block(p.at(s.at), head, func() {
		p.optionStatements(s.name, s.at.child(messageOptions), m.Options)
		p.inOrder(p.fields(s, m), p.extensionRanges(s, m, last),
			p.reserved(s.at.child(messageReserved), reserved), p.reservedNames(s.at.child(messageReservedName), m.ReservedName),
			p.messages(s), p.enums(s), p.extensions(s))
	})
}

// numberRange spells the numbers from first to last, where "max" stands for highest.
func numberRange(first, last, highest int32) string {
	switch last {
	case first:
		return fmt.Sprint(first)
	case highest:
		return fmt.Sprint(first, " to max")
	}
	return fmt.Sprint(first, " to ", last)
}

func (p *Printer) extensionRanges(s scope, m *descriptorpb.DescriptorProto, highest int32) (items []item) {
	ranges := m.ExtensionRange
	sameOptions := func(i int) bool { return proto.Equal(ranges[i].Options, ranges[i-1].Options) }
	p.statements(s.at.child(messageRange), len(ranges), sameOptions, func(at *location, from, to int) {
		var spelt []string
		for _, r := range ranges[from:to] {
			spelt = append(spelt, numberRange(r.GetStart(), r.GetEnd()-1, highest))
		}
		items = append(items, item{at: at, print: func() {
			p.statement(at, "extensions %s%s", strings.Join(spelt, ", "), p.optionList(s.name, nil, ranges[from].Options))
		}})
	})
	return items
}

func (p *Printer) reserved(list sourcePath, spelt []string) (items []item) {
	p.statements(list, len(spelt), func(int) bool { return true }, func(at *location, from, to int) {
		items = append(items, item{at: at, print: func() { p.statement(at, "reserved %s", strings.Join(spelt[from:to], ", ")) }})
	})
	return items
}

func (p *Printer) reservedNames(list sourcePath, names []string) []item {
	var spelt []string
	for _, name := range names {
		if !p.hasEdition() {
			name = strs.Quote(name)
		}
		spelt = append(spelt, name)
	}
	return p.reserved(list, spelt)
}

func (p *Printer) hasEdition() bool { return p.file.GetSyntax() == "editions" }

func (p *Printer) enums(s scope) (items []item) {
	for i := range s.enums {
		items = append(items, item{at: p.at(s.enumsAt.child(i)), print: func() { p.enum(s, i) }})
	}
	return items
}

func (p *Printer) enum(s scope, i int) {
	enum, at := s.enums[i], s.enumsAt.child(i)
	var (
		values   []item
		reserved []string
	)
	for j, value := range enum.Value {
		where := p.at(at.child(enumValue, j))
		values = append(values, item{at: where, print: func() {
			p.statement(where, "%s = %d%s", value.GetName(), value.GetNumber(), p.optionList(s.name, nil, value.Options))
		}})
	}
	for _, r := range enum.ReservedRange {
		reserved = append(reserved, numberRange(r.GetStart(), r.GetEnd(), math.MaxInt32))
	}
	p.block(p.at(at), visibility(enum.GetVisibility())+"enum "+enum.GetName(), func() {
		p.optionStatements(s.name, at.child(enumOptions), enum.Options)
		p.inOrder(values, p.reserved(at.child(enumReserved), reserved), p.reservedNames(at.child(enumReservedName), enum.ReservedName))
	})
}
