package wire

import (
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

// This file is the one definition of a secret field. A field is secret if
//
//   - it is marked debug_redact,
//   - one of its custom options is set to an enum value that is marked debug_redact,
//   - it meets the schema's own rule, which WithSecrets sets, or
//   - it has lost an option that may have made it secret: see lostoption.go.

// IsSecret reports whether the field is secret. The key and the value of a map's entry
// are secret if the map is.
func (f *Field) IsSecret() bool { return f.secret }

// IsSurelySecret is IsSecret without the fields that are only taken for secret because
// they have lost an option.
func (f *Field) IsSurelySecret() bool { return f.surelySecret }

// CanHoldSecret reports whether the type has a secret field or an Any at any depth.
func (t *Table) CanHoldSecret() bool { return t.canHoldSecret }

// SecretRule reports whether a field's options make it secret. An error means that the rule cannot tell. A rule
// runs while its schema is locked, so it must use the tables of another schema.
type SecretRule func(protoreflect.FieldDescriptor) (bool, error)

// WithSecrets returns a schema of the same files, in which the fields that meet the rule
// are secret too.
func (s *Schema) WithSecrets(rule SecretRule) *Schema {
	s.index.mu.Lock()
	files := slices.SortedFunc(maps.Keys(s.index.seen), func(a, b protoreflect.FileDescriptor) int {
		return strings.Compare(a.Path(), b.Path())
	})
	s.index.mu.Unlock()
	wider := NewSchemaFrom(s.index.source)
	wider.index.add(files)
	wider.secretRules = append(slices.Clone(s.secretRules), rule)
	return wider
}

// markSecrets marks the secret fields of the new tables, and the tables that can hold a secret field at any depth.
func (c *compiler) markSecrets() {
	extensions := optionTypes{}
	for _, t := range c.fresh {
		for _, f := range t.Fields {
			if !t.Desc.IsMapEntry() {
				c.markSecret(f, extensions)
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, t := range slices.Backward(c.fresh) {
			if !t.canHoldSecret && (t.WellKnown == Any || slices.ContainsFunc(t.Fields, (*Field).CanHoldSecret)) {
				t.canHoldSecret, changed = true, true
			}
		}
	}
}

// CanHoldSecret reports whether the field is secret, or is of a type that can hold a secret.
func (f *Field) CanHoldSecret() bool {
	return f.secret || f.Message != nil && f.Message.canHoldSecret
}

func (c *compiler) markSecret(f *Field, extensions optionTypes) {
	options := extensions.optionsOf(f.Desc)
	sure := options != nil && (options.GetDebugRedact() || marksSecret(options.ProtoReflect()))
	possible := slices.ContainsFunc(LostOptions(f.Desc.Options()), LostOption.MayMarkSecret)
	for _, rule := range c.schema.secretRules {
		holds, err := rule(f.Desc)
		sure, possible = sure || holds, possible || err != nil
	}
	f.secret, f.surelySecret = sure || possible, sure
	if f.IsMap() {
		f.Key.secret, f.Value.secret = f.secret, f.secret
	}
}

// marksSecret reports whether options hold an enum value that is marked debug_redact.
func marksSecret(options protoreflect.Message) bool {
	marks := func(desc protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		if desc.Message() != nil {
			return marksSecret(v.Message())
		}
		value := desc.Enum().Values().ByNumber(v.Enum())
		if value == nil {
			return false
		}
		own, _ := value.Options().(*descriptorpb.EnumValueOptions)
		return own.GetDebugRedact()
	}
	for desc, v := range options.Range {
		switch {
		case desc.IsMap() || desc.Enum() == nil && desc.Message() == nil:
		case desc.IsList():
			for i := range v.List().Len() {
				if marks(desc, v.List().Get(i)) {
					return true
				}
			}
		case marks(desc, v):
			return true
		}
	}
	return false
}

// optionTypes has the extensions that each file can use as options.
type optionTypes map[protoreflect.FileDescriptor]*protoregistry.Types

// optionsOf returns a field's options, or nil. In a descriptor from package protodesc, custom options are unknown
// fields, so optionsOf parses them.
func (o optionTypes) optionsOf(desc protoreflect.FieldDescriptor) *descriptorpb.FieldOptions {
	options, _ := desc.Options().(*descriptorpb.FieldOptions)
	if options == nil || len(options.ProtoReflect().GetUnknown()) == 0 {
		return options
	}
	file := desc.ParentFile()
	if o[file] == nil {
		o[file] = new(protoregistry.Types)
		registerImports(o[file], file, map[string]bool{})
	}
	parsed := proto.CloneOf(options)
	parsed.ProtoReflect().SetUnknown(nil)
	parse := proto.UnmarshalOptions{Merge: true, AllowPartial: true, Resolver: o[file]}
	if parse.Unmarshal(options.ProtoReflect().GetUnknown(), parsed) != nil {
		return options
	}
	return parsed
}

func registerImports(types *protoregistry.Types, file protoreflect.FileDescriptor, seen map[string]bool) {
	if file == nil || seen[file.Path()] {
		return
	}
	seen[file.Path()] = true
	registerExtensions(types, file)
	for i := range file.Imports().Len() {
		registerImports(types, file.Imports().Get(i).FileDescriptor, seen)
	}
}

func registerExtensions(types *protoregistry.Types, in scope) {
	for i := range in.Extensions().Len() {
		if desc := in.Extensions().Get(i); hasKind(desc) {
			_ = types.RegisterExtension(dynamicpb.NewExtensionType(desc)) // if two extensions conflict, the first one is used
		}
	}
	for i := range in.Messages().Len() {
		registerExtensions(types, in.Messages().Get(i))
	}
}
