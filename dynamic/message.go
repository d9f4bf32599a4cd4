package dynamic

import (
	"io"
	"iter"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/option"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Message is an immutable message. It is not a proto.Message, which would
// promise that it can be changed; [Message.ToBuilder] gives one, and copies nothing.
type Message messageContent

type messageContent = opaque.Message

func messageOf(v tree.Value) *Message { return (*Message)(opaque.MessageOf(v)) }

// value is nil for a nil or zero Message.
func (m *Message) value() *tree.Value { return (*opaque.Message)(m).Content() }

// valueToSearch is value for a caller that looks for a field. The message counts such reads, to see if an index pays.
func (m *Message) valueToSearch() *tree.Value {
	if held := (*opaque.Message)(m).Held(); held != nil {
		return held.ToSearch()
	}
	return nil
}

func (m *Message) history() *opaque.History { return (*opaque.Message)(m).History() }

func (m *Message) current() (tree.Value, error) {
	if v := m.valueToSearch(); v != nil {
		return *v, nil
	}
	return tree.Value{}, errNil("Message")
}

// Type returns the message's type.
func (m *Message) Type() *Type {
	if m.value() == nil {
		return nil
	}
	return typeOf(m.value().Table())
}

// ToBuilder returns a builder that starts as this message. It copies nothing
// until it is written to, and then only the messages above the change.
func (m *Message) ToBuilder() *Builder {
	if m.value() == nil {
		return failedBuilder(failed("ToBuilder", errNil("Message")))
	}
	return newBuilder(m.value()).resume(m.history().Origins, m.history().Arrangement)
}

// GetField returns the value at one place, or its default if it is unset. A
// missing element or key is [ErrNotFound]. A path that can match many places
// must match exactly one. [Get] gives the value as a Go type.
func (m *Message) GetField(field any) (Value, error) { return getField(m, field) }

// HasField reports whether any place that field names is set. A list or a map
// is set if it is not empty, and a field without presence if it is not zero.
func (m *Message) HasField(field any) (bool, error) { return hasField(m, field) }

// Len returns the number of elements of a list or a map, or of bytes in a string
// or bytes. As for [Message.GetField], field must match exactly one place.
func (m *Message) Len(field any) (int, error) { return length(m, field) }

// Count returns how many places [Message.Select] would yield. A whole list is one.
func (m *Message) Count(field any) (int, error) { return count(m, field) }

// Select yields each place that field names: lists in order, maps by key, and
// the matches of .. outermost first. An error is the last thing that it yields.
//
// It passes over a field that has no value: one that is unset, unless it lacks presence or
// declares a default. A value that the data has but the field cannot hold is [ErrUnknownField].
func (m *Message) Select(field any) iter.Seq2[Match, error] {
	return func(yield func(Match, error) bool) { selectMatches(m, field, m, yield) }
}

// Fields yields the fields and extensions that are set, by number.
func (m *Message) Fields() iter.Seq2[protoreflect.FieldDescriptor, Value] { return fields(m) }

// WhichOneof returns the member of the oneof that is set, or nil if none is.
func (m *Message) WhichOneof(name string) (protoreflect.FieldDescriptor, error) {
	return whichOneof(m, name)
}

// UnknownFields returns a copy of the fields that the type does not know, in
// binary format. That includes a known number with the wrong wire type, and a
// value that a closed enum lacks.
func (m *Message) UnknownFields() []byte { return unknownFields(m) }

// MissingRequired returns the path of every required field that is not set, at
// any depth, such as "rr[1].b". It does not look inside an Any.
func (m *Message) MissingRequired() []string { return missingRequired(m) }

// Encode returns the message in a format. The same message and options always
// give the same bytes, which the caller may keep and change.
//
// Binary keeps every decoded byte that no edit touched, unless [Canonical] is
// given. For JSON and text, unknown fields are [ErrUnknownField] unless
// [DiscardUnknown] is given. JSON also fails on an Any of an unknown type,
// which text writes as its URL and bytes.
func (m *Message) Encode(format Format, options ...Option) ([]byte, error) {
	if m.value() == nil {
		return nil, failed("Encode", errNil("Message"))
	}
	s := option.Sum(options)
	data, err := m.encode(nil, format, &s)
	return data, failed("Encode", err)
}

// EncodeTo is [Message.Encode] that writes as it goes, so the output is never
// held in memory. If it fails, part of the output may have been written.
func (m *Message) EncodeTo(w io.Writer, format Format, options ...Option) error {
	if m.value() == nil || errs.IsNil(w) {
		return failed("EncodeTo", errNil("Message or the Writer"))
	}
	s := option.Sum(options)
	_, err := m.encode(w, format, &s)
	return failed("EncodeTo", err)
}

// MarshalJSON is Encode as [JSON] with no options, so it fails on unknown fields.
// It implements json.Marshaler. There is no way back through encoding/json, which
// would not know the type: use [Type.Decode].
func (m *Message) MarshalJSON() ([]byte, error) { return m.Encode(JSON) }

// WriteTo writes the message in binary format. It implements [io.WriterTo].
func (m *Message) WriteTo(w io.Writer) (int64, error) {
	if m.value() == nil || errs.IsNil(w) {
		return 0, failed("WriteTo", errNil("Message or the Writer"))
	}
	out := wire.NewBuffer()
	defer out.Release()
	if err := encodeBinary(out, m.value(), &option.Settings{}); err != nil {
		return 0, failed("WriteTo", concealed(m.value(), err))
	}
	n, err := out.WriteTo(w)
	return n, failed("WriteTo", err)
}

// Size returns the length of the message in binary format.
func (m *Message) Size() int {
	if m.value() == nil {
		return 0
	}
	return int(m.value().Size())
}

// String returns the message in text format, for people and logs. Secret fields are
// [REDACTED], and so is what may be secret: unknown fields, and the payload of an Any that
// cannot be opened. [Message.Encode] gives the data.
func (m *Message) String() string {
	if m.value() == nil {
		return "<nil>"
	}
	return describe(m.value())
}

// GoString is [Message.String], so that %#v does not print the message's bytes.
func (m *Message) GoString() string { return m.String() }

// Proto returns a copy that shares nothing with m, for libraries that take a
// proto.Message. dynamicpb cannot hold a signalling float32 NaN, so that
// becomes a quiet one. Nor can it hold the text that [KeepLayout] has left unread, which
// is left out. [Get] of "." as a *dynamicpb.Message fails on that.
func (m *Message) Proto() *dynamicpb.Message {
	if m.value() == nil {
		return nil
	}
	return reflected.Decode(withoutKept(m.value()))
}
