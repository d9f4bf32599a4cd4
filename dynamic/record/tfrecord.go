package record

import (
	"bytes"
	"encoding/binary"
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
