package record

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
)

func (r *Reader) readLine(rec *Record) error {
	// A long line is gathered in parts and joined once, so that one over the limit takes no more
	// memory than the limit.
	var parts [][]byte
	longest, held := r.limit()+len("\r\n"), 0
	size := bytes.IndexByte(r.buf, '\n') + 1
	for size == 0 && held+len(r.buf) < longest && r.srcErr == nil {
		if len(r.buf) >= maxChunk && len(r.buf) == cap(r.buf) {
			parts, held, r.buf = append(parts, r.buf), held+len(r.buf), nil
		}
		searched := len(r.buf)
		r.readMore(len(r.buf)+r.lineAtHand(), len(r.buf))
		if at := bytes.IndexByte(r.buf[searched:], '\n'); at >= 0 {
			size = searched + at + 1
		}
	}
	switch {
	case size == 0 && held+len(r.buf) >= longest:
		return errs.New(ErrLimit, "the line is over the size limit of %d bytes", r.limit())
	case size == 0 && r.srcErr != io.EOF: //nolint:errorlint // io.EOF is never wrapped
		return r.srcErr
	case size == 0:
		size = len(r.buf)
	}
	if len(parts) > 0 {
		r.buf, size = slices.Concat(append(parts, r.buf)...), held+size
	}
	end := len(bytes.TrimSuffix(bytes.TrimSuffix(r.buf[:size], []byte{'\n'}), []byte{'\r'}))
	if end > r.limit() {
		return errs.New(ErrLimit, "the line is over the size limit of %d bytes", r.limit())
	}
	return r.take(rec, 0, uint64(end), size-end)
}

// lineAtHand returns how many more bytes surely belong to the line. That is one, unless
// src has a buffer to look into.
func (r *Reader) lineAtHand() int {
	src, ok := r.src.(*bufio.Reader)
	if !ok {
		return 1
	}
	atHand, _ := src.Peek(src.Buffered()) // it reads nothing
	line, _, _ := bytes.Cut(atHand, []byte{'\n'})
	return max(len(line), 1)
}

func appendLine(frame, data []byte) ([]byte, error) {
	if bytes.IndexByte(data, '\n') >= 0 || bytes.HasSuffix(data, []byte{'\r'}) {
		return nil, errors.New("the record holds a line end; encode a binary message as base64 or hex first")
	}
	return append(append(frame, data...), '\n'), nil
}
