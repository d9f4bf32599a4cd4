package layer

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"

	"github.com/dynpb/dynpb/internal/compress"
)

// The zstd decoder runs frames together and drops the skippable ones. This file finds where
// each frame ends, by the layout in RFC 8878, section 3.1.

const (
	// These skippable frames hold the sizes of the other frames: pzstd's, and the seekable format's.
	pzstdHeader    = "\x50\x2a\x4d\x18\x04\x00\x00\x00"
	seekTableMagic = "\x5e\x2a\x4d\x18"
	// maxSkippable is how much of all skippable frames is held, to be written back.
	maxSkippable = 64 << 20
)

// skippableSize returns the size of the skippable frame at an offset, or 0. It waits for more
// than a byte only if that byte could start such a frame.
func skippableSize(src *bufio.Reader, at int) int64 {
	const headerSize = 8
	if start, _ := src.Peek(at + 1); len(start) <= at || start[at]&0xf0 != pzstdHeader[0] {
		return 0
	}
	var header zstd.Header
	if start, _ := src.Peek(at + headerSize); header.Decode(start[at:]) != nil || !header.Skippable {
		return 0
	}
	return headerSize + int64(header.SkippableSize)
}

// startsWithZstd looks past skippable frames, since their magic may well start a message.
func startsWithZstd(src *bufio.Reader) bool {
	at := 0
	for size := skippableSize(src, 0); size > 0 && int64(at)+size < BufferSize; size = skippableSize(src, at) {
		at += int(size)
	}
	if at == 0 {
		return StartsWith(src, compress.Zstd.Magic)
	}
	start, _ := src.Peek(at + len(compress.Zstd.Magic))
	return len(start) > at && string(start[at:]) == compress.Zstd.Magic
}

// IsZstd reports whether data is sound zstd, or is refused only for its size.
func IsZstd(data []byte) bool {
	_, err := compress.Zstd.Expand(data, BufferSize)
	return err == nil || errors.Is(err, compress.ErrTooLarge) || isWindowTooLarge(err)
}

func isWindowTooLarge(err error) bool {
	return errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)
}

// takeSkippable moves the skippable frames that come next into the margins.
func (m *Margins) takeSkippable(src *bufio.Reader, isFirst bool) error {
	margin := &m.after
	if isFirst {
		margin = &m.before
	}
	for size := skippableSize(src, 0); size > 0; size = skippableSize(src, 0) {
		kept := bytes.NewBuffer(*margin)
		var to io.Writer = kept
		switch {
		case StartsWith(src, pzstdHeader) || StartsWith(src, seekTableMagic):
			to, m.Indexed = io.Discard, true
		case size+int64(len(m.before)+len(m.after)) > maxSkippable:
			to, m.tooLarge = io.Discard, true
		}
		if _, err := io.CopyN(to, src, size); errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		}
		*margin = kept.Bytes()
	}
	return nil
}

// zstdFrame reads the bytes of one frame. What it does not understand it passes on, for the
// decoder to refuse.
type zstdFrame struct {
	src      *bufio.Reader
	left     int64 // of the header or block being read
	isLast   bool  // whether that is the last block
	checksum int64 // the size of the frame's checksum
}

func newZstdFrame(src *bufio.Reader) *zstdFrame {
	// The header's size varies, and a pipe may have nothing after a short frame.
	var header zstd.Header
	for size := 1; size <= zstd.HeaderMaxSize; size++ {
		if start, _ := src.Peek(size); header.Decode(start) == nil {
			frame := &zstdFrame{src: src, left: int64(header.HeaderSize)}
			if header.HasCheckSum {
				frame.checksum = 4
			}
			return frame
		}
	}
	return &zstdFrame{src: src, left: math.MaxInt64}
}

func (z *zstdFrame) Read(p []byte) (int, error) {
	if z.left == 0 && z.isLast {
		return 0, io.EOF
	}
	if z.left == 0 {
		z.left = z.nextBlock()
	}
	n, err := z.src.Read(p[:min(int64(len(p)), z.left)])
	z.left -= int64(n)
	return n, err
}

// nextBlock returns the size of the block that comes next, with the checksum if it is the last.
func (z *zstdFrame) nextBlock() int64 {
	const headerSize, runLength = 3, 1
	start, _ := z.src.Peek(headerSize)
	if len(start) < headerSize {
		return math.MaxInt64
	}
	header := int64(start[0]) | int64(start[1])<<8 | int64(start[2])<<16
	size := header >> 3
	if header>>1&3 == runLength {
		size = 1
	}
	if z.isLast = header&1 != 0; z.isLast {
		size += z.checksum
	}
	return headerSize + size
}
