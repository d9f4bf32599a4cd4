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

// IsWrapper reports whether a message is one of the well-known wrappers of a scalar.
func IsWrapper(desc protoreflect.MessageDescriptor) bool {
	switch desc.FullName() {
	case "google.protobuf.BoolValue", "google.protobuf.StringValue", "google.protobuf.BytesValue", "google.protobuf.FloatValue", "google.protobuf.DoubleValue",
		"google.protobuf.Int32Value", "google.protobuf.Int64Value", "google.protobuf.UInt32Value", "google.protobuf.UInt64Value":
		return true
	}
	return false
}

// HasOwnJSON reports whether the JSON of a message is other than an object of its fields.
func HasOwnJSON(desc protoreflect.MessageDescriptor) bool {
	switch desc.FullName() {
	case "google.protobuf.Any", "google.protobuf.Timestamp", "google.protobuf.Duration", "google.protobuf.FieldMask",
		"google.protobuf.Struct", "google.protobuf.Value", "google.protobuf.ListValue":
		return true
	}
	return IsWrapper(desc)
}
