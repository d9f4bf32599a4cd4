// Package schemaless reads fields that no schema explains. The wire format does not
// say whether bytes are text or a message, nor what kind of number a number is,
// so everything here is a judgement of what is likely.
package schemaless

import (
	"cmp"
	"iter"
	"slices"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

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

// isMessage asks more than that b parses, as some random ids do too.
func isMessage(b []byte, depth wire.Depth) bool {
	// Higher numbers are legal, but are far more often noise.
	highest := protowire.Number(99999)
	if mayBeID(b) {
		highest = 127
	}
	if !wire.IsMessage(b, depth) {
		return false
	}
	for r := range wire.Records(b) {
		// An extension has a high number, and its length is evidence enough.
		extension := r.Type() == protowire.BytesType && r.End == len(b) && r.Stop-r.Body > 2
		if r.Number() > highest && !extension || r.Value-r.Start != protowire.SizeVarint(uint64(r.Tag)) {
			return false
		}
	}
	return true
}

// mayBeID reports whether b has the size of a common id or hash.
func mayBeID(b []byte) bool { return slices.Contains([]int{8, 12, 16, 20, 32}, len(b)) }

// IsText reports whether b starts as UTF-8 with no control characters but tabs
// and line ends. A few pages decide, so that a huge value stays untouched.
func IsText(b []byte) bool {
	const enough = 4096
	for at := 0; at < min(len(b), enough); {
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
