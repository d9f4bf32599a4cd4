package input

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/errs"
)

// The fields of Kubernetes' envelope, runtime.Unknown, and of the TypeMeta in it.
const (
	typeMetaField, rawField, contentEncodingField = 1, 2, 3
	apiVersionField, kindField                    = 1, 2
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

// openEnvelope makes the record's Data, which is an envelope, the object inside it.
func (r *Record) openEnvelope() error {
	object, start, end := bytesField(r.Data, rawField)
	if end == 0 || !IsMessage(r.Data) {
		return errs.New(errs.ErrMalformed, "Kubernetes' prefix is not followed by a whole envelope with an object in it")
	}
	if encoding, _, _ := bytesField(r.Data, contentEncodingField); len(encoding) > 0 {
		return errs.New(errs.ErrMalformed, "the object in Kubernetes' envelope has the content encoding %q, which dynpb does not read", encoding)
	}
	meta, _, _ := bytesField(r.Data, typeMetaField)
	version, _, _ := bytesField(meta, apiVersionField)
	kind, _, _ := bytesField(meta, kindField)
	r.Envelope = &Envelope{APIVersion: string(version), Kind: string(kind), before: r.Data[:start], after: r.Data[end:]}
	r.Data = object
	return nil
}

// bytesField returns the last value of a length-delimited field, and where its wire record lies. end is 0 if there is none.
func bytesField(message []byte, want protowire.Number) (value []byte, start, end int) {
	for at := 0; at < len(message); {
		number, wireType, size := protowire.ConsumeField(message[at:])
		if size < 0 {
			break
		}
		if number == want && wireType == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(message[at:])
			value, _ = protowire.ConsumeBytes(message[at+tagSize:])
			start, end = at, at+size
		}
		at += size
	}
	return value, start, end
}
