package wire

import (
	"cmp"
	"slices"
	"sort"

	"google.golang.org/protobuf/encoding/protowire"
)

// Run is the range of a message's bytes that gives one field its value, from the first record that counts to the
// last. Records of other fields may lie within the range. This field's records outside the range are shadowed: a
// later record overrides them.
type Run struct {
	// Field is nil if the field is unset.
	Field      *Field
	Start, End int
	// Body and Stop bound the first record's contents.
	Body, Stop int
	// Several is set if more than one record counts, and Apart if other records lie between those.
	Several, Apart bool
}

// Layout says which records of a message give each field its value.
type Layout struct {
	// Runs holds the set fields, by number.
	Runs []Run
	// Unknown is set if the message has unknown fields.
	Unknown bool
	// Shadowed is set if a later record overrides a singular field's.
	Shadowed bool
	// Blank is set if a record adds nothing to its field: it is empty and packed, or a zero without presence.
	Blank bool
}

// IsTidy reports whether each record of the message lies in the run of its field, as with nearly every encoder.
func (l *Layout) IsTidy() bool { return !l.Unknown && !l.Shadowed && !l.Blank }

// begin makes r the only record of the run.
func (run *Run) begin(f *Field, r *Record) {
	run.Field, run.Start, run.End, run.Body, run.Stop = f, r.Start, r.End, r.Body, r.Stop
	run.Several, run.Apart = false, false
}

// extend makes r the last record of the run.
func (run *Run) extend(r *Record) {
	run.End, run.Several, run.Apart = r.End, true, run.Apart || run.End < r.Start
}

// Accepts reports whether a record with the field's number holds the field.
// Otherwise it is an unknown field: its wire type is wrong, or it has a number
// that a closed enum lacks. A packed record is accepted whatever it holds.
func (f *Field) Accepts(b []byte, r *Record) bool {
	return f.accepts>>(r.Tag&7)&1 != 0 && (!f.closedEnum || f.declared(b, r))
}

// FieldOf returns the field that a record of the message b holds, or nil if the
// record is an unknown field.
func (t *Table) FieldOf(b []byte, r *Record) *Field {
	if f := t.Field(r.Number()); f != nil && f.Accepts(b, r) {
		return f
	}
	return nil
}

// IsPacked reports whether an accepted record holds a packed run of numbers.
func (f *Field) IsPacked(r *Record) bool { return r.Type() != f.Wire }

func (f *Field) declared(b []byte, r *Record) bool {
	switch {
	case f.IsMap():
		last, entry := f.Value.DefaultBits, b[r.Body:r.Stop]
		for r := range Records(entry) {
			if r.Number() == f.Value.Number && r.Type() == protowire.VarintType {
				last, _ = f.Value.ReadNumber(entry, r.Body)
			}
		}
		return f.Value.Enum.Allows(last)
	case f.IsPacked(r):
		return true
	}
	bits, _ := f.ReadNumber(b, r.Body)
	return f.Enum.Allows(bits)
}

// take applies protobuf's merge rules to one more accepted record of f. The
// run belongs to f or to its oneof. It reports whether records were shadowed.
func (run *Run) take(f *Field, b []byte, r *Record) (shadowed bool) {
	switch {
	case f.Repeated && f.IsPacked(r) && !f.holdsAny(b, r):
		return false
	case run.Field == f && (f.Repeated || f.Class == Message):
		run.extend(r)
		return false
	}
	shadowed = run.Field != nil
	run.begin(f, r)
	if !f.Presence && f.omitsRecord(b, r) {
		run.Field = nil
	}
	return shadowed
}

// Stretch returns the range of the message b from the first record that the field accepts to the last. Unlike a
// Run, the range includes records that add nothing to the value, such as an empty packed record.
func (f *Field) Stretch(b []byte) (start, end int) {
	var r Record
	for at := seek(b, 0, f.oneofMask); at < len(b); at = seek(b, r.End, f.oneofMask) {
		r.Read(b, at)
		if !f.Owns(b, &r) {
			continue
		}
		if end == 0 {
			start = r.Start
		}
		if !f.closedEnum {
			r.End = skipShort(b, r.End, r.Tag)
		}
		end = r.End
	}
	return start, end
}

// Owns reports whether a record of the message b has the field's number, and is accepted.
func (f *Field) Owns(b []byte, r *Record) bool { return r.Number() == f.Number && f.Accepts(b, r) }

