package input

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/internal/compress"
)

// The layout of zstd's frames is that of RFC 8878, section 3.1.
const (
	// A skippable frame is one of 16 magic numbers, a length, and anything.
	skippableMagic  = 0x184d2a50
	skippableHeader = 8
	// These hold the sizes of the other frames: pzstd's, and the seekable format's.
	pzstdHeader    = "\x50\x2a\x4d\x18\x04\x00\x00\x00"
	seekTableMagic = "\x5e\x2a\x4d\x18"
	// maxSkippable is how much of all skippable frames is held, to be written back.
	maxSkippable = 64 << 20
)

// skippableSize returns the size of the skippable frame at an offset, or 0. It
// waits for more than a byte only if that could start one.
func skippableSize(r *bufio.Reader, at int) int64 {
	if start, _ := r.Peek(at + 1); len(start) <= at || start[at]&0xf0 != skippableMagic&0xff {
		return 0
	}
	start, _ := r.Peek(at + skippableHeader)
	if len(start) < at+skippableHeader || binary.LittleEndian.Uint32(start[at:])&^0xf != skippableMagic {
		return 0
	}
	return skippableHeader + int64(binary.LittleEndian.Uint32(start[at+4:]))
}

// startsWithZstd looks past skippable frames, since their magic may well start a message.
func startsWithZstd(r *bufio.Reader) bool {
	at := 0
	for size := skippableSize(r, 0); size > 0 && int64(at)+size < bufferSize; size = skippableSize(r, at) {
		at += int(size)
	}
	if at == 0 {
		return startsWith(r, compress.Zstd.Magic)
	}
	start, _ := r.Peek(at + len(compress.Zstd.Magic))
	return len(start) > at && string(start[at:]) == compress.Zstd.Magic
}

// isMessageWithZstdMagic reports whether content that has zstd's magic is a message instead,
// with 6069 in field 5: its fields are well formed, and it fails as zstd.
func isMessageWithZstdMagic(content *bufio.Reader) bool {
	fields := measure(nil, peekBuffered(content))
	if fields.malformed || !startsWith(content, compress.Zstd.Magic) {
		return false
	}
	zr, err := compress.Zstd.Open(nil, bytes.NewReader(peekBuffered(content)))
	if err == nil {
		_, err = zr.Read(make([]byte, 1))
	}
	switch {
	case err == nil || err == io.EOF || isZstdLimit(err): //nolint:errorlint // io.EOF is never wrapped
		return false
	case fields.cut:
		return content.Buffered() == bufferSize && !errors.Is(err, io.ErrUnexpectedEOF)
	case !errors.Is(err, io.ErrUnexpectedEOF):
		return true
	}
	_, err = content.Peek(content.Buffered() + 1)
	return err == io.EOF //nolint:errorlint // io.EOF is never wrapped
}

// zstdContentSize returns the size that the first frame claims, or 0.
func zstdContentSize(content *bufio.Reader) uint64 {
	var header zstd.Header
	if header.Decode(peekBuffered(content)) != nil {
		return 0
	}
	return header.FrameContentSize
}

// zstdFrames passes on one frame of content at a time, and keeps the skippable ones. What
// it does not understand it passes on too, for the decoder to refuse.
type zstdFrames struct {
	src     *bufio.Reader
	margins *form.Margins
	left    int64 // of the header or block at hand
	// inside is whether a block comes next, and started whether any has.
	inside, started bool
	// inLastBlock makes the end of the block at hand that of the reading.
	inLastBlock bool
	checksum    int64 // the size of the frame's
}

func (z *zstdFrames) Read(p []byte) (int, error) {
	for z.left == 0 {
		if z.inLastBlock {
			return 0, io.EOF
		} else if z.inside {
			z.left = z.block()
		} else if z.isAtOtherData() {
			return 0, errAfterEnd(form.Zstd, z.src)
		} else if size := skippableSize(z.src, 0); size == 0 {
			z.left = z.header()
		} else if err := z.keep(size); err != nil {
			return 0, err
		}
	}
	n, err := z.src.Read(p[:min(int64(len(p)), z.left)])
	z.left -= int64(n)
	return n, err
}

// isAtOtherData reports whether a frame has ended, and the next byte cannot start another.
func (z *zstdFrames) isAtOtherData() bool {
	next, _ := z.src.Peek(1)
	return z.started && len(next) > 0 && next[0] != compress.Zstd.Magic[0] && next[0]&0xf0 != skippableMagic&0xff
}

// header returns the size of the frame header that comes next.
func (z *zstdFrames) header() int64 {
	start, _ := z.src.Peek(len(compress.Zstd.Magic) + 1)
	if len(start) <= len(compress.Zstd.Magic) || string(start[:len(compress.Zstd.Magic)]) != compress.Zstd.Magic {
		return math.MaxInt64
	}
	descriptor := int64(start[len(compress.Zstd.Magic)])
	singleSegment := descriptor >> 5 & 1
	z.inside, z.started, z.checksum = true, true, descriptor&4
	window, dictionary, contentSize := 1-singleSegment, [...]int64{0, 1, 2, 4}[descriptor&3], [...]int64{singleSegment, 2, 4, 8}[descriptor>>6]
	return int64(len(start)) + window + dictionary + contentSize
}

// block returns the size of the block that comes next, and after the last of the checksum too.
func (z *zstdFrames) block() int64 {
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
	if last := header&1 != 0; last {
		z.inside, z.inLastBlock, size = false, true, size+z.checksum
	}
	return headerSize + size
}

func (z *zstdFrames) keep(size int64) error {
	var frame bytes.Buffer
	var to io.Writer = &frame
	switch m := z.margins; {
	case startsWith(z.src, pzstdHeader) || startsWith(z.src, seekTableMagic):
		to, m.Indexed = io.Discard, true
	case size+int64(len(m.Before)+len(m.After)) > maxSkippable:
		to, m.TooLarge = io.Discard, true
	}
	if _, err := io.CopyN(to, z.src, size); err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
		return errCutSkippable
	} else if err != nil {
		return err
	}
	if z.started {
		z.margins.After = append(z.margins.After, frame.Bytes()...)
	} else {
		z.margins.Before = append(z.margins.Before, frame.Bytes()...)
	}
	return nil
}

// errCutSkippable is no io.ErrUnexpectedEOF, which the decoder may take for an end between frames.
var errCutSkippable = errors.New("it ends inside a skippable frame")
