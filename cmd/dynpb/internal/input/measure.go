package input

import (
	"errors"
	"io"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// fields is what the top level of some bytes looks like, as the start of a message.
type fields struct {
	// known counts the bytes of the fields that a type declares, a last one that is cut included.
	known      int
	startKnown bool
	// cut is whether the last field runs past the end, and malformed whether more bytes would not help.
	cut, malformed bool
	last           int // where the last field starts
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
		f.last, at = at, at+size
	}
	return f
}

// startsAs reports whether b is likely to be the start of a message. desc may be nil.
func startsAs(desc protoreflect.MessageDescriptor, b []byte) bool {
	const (
		maxLevels   = 8   // that are looked into
		likelyField = 255 // the highest number, where there is no type
	)
	if desc == nil && len(b) > 0 && isPrintable(b) && utf8.Valid(b) {
		return false // most text is a few fields, and then a cut one
	}
	for range maxLevels {
		f := measure(desc, b)
		if f.malformed || !f.cut {
			return !f.malformed && (desc == nil || 2*f.known >= len(b))
		}
		number, wireType, tagSize := protowire.ConsumeTag(b[f.last:])
		if desc == nil {
			return number <= likelyField
		}
		if !declares(desc, number, wireType) {
			// A newer writer's field comes after others.
			return tagSize < 0 && f.last == 0 || f.startKnown && 2*f.known >= f.last
		}
		if 2*(f.known-len(b[f.last:])) < f.last {
			return false
		}
		_, lengthSize := protowire.ConsumeVarint(b[f.last+tagSize:])
		field := desc.Fields().ByNumber(number)
		if field == nil || field.Kind() != protoreflect.MessageKind || lengthSize < 0 {
			break
		}
		desc, b = field.Message(), b[f.last+tagSize+lengthSize:]
	}
	return true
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
