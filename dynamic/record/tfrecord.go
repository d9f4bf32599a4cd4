package record

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/bits"
	"sync"

	"github.com/dynpb/dynpb/internal/errs"
)

// A TFRecord is a length, its checksum, the data and its checksum, with the
// numbers little-endian: https://www.tensorflow.org/tutorials/load_data/tfrecord
const (
	tfLength   = 8
	tfChecksum = 4
	tfHeader   = tfLength + tfChecksum
)

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// IsTFRecord reports whether start begins with a TFRecord's header, which is 12
// bytes long. The header has a checksum, so other data passes once in 2³² times.
func IsTFRecord(start []byte) bool {
	return len(start) >= tfHeader && maskedCRC(start[:tfLength]) == binary.LittleEndian.Uint32(start[tfLength:])
}

func (r *Reader) readTFRecord(rec *Record) error {
	if !r.Resync {
		return r.takeTFRecord(rec)
	}
	// The frame is held whole first, so that it can be put back if it is damaged.
	if r.fill(tfHeader) && IsTFRecord(r.buf) {
		if length := binary.LittleEndian.Uint64(r.buf); length <= uint64(r.limit()) {
			r.fill(tfHeader + int(length) + tfChecksum)
		}
	}
	before := r.buf
	err := r.takeTFRecord(rec)
	if !errors.Is(err, ErrMalformed) {
		return err
	}
	if size := len(rec.Frame); size > 0 {
		if !r.fill(1) || r.fill(tfHeader) && IsTFRecord(r.buf) {
			return err
		}
		// No header follows, so the frame may have swallowed the next one.
		r.buf, r.offset = append(before[:size:size], r.buf...), rec.Offset
	}
	// A source that has failed gives its error for ever, so that must end the reading.
	if size := r.nextTFHeader(); size < len(r.buf) || !errors.Is(err, r.srcErr) {
		rec.Frame = r.consume(size)
	}
	return err
}

// nextTFHeader returns where the first sound header after the start of buf is.
// Failing that, it returns the end of the input, or as much as a record may hold.
func (r *Reader) nextTFHeader() int {
	for at := 1; at < r.limit(); at++ {
		for len(r.buf) < at+tfHeader {
			if r.srcErr != nil {
				return len(r.buf)
			}
			r.readMore(r.limit(), r.limit())
		}
		// No message has 2³² bytes, which spares most checksums.
		if binary.LittleEndian.Uint32(r.buf[at+4:]) == 0 && IsTFRecord(r.buf[at:]) {
			return at
		}
	}
	return min(r.limit(), len(r.buf))
}

func (r *Reader) takeTFRecord(rec *Record) error {
	header, err := r.header(tfHeader)
	if err != nil {
		return err
	}
	if !IsTFRecord(header) {
		err := errs.New(ErrMalformed, "the record's length fails its checksum")
		if rec.Offset == 0 && bytes.HasPrefix(header, []byte("\x1f\x8b\x08")) {
			err.Text += ". The input looks compressed with gzip"
		}
		return err
	}
	if err := r.take(rec, tfHeader, binary.LittleEndian.Uint64(header), tfChecksum); err != nil {
		return err
	}
	if maskedCRC(rec.Data) != binary.LittleEndian.Uint32(rec.Frame[tfHeader+len(rec.Data):]) {
		return errs.New(ErrMalformed, "the record's data fails its checksum")
	}
	return nil
}

func appendTFRecord(frame, data []byte) []byte {
	frame = binary.LittleEndian.AppendUint64(frame, uint64(len(data)))
	frame = binary.LittleEndian.AppendUint32(frame, maskedCRC(frame[len(frame)-tfLength:]))
	return binary.LittleEndian.AppendUint32(append(frame, data...), maskedCRC(data))
}

func maskedCRC(data []byte) uint32 {
	return bits.RotateLeft32(crc32.Checksum(data, castagnoli()), -15) + 0xa282ead8
}
