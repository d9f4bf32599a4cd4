package schema

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/declare"
)

// withoutMessageSets returns a file that protodesc will link. A MessageSet
// becomes an ordinary message, whose items are then unknown fields, and loses
// the numbers that only a MessageSet may use. file itself is not changed.
func withoutMessageSets(file *descriptorpb.FileDescriptorProto) *descriptorpb.FileDescriptorProto {
	const end = int32(protowire.MaxValidNumber) + 1
	beyond := func(field *descriptorpb.FieldDescriptorProto) bool { return field.GetNumber() >= end }

	declares, overflows := false, slices.ContainsFunc(file.Extension, beyond)
	for _, message := range declare.Messages(file) {
		declares = declares || message.GetOptions().GetMessageSetWireFormat()
		overflows = overflows || slices.ContainsFunc(message.Extension, beyond)
	}
	if !declares && !overflows {
		return file
	}

	file = proto.CloneOf(file)
	if overflows {
		file.SourceCodeInfo = nil // it refers to extensions by their position
	}
	file.Extension = slices.DeleteFunc(file.Extension, beyond)
	for _, message := range declare.Messages(file) {
		message.Extension = slices.DeleteFunc(message.Extension, beyond)
		if !message.GetOptions().GetMessageSetWireFormat() {
			continue
		}
		message.Options.MessageSetWireFormat = nil
		message.ExtensionRange = slices.DeleteFunc(message.ExtensionRange, func(r *descriptorpb.DescriptorProto_ExtensionRange) bool {
			r.End = new(min(r.GetEnd(), end))
			return r.GetStart() >= end
		})
		message.ReservedRange = slices.DeleteFunc(message.ReservedRange, func(r *descriptorpb.DescriptorProto_ReservedRange) bool {
			r.End = new(min(r.GetEnd(), end))
			return r.GetStart() >= end
		})
	}
	return file
}
