package record

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math"

	"github.com/dynpb/dynpb/internal/errs"
)

const (
	defaultMaxSize = 256 << 20
	// largest leaves room for a frame around protobuf's largest message in a 32-bit int.
	largest = min(math.MaxInt32, math.MaxInt-maxConfluentHeader-1)
	// A Reader asks for a chunk at a time, which small records share. Chunks
	// start small, since many inputs are one short value. The largest is well over
	// 64 KiB, so that its reads bypass a bufio.Reader of that size and are not copied twice.
	minChunk = 512
	maxChunk = 128 << 10
	// maxEmptyReads is how many empty reads in a row count as a broken reader.
	maxEmptyReads = 100
)

// Reader reads records from a stream of any length in constant memory. It
// takes a length in a frame as a claim, and allocates only as the bytes arrive.
// It is not safe for concurrent use.
type Reader struct {
	// MaxSize is the size in bytes of the largest message to accept, after
	// decompression. Zero stands for 256 MiB.
	MaxSize int
	// Resync lets reading go on past a TFRecord whose length is damaged, or that
	// is cut short before others. The Frame that comes with the error is then all
	// that lies before the next sound header. No other framing can tell where that is.
	Resync bool
	// OnTrailers is called with each frame that ends a call and holds no message:
	// gRPC-Web's trailers, or Connect's end of stream. status is nil if the call
	// succeeded. Without OnTrailers, Next passes over a call that succeeded, and
	// returns the status of one that failed as an error.
	OnTrailers func(trailers Record, status error)

	src     io.Reader
	framing Framing
	buf     []byte // read from src, and not yet part of a record
	srcErr  error  // follows buf
	chunk   int
	number  int64
	offset  int64
	err     error // ends the reading
}

// NewReader returns a Reader of the records in src. It takes from src exactly the
// bytes of the first record, as Java's parseDelimitedFrom does, so a new Reader for
// each record loses nothing. From the second record on it reads ahead, which is
// faster, but it never waits for more than the record that it is asked for.
func NewReader(src io.Reader, framing Framing) *Reader {
	if errs.IsNil(src) {
		src = nil
	}
	return &Reader{src: src, framing: framing}
}

// Next returns the next record, whose bytes are the caller's to keep. At a clean
// end of the input it returns io.EOF. Any other error is an *Error.
//
// If a frame is whole but its content is damaged, as when a TFRecord's data
// fails its checksum, the error comes with a record that has a Frame and no
// Data, and reading may go on. After any other error, Next returns it again.
func (r *Reader) Next() (Record, error) {
	if r == nil || r.src == nil {
		return Record{}, &Error{Number: 1, Err: errors.New("the reader is nil")}
	}
	for r.err == nil {
		if !r.fill(1) && r.srcErr == io.EOF { //nolint:errorlint // io.EOF is never wrapped
			r.err = io.EOF
			break
		}
		rec := Record{Number: r.number + 1, Offset: r.offset}
		err := r.read(&rec)
		if err == errPassed { //nolint:errorlint // it is never wrapped
			continue
		}
		r.number++
		if err == nil {
			return rec, nil
		}
		err = &Error{Number: rec.Number, Offset: rec.Offset, Err: err}
		if rec.Frame != nil {
			rec.Data = nil
			return rec, err
		}
		r.err = err
	}
	return Record{}, r.err
}

// errPassed stands for a frame that is sound, but is no record.
var errPassed = errors.New("no record")

// All yields what [Reader.Next] returns, up to the end of the input. An error is
// the last thing that it yields, unless reading may go on past it.
func (r *Reader) All() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for {
			rec, err := r.Next()
			if err == io.EOF || !yield(rec, err) || rec.Frame == nil { //nolint:errorlint // io.EOF is never wrapped
				return
			}
		}
	}
}

func (r *Reader) read(rec *Record) error {
	switch r.framing {
	case Delimited:
		return r.readDelimited(rec)
	case TFRecord:
		return r.readTFRecord(rec)
	case GRPC:
		return r.readGRPC(rec)
	case Confluent:
		return r.readConfluent(rec)
	case Lines:
		return r.readLine(rec)
	}
	if width, bigEndian := r.framing.fixedLength(); width > 0 {
		return r.readFixed(rec, width, bigEndian)
	}
	return fmt.Errorf("unknown %v", r.framing)
}

func (r *Reader) limit() int {
	if r.MaxSize <= 0 {
		return defaultMaxSize
	}
	return min(r.MaxSize, largest)
}

// fill reads until buf holds n bytes, and reports whether it does. Records
// point into buf's array, so a full one is left to them and never reused.
func (r *Reader) fill(n int) bool {
	for len(r.buf) < n && r.srcErr == nil {
		r.readMore(n, n)
	}
	return len(r.buf) >= n
}

// readMore adds at least a byte to buf, or sets srcErr. The record is known to reach to
// byte n of buf, and may need as much as room.
func (r *Reader) readMore(n, room int) {
	have := len(r.buf)
	if have == cap(r.buf) {
		r.chunk = min(max(minChunk, 4*r.chunk), maxChunk)
		r.buf = append(make([]byte, 0, have+max(r.chunk, min(have, room-have))), r.buf...)
	}
	end := cap(r.buf)
	if !r.readsAhead() {
		end = min(end, n)
	}
	for range maxEmptyReads {
		got, err := r.src.Read(r.buf[have:end])
		r.buf, r.srcErr = r.buf[:have+got], err
		if got > 0 || err != nil {
			return
		}
	}
	r.srcErr = io.ErrNoProgress
}

// readsAhead reports whether the Reader may take bytes from src that lie past the record at hand.
func (r *Reader) readsAhead() bool { return r.number > 0 || r.Resync }

// header returns the first n bytes of the frame, without taking them.
func (r *Reader) header(n int) ([]byte, error) {
	if !r.fill(n) {
		return nil, r.short("the input ends inside the record's header")
	}
	return r.buf[:n], nil
}

// take makes rec of a header, a message of the claimed size and a trailer.
func (r *Reader) take(rec *Record, header int, claimed uint64, trailer int) error {
	if claimed > uint64(r.limit()) {
		return errs.New(ErrLimit, "the record claims %d bytes, over the size limit of %d", claimed, r.limit())
	}
	end := header + int(claimed)
	size := end + trailer
	if !r.fill(size) {
		return r.short(fmt.Sprintf("the record needs %d bytes, but %d remain", size-header, len(r.buf)-header))
	}
	rec.Data = r.buf[header:end:end]
	rec.Frame = r.consume(size)
	return nil
}

// consume takes n bytes out of buf.
func (r *Reader) consume(n int) []byte {
	taken := r.buf[:n:n]
	r.buf = r.buf[n:]
	r.offset += int64(n)
	return taken
}

// short explains a fill that failed.
func (r *Reader) short(atEOF string) error {
	if r.srcErr != io.EOF { //nolint:errorlint // io.EOF is never wrapped
		return r.srcErr
	}
	return errs.Truncated("%s", atEOF)
}
