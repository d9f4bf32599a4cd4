package input

import (
	"errors"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
)

// fields is what the top level of some bytes looks like, as the start of a message.
type fields struct {
	// known counts the bytes of the fields that a type declares, a last one that is cut included.
	known      int
	startKnown bool
	// cut is whether the last field runs past the end, and malformed whether more bytes would not help.
	cut, malformed bool
}

// measure goes through the fields of b. desc may be nil.
func measure(desc protoreflect.MessageDescriptor, b []byte) (f fields) {
	for at := 0; at < len(b); {
		number, wireType, _ := protowire.ConsumeTag(b[at:])
		_, _, size := protowire.ConsumeField(b[at:])
		if size < 0 {
			f.cut = errors.Is(protowire.ParseError(size), io.ErrUnexpectedEOF)
			f.malformed, size = !f.cut, len(b)-at
		}
		if desc != nil && !f.malformed && declares(desc, number, wireType) {
			f.known, f.startKnown = f.known+size, f.startKnown || at == 0
		}
		at += size
	}
	return f
}

func declares(desc protoreflect.MessageDescriptor, number protowire.Number, wireType protowire.Type) bool {
	field := desc.Fields().ByNumber(number)
	if field == nil {
		return desc.ExtensionRanges().Has(number)
	}
	want := protowire.VarintType
	switch field.Kind() {
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		want = protowire.BytesType
	case protoreflect.GroupKind:
		want = protowire.StartGroupType
	case protoreflect.FloatKind, protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		want = protowire.Fixed32Type
	case protoreflect.DoubleKind, protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		want = protowire.Fixed64Type
	}
	return wireType == want || wireType == protowire.BytesType && field.IsList()
}

// IsMessage reports whether b is well formed as a message of some type.
func IsMessage(b []byte) bool {
	f := measure(nil, b)
	return !f.cut && !f.malformed
}

// fits reports whether b is a message in which the fields of typ take most of the bytes. If typ is nil, any message does.
func fits(typ *dynamic.Type, b []byte) bool {
	if typ == nil || typ.Descriptor().Fields().Len() == 0 {
		return IsMessage(b)
	}
	if 2*measure(typ.Descriptor(), b).known < len(b) {
		return false
	}
	_, err := typ.Decode(dynamic.Binary, b, dynamic.Lend(), dynamic.AllowPartial())
	return err == nil
}

// startsAs reports whether b may be the start of a message whose first field typ declares. If typ is nil, any field does.
func startsAs(typ *dynamic.Type, b []byte) bool {
	if typ == nil || typ.Descriptor().Fields().Len() == 0 {
		return len(b) > 0 && !measure(nil, b).malformed
	}
	f := measure(typ.Descriptor(), b)
	return f.startKnown && !f.malformed
}
