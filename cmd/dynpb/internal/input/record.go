package input

import (
	"errors"
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// Record is one message as it was found. For JSON and text, Data and Frame are
// the document in UTF-8.
//
// The bytes of a large file are mapped: touch them only inside Guard, and only
// until the source is closed.
type Record struct {
	record.Record
	Source *Source
	// Line and Column are where the record starts in text, from 1, or else 0.
	Line, Column int
	Kind         Kind
	// Prefix comes before Frame in a payload that stands alone. It is what --skip-bytes has
	// passed over, or Kubernetes' prefix.
	Prefix []byte
	// Envelope is nil unless Data is the object inside one.
	Envelope *Envelope
	// Extra is there for Trailers, for JSON, and with a value a line.
	*Extra
}

// Kind tells a message from what lies between messages, which has no Number.
type Kind uint8

// The kinds of record.
const (
	Message    Kind = iota
	FileHeader      // what --skip-bytes passes over before a stream
	Blank           // a line with no payload, or the text after the last value of JSON
	Tombstone       // Kafka's null value, which deletes its key
	Trailers        // the end of a gRPC-Web or Connect call
)

// Extra is what only some records have.
type Extra struct {
	// Text is the line as it stood, with its end. For JSON it is Data with the text around it.
	Text []byte
	// lead is how much of that text comes before the JSON value.
	lead    int
	inArray bool
	// LineCompression is the compression that the line's payload has by itself.
	LineCompression form.Compression
	// Status is that of a call which has failed.
	Status error
}

// The sizes of the parts of frames that the length of Data does not give away.
const grpcHeader, tfRecordTrailer = 5, 4

// InArray reports whether the record is an element of a JSON array.
func (r *Record) InArray() bool { return r.Extra != nil && r.inArray }

// FramingSize returns how many bytes the frame has beside the message.
func (r *Record) FramingSize() int {
	if r.Compressed {
		return grpcHeader
	}
	return len(r.Prefix) + len(r.Frame) - len(r.Data)
}

// dataOffset returns where the message starts, counted as Source.within says.
func (r *Record) dataOffset() int64 {
	before := r.FramingSize()
	switch {
	case r.Envelope != nil:
		before -= len(r.Envelope.after)
	case r.Source.Framing == record.TFRecord:
		before -= tfRecordTrailer
	}
	return r.Offset + int64(before)
}

// Surroundings returns the text before and after a document, which an edit keeps.
func (r *Record) Surroundings() (before, after []byte) {
	if r.Extra == nil {
		return nil, nil
	}
	return r.Text[:r.lead], r.Text[r.lead+len(r.Data):]
}

// Position returns the place of the record, and of a path in it.
func (r *Record) Position(path string) Position {
	s := r.Source
	p := Position{Offset: -1, Path: path}
	if !s.HoldsOne() && (s.Format == form.Binary || r.Number > 1) {
		p.Record, p.Line = r.Number, r.Line
	}
	return p
}

// String names the file, and the record if the file is a stream.
func (r *Record) String() string {
	if number := r.Position("").Record; number > 0 {
		return fmt.Sprintf("%s: record %d", r.Source.Name, number)
	}
	return r.Source.Name
}

// Fail gives its place in the input to an error about the record's message,
// such as one from package dynamic.
func (r *Record) Fail(err error) *Error {
	e := &Error{Name: r.Source.Name, Position: r.Position(""), Err: err}
	inner, ok := errors.AsType[*dynamic.Error](err)
	if !ok {
		return e
	}
	e.Path, e.Damage = inner.Path, errors.Is(err, dynamic.ErrMalformed)
	e.Advice, e.Err = console.Cause(inner)
	switch offset := int64(inner.Offset); {
	case inner.Line > 0 && r.Column > 0:
		e.Line, e.Column = r.Line+inner.Line-1, inner.Column
		if inner.Line == 1 {
			e.Column += r.Column - 1
		}
	case offset < 0 || r.Source.Format != form.Binary:
	case r.Compressed:
		e.Offset, e.Within = offset, "the decompressed record"
	default:
		e.Offset, e.Within = r.dataOffset()+offset, r.Source.within()
	}
	return e
}

// Decode reads the record's message. Every record of every input is decoded here.
func (r *Record) Decode(typ *dynamic.Type, options ...dynamic.Option) (*dynamic.Message, error) {
	if r.Source.Format != form.YAML {
		return typ.Decode(r.Source.Format.Library(), r.Data, options...)
	}
	document, err := r.YAML()
	if err != nil {
		return nil, err
	}
	return document.Decode(typ, options...)
}

// InLibraryFormat returns the record's data, or for YAML its JSON. typ may be nil.
func (r *Record) InLibraryFormat(typ *dynamic.Type) ([]byte, error) {
	if r.Source.Format != form.YAML {
		return r.Data, nil
	}
	document, err := r.YAML()
	if err != nil {
		return nil, err
	}
	return document.JSON(typ)
}
