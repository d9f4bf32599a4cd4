package input

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/compress"
	"github.com/dynpb/dynpb/internal/errs"
)

// decompressor puts a compression's name on its errors, and repeats them.
type decompressor struct {
	name form.Compression
	src  io.Reader
	err  error
}

// newDecompressor reads the content of src, and adds what lies beside it to margins.
// limit bounds a Snappy block, which cannot be read bit by bit.
func newDecompressor(name form.Compression, src *bufio.Reader, limit form.Size, margins *form.Margins) *decompressor {
	d := &decompressor{name: name.Flag()}
	switch name {
	case form.Gzip, form.Zlib:
		var zr io.Reader
		d.src = &members{name: name, src: src, margins: margins, open: func() (_ io.Reader, err error) {
			zr, err = name.Codec().Open(zr, src)
			if member, ok := zr.(*gzip.Reader); ok && err == nil {
				member.Multistream(false)
			}
			return zr, err
		}}
	case form.Zstd:
		var zr io.Reader
		frames := &zstdFrames{src: src, margins: margins}
		d.src = &members{name: name, src: src, margins: margins, open: func() (_ io.Reader, err error) {
			frames.inLastBlock = false
			zr, err = compress.Zstd.Open(zr, frames)
			return zr, err
		}}
	case form.SnappyStream:
		d.src, d.err = compress.Snappy.Open(nil, src)
	default:
		d.src = &members{name: name, src: src, margins: margins, open: func() (io.Reader, error) { return openSnappyBlock(src, limit) }}
	}
	return d
}

func (d *decompressor) Read(p []byte) (n int, err error) {
	if d.err != nil {
		return 0, d.err
	}
	n, err = d.src.Read(p)
	_, ofFile := errors.AsType[*fs.PathError](err)
	_, explained := errors.AsType[*errs.Error](err)
	switch {
	case err == nil || err == io.EOF || ofFile || explained: //nolint:errorlint // io.EOF is never wrapped
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errs.Truncated("the %s data ends too soon", d.name)
	case isZstdLimit(err):
		err = fmt.Errorf("the zstd data claims a window over the limit of %v; pipe it through zstd -dc --long=31", form.Size(compress.ZstdWindow))
	default:
		err = fmt.Errorf("the %s data is damaged: %w", d.name, err)
	}
	d.err = err
	return n, err
}

func isZstdLimit(err error) bool {
	return errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)
}

// members reads compressed streams that follow one another. It hands over the end
// of one without waiting for the start of the next.
type members struct {
	name    form.Compression
	src     *bufio.Reader
	open    func() (io.Reader, error)
	margins *form.Margins
	member  io.Reader
	started bool
	size    int64 // of the content so far
}

// maxEnds is how many members or lines speak for the rest.
const maxEnds = 64

func (m *members) Read(p []byte) (int, error) {
	for {
		if m.member == nil {
			if err := m.next(); err != nil {
				return 0, err
			}
		}
		n, err := m.member.Read(p)
		m.size += int64(n)
		if err != io.EOF {
			return n, err
		}
		m.member = nil
		if len(m.margins.Ends) < maxEnds {
			m.margins.Ends = append(m.margins.Ends, m.size)
		}
		if n > 0 {
			return n, nil
		}
	}
}

func (m *members) next() (err error) {
	// Tapes and block devices pad gzip with zeros, which the gzip program passes over.
	for m.started && m.name == form.Gzip && startsWith(m.src, "\x00") {
		at := peekBuffered(m.src)
		zeros, _ := m.src.Discard(len(at) - len(bytes.TrimLeft(at, "\x00"))) // they are buffered
		m.margins.Zeros += int64(zeros)
	}
	start, err := m.src.Peek(1)
	if err != nil {
		return err
	}
	const deflate = 8 // in the low bits of zlib's first byte
	if m.started && (m.name == form.Gzip && start[0] != compress.Gzip.Magic[0] || m.name == form.Zlib && start[0]&0xf != deflate) {
		return errAfterEnd(m.name, m.src)
	}
	m.started = true
	m.member, err = m.open()
	return err
}

// errAfterEnd is for what follows whole compressed data, and cannot start any more.
func errAfterEnd(name form.Compression, rest *bufio.Reader) error {
	if text := string(peekBuffered(rest)); text == "\n" || text == "\r\n" {
		return errs.New(errs.ErrMalformed, "the %s data has a newline after it, as echo or an editor adds", name)
	}
	return errs.New(errs.ErrMalformed, "the %s data is followed by bytes that are not %[1]s", name)
}

// isZlib asks for more than the two bytes of a header, which other data often has.
func isZlib(start []byte) bool {
	return len(inflateStart(start, 1)) > 0
}

// holdsTFRecordInZlib is certain where isZlib is not, by the TFRecord's checksum.
func holdsTFRecordInZlib(start []byte) bool {
	return record.IsTFRecord(inflateStart(start, tfRecordHeader))
}

// inflateStart returns up to n bytes of the content of what may be zlib.
func inflateStart(start []byte, n int64) []byte {
	zr, err := compress.Zlib.Open(nil, bytes.NewReader(start))
	if err != nil {
		return nil
	}
	content, _ := io.ReadAll(io.LimitReader(zr, n))
	return content
}

// isSnappyBlock reports whether start may begin a block: a length, and then a literal.
func isSnappyBlock(start []byte) bool {
	size, n := binary.Uvarint(start)
	return n > 0 && (size == 0 && len(start) == n || size > 0 && len(start) > n && start[n]&3 == 0)
}

// openSnappyBlock decodes all of src. It takes no memory for what the block only claims.
func openSnappyBlock(src *bufio.Reader, limit form.Size) (io.Reader, error) {
	start, _ := src.Peek(binary.MaxVarintLen32 + 1)
	size, _ := binary.Uvarint(start)
	switch {
	case !isSnappyBlock(start):
		return nil, errors.New("it is neither a block nor a stream")
	case size > uint64(limit):
		return nil, errs.New(errs.ErrLimit, "the snappy block claims %d bytes, over the size limit of %v", size, limit)
	}
	// At worst, a byte of content takes six.
	block, err := io.ReadAll(io.LimitReader(src, 6*int64(size)+binary.MaxVarintLen32+1))
	if err != nil {
		return nil, err
	}
	content, err := compress.ExpandBlock(block, int(limit))
	return bytes.NewReader(content), err
}
