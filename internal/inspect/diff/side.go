package diff

import (
	"bytes"

	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// side is a value in one of the two messages.
type side struct {
	bits uint64
	data []byte
	// edited stands in place of data for a message that has been written to, so
	// that what the writes have left alone is neither copied nor read.
	edited *tree.Value
	marks  *marks
}

func sideOf(v *tree.Value, m *marks) side {
	if v.IsMessage() && v.Edited() && v.Table().WellKnown == wire.Ordinary && len(v.Table().Fields) > 0 {
		return side{edited: new(*v), marks: m}
	}
	return side{bits: v.Bits, data: v.Bytes(), marks: m}
}

// value returns the side as a value of f that lies at the depth.
func (s side) value(f *wire.Field, depth wire.Depth) tree.Value {
	switch {
	case s.edited != nil:
		return *s.edited
	case f.IsUntyped():
		return s.typed(f, depth)
	}
	return tree.Value{Field: f, Bits: s.bits, Data: s.data, Depth: depth}
}

func (s side) bytes() []byte {
	if s.edited != nil {
		return s.edited.Bytes()
	}
	return s.data
}

// identity tells a message from the others of one comparison.
type identity struct {
	table  *wire.Table
	start  *byte
	size   int
	edited *tree.Node
	marks  *marks
}

func (s side) identity(t *wire.Table) identity {
	id := identity{table: t, size: len(s.data), marks: s.marks}
	if s.edited != nil {
		id.edited = s.edited.Node
	} else if id.size > 0 {
		id.start = &s.data[0]
	}
	return id
}

// column is a field of one of the two messages. For a list or a map, data holds
// the records, or else edited is the whole field.
type column struct {
	// field is nil if the field is unset.
	field *wire.Field
	side
	// records is the elements of an untyped field.
	records []element
	// isRecord is set for a record of a stream, which is a column of one element.
	isRecord bool
}

// columns appends the set fields of a message, without their marks.
func (s side) columns(t *wire.Table, out []column) (_ []column, unknown []byte) {
	if s.edited != nil {
		return append(out, editedColumns(s.edited)...), unignored(s.edited.Unknown(), s.marks)
	}
	var scratch [8]wire.Run
	layout := t.Scan(s.data, scratch[:])
	for i := range layout.Runs {
		run := &layout.Runs[i]
		c := column{field: run.Field, side: side{data: s.data[run.Start:run.End]}}
		if !run.Field.Repeated {
			c.bits, c.data = run.Value(s.data)
		}
		out = append(out, c)
	}
	if layout.Unknown {
		unknown = unignored(t.AppendUnknown(nil, s.data), s.marks)
	}
	return out, unknown
}

func editedColumns(message *tree.Value) (out []column) {
	for v := range message.Fields {
		c := column{field: v.Field}
		if v.Shape == tree.Single {
			c.side = sideOf(&v, nil)
		} else if records, ok := v.SourceRecords(); ok {
			c.data = records
		} else {
			c.edited = new(v)
		}
		out = append(out, c)
	}
	return out
}

// whole returns the list or map f, of a message at the depth.
func (c *column) whole(f *wire.Field, depth wire.Depth) tree.Value {
	if f.IsUntyped() {
		return tree.Value{}
	}
	v := c.value(f, depth)
	if c.edited == nil {
		v.Shape = tree.Whole
	}
	return v
}

// equal reports whether two sides have the same bytes. The first difference of
// a large value lies in one of the values inside it, so that is where it looks first.
func (d *differ) equal(a, b side) bool {
	x, y := a.data, b.data
	switch i := cap(x) - d.afterDifference; {
	case a.bits != b.bits || len(x) != len(y) || a.edited != nil || b.edited != nil:
		return false
	case len(x) < block:
		return bytes.Equal(x, y)
	case 0 <= i && i < len(x) && x[i] != y[i]:
		return false
	}
	at := firstDifference(x, y)
	if at < len(x) {
		d.afterDifference = cap(x) - at
	}
	return at == len(x)
}

const block = 1024

// firstDifference returns the length of the prefix that a and b share.
func firstDifference(a, b []byte) (at int) {
	size := min(len(a), len(b))
	for at+block <= size && bytes.Equal(a[at:at+block], b[at:at+block]) {
		at += block
	}
	for at < size && a[at] == b[at] {
		at++
	}
	return at
}
