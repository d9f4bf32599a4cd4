package record

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/errs"
)

// A Confluent header is a zero and a big-endian schema id, or a one and a GUID.
// Then come the count and values of the message indexes, as zigzag varints. A
// count of zero is short for {0}:
// https://docs.confluent.io/platform/current/schema-registry/fundamentals/serdes-develop/
const (
	confluentID, confluentIDSize     = 0, 1 + 4
	confluentGUID, confluentGUIDSize = 1, 1 + 16
	// maxIndexes is how deep messages may be nested in a .proto file.
	maxIndexes         = 100
	maxConfluentHeader = confluentGUIDSize + (1+maxIndexes)*binary.MaxVarintLen64
)

func (r *Reader) readConfluent(rec *Record) error {
	fixed := confluentIDSize
	switch {
	case len(r.buf) == 0 || r.buf[0] == confluentID:
	case r.buf[0] == confluentGUID:
		fixed = confluentGUIDSize
	default:
		return errs.New(ErrMalformed, "a Confluent header starts with a zero byte or a one, not %#02x", r.buf[0])
	}
	header, err := r.header(fixed + 1)
	if err != nil {
		return err
	}
	if fixed == confluentIDSize {
		rec.SchemaID = binary.BigEndian.Uint32(header[1:])
	} else {
		rec.SchemaGUID = [16]byte(header[1:])
	}
	if r.fill(maxConfluentHeader + r.limit() + 1) {
		return errs.New(ErrLimit, "the record is over the size limit of %d bytes", r.limit())
	}
	if r.srcErr != io.EOF { //nolint:errorlint // io.EOF is never wrapped
		return r.srcErr
	}
	if err := checkNotApicurio(r.buf); err != nil {
		return err
	}
	indexes, end, err := r.indexes(fixed)
	// Some producers write no list. A count below four is no tag, so then the list
	// is certain. A longer one may be a field, and is if it reads better as one.
	if isMessage(r.buf[fixed:]) && (err != nil || !isPlausible(indexes) || !isMessage(r.buf[end:])) {
		indexes, end, err = []int{}, fixed, nil
	}
	if err != nil {
		return err
	}
	rec.Indexes = indexes
	return r.take(rec, end, uint64(len(r.buf)-end), 0)
}

// indexes reads the list that starts at an offset, and returns the offset after it.
func (r *Reader) indexes(at int) (indexes []int, end int, err error) {
	count, end, err := r.index(at, maxIndexes)
	if err != nil {
		return nil, 0, err
	}
	indexes = make([]int, max(count, 1))
	for i := 0; i < count && err == nil; i++ {
		indexes[i], end, err = r.index(end, math.MaxInt32)
	}
	return indexes, end, err
}

// index reads a zigzag varint from 0 to limit, and returns the offset after it.
func (r *Reader) index(at int, limit uint64) (value, end int, err error) {
	zigzag, end, err := r.varint(at)
	if err == nil && (zigzag&1 != 0 || zigzag>>1 > limit) {
		err = errs.New(ErrMalformed, "the Confluent header has no valid message indexes; the value may be Avro or JSON")
	}
	return int(zigzag >> 1), end, err
}

// isPlausible reports whether a real schema is likely to have so deep a type.
// Where messages nest four deep, few lie side by side at any level below the top.
func isPlausible(indexes []int) bool {
	const deepest, siblings = 8, 4
	return len(indexes) <= deepest && !slices.ContainsFunc(indexes[1:], func(index int) bool { return index >= siblings })
}

func isMessage(b []byte) bool {
	for len(b) > 0 {
		_, _, size := protowire.ConsumeField(b)
		if size < 0 {
			return false
		}
		b = b[size:]
	}
	return true
}

func appendConfluent(frame []byte, rec *Record) ([]byte, error) {
	indexes := rec.Indexes
	outOfRange := func(index int) bool { return index < 0 || int64(index) > math.MaxInt32 }
	if indexes == nil || len(indexes) > maxIndexes || slices.ContainsFunc(indexes, outOfRange) {
		return nil, fmt.Errorf("a Confluent header needs the indexes of a message type, not %v", indexes)
	}
	if rec.SchemaGUID == [16]byte{} {
		frame = binary.BigEndian.AppendUint32(append(frame, confluentID), rec.SchemaID)
	} else {
		frame = append(append(frame, confluentGUID), rec.SchemaGUID[:]...)
	}
	switch {
	case len(indexes) == 0 && len(rec.Data) > 0:
	case len(indexes) == 0 || slices.Equal(indexes, []int{0}):
		frame = append(frame, 0)
	default:
		frame = binary.AppendVarint(frame, int64(len(indexes)))
		for _, index := range indexes {
			frame = binary.AppendVarint(frame, int64(index))
		}
	}
	return append(frame, rec.Data...), nil
}
