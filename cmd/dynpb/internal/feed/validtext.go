package feed

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
)

// ValidText returns a salvaged message with U+FFFD in place of what is not UTF-8 in
// its strings, since JSON cannot hold that. It returns message itself if it cannot.
func ValidText(message *dynamic.Message) *dynamic.Message {
	data, err := message.Encode(dynamic.Binary, dynamic.AllowPartial())
	if err != nil {
		return message
	}
	typ := message.Type()
	valid, err := typ.Decode(dynamic.Binary, appendValidText(nil, typ.Descriptor(), data), dynamic.Lend(), dynamic.AllowPartial(), dynamic.MaxDepth(DepthLimit))
	if err != nil {
		return message
	}
	return valid
}

// appendValidText takes fields that are well formed.
func appendValidText(out []byte, desc protoreflect.MessageDescriptor, fields []byte) []byte {
	for len(fields) > 0 {
		number, wireType, tagSize := protowire.ConsumeTag(fields)
		_, _, size := protowire.ConsumeField(fields)
		if size < 0 {
			return append(out, fields...)
		}
		tag, value := fields[:tagSize], fields[tagSize:size]
		fields, out = fields[size:], append(out, tag...)
		switch field := desc.Fields().ByNumber(number); {
		case field != nil && wireType == protowire.BytesType && field.Kind() == protoreflect.StringKind:
			text, _ := protowire.ConsumeBytes(value)
			out = protowire.AppendBytes(out, bytes.ToValidUTF8(text, []byte("\uFFFD")))
		case field != nil && wireType == protowire.BytesType && field.Kind() == protoreflect.MessageKind:
			inner, _ := protowire.ConsumeBytes(value)
			out = protowire.AppendBytes(out, appendValidText(nil, field.Message(), inner))
		case field != nil && wireType == protowire.StartGroupType && field.Kind() == protoreflect.GroupKind:
			inner, _ := protowire.ConsumeGroup(number, value)
			out = protowire.AppendTag(appendValidText(out, field.Message(), inner), number, protowire.EndGroupType)
		default:
			out = append(out, value...)
		}
	}
	return out
}
