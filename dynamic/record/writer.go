package record

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/dynpb/dynpb/internal/errs"
)

// Writer writes records. It holds nothing back, so it needs no flushing. It is
// not safe for concurrent use.
type Writer struct {
	dst     io.Writer
	framing Framing
	frame   []byte
	number  int64
	offset  int64
	// torn is set once a part of a frame has gone out.
	torn bool
}

// NewWriter returns a Writer of records to dst.
func NewWriter(dst io.Writer, framing Framing) *Writer {
	if errs.IsNil(dst) {
		dst = nil
	}
	return &Writer{dst: dst, framing: framing}
}

// Write frames rec.Data and passes it to the underlying writer in one call.
// Its errors are *Error. A Confluent record needs Indexes, and a second one is
// refused, since nothing would mark the end of the first. So is every record after
// one that was written only in part.
func (w *Writer) Write(rec Record) error {
	if w == nil || w.dst == nil {
		return &Error{Number: 1, Err: errors.New("the writer is nil")}
	}
	frame, err := w.append(w.frame[:0], &rec)
	if err == nil && w.torn {
		err = errors.New("an earlier record was written only in part, so no other could be read after it")
	} else if err == nil {
		var n int
		n, err = w.dst.Write(frame)
		w.torn = err != nil && n > 0
	}
	if err != nil {
		return &Error{Number: w.number + 1, Offset: w.offset, Err: err}
	}
	w.frame = frame
	w.number++
	w.offset += int64(len(frame))
	return nil
}

func (w *Writer) append(frame []byte, rec *Record) ([]byte, error) {
	switch {
	case int64(len(rec.Data)) > math.MaxInt32:
		return nil, errs.New(ErrLimit, "%d bytes are over the size limit of a message, %d", len(rec.Data), math.MaxInt32)
	case w.framing == Delimited:
		return appendDelimited(frame, rec.Data), nil
	case w.framing == TFRecord:
		return appendTFRecord(frame, rec.Data), nil
	case w.framing == GRPC:
		return appendGRPC(frame, rec)
	case w.framing == Confluent && w.number > 0:
		return nil, errors.New("a Confluent value holds only one record")
	case w.framing == Confluent:
		return appendConfluent(frame, rec)
	case w.framing == Lines:
		return appendLine(frame, rec.Data)
	}
	if width, bigEndian := w.framing.fixedLength(); width > 0 {
		return appendFixed(frame, rec.Data, width, bigEndian)
	}
	return nil, fmt.Errorf("unknown %v", w.framing)
}
