package yard

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/testing/protopack"
)

// Field returns the bytes of a length-delimited record.
func Field(number protowire.Number, contents string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), contents))
}

// Varint returns the bytes of field 1 as a varint.
func Varint(value uint64) string { return string(protowire.AppendVarint([]byte{0x08}, value)) }

// Tag returns the tag of a record.
func Tag(number protowire.Number, wireType protowire.Type) protopack.Tag {
	return protopack.Tag{Number: number, Type: wireType}
}

// Integer returns a record with a varint.
func Integer(number protowire.Number, value int64) protopack.Message {
	return protopack.Message{Tag(number, protowire.VarintType), protopack.Varint(value)}
}

// Nested returns a length-delimited record.
func Nested(number protowire.Number, contents ...protopack.Token) protopack.Message {
	return protopack.Message{Tag(number, protowire.BytesType), protopack.LengthPrefix(contents)}
}

// Str returns a record with a string.
func Str(number protowire.Number, text string) protopack.Message {
	return Nested(number, protopack.Raw(text))
}
