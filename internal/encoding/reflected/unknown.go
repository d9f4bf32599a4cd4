package reflected

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/wire"
)

// This file finds the unknown fields of any proto.Message that belong to a field of its type. That happens, for example,
// to an extension that was not known when the message was decoded.

// HasUnknown reports whether m has an unknown field with the number.
func HasUnknown(m protoreflect.Message, number protowire.Number) bool {
	unknown := m.GetUnknown()
	if len(unknown) == 0 {
		return false
	}
	own, _ := Split(unknown, number)
	return len(own) > 0
}

// Split divides unknown fields into those that have the number and the others. Malformed bytes go with the others.
func Split(unknown []byte, number protowire.Number) (own, others []byte) {
	for len(unknown) > 0 {
		found, _, size := protowire.ConsumeField(unknown)
		switch {
		case size < 0:
			return own, append(others, unknown...)
		case found == number:
			own = append(own, unknown[:size]...)
		default:
			others = append(others, unknown[:size]...)
		}
		unknown = unknown[size:]
	}
	return own, others
}

// Adopt moves the unknown fields of m that have f's number into the field f, if they are valid for it.
func Adopt(m protoreflect.Message, f *wire.Field) {
	if HasUnknown(m, f.Number) {
		if own, others := Split(m.GetUnknown(), f.Number); Check(f.Parent, own, wire.Depth{Limit: wire.MaxDepth}) == nil {
			m.SetUnknown(others)
			MergeInto(m, f.Parent, own, false)
		}
	}
}
