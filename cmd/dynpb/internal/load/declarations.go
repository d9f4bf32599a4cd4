package load

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/load/declare"
	"github.com/dynpb/dynpb/internal/strs"
)

// KindOf returns "message", "enum", "service" or "extension", and "" for
// anything else, a map's entry included.
func KindOf(d protoreflect.Descriptor) string {
	switch d := d.(type) {
	case protoreflect.MessageDescriptor:
		if !d.IsMapEntry() {
			return "message"
		}
	case protoreflect.EnumDescriptor:
		return "enum"
	case protoreflect.ServiceDescriptor:
		return "service"
	case protoreflect.FieldDescriptor:
		if d.IsExtension() {
			return "extension"
		}
	}
	return ""
}

// Declarations returns the schema's messages, enums, services and extensions by
// name. Those of google/protobuf count only if their file was named.
func (s *Schema) Declarations() []protoreflect.Descriptor {
	named := s.Set.Requested()
	return slices.DeleteFunc(s.declarations(), func(d protoreflect.Descriptor) bool {
		return strings.HasPrefix(d.ParentFile().Path(), "google/protobuf/") && !slices.Contains(named, d.ParentFile())
	})
}

func (s *Schema) declarations() []protoreflect.Descriptor {
	var all []protoreflect.Descriptor
	for _, file := range s.Set.Files() {
		for d := range declare.All(file) {
			if KindOf(d) != "" {
				all = append(all, d)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b protoreflect.Descriptor) int {
		return strings.Compare(string(a.FullName()), string(b.FullName()))
	})
	return all
}

// Extensions returns the schema's extensions of a declaration, if it is a message.
func (s *Schema) Extensions(of protoreflect.Descriptor) []protoreflect.Descriptor {
	return slices.DeleteFunc(s.declarations(), func(d protoreflect.Descriptor) bool {
		field, ok := d.(protoreflect.FieldDescriptor)
		return !ok || field.ContainingMessage() != of
	})
}

// Declaration returns the message, enum, service or extension with a full name,
// or else with that ending. An ending means what it does to -t, if anything.
func (s *Schema) Declaration(name string) (protoreflect.Descriptor, error) {
	var exact, endings []protoreflect.Descriptor
	var names []string
	for _, d := range s.declarations() {
		full := string(d.FullName())
		names = append(names, full)
		switch {
		case KindOf(d) == "message":
		case full == strings.TrimPrefix(name, "."):
			exact = append(exact, d)
		case strs.IsNameSuffix(name, full):
			endings = append(endings, d)
		}
	}
	found := exact
	if len(found) == 0 {
		typ, err := s.Type(name)
		if err == nil {
			return typ.Descriptor(), nil
		}
		if !errors.Is(err, dynamic.ErrName) {
			return nil, err
		}
		found = endings
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("the schema has nothing named %q%s", name, strs.DidYouMean(name, names))
	case 1:
		return found[0], nil
	}
	var list strings.Builder
	for _, d := range found {
		fmt.Fprintf(&list, "\n  %s %s, in %s", KindOf(d), d.FullName(), d.ParentFile().Path())
	}
	return nil, fmt.Errorf("%q is ambiguous. It may mean:%s", name, list.String())
}
