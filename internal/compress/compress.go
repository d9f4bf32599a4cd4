// Package compress holds the compressions that package record and the command read and
// write: how each starts, and how to open it so that no input takes unbounded memory.
package compress

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	// ZstdWindow is the most memory that a zstd header may claim, as in the zstd program.
	ZstdWindow = 128 << 20
	// maxUnmeasured is how far data may expand before Expand measures it first.
	maxUnmeasured = 4 << 20
)

// ErrTooLarge says that data expands past the limit that was given.
var ErrTooLarge = errors.New("the data expands past the size limit")

// Writer compresses what is written to it.
type Writer interface {
	io.WriteCloser
	Flush() error
	Reset(io.Writer)
}

// Codec is a compression that streams.
type Codec struct {
	// Magic starts all data in the compression. Zlib has none.
	Magic string
	// Open starts to read src. It reuses the state of old, a reader that it has returned, unless that is nil.
	Open      func(old, src io.Reader) (io.Reader, error)
	NewWriter func(io.Writer) Writer

	// The state of a reader or a writer costs more to make than a small message does to pack.
	readers, writers sync.Pool
}

// The codecs. Snappy is its framing format; see [ExpandBlock] for a bare block.
var (
	Gzip = &Codec{
		Magic: "\x1f\x8b\x08",
		Open: func(old, src io.Reader) (io.Reader, error) {
			if zr, ok := old.(*gzip.Reader); ok {
				return zr, zr.Reset(src)
			}
			return gzip.NewReader(src)
		},
		NewWriter: func(w io.Writer) Writer { return gzip.NewWriter(w) },
	}
	Zlib = &Codec{
		Open: func(old, src io.Reader) (io.Reader, error) {
			if zr, ok := old.(zlib.Resetter); ok {
				return old, zr.Reset(src, nil)
			}
			return zlib.NewReader(src)
		},
		NewWriter: func(w io.Writer) Writer { return zlib.NewWriter(w) },
	}
	Zstd = &Codec{
		Magic: "\x28\xb5\x2f\xfd",
		Open: func(old, src io.Reader) (io.Reader, error) {
			if zr, ok := old.(*zstd.Decoder); ok {
				return zr, zr.Reset(src)
			}
			// With one goroutine, the decoder reads only when it is read, and needs no closing.
			return zstd.NewReader(src, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(ZstdWindow))
		},
		NewWriter: func(w io.Writer) Writer {
			zw, _ := zstd.NewWriter(w, zstd.WithZeroFrames(true), zstd.WithEncoderConcurrency(1)) // only a bad option fails
			return zw
		},
	}
	Snappy = &Codec{
		Magic: "\xff\x06\x00\x00sNaPpY",
		Open: func(old, src io.Reader) (io.Reader, error) {
			if zr, ok := old.(*snappy.Reader); ok {
				zr.Reset(src)
				return zr, nil
			}
			return snappy.NewReader(src), nil
		},
		NewWriter: func(w io.Writer) Writer { return s2.NewWriter(w, s2.WriterSnappyCompat(), s2.WriterConcurrency(1)) },
	}
)

// Starts reports whether data starts as the compression does. For zlib that is only two
// bytes with a checksum, which other data may have too.
func (c *Codec) Starts(data []byte) bool {
	if c != Zlib {
		return bytes.HasPrefix(data, []byte(c.Magic))
	}
	const deflate = 8
	return len(data) >= 2 && data[0]&0x8f == deflate && (int(data[0])<<8|int(data[1]))%31 == 0
}

// Expand decompresses packed, without holding much of what proves to be over limit.
func (c *Codec) Expand(packed []byte, limit int) ([]byte, error) {
	old, _ := c.readers.Get().(io.Reader)
	zr, err := c.Open(old, bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	defer c.readers.Put(zr)
	src := io.LimitReader(zr, int64(limit)+1)
	data, err := io.ReadAll(io.LimitReader(src, maxUnmeasured))
	var rest int64
	if err == nil && len(data) == maxUnmeasured {
		rest, err = io.Copy(io.Discard, src)
	}
	switch {
	case err != nil:
		return nil, err
	case int64(len(data))+rest > int64(limit):
		return nil, ErrTooLarge
	case rest == 0:
		return data, nil
	}
	data = make([]byte, len(data)+int(rest))
	if _, err := c.Open(zr, bytes.NewReader(packed)); err != nil {
		return nil, err
	}
	_, err = io.ReadFull(zr, data)
	return data, err
}

// Pack compresses data.
func (c *Codec) Pack(data []byte) ([]byte, error) {
	zw, ok := c.writers.Get().(Writer)
	if !ok {
		zw = c.NewWriter(nil)
	}
	defer c.writers.Put(zw)
	var packed bytes.Buffer
	zw.Reset(&packed)
	_, err := zw.Write(data)
	err = cmp.Or(err, zw.Close())
	return packed.Bytes(), err
}

// ExpandBlock decompresses a Snappy block. It takes no memory for a size that the block only claims.
func ExpandBlock(block []byte, limit int) ([]byte, error) {
	const greatestRatio = 22 // three bytes copy 64
	size, err := snappy.DecodedLen(block)
	switch {
	case err != nil:
		return nil, err
	case size/greatestRatio > len(block):
		return nil, io.ErrUnexpectedEOF
	case size > limit:
		return nil, ErrTooLarge
	}
	return snappy.DecodeStrict([]byte{}, block)
}

// PackBlock compresses data as a Snappy block.
func PackBlock(data []byte) ([]byte, error) {
	if snappy.MaxEncodedLen(len(data)) < 0 {
		return nil, errors.New("the data is too large for a Snappy block")
	}
	return snappy.Encode(nil, data), nil
}
