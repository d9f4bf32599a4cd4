package strs

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// NamesField reports whether one of the names is the field's JSON name, or a suffix of its full name.
func NamesField(names []string, field protoreflect.FieldDescriptor) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return name == field.JSONName() || IsNameSuffix(name, string(field.FullName()))
	})
}
