package layer

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/internal/compress"
	"github.com/dynpb/dynpb/internal/errs"
)

// codecs lacks the Snappy block, which does not stream.
var codecs = map[form.Compression]*compress.Codec{
	form.Gzip: compress.Gzip, form.Zlib: compress.Zlib, form.Zstd: compress.Zstd, form.SnappyStream: compress.Snappy,
}

// CompressionOf returns the compression whose magic number starts src, or "". Zlib and the
// Snappy block have none.
func CompressionOf(src *bufio.Reader) form.Compression {
	switch {
	case StartsWith(src, compress.Gzip.Magic):
		return form.Gzip
	case StartsWith(src, compress.Snappy.Magic):
		return form.SnappyStream
	case startsWithZstd(src):
		return form.Zstd
	}
	return ""
}

// InflateStart returns up to n bytes of the content of start, or none if start is not zlib.
func InflateStart(start []byte, n int64) []byte {
	zr, err := compress.Zlib.Open(nil, bytes.NewReader(start))
	if err != nil {
		return nil
	}
	content, _ := io.ReadAll(io.LimitReader(zr, n))
	return content
}

// maxEnds is how many members or lines speak for the rest.
const maxEnds = 64

// Margins are what a compressed file holds beside its content. An edit writes them back.
type Margins struct {
	// Ends are the offsets in the content at which the first members or frames end.
	Ends []int64
	// Indexed is whether zstd had an index of its frames, which would be false for other content.
	Indexed bool

	before, after []byte // zstd's skippable frames
	tooLarge      bool   // whether those were too large to hold
	zeros         int64  // the padding after gzip
}

// Decompress reads the content of src, through all its members or frames, and notes in
// margins what lies beside it. limit bounds a Snappy block, which is expanded all at once.
func Decompress(name form.Compression, src *bufio.Reader, limit form.Size, margins *Margins) io.Reader {
	return &decompressor{name: name, src: src, limit: limit, margins: margins}
}

type decompressor struct {
	name    form.Compression
	src     *bufio.Reader
	limit   form.Size
	margins *Margins

	member   io.Reader // the one being read, or the last
	inMember bool
	size     int64 // of the content so far
	err      error
}

func (d *decompressor) Read(p []byte) (n int, err error) {
	for n == 0 && d.err == nil && len(p) > 0 {
		if !d.inMember {
			d.inMember, d.err = true, d.explain(d.openMember())
			continue
		}
		n, err = d.member.Read(p)
		d.size += int64(n)
		if err != io.EOF {
			d.err = d.explain(err)
			continue
		}
		d.inMember = false
		if len(d.margins.Ends) < maxEnds {
			d.margins.Ends = append(d.margins.Ends, d.size)
		}
	}
	return n, d.err
}

// openMember starts the next member or frame. It returns io.EOF if there is none.
func (d *decompressor) openMember() (err error) {
	isFirst := d.member == nil
	if err := d.skipMargin(isFirst); err != nil {
		return err
	}
	next, err := d.src.Peek(1)
	switch {
	case err != nil:
		return err
	case !isFirst && !d.mayStartMember(next[0]):
		return d.errAfterEnd()
	case d.name == form.Snappy:
		d.member, err = expandBlock(d.src, d.limit)
	case d.name == form.Zstd:
		d.member, err = compress.Zstd.Open(d.member, newZstdFrame(d.src))
	default:
		d.member, err = codecs[d.name].Open(d.member, d.src)
	}
	if member, isGzip := d.member.(*gzip.Reader); isGzip && err == nil {
		member.Multistream(false)
	}
	return err
}

func (d *decompressor) skipMargin(isFirst bool) error {
	if d.name == form.Zstd {
		return d.margins.takeSkippable(d.src, isFirst)
	}
	// Tapes and block devices pad gzip with zeros, which the gzip program passes over.
	for d.name == form.Gzip && !isFirst && StartsWith(d.src, "\x00") {
		start := AtHand(d.src)
		zeros, _ := d.src.Discard(len(start) - len(bytes.TrimLeft(start, "\x00"))) // they are buffered
		d.margins.zeros += int64(zeros)
	}
	return nil
}

func (d *decompressor) mayStartMember(first byte) bool {
	const deflate = 8 // in the low bits of zlib's first byte
	if d.name == form.Zlib {
		return first&0xf == deflate
	}
	return d.name != form.Snappy && first == codecs[d.name].Magic[0]
}

func (d *decompressor) errAfterEnd() error {
	if rest := string(AtHand(d.src)); rest == "\n" || rest == "\r\n" {
		return errs.New(errs.ErrMalformed, "the %s data has a newline after it, as echo or an editor adds", d.name.Flag())
	}
	return errs.New(errs.ErrMalformed, "the %s data is followed by bytes that are not %[1]s", d.name.Flag())
}

// explain puts the compression's name on an error of its library.
func (d *decompressor) explain(err error) error {
	_, isOfFile := errors.AsType[*fs.PathError](err)
	_, isExplained := errors.AsType[*errs.Error](err)
	switch {
	case err == nil || err == io.EOF || isOfFile || isExplained: //nolint:errorlint // io.EOF is never wrapped
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errs.Truncated("the %s data ends too soon", d.name.Flag())
	case isWindowTooLarge(err):
		return fmt.Errorf("the zstd data claims a window over the limit of %v; pipe it through zstd -dc --long=31", form.Size(compress.ZstdWindow))
	}
	return fmt.Errorf("the %s data is damaged: %w", d.name.Flag(), err)
}

// expandBlock decodes all of src as a Snappy block, which starts with the size of its content.
func expandBlock(src *bufio.Reader, limit form.Size) (io.Reader, error) {
	start, _ := src.Peek(binary.MaxVarintLen32)
	size, _ := binary.Uvarint(start)
	if size > uint64(limit) {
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

// Compress returns a writer that compresses into w. Close ends the data, and leaves w open.
func Compress(name form.Compression, w io.Writer) io.WriteCloser {
	if name == form.Snappy {
		return &snappyBlock{w: w}
	}
	return codecs[name].NewWriter(w)
}

// snappyBlock holds all until Close, since a block starts with its size.
type snappyBlock struct {
	bytes.Buffer
	w io.Writer
}

func (b *snappyBlock) Close() error {
	block, err := compress.PackBlock(b.Bytes())
	if err == nil {
		_, err = b.w.Write(block)
	}
	return err
}

// Around returns a writer that puts the margins around the compressed data that it is given.
// The input need not have been read to its end until Close.
func (m *Margins) Around(w io.Writer) io.WriteCloser {
	buffer := bufio.NewWriter(w)
	_, _ = buffer.Write(m.before) // the buffer keeps the error
	return marginWriter{buffer, m}
}

type marginWriter struct {
	*bufio.Writer
	margins *Margins
}

func (w marginWriter) Close() error {
	if w.margins.tooLarge {
		return errors.New("the input's skippable zstd frames are too large to keep\n  To go on without them, pipe it through zstd -dc")
	}
	_, err := w.Write(w.margins.after)
	for n := w.margins.zeros; n > 0 && err == nil; n-- {
		err = w.WriteByte(0)
	}
	return w.Flush()
}
