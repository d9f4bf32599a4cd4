// Package schemaless reads fields that no schema explains. The wire format does not
// say whether bytes are text or a message, nor what kind of number a number is,
// so everything here is a judgement of what is likely.
package schemaless

import (
	"iter"
	"math"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/wire"
)

// TypeName names the message type that stands in where there is no schema.
const TypeName = "google.protobuf.Empty"

// Field is one record.
type Field struct {
	Number protowire.Number
	Type   protowire.Type
	// Data is the record's contents, and Size counts its tag and length too.
	Data []byte
	Size int
}

// FieldAt returns a record of the checked bytes b.
func FieldAt(b []byte, r *wire.Record) Field {
	return Field{Number: r.Number(), Type: r.Type(), Data: b[r.Body:r.Stop], Size: r.End - r.Start}
}

// Unknown yields the unknown records of the checked message b, each after the bytes that it lies in. Those are b
// itself, except for a number that a closed enum lacks in a packed list.
func Unknown(t *wire.Table, b []byte) iter.Seq2[[]byte, *wire.Record] {
	return func(yield func([]byte, *wire.Record) bool) {
		var r wire.Record
		for r.End < len(b) {
			r.Read(b, r.End)
			switch f := t.Field(r.Number()); {
			case f == nil || !f.Accepts(b, &r):
				if !yield(b, &r) {
					return
				}
			case f.HidesUnknown(b, &r):
				hidden := t.AppendUnknown(nil, b[r.Start:r.End])
				for r := range wire.Records(hidden) {
					if !yield(hidden, r) {
						return
					}
				}
			}
		}
	}
}

// Kind is what a record most likely holds.
type Kind uint8

// The kinds.
const (
	Number Kind = iota
	Text
	Message
	Bytes
)

// Kind judges a field of a message at the depth. The Data of a Message is well
// formed, so package wire can read it.
func (f *Field) Kind(depth wire.Depth) Kind {
	switch {
	case f.Type == protowire.StartGroupType:
		return Message
	case f.Type != protowire.BytesType:
		return Number
	}
	// Much text parses as a message, as "hi" does, while few messages are all
	// printable. Those that are start with field 1, whose tag is a newline.
	text := IsText(f.Data)
	switch {
	case (!text || len(f.Data) > 0 && f.Data[0] < ' ') && isMessage(f.Data, depth.Below()):
		return Message
	case text:
		return Text
	}
	return Bytes
}

// IsAmbiguous reports whether contents of that Kind read both as text and as a message.
func (f *Field) IsAmbiguous(kind Kind, depth wire.Depth) bool {
	if kind == Text {
		return len(f.Data) > 0 && isMessage(f.Data, depth.Below())
	}
	return kind == Message && f.Type == protowire.BytesType && IsText(f.Data)
}

// isMessage asks more than that b parses, as some random ids do too. It is asked of nearly every value, so it
// checks both in one pass.
func isMessage(b []byte, depth wire.Depth) bool {
	// Higher numbers are legal, but are far more often noise.
	highest := uint64(99999)
	if mayBeID(b) {
		highest = 127
	}
	for at := 0; at < len(b); {
		// Most records have a one-byte tag, and then a one-byte number or length.
		isShort := at+1 < len(b) && b[at]|b[at+1] < 0x80 && b[at]>>3 != 0
		switch wireType := protowire.Type(b[at] & 7); {
		case isShort && wireType == protowire.VarintType:
			at += 2
		case isShort && wireType == protowire.BytesType:
			at += 2 + int(b[at+1])
		default:
			size := plausibleRecord(b[at:], highest, depth)
			if size < 0 {
				return false
			}
			at += size
		}
		if at > len(b) {
			return false
		}
	}
	return depth.Level <= depth.Limit
}

// plausibleRecord returns the size of the record that b starts with, or -1 if that is damaged or unlikely.
func plausibleRecord(b []byte, highest uint64, depth wire.Depth) int {
	tag, tagSize := protowire.ConsumeVarint(b)
	if tagSize != protowire.SizeVarint(tag) || tag>>3 == 0 || tag > math.MaxUint32 {
		return -1
	}
	number, wireType := protowire.DecodeTag(tag)
	valueSize := protowire.ConsumeFieldValue(number, wireType, b[tagSize:])
	size := tagSize + valueSize
	switch {
	case valueSize < 0:
		return -1
	case wireType == protowire.StartGroupType && !wire.IsMessage(b[:size], depth): // which limits the nesting
		return -1
	case tag>>3 <= highest:
		return size
	}
	// An extension has a high number, and its length is evidence enough.
	if contents, _ := protowire.ConsumeBytes(b[tagSize:]); wireType == protowire.BytesType && size == len(b) && len(contents) > 2 {
		return size
	}
	return -1
}

// mayBeID reports whether b has the size of a common id or hash.
func mayBeID(b []byte) bool {
	switch len(b) {
	case 8, 12, 16, 20, 32:
		return true
	}
	return false
}

// IsText reports whether b starts as UTF-8 with no control characters but tabs
// and line ends. A few pages decide, so that a huge value stays untouched.
func IsText(b []byte) bool {
	const enough = 4096
	end := min(len(b), enough)
	if encoding.IsPlain(b[:end]) {
		return true
	}
	for at := 0; at < end; {
		if ' ' <= b[at] && b[at] <= '~' {
			at++
			continue
		}
		r, size := utf8.DecodeRune(b[at:])
		if r == utf8.RuneError && size == 1 || unicode.IsControl(r) && r != '\n' && r != '\t' && r != '\r' {
			return false
		}
		at += size
	}
	return true
}

// CountNumbers returns how many elements of the list f one record holds. It
// does not read numbers of a fixed width, so a huge tensor stays untouched.
func CountNumbers(f *wire.Field, record []byte) int {
	var r wire.Record
	r.Read(record, 0)
	switch f.Wire {
	case protowire.Fixed32Type:
		return (r.Stop - r.Body) / 4
	case protowire.Fixed64Type:
		return (r.Stop - r.Body) / 8
	}
	return f.Elements(record).Count()
}