// Misread reports whether the message b has a value with the field's number that the field
// cannot hold: one of another wire type, or a number that a closed enum lacks.
func (f *Field) Misread(b []byte) bool {
	var r Record
	for at := seek(b, 0, f.oneofMask); at < len(b); at = seek(b, r.End, f.oneofMask) {
		r.Read(b, at)
		if r.Number() == f.Number && (!f.Accepts(b, &r) || f.HidesUnknown(b, &r)) {
			return true
		}
	}
	return false
}

// IsClosed reports whether the field holds a closed enum, so that whether a record is accepted
// depends on its value as well as its tag.
func (f *Field) IsClosed() bool { return f.closedEnum }

// IsPlain reports whether a record with the field's number can be taken at face value: it holds one value that sets
// the field, or packed numbers that are all elements of it. An entry of a map is never plain.
func (f *Field) IsPlain(b []byte, r *Record) bool {
	if r.Type() == f.Wire && !f.closedEnum {
		return f.Key == nil && (f.Presence || f.Repeated || !f.omitsRecord(b, r))
	}
	return f.Key == nil && f.Accepts(b, r) && r.Body < r.Stop && !f.HidesUnknown(b, r)
}

// Omits reports whether a value leaves a field unset, and so has no record. That is
// the zero of a singular field without presence.
func (f *Field) Omits(bits uint64, data []byte) bool {
	return !f.Presence && !f.Repeated && bits == 0 && len(data) == 0
}

// omitsRecord is Omits for the value in an accepted record.
func (f *Field) omitsRecord(b []byte, r *Record) bool {
	switch {
	case f.Presence || f.Repeated:
		return false
	case f.Class.IsPackable():
		bits, _ := f.ReadNumber(b, r.Body)
		return f.Omits(bits, nil)
	}
	return f.Omits(0, b[r.Body:r.Stop])
}

// holdsAny reports whether a packed record has an element.
func (f *Field) holdsAny(b []byte, r *Record) bool {
	if !f.closedEnum {
		return r.Body < r.Stop
	}
	c := f.Elements(b[r.Start:r.End])
	return c.Next()
}

// Find returns the run of one field of the message b.
func (f *Field) Find(b []byte) (run Run) {
	f.find(b, &run)
	return run
}

func (f *Field) find(b []byte, run *Run) {
	var r Record
	for at := seek(b, 0, f.oneofMask); at < len(b); at = seek(b, r.End, f.oneofMask) {
		r.Read(b, at)
		g := f
		if r.Number() != f.Number {
			g = f.Parent.Field(r.Number())
			if g == nil || g.Oneof == nil || g.Oneof != f.Oneof {
				continue
			}
		}
		if g.Accepts(b, &r) {
			run.take(g, b, &r)
		}
	}
	if run.Field != f {
		*run = Run{}
	}
}

// Read returns the value of a singular field of the message b, or its default,
// and whether it is set.
func (f *Field) Read(b []byte) (bits uint64, data []byte, set bool) {
	if f.Class == Message || f.Oneof != nil || f.closedEnum {
		return f.readRun(b)
	}
	// For any other field, the last record with the field's tag has the value.
	last, tag := 0, uint32(protowire.EncodeTag(f.Number, f.Wire))
	for at := 0; at+1 < len(b); {
		first, next := b[at], b[at+1]
		if uint32(first) == tag && first < 0x80 {
			last = at + 1
		}
		const longTagOrType = 0x87
		switch {
		case first&longTagOrType == byte(protowire.BytesType) && next < 0x80:
			at += 2 + int(next)
		case first&longTagOrType == byte(protowire.VarintType):
			for at += 2; b[at-1] >= 0x80; {
				at++
			}
		default:
			var r Record
			if r.Read(b, at); r.Tag == tag {
				last = r.Value
			}
			at = r.End
		}
	}
	switch {
	case last == 0:
		return f.DefaultBits, f.DefaultBytes, false
	case f.Wire == protowire.BytesType && b[last] < 0x80:
		data = b[last+1:][:b[last]]
	default:
		bits, data = f.ReadValue(b, last)
	}
	if f.Omits(bits, data) {
		return f.DefaultBits, f.DefaultBytes, false
	}
	return bits, data, true
}

func (f *Field) readRun(b []byte) (bits uint64, data []byte, set bool) {
	var run Run
	f.find(b, &run)
	if run.Field == nil {
		return f.DefaultBits, f.DefaultBytes, false
	}
	bits, data = run.Value(b)
	return bits, data, true
}

