package schema

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/declare"
)

// linkable returns a file that protodesc will link. file itself is not changed.
//
// A MessageSet becomes an ordinary message, whose items are then unknown fields.
// Numbers that only a MessageSet may use are left out. Edition 2026 becomes 2024,
// from which it differs only in what a compiler allows.
func linkable(file *descriptorpb.FileDescriptorProto) *descriptorpb.FileDescriptorProto {
	const end = int32(protowire.MaxValidNumber) + 1
	beyond := func(field *descriptorpb.FieldDescriptorProto) bool { return field.GetNumber() >= end }
	reservesBeyond := func(r *descriptorpb.DescriptorProto_ReservedRange) bool { return r.GetEnd() > end }

	differs := file.GetEdition() == descriptorpb.Edition_EDITION_2026
	overflows := slices.ContainsFunc(file.Extension, beyond)
	for _, message := range declare.Messages(file) {
		differs = differs || message.GetOptions().GetMessageSetWireFormat() || slices.ContainsFunc(message.ReservedRange, reservesBeyond)
		overflows = overflows || slices.ContainsFunc(message.Extension, beyond)
	}
	if !differs && !overflows {
		return file
	}

	file = proto.CloneOf(file)
	if file.GetEdition() == descriptorpb.Edition_EDITION_2026 {
		file.Edition = descriptorpb.Edition_EDITION_2024.Enum()
	}
	if overflows {
		file.SourceCodeInfo = nil // it refers to extensions by their position
	}
	file.Extension = slices.DeleteFunc(file.Extension, beyond)
	for _, message := range declare.Messages(file) {
		message.Extension = slices.DeleteFunc(message.Extension, beyond)
		message.ReservedRange = slices.DeleteFunc(message.ReservedRange, func(r *descriptorpb.DescriptorProto_ReservedRange) bool {
			r.End = new(min(r.GetEnd(), end))
			return r.GetStart() >= end
		})
		if !message.GetOptions().GetMessageSetWireFormat() {
			continue
		}
		message.Options.MessageSetWireFormat = nil
		message.ExtensionRange = slices.DeleteFunc(message.ExtensionRange, func(r *descriptorpb.DescriptorProto_ExtensionRange) bool {
			r.End = new(min(r.GetEnd(), end))
			return r.GetStart() >= end
		})
	}
	return file
}
