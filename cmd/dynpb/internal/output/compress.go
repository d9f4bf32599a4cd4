package output

import (
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
)

type compressor interface {
	io.WriteCloser
	Flush() error
}

func newCompressor(compression form.Compression, w io.Writer) compressor {
	switch compression {
	case form.Gzip:
		return gzip.NewWriter(w)
	case form.Zlib:
		return zlib.NewWriter(w)
	case form.Zstd:
		zw, _ := zstd.NewWriter(w, zstd.WithZeroFrames(true), zstd.WithEncoderConcurrency(1)) // only a bad option fails
		return zw
	case form.SnappyStream:
		return s2.NewWriter(w, s2.WriterSnappyCompat(), s2.WriterConcurrency(1))
	}
	return &snappyBlock{w: w}
}

// snappyBlock holds all until Close, since a block starts with its size.
type snappyBlock struct {
	bytes.Buffer
	w io.Writer
}

func (b *snappyBlock) Flush() error { return nil }

func (b *snappyBlock) Close() error {
	if snappy.MaxEncodedLen(b.Len()) < 0 {
		return errors.New("the output is too large for a Snappy block")
	}
	_, err := b.w.Write(snappy.Encode(nil, b.Bytes()))
	return err
}

// zeros reads padding without end.
type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}