// Scan returns the layout of the message b. It builds the runs in scratch, if
// that has room.
func (t *Table) Scan(b []byte, scratch []Run) Layout {
	var (
		r                        Record
		runs                     = scratch[:0]
		highest                  protowire.Number
		unknown, shadowed, blank bool
		regular                  = true
		// More records with this tag only lengthen the run at i.
		repeating uint32
		i         int
	)
	for r.End < len(b) {
		r.Read(b, r.End)
		if r.Tag == repeating {
			r.End = skipShort(b, r.End, r.Tag)
			runs[i].extend(&r)
			continue
		}
		f := t.Field(r.Number())
		if f == nil || !f.Accepts(b, &r) {
			unknown = true
			continue
		}
		if f.closedEnum && !unknown {
			unknown = f.HidesUnknown(b, &r)
		}
		// A field whose number is higher than all before it has no run yet, so there is no need to search for one.
		i, repeating = -1, 0
		if f.Repeated && !f.closedEnum && !f.IsPacked(&r) {
			repeating = r.Tag
		}
		if f.Number <= highest || f.Oneof != nil {
			for i = len(runs) - 1; i >= 0; i-- {
				if g := runs[i].Field; g == f || f.Oneof != nil && g.Oneof == f.Oneof {
					break
				}
			}
			regular = regular && f.Number >= highest
		}
		highest = max(highest, f.Number)
		if i < 0 {
			if len(runs) == cap(runs) {
				runs = slices.Grow(runs, t.mostRuns(b[r.Start:], len(runs)))
			}
			i, runs = len(runs), runs[:len(runs)+1]
			// The fast path is for a first record that plainly is no zero, nor packed numbers that an enum lacks.
			if runs[i].begin(f, &r); r.Body < r.Stop && b[r.Body]&0x7f != 0 && !f.closedEnum {
				continue
			}
			runs[i] = Run{}
		}
		if runs[i].take(f, b, &r) {
			shadowed = true
		}
		blank = blank || runs[i].Field == nil || runs[i].End < r.End
		if runs[i].Field == nil {
			runs = append(runs[:i], runs[i+1:]...)
		}
	}
	if !regular || shadowed {
		slices.SortFunc(runs, func(a, b Run) int { return cmp.Compare(a.Field.Number, b.Field.Number) })
	}
	return Layout{Runs: runs, Unknown: unknown, Shadowed: shadowed, Blank: blank}
}

// mostRuns bounds the runs that the records b can add to those that a message has so far.
func (t *Table) mostRuns(b []byte, soFar int) (more int) {
	for r := (Record{}); r.End < len(b) && soFar+more < len(t.Fields); more++ {
		r.Read(b, r.End)
	}
	return more
}

// Run returns the run of the field.
func (l *Layout) Run(f *Field) Run {
	i := sort.Search(len(l.Runs), func(i int) bool { return l.Runs[i].Field.Number >= f.Number })
	if i < len(l.Runs) && l.Runs[i].Field == f {
		return l.Runs[i]
	}
	return Run{}
}

// Holds reports whether a record of the run's field counts towards its value.
func (run *Run) Holds(r *Record) bool { return run.Start <= r.Start && r.Start < run.End }

// Value returns the value of a singular field that is set in the message b. If a sub-message is split over several
// records, Value concatenates their contents, which in protobuf merges them.
func (run *Run) Value(b []byte) (bits uint64, data []byte) {
	switch {
	case run.Field.Class.IsPackable():
		bits, _ = run.Field.ReadNumber(b, run.Body)
		return bits, nil
	case !run.Several:
		return 0, b[run.Body:run.Stop]
	}
	c := run.Elements(b)
	for c.Next() {
		data = append(data, c.Data...)
	}
	return 0, data
}

// AppendUnknown appends the unknown fields of the message b, in order. A
// number that a closed enum lacks comes out of a packed record as a record of
// its own.
func (t *Table) AppendUnknown(out, b []byte) []byte {
	for r := range Records(b) {
		switch f := t.FieldOf(b, r); {
		case f == nil:
			out = append(out, b[r.Start:r.End]...)
		case f.HidesUnknown(b, r):
			out = f.appendUndeclared(out, b, r)
		}
	}
	return out
}

// HidesUnknown reports whether a record with the field's number is packed, and
// has a number that the field's closed enum lacks.
func (f *Field) HidesUnknown(b []byte, r *Record) bool {
	return f.closedEnum && f.IsList() && r.Type() == protowire.BytesType && f.appendUndeclared(nil, b, r) != nil
}

func (f *Field) appendUndeclared(out, b []byte, r *Record) []byte {
	for at := r.Body; at < r.Stop; {
		bits, next := f.ReadNumber(b, at)
		if !f.Enum.Allows(bits) {
			out = append(protowire.AppendTag(out, f.Number, f.Wire), b[at:next]...)
		}
		at = next
	}
	return out
}
