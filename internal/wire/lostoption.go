package wire

import (
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// LostOption is a custom option of a field that a lenient load could not read, because
// an import is missing. It travels in the field's options, also into a descriptor set.
type LostOption struct {
	// Name is as it was written, without parentheses. In a descriptor set it is a number.
	Name string
	// Value is as it was written. In a descriptor set it is UnreadValue.
	Value string
	// Imports names the imports that are missing.
	Imports string
}

// UnreadValue stands for an encoded value, which may be that of an enum.
const UnreadValue = "UNREAD"

// LostOptionNumber is the field of FieldOptions that holds a lost option, as three strings. No schema may declare
// this number, so it clashes with no option, and other programs keep it as an unknown field.
const LostOptionNumber = protowire.LastReservedNumber

// AddTo records the lost option in a field's options, unless they have lost one of that name and value already.
func (l LostOption) AddTo(options *descriptorpb.FieldOptions) {
	isSame := func(other LostOption) bool { return other.Name == l.Name && other.Value == l.Value }
	if slices.ContainsFunc(LostOptions(options), isSame) {
		return
	}
	var mark []byte
	for i, text := range []string{l.Name, l.Value, l.Imports} {
		mark = protowire.AppendString(protowire.AppendTag(mark, protowire.Number(i+1), protowire.BytesType), text)
	}
	m := options.ProtoReflect()
	m.SetUnknown(protowire.AppendBytes(protowire.AppendTag(m.GetUnknown(), LostOptionNumber, protowire.BytesType), mark))
}

// LostOptions returns the lost options that a field's options record.
func LostOptions(options protoreflect.ProtoMessage) (lost []LostOption) {
	for _, mark := range contentsOf(options.ProtoReflect().GetUnknown(), LostOptionNumber) {
		text := func(number protowire.Number) string { return string(slices.Concat(contentsOf(mark, number)...)) }
		lost = append(lost, LostOption{Name: text(1), Value: text(2), Imports: text(3)})
	}
	return lost
}

// contentsOf returns the contents of the records with a number. It returns none if data is no message.
func contentsOf(data []byte, number protowire.Number) (contents [][]byte) {
	if len(data) == 0 || !IsMessage(data, Top) {
		return nil
	}
	for r := range Records(data) {
		if r.Number() == number {
			contents = append(contents, data[r.Body:r.Stop])
		}
	}
	return contents
}

// publicOptions are the packages of widely used options that have enums, and no secrets.
var publicOptions = []string{"google.api.", "buf.validate.", "validate.", "grpc.gateway."}

// IsPublic reports whether the option is a widely used one, which says nothing of secrets.
func (l LostOption) IsPublic() bool {
	name := strings.TrimPrefix(l.Name, ".")
	return slices.ContainsFunc(publicOptions, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// valueToken matches a string, a comment, a number, a field's name or a bare word. Only a bare word is captured.
var valueToken = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|//.*|\d[\w.]*|\w+\s*[:{<\[]|(\w+)`)

// MayMarkSecret reports whether the option may be set to an enum value that is marked debug_redact. An option that
// holds only numbers, strings and bools cannot be.
func (l LostOption) MayMarkSecret() bool {
	if l.IsPublic() {
		return false
	}
	for _, token := range valueToken.FindAllStringSubmatch(l.Value, -1) {
		if !slices.Contains([]string{"", "true", "false", "inf", "nan"}, token[1]) {
			return true
		}
	}
	return false
}
