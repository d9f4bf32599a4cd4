package record

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/dynpb/dynpb/internal/errs"
)

func (r *Reader) readLine(rec *Record) error {
	longest := r.limit() + len("\r\n")
	size := bytes.IndexByte(r.buf, '\n') + 1
	for size == 0 && len(r.buf) < longest && r.srcErr == nil {
		searched := len(r.buf)
		r.readMore(len(r.buf)+r.lineAtHand(), longest)
		if at := bytes.IndexByte(r.buf[searched:], '\n'); at >= 0 {
			size = searched + at + 1
		}
	}
	if size == 0 {
		if len(r.buf) < longest && r.srcErr != io.EOF { //nolint:errorlint // io.EOF is never wrapped
			return r.srcErr
		}
		size = len(r.buf)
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
