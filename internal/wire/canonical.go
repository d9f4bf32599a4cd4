package wire

import (
	"cmp"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Canonical rewrites a message in its one regular form: fields by number,
// packed as declared, map keys sorted, varints shortest, nothing shadowed, and
// unknown fields last. An entry of a map keeps only its key and value.
type Canonical struct {
	// Payloads rewrites the inside of each Any that can be opened.
	Payloads bool
	// DiscardUnknown leaves unknown fields out.
	DiscardUnknown bool
	// meaning goes on until equal messages have equal bytes: every NaN becomes
	// the same one, and unknown fields are sorted and made regular.
	meaning bool

	// discarded is set once an unknown field has been left out.
	discarded bool
	Out       Buffer
}

// EqualityKey returns bytes that are the same exactly for equal messages. Its depth
// is fixed, so that it does not matter where a message came from.
func (t *Table) EqualityKey(b []byte) []byte {
	c := Canonical{Payloads: true, meaning: true}
	c.Message(t, b, Top)
	return c.Out.Bytes()
}

// WithoutUnknown returns the message b in regular form without its unknown fields,
// or b itself if it has none.
func (t *Table) WithoutUnknown(b []byte, depth Depth) []byte {
	c := Canonical{Payloads: true, DiscardUnknown: true}
	if c.Message(t, b, depth); !c.discarded {
		return b
	}
	return c.Out.Bytes()
}

// Message appends the message b to c.Out.
func (c *Canonical) Message(t *Table, b []byte, depth Depth) {
	var scratch [8]Run
	layout := t.Scan(b, scratch[:])
	for i := range layout.Runs {
		run := &layout.Runs[i]
		switch f := run.Field; {
		case f.IsMap():
			c.entries(run, b, depth)
		case f.Repeated:
			c.list(run, b, depth)
		case t.WellKnown == Any && c.Payloads && f.Class == Bytes:
			c.payload(t, b, depth)
		default:
			bits, data := run.Value(b)
			c.value(f, bits, data, depth)
		}
	}
	switch {
	case !layout.Unknown:
	case c.DiscardUnknown:
		c.discarded = true
	case c.meaning:
		c.Out.Inline = appendSorted(c.Out.Inline, t.AppendUnknown(nil, b))
	default:
		c.Out.Inline = t.AppendUnknown(c.Out.Inline, b)
	}
}

func (c *Canonical) value(f *Field, bits uint64, data []byte, depth Depth) {
	if f.Class != Message {
		c.Out.Field(f, c.number(f, bits), data)
		return
	}
	mark := c.Out.Begin(f)
	c.Message(f.Message, data, depth.Below())
	c.Out.End(f, mark)
}

func (c *Canonical) number(f *Field, bits uint64) uint64 {
	switch {
	case !c.meaning || f.Class != Float || !math.IsNaN(f.Float(bits)):
		return bits
	case f.Kind == protoreflect.FloatKind:
		return math.MaxUint32
	}
	return math.MaxUint64
}

func (c *Canonical) list(run *Run, b []byte, depth Depth) {
	f, elements := run.Field, run.Elements(b)
	if !f.Packed {
		for elements.Next() {
			c.value(f, elements.Bits, elements.Data, depth)
		}
		return
	}
	mark := c.Out.Begin(f)
	for elements.Next() {
		c.Out.Number(f, c.number(f, elements.Bits))
	}
	c.Out.End(f, mark)
}

func (c *Canonical) entries(run *Run, b []byte, depth Depth) {
	f := run.Field
	c.discarded = c.discarded || c.DiscardUnknown && run.Elements(b).Stray() != nil
	for _, e := range run.Elements(b).Entries(nil) {
		mark := c.Out.BeginEntry(f, e.Key)
		c.value(f.Value, e.Bits, e.Data, depth.Below())
		c.Out.End(f, mark)
	}
}

func (c *Canonical) payload(t *Table, b []byte, depth Depth) {
	f := t.Fields[1]
	inner, data := t.Payload(b, depth)
	if inner == nil {
		c.Out.Field(f, 0, data)
		return
	}
	mark := c.Out.Begin(f)
	if c.Message(inner, data, depth.Below()); c.Out.Since(mark) == 0 {
		c.Out.Cancel(mark)
		return
	}
	c.Out.End(f, mark)
}

// appendSorted appends unknown fields as Java compares them: by number and
// wire type, and otherwise in their order.
func appendSorted(out, b []byte) []byte {
	type tagged struct {
		tag   uint32
		start int
	}
	var records []tagged
	for r := range Records(b) {
		records = append(records, tagged{r.Tag, r.Start})
	}
	slices.SortFunc(records, func(x, y tagged) int { return cmp.Or(cmp.Compare(x.tag, y.tag), x.start-y.start) })
	var r Record
	for _, record := range records {
		r.Read(b, record.start)
		out = protowire.AppendTag(out, r.Number(), r.Type())
		switch contents := b[r.Body:r.Stop]; r.Type() {
		case protowire.VarintType:
			value, _ := varint(contents, 0)
			out = protowire.AppendVarint(out, value)
		case protowire.BytesType:
			out = protowire.AppendBytes(out, contents)
		case protowire.StartGroupType:
			out = protowire.AppendTag(appendSorted(out, contents), r.Number(), protowire.EndGroupType)
		default:
			out = append(out, contents...)
		}
	}
	return out
}
