package encoding

import (
	"bytes"

	"github.com/dynpb/dynpb/internal/wire"
)

// This file leaves unknown records out of a message, at any depth and inside each Any.

// WithoutKept returns the message b without the text that KeepLayout has kept.
func WithoutKept(t *wire.Table, b []byte, depth wire.Depth) []byte {
	if !anyKept.Load() || !bytes.Contains(b, []byte(keptLabel)) {
		return b
	}
	return without(t, b, depth, func(t *wire.Table, b []byte, r *wire.Record) bool { return keptIn(t, b, r, keptLabel) != nil })
}

// WithoutUnknown is wire.Table.WithoutUnknown that spares kept digits, since those belong to a known value.
func WithoutUnknown(t *wire.Table, b []byte, depth wire.Depth) []byte {
	if !bytes.Contains(b, []byte(digitsLabel)) {
		return t.WithoutUnknown(b, depth)
	}
	return without(t, b, depth, func(t *wire.Table, b []byte, r *wire.Record) bool { return !isDigits(t, b, r) })
}

func isDigits(t *wire.Table, b []byte, r *wire.Record) bool {
	return keptIn(t, b, r, digitsLabel) != nil
}

// without leaves out each unknown record that drops reports true for.
func without(t *wire.Table, b []byte, depth wire.Depth, drops func(*wire.Table, []byte, *wire.Record) bool) []byte {
	var out wire.Buffer
	inner, _, _ := t.Unpack(b, depth)
	for r := range wire.Records(b) {
		switch f := t.FieldOf(b, r); {
		case f == nil && drops(t, b, r):
		case f != nil && f.Message != nil:
			out.Field(f, 0, without(f.Message, b[r.Body:r.Stop], depth.Below(), drops))
		case inner != nil && f == t.Fields[1] && inner.CheckPayload(b[r.Body:r.Stop], depth) == nil:
			out.Field(f, 0, without(inner, b[r.Body:r.Stop], depth.Below(), drops))
		default:
			out.Add(b[r.Start:r.End])
		}
	}
	return out.Bytes()
}
