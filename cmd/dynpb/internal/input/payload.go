package input

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
)

// This file takes the headers off a payload that stands alone, in a file or on a line.

// kubernetesMagic starts no message, since its last byte would be a tag.
const kubernetesMagic = "k8s\x00"

// prefixSize returns the size of what --skip-bytes passes over in a payload, or else of Kubernetes' prefix.
func (s *Source) prefixSize(payload []byte) int {
	if !s.Options.SkipBytes.Given && s.Framing != record.Confluent && bytes.HasPrefix(payload, []byte(kubernetesMagic)) {
		return len(kubernetesMagic)
	}
	return s.Options.SkipBytes.Value
}

func errShortHeader(want, have int) error {
	return errs.Truncated("--skip-bytes is %d, but there are only %d", want, have)
}

// takePayload fills in the record from a payload: a prefix, an envelope or a Confluent header, and the message.
func (r *Record) takePayload(payload []byte) error {
	s := r.Source
	size := s.prefixSize(payload)
	if len(payload) < size {
		return errShortHeader(size, len(payload))
	}
	r.Prefix = payload[:size]
	if s.Framing != record.Confluent {
		r.Frame, r.Data = payload[size:], payload[size:]
		if size > 0 && !s.Options.SkipBytes.Given && s.Options.OpensEnvelope {
			return r.openEnvelope()
		}
		return nil
	}
	values := record.NewReader(bytes.NewReader(payload[size:]), record.Confluent)
	values.MaxSize = int(s.limit())
	value, err := values.Next()
	if errors.Is(err, io.EOF) {
		return errs.New(errs.ErrMalformed, "there is no Confluent value")
	}
	if err == nil {
		value.Number = r.Number
		r.Record = value
	}
	return err
}

// The fields of Kubernetes' envelope, runtime.Unknown, and of the TypeMeta in it.
const (
	typeMetaField, rawField, contentEncodingField, contentTypeField = 1, 2, 3, 4
	apiVersionField, kindField                                      = 1, 2
)

// Envelope is what Kubernetes stores around an object.
type Envelope struct {
	// APIVersion and Kind name the object's type, such as "apps/v1" and "Deployment".
	APIVersion, Kind string
	// before and after are the envelope's fields on either side of the object.
	before, after []byte
}

// Around returns the envelope with another object in it.
func (e *Envelope) Around(object []byte) []byte {
	out := protowire.AppendTag(slices.Clone(e.before), rawField, protowire.BytesType)
	return append(protowire.AppendBytes(out, object), e.after...)
}

// openEnvelope replaces the record's Data, which is an envelope, by the object inside it.
func (r *Record) openEnvelope() error {
	object, start, end := bytesField(r.Data, rawField)
	if end == 0 || !IsMessage(r.Data) {
		return errs.New(errs.ErrMalformed, "Kubernetes' prefix is not followed by a whole envelope with an object in it")
	}
	meta, _, _ := bytesField(r.Data, typeMetaField)
	if number := cmp.Or(strayField(r.Data, contentTypeField), strayField(meta, kindField)); number != 0 {
		return errs.New(errs.ErrMalformed, "Kubernetes' envelope has an unknown or a second field %d. To read the envelope itself, give -t runtime.Unknown", number)
	}
	if encoding, _, _ := bytesField(r.Data, contentEncodingField); len(encoding) > 0 {
		return errs.New(errs.ErrMalformed, "the object in Kubernetes' envelope has the content encoding %q, which dynpb does not read", encoding)
	}
	version, _, _ := bytesField(meta, apiVersionField)
	kind, _, _ := bytesField(meta, kindField)
	r.Envelope = &Envelope{APIVersion: string(version), Kind: string(kind), before: r.Data[:start], after: r.Data[end:]}
	r.Data = object
	return nil
}

// strayField returns the number of an unknown or a repeated field in an envelope or its TypeMeta, or 0. No
// path could reach its contents. last is the highest number that is known.
func strayField(message []byte, last protowire.Number) protowire.Number {
	var seen [contentTypeField + 1]bool
	for field := range Fields(message) {
		if field.Number > last || field.Number < 1 || field.Type != protowire.BytesType || seen[field.Number] {
			return field.Number
		}
		seen[field.Number] = true
	}
	return 0
}

// bytesField returns the last value of a length-delimited field, and where its wire record lies. end is 0 if there is none.
func bytesField(message []byte, want protowire.Number) (value []byte, start, end int) {
	for field := range Fields(message) {
		if field.Err == nil && field.Number == want && field.Type == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(message[field.Start:])
			value, _ = protowire.ConsumeBytes(message[field.Start+tagSize:])
			start, end = field.Start, field.End
		}
	}
	return value, start, end
}

// Field is a wire record at the top level of a message.
type Field struct {
	Number     protowire.Number
	Type       protowire.Type
	Start, End int
	// Err is set if the field is cut short or malformed. It then takes all the rest.
	Err error
}

// Fields yields the wire records of some bytes.
func Fields(message []byte) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for f := (Field{}); f.End < len(message); {
			f.Start = f.End
			f.Number, f.Type, _ = protowire.ConsumeTag(message[f.Start:])
			_, _, size := protowire.ConsumeField(message[f.Start:])
			if f.End += size; size < 0 {
				f.End, f.Err = len(message), protowire.ParseError(size)
			}
			if !yield(f) {
				return
			}
		}
	}
}

func firstFault(message []byte) (err error) {
	for field := range Fields(message) {
		err = field.Err
	}
	return err
}

// IsMessage reports whether b is well formed as a message of some type.
func IsMessage(b []byte) bool { return firstFault(b) == nil }

// MayStartMessage reports whether b is a message, or more bytes could make it one.
func MayStartMessage(b []byte) bool {
	err := firstFault(b)
	return err == nil || errors.Is(err, io.ErrUnexpectedEOF)
}
