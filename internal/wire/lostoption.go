package wire

import (
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// LostOption is a custom option of a field that a lenient load could not read, because
// an import is missing. It travels in the field's descriptor, as an uninterpreted option.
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

// AddTo records the lost option in a field's options.
func (l LostOption) AddTo(options *descriptorpb.FieldOptions) {
	options.UninterpretedOption = append(options.UninterpretedOption, &descriptorpb.UninterpretedOption{
		Name:            []*descriptorpb.UninterpretedOption_NamePart{{NamePart: &l.Name, IsExtension: new(true)}},
		IdentifierValue: &l.Value,
		StringValue:     []byte(l.Imports),
	})
}

// LostOptions returns the options that a field has lost.
func LostOptions(desc protoreflect.FieldDescriptor) (lost []LostOption) {
	options, _ := desc.Options().(*descriptorpb.FieldOptions)
	for _, option := range options.GetUninterpretedOption() {
		if name := option.GetName(); len(name) > 0 && option.IdentifierValue != nil {
			lost = append(lost, LostOption{name[0].GetNamePart(), option.GetIdentifierValue(), string(option.GetStringValue())})
		}
	}
	return lost
}

// publicOptions are the packages of widely used options that have enums, and no secrets.
var publicOptions = []string{"google.api.", "buf.validate.", "validate.", "grpc.gateway."}

// valueToken matches a string, a comment, a number, a field's name or a bare word. Only a bare word is captured.
var valueToken = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|//.*|\d[\w.]*|\w+\s*[:{<\[]|(\w+)`)

// MayMarkSecret reports whether the option may be set to an enum value that is marked debug_redact. An option that
// holds only numbers, strings and bools cannot be.
func (l LostOption) MayMarkSecret() bool {
	name := strings.TrimPrefix(l.Name, ".")
	if slices.ContainsFunc(publicOptions, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
		return false
	}
	for _, token := range valueToken.FindAllStringSubmatch(l.Value, -1) {
		if !slices.Contains([]string{"", "true", "false", "inf", "nan"}, token[1]) {
			return true
		}
	}
	return false
}
