package record

import (
	"encoding/binary"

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
