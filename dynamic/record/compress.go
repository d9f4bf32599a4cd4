package record

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"github.com/dynpb/dynpb/internal/errs"
)

// This file compresses the message in a gRPC frame. A call names its compression
// in an HTTP header, which a captured body lacks, so it is known by its start.

const (
	// maxUnmeasured is how far a frame may expand before its size is measured first.
	maxUnmeasured = 4 << 20
	// zstdWindow is the most memory that a zstd header may claim, as in the zstd program.
	zstdWindow = 128 << 20

	snappyBlock = "snappy-block"
	// snappyRatio bounds how far a Snappy block can expand: three bytes copy 64.
	snappyRatio = 22
)

type compressor interface {
	io.WriteCloser
	Reset(io.Writer)
}

// codec is a compression that streams. Its state costs more to make than a small
// frame does to pack, so it is pooled.
type codec struct {
	name   string
	starts func(packed []byte) bool
	// open starts to read src, with the state of an old reader unless that is nil.
	open             func(old, src io.Reader) (io.Reader, error)
	create           func() compressor
	readers, writers sync.Pool
}

func hasMagic(magic string) func([]byte) bool {
	return func(packed []byte) bool { return bytes.HasPrefix(packed, []byte(magic)) }
}

var codecs = []*codec{{
	name:   "gzip",
	starts: hasMagic("\x1f\x8b\x08"),
	open: func(old, src io.Reader) (io.Reader, error) {
		if zr, ok := old.(*gzip.Reader); ok {
			return zr, zr.Reset(src)
		}
		return gzip.NewReader(src)
	},
	create: func() compressor { return gzip.NewWriter(nil) },
}, {
	name:   "zstd",
	starts: hasMagic("\x28\xb5\x2f\xfd"),
	open: func(old, src io.Reader) (io.Reader, error) {
		if zr, ok := old.(*zstd.Decoder); ok {
			return zr, zr.Reset(src)
		}
		// With one goroutine, the decoder reads only when it is read, and needs no closing.
		return zstd.NewReader(src, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdWindow))
	},
	create: func() compressor {
		zw, _ := zstd.NewWriter(nil, zstd.WithZeroFrames(true), zstd.WithEncoderConcurrency(1)) // only a bad option fails
		return zw
	},
}, {
	name:   "snappy",
	starts: hasMagic("\xff\x06\x00\x00sNaPpY"),
	open: func(old, src io.Reader) (io.Reader, error) {
		if zr, ok := old.(*snappy.Reader); ok {
			zr.Reset(src)
			return zr, nil
		}
		return snappy.NewReader(src), nil
	},
	create: func() compressor { return s2.NewWriter(nil, s2.WriterSnappyCompat(), s2.WriterConcurrency(1)) },
}, {
	name: "deflate", // in zlib's wrapper, as gRPC defines it
	starts: func(packed []byte) bool {
		return len(packed) >= 2 && packed[0]&0x8f == 8 && (int(packed[0])<<8|int(packed[1]))%31 == 0
	},
	open: func(old, src io.Reader) (io.Reader, error) {
		if zr, ok := old.(zlib.Resetter); ok {
			return old, zr.Reset(src, nil)
		}
		return zlib.NewReader(src)
	},
	create: func() compressor { return zlib.NewWriter(nil) },
}}

// decompress returns the message in packed, and the name of its compression.
func decompress(packed []byte, limit int) (data []byte, name string, err error) {
	if len(packed) == 0 { // as Snappy's writers leave an empty message
		return packed, "snappy", nil
	}
	err = errs.New(ErrMalformed, "the frame is compressed, but not with gzip, deflate, zstd or Snappy")
	for _, c := range codecs {
		if c.starts(packed) {
			data, err = c.expand(packed, limit)
			name = c.name
		}
	}
	// A Snappy block has no magic number, and may start like zlib.
	if size, sizeErr := snappy.DecodedLen(packed); err != nil && sizeErr == nil && size/snappyRatio <= len(packed) {
		if size > limit {
			return nil, name, expandsTooFar(limit)
		}
		if block, blockErr := snappy.DecodeStrict([]byte{}, packed); blockErr == nil {
			return block, snappyBlock, nil
		}
	}
	return data, name, err
}

func expandsTooFar(limit int) error {
	return errs.New(ErrLimit, "the record expands past the size limit of %d bytes", limit)
}

// expand decompresses packed, without holding much of what proves to be over limit.
func (c *codec) expand(packed []byte, limit int) ([]byte, error) {
	var (
		data []byte
		rest int64
	)
	old, _ := c.readers.Get().(io.Reader)
	zr, err := c.open(old, bytes.NewReader(packed))
	src := io.LimitReader(zr, int64(limit)+1)
	if err == nil {
		defer c.readers.Put(zr)
		data, err = io.ReadAll(io.LimitReader(src, maxUnmeasured))
	}
	if err == nil && len(data) == maxUnmeasured {
		rest, err = io.Copy(io.Discard, src)
	}
	switch {
	case err != nil:
		return nil, errs.New(ErrMalformed, "the frame's %s data is damaged: %v", c.name, err)
	case int64(len(data))+rest > int64(limit):
		return nil, expandsTooFar(limit)
	case rest == 0:
		return data, nil
	}
	data = make([]byte, len(data)+int(rest))
	_, err = c.open(zr, bytes.NewReader(packed))
	if err == nil {
		_, err = io.ReadFull(zr, data)
	}
	return data, err
}

func compress(data []byte, name string) ([]byte, error) {
	if name == snappyBlock {
		return snappy.Encode(nil, data), nil
	}
	for _, c := range codecs {
		if c.name != cmp.Or(name, "gzip") {
			continue
		}
		zw, ok := c.writers.Get().(compressor)
		if !ok {
			zw = c.create()
		}
		defer c.writers.Put(zw)
		var packed bytes.Buffer
		zw.Reset(&packed)
		_, err := zw.Write(data)
		err = cmp.Or(err, zw.Close())
		return packed.Bytes(), err
	}
	return nil, fmt.Errorf("unknown compression %q", name)
}
