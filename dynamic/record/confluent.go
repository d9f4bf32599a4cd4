package record

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
)

// A Confluent header is a zero, a big-endian schema id, and the count and values
// of the message indexes as zigzag varints. A count of zero is short for {0}:
// https://docs.confluent.io/platform/current/schema-registry/fundamentals/serdes-develop/
const (
	confluentFixed = 5
	// maxIndexes is how deep messages may be nested in a .proto file.
	maxIndexes         = 100
	maxConfluentHeader = confluentFixed + (1+maxIndexes)*binary.MaxVarintLen64
)

func (r *Reader) readConfluent(rec *Record) error {
	if len(r.buf) > 0 && r.buf[0] != 0 {
		return errs.New(ErrMalformed, "a Confluent header starts with a zero byte, not %#02x", r.buf[0])
	}
	header, err := r.header(confluentFixed)
	if err != nil {
		return err
	}
	rec.SchemaID = binary.BigEndian.Uint32(header[1:])
	count, end, err := r.index(confluentFixed, maxIndexes)
	if err != nil {
		return err
	}
	rec.Indexes = make([]int, max(count, 1))
	for i := range count {
		if rec.Indexes[i], end, err = r.index(end, math.MaxInt32); err != nil {
			return err
		}
	}
	if r.fill(end + r.limit() + 1) {
		return errs.New(ErrLimit, "the record is over the size limit of %d bytes", r.limit())
	}
	if r.srcErr != io.EOF { //nolint:errorlint // io.EOF is never wrapped
		return r.srcErr
	}
	return r.take(rec, end, uint64(len(r.buf)-end), 0)
}

// index reads a zigzag varint from 0 to most, and returns the offset after it.
func (r *Reader) index(at int, most uint64) (value, end int, err error) {
	zigzag, end, err := r.varint(at)
	if err == nil && (zigzag&1 != 0 || zigzag>>1 > most) {
		err = errs.New(ErrMalformed, "the Confluent header has no valid message indexes; the value may be Avro or JSON")
	}
	return int(zigzag >> 1), end, err
}

func appendConfluent(frame []byte, rec *Record) ([]byte, error) {
	indexes := rec.Indexes
	if len(indexes) == 0 || len(indexes) > maxIndexes || slices.Min(indexes) < 0 || int64(slices.Max(indexes)) > math.MaxInt32 {
		return nil, fmt.Errorf("a Confluent header needs the indexes of a message type, not %v", indexes)
	}
	if slices.Equal(indexes, []int{0}) {
		indexes = nil
	}
	frame = binary.BigEndian.AppendUint32(append(frame, 0), rec.SchemaID)
	frame = binary.AppendVarint(frame, int64(len(indexes)))
	for _, index := range indexes {
		frame = binary.AppendVarint(frame, int64(index))
	}
	return append(frame, rec.Data...), nil
}
