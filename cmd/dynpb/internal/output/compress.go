package output

import (
	"bytes"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/internal/compress"
)

type compressor interface {
	io.WriteCloser
	Flush() error
}

func newCompressor(compression form.Compression, w io.Writer) compressor {
	if codec := compression.Codec(); codec != nil {
		return codec.NewWriter(w)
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
	block, err := compress.PackBlock(b.Bytes())
	if err == nil {
		_, err = b.w.Write(block)
	}
	return err
}

// zeros reads padding without end.
type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}
