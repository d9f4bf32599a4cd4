package input

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
)

const (
	bufferSize = 64 << 10
	// zstdWindow is the most memory that a zstd header may claim, as in the zstd program.
	zstdWindow = 128 << 20

	gzipMagic = "\x1f\x8b\x08"
	zstdMagic = "\x28\xb5\x2f\xfd"
	// pzstdMagic is the skippable frame with which pzstd starts.
	pzstdMagic = "\x50\x2a\x4d\x18\x04\x00\x00\x00"
)

// unwrap takes the compression and the encoding off raw, in whichever order they
// lie, and notes in s what it finds.
func (s *Source) unwrap(raw io.Reader) *bufio.Reader {
	content := s.decompress(buffered(raw))
	if s.Encoding == "" || s.ValuePerLine() {
		return content
	}
	s.Wrapped = s.Compression != ""
	pieces := s.options.Framing.Value != form.Unframed || s.Format == dynamic.JSON
	return s.decompress(buffered(newDecoding(s.Encoding, utf8Text(content), pieces)))
}

// decompress tests for a TFRecord first, since its length may look like magic.
func (s *Source) decompress(content *bufio.Reader) *bufio.Reader {
	switch {
	case s.findTFRecord(content):
		return content
	case startsWith(content, gzipMagic):
		s.Compression, content = form.Gzip, buffered(&layer{name: form.Gzip, src: &gunzipper{src: content}})
	case startsWith(content, zstdMagic) || startsWith(content, pzstdMagic):
		var header zstd.Header
		if start, _ := content.Peek(content.Buffered()); header.Decode(start) == nil {
			s.claimed = header.FrameContentSize
		}
		// With one goroutine, the decoder reads only when it is read, and needs no closing.
		zr, err := zstd.NewReader(content, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdWindow))
		s.Compression, content = form.Zstd, buffered(&layer{name: form.Zstd, src: zr, err: err})
	}
	s.findTFRecord(content)
	return content
}

func (s *Source) findTFRecord(content *bufio.Reader) bool {
	if s.Format != dynamic.Binary || s.options.Framing.Or(record.TFRecord) != record.TFRecord {
		return false
	}
	header, _ := content.Peek(12)
	if !record.IsTFRecord(header) {
		return false
	}
	s.Framing = record.TFRecord
	return true
}

// startsWith waits for a byte only while those before it match.
func startsWith(r *bufio.Reader, magic string) bool {
	for n := 1; n <= len(magic); n++ {
		if start, _ := r.Peek(n); string(start) != magic[:n] {
			return false
		}
	}
	return true
}

func buffered(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, bufferSize) }

// utf8Text reads text in the encoding that its byte order mark names.
func utf8Text(r io.Reader) *bufio.Reader {
	return buffered(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
}

// layer puts a decompressor's name on its errors, and repeats them.
type layer struct {
	name form.Compression
	src  io.Reader
	err  error
}

func (l *layer) Read(p []byte) (n int, err error) {
	if l.err != nil {
		return 0, l.err
	}
	n, err = l.src.Read(p)
	_, ofFile := errors.AsType[*fs.PathError](err)
	_, ofEncoding := errors.AsType[*errs.Error](err)
	switch {
	case err == nil || err == io.EOF || ofFile || ofEncoding: //nolint:errorlint // io.EOF is never wrapped
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errs.Truncated("the %s data ends too soon", l.name)
	case errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded):
		err = fmt.Errorf("the zstd data claims a window over the limit of %v; pipe it through zstd -dc --long=31", form.Size(zstdWindow))
	default:
		err = fmt.Errorf("the %s data is damaged: %w", l.name, err)
	}
	l.err = err
	return n, err
}

// gunzipper reads gzip members one after another. Unlike gzip.Reader, it hands
// over the end of one without waiting for the start of the next.
type gunzipper struct {
	src    *bufio.Reader
	zr     gzip.Reader
	inside bool
}

func (g *gunzipper) Read(p []byte) (int, error) {
	for {
		if !g.inside {
			if err := g.zr.Reset(g.src); err != nil {
				return 0, err
			}
			g.zr.Multistream(false)
		}
		n, err := g.zr.Read(p)
		if g.inside = err != io.EOF; g.inside { //nolint:errorlint // io.EOF is never wrapped
			return n, err
		}
		if n > 0 {
			return n, nil
		}
	}
}
