package schema

// In an option's value, the compiler gives a length to a field whose message_encoding is
// DELIMITED, where protoc and every reader expect a group. This file corrects that.

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// regroupOptions corrects every option below m, which is a part of a descriptor proto.
func (s *scope) regroupOptions(m protoreflect.Message) {
	if raw := m.GetUnknown(); len(raw) > 0 {
		m.SetUnknown(s.regrouped(m.Descriptor(), raw))
	}
	eachChild(m, s.regroupOptions)
}

// regrouped returns the encoded fields of a message, with a group for each field that should be one.
func (s *scope) regrouped(message protoreflect.MessageDescriptor, raw []byte) (out []byte) {
	for len(raw) > 0 {
		number, wireType, size := protowire.ConsumeField(raw)
		if size < 0 {
			return append(out, raw...)
		}
		field := message.Fields().ByNumber(number)
		if extension, err := s.FindExtensionByNumber(message.FullName(), number); err == nil {
			field = extension.TypeDescriptor()
		}
		if field == nil || field.Message() == nil || wireType != protowire.BytesType {
			out, raw = append(out, raw[:size]...), raw[size:]
			continue
		}
		_, _, tag := protowire.ConsumeTag(raw)
		body, _ := protowire.ConsumeBytes(raw[tag:])
		body = s.regrouped(field.Message(), body)
		if field.Kind() == protoreflect.GroupKind {
			out = protowire.AppendGroup(protowire.AppendTag(out, number, protowire.StartGroupType), number, body)
		} else {
			out = protowire.AppendBytes(protowire.AppendTag(out, number, protowire.BytesType), body)
		}
		raw = raw[size:]
	}
	return out
}
