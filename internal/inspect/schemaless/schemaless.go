// Package schemaless reads fields that no schema explains. The wire format does not
// say whether bytes are text or a message, nor what kind of number a number is,
// so everything here is a judgement of what is likely.
package schemaless

import (
	"cmp"
	"iter"
	"math"
	"slices"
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

// Unknown yields the unknown fields of the checked message b, without a copy.
func Unknown(t *wire.Table, b []byte) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for r := range wire.Records(b) {
			switch f := t.FieldOf(b, r); {
			case f == nil:
				if !yield(FieldAt(b, r)) {
					return
				}
			case f.HidesUnknown(b, r):
				hidden := t.AppendUnknown(nil, b[r.Start:r.End])
				for r := range wire.Records(hidden) {
					if !yield(FieldAt(hidden, r)) {
						return
					}
				}
			}
		}
	}
}

// Group is the records that share a number.
type Group struct {
	Number      protowire.Number
	Count, Size int
	// First holds as many of them as were asked for.
	First []Field
}

// Groups sorts fields by number. It keeps at most limit numbers and limit
// records of each, and counts the records of other numbers in rest.
func Groups(fields iter.Seq[Field], limit int) (groups []Group, rest Group) {
	// While the numbers rise, as they do from nearly every encoder, a field's group is the last or a new one.
	var index map[protowire.Number]int
	for f := range fields {
		i := len(groups) - 1
		ok := i >= 0 && groups[i].Number == f.Number
		if index == nil && i >= 0 && f.Number < groups[i].Number {
			index = make(map[protowire.Number]int, len(groups))
			for k := range groups {
				index[groups[k].Number] = k
			}
		}
		if index != nil {
			i, ok = index[f.Number]
		}
		if !ok && len(groups) == limit {
			rest.Count, rest.Size = rest.Count+1, rest.Size+f.Size
			continue
		} else if !ok {
			i, groups = len(groups), append(groups, Group{Number: f.Number})
			if index != nil {
				index[f.Number] = i
			}
		}
		g := &groups[i]
		g.Count, g.Size = g.Count+1, g.Size+f.Size
		if g.Count <= limit {
			g.First = append(g.First, f)
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Compare(a.Number, b.Number) })
	return groups, rest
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

// IsAmbiguous reports whether the contents read both as text and as a message.
func (f *Field) IsAmbiguous(depth wire.Depth) bool {
	return f.Type == protowire.BytesType && len(f.Data) > 0 && IsText(f.Data) && isMessage(f.Data, depth.Below())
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
