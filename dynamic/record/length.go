package record

import (
	"encoding/binary"
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
)

func (r *Reader) readDelimited(rec *Record) error {
	length, end, err := r.varint(0)
	if err != nil {
		return err
	}
	return r.take(rec, end, length, 0)
}

// varint reads the varint that starts at an offset in the frame, a byte at a
// time so as not to wait for bytes past it, and returns the offset after it.
func (r *Reader) varint(at int) (value uint64, end int, err error) {
	for end = at + 1; end <= at+binary.MaxVarintLen64; end++ {
		header, err := r.header(end)
		if err != nil {
			return 0, 0, err
		}
		if value, n := binary.Uvarint(header[at:]); n > 0 {
			return value, end, nil
		}
	}
	return 0, 0, errs.New(ErrMalformed, "a varint in the record's header overflows 64 bits")
}

func appendDelimited(frame, data []byte) []byte {
	return append(binary.AppendUvarint(frame, uint64(len(data))), data...)
}

// fixedLength returns the size in bytes of the framing's length, or 0 if it has none of a fixed width.
func (f Framing) fixedLength() (width int, bigEndian bool) {
	switch f {
	case U16BE, U16LE:
		return 2, f == U16BE
	case U32BE, U32LE:
		return 4, f == U32BE
	case U64BE, U64LE:
		return 8, f == U64BE
	}
	return 0, false
}

func (r *Reader) readFixed(rec *Record, width int, bigEndian bool) error {
	header, err := r.header(width)
	if err != nil {
		return err
	}
	var length [8]byte
	copy(length[:], header)
	if bigEndian {
		slices.Reverse(length[:width])
	}
	return r.take(rec, width, binary.LittleEndian.Uint64(length[:]), 0)
}

func appendFixed(frame, data []byte, width int, bigEndian bool) ([]byte, error) {
	if uint64(len(data))>>(8*width) != 0 {
		return nil, errs.New(ErrLimit, "a length of %d bits cannot count the message's %d bytes", 8*width, len(data))
	}
	start := len(frame)
	frame = binary.LittleEndian.AppendUint64(frame, uint64(len(data)))[:start+width]
	if bigEndian {
		slices.Reverse(frame[start:])
	}
	return append(frame, data...), nil
}
