package wire

import (
	"bytes"
	"math"
)

// This file compares two encodings of one type by meaning. It goes field by field, and never opens a value whose
// bytes are the same in both. Two messages are equal exactly if they have the same EqualityKey.

// Equal reports whether the messages a and b mean the same.
func (t *Table) Equal(a, b []byte) bool { return t.equal(a, b, Top) }

func (t *Table) equal(a, b []byte, depth Depth) bool {
	if bytes.Equal(a, b) {
		return true
	}
	if t.WellKnown == Any {
		return t.equalAny(a, b, depth)
	}
	var scratchA, scratchB [12]Run
	// Scanning a message with many fields allocates. So first compare only the field of the first record that
	// differs, which usually shows that the messages are unequal.
	var settled *Field
	if len(t.Fields) > 4*len(scratchA) {
		if settled = t.firstDifference(a, b); settled != nil && !settled.equal(a, b, depth) {
			return false
		}
	}
	x, y := t.Scan(a, scratchA[:]), t.Scan(b, scratchB[:])
	if len(x.Runs) != len(y.Runs) {
		return false
	}
	for i := range x.Runs {
		isSettled := x.Runs[i].Field == settled && y.Runs[i].Field == settled
		if !isSettled && !x.Runs[i].Equal(a, &y.Runs[i], b, depth) {
			return false
		}
	}
	return !x.Unknown && !y.Unknown || t.EqualUnknown(a, b)
}

// firstDifference returns the field of the first record of a that b does not have in the same place, or nil.
func (t *Table) firstDifference(a, b []byte) *Field {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	for r := range Records(a) {
		if r.End > same {
			return t.Field(r.Number())
		}
	}
	return nil
}

// equal reports whether f has equal values in the messages a and b.
func (f *Field) equal(a, b []byte, depth Depth) bool {
	x, y := f.Find(a), f.Find(b)
	return x.Equal(a, &y, b, depth)
}

// EqualUnknown reports whether the messages a and b have equal unknown fields.
func (t *Table) EqualUnknown(a, b []byte) bool {
	x, y := t.AppendUnknown(nil, a), t.AppendUnknown(nil, b)
	return bytes.Equal(x, y) || bytes.Equal(appendSorted(nil, x), appendSorted(nil, y))
}

func (t *Table) equalAny(a, b []byte, depth Depth) bool {
	url, x := t.ReadAny(a)
	otherURL, y := t.ReadAny(b)
	if url != otherURL || !t.EqualUnknown(a, b) {
		return false
	}
	if bytes.Equal(x, y) {
		return true
	}
	inner, err := t.OpenAny(url, x, depth)
	return err == nil && inner.CheckPayload(y, depth) == nil && inner.equal(x, y, depth.Below())
}

// Equal reports whether a run of the message a and one of b are the same field, with equal
// values. The messages lie at the depth.
func (run *Run) Equal(a []byte, other *Run, b []byte, depth Depth) bool {
	f := run.Field
	switch {
	case f != other.Field:
		return false
	case bytes.Equal(a[run.Start:run.End], b[other.Start:other.End]):
		return true
	case f.IsMap():
		return f.equalEntries(run.Elements(a), other.Elements(b), depth.In(f))
	case f.Repeated:
		return f.equalElements(run.Elements(a), other.Elements(b), depth.In(f))
	}
	xBits, xData := run.Value(a)
	yBits, yData := other.Value(b)
	return f.equalValues(xBits, xData, yBits, yData, depth.In(f))
}

func (f *Field) equalElements(x, y Cursor, depth Depth) bool {
	for x.Next() {
		if !y.Next() || !f.equalValues(x.Bits, x.Data, y.Bits, y.Data, depth) {
			return false
		}
	}
	return !y.Next()
}

func (f *Field) equalEntries(x, y Cursor, depth Depth) bool {
	var scratchX, scratchY [8]Entry
	xs, ys := x.Entries(scratchX[:]), y.Entries(scratchY[:])
	if len(xs) != len(ys) {
		return false
	}
	for i := range xs {
		if xs[i].Key != ys[i].Key || !f.Value.equalValues(xs[i].Bits, xs[i].Data, ys[i].Bits, ys[i].Data, depth) {
			return false
		}
	}
	return true
}

// equalValues compares two single values of f, which lie at the depth.
func (f *Field) equalValues(xBits uint64, xData []byte, yBits uint64, yData []byte, depth Depth) bool {
	switch f.Class {
	case Message:
		return f.Message.equal(xData, yData, depth)
	case String, Bytes:
		return bytes.Equal(xData, yData)
	case Float:
		return xBits == yBits || math.IsNaN(f.Float(xBits)) && math.IsNaN(f.Float(yBits))
	}
	return xBits == yBits
}
