package encoding

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/tree"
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

// UntypedWithoutKept is WithoutKept for bytes whose type is not at hand. It opens each record
// that has a label inside and is well formed as a message.
func UntypedWithoutKept(b []byte, depth wire.Depth) []byte {
	if !anyKept.Load() || !bytes.Contains(b, []byte(keptLabel)) || !wire.IsMessage(b, depth) {
		return b
	}
	var out []byte
	for r := range wire.Records(b) {
		if keptIn(wire.Untyped, b, r, keptLabel) != nil {
			continue
		}
		contents := b[r.Body:r.Stop]
		switch rest := UntypedWithoutKept(contents, depth.Below()); {
		case len(rest) == len(contents):
			out = append(out, b[r.Start:r.End]...)
		case r.Type() == protowire.StartGroupType:
			out = append(append(append(out, b[r.Start:r.Body]...), rest...), b[r.Stop:r.End]...)
		default:
			out = protowire.AppendBytes(protowire.AppendTag(out, r.Number(), r.Type()), rest)
		}
	}
	return out
}

// WithoutUnknown is wire.Table.WithoutUnknown that spares kept digits, since those belong to a known value.
// It fails on a payload whose type has failed to load.
func WithoutUnknown(t *wire.Table, b []byte, depth wire.Depth) ([]byte, error) {
	if err := new(tree.Root(t, b, depth)).CheckPayloadTypes(); err != nil {
		return nil, err
	}
	if !bytes.Contains(b, []byte(digitsLabel)) {
		return t.WithoutUnknown(b, depth), nil
	}
	return without(t, b, depth, func(t *wire.Table, b []byte, r *wire.Record) bool { return !isDigits(t, b, r) }), nil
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
		case f != nil && CheckPayload(f, b[r.Body:r.Stop]) != nil: // the Any has been given a URL that does not open it
			out.Field(f, 0, UntypedWithoutKept(b[r.Body:r.Stop], depth.Below()))
		default:
			out.Add(b[r.Start:r.End])
		}
	}
	return out.Bytes()
}
