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
	// meaning normalizes further, so that equal messages get equal bytes: every NaN becomes the same NaN, and
	// unknown fields are sorted and made regular.
	meaning bool

	// discarded is set once an unknown field has been left out.
	discarded bool
	Out       Buffer
}

// EqualityKey returns bytes that are the same for two messages exactly if the messages are equal. It always starts
// at the depth Top, so the key does not depend on where a message was nested.
func (t *Table) EqualityKey(b []byte) []byte {
	c := Canonical{Payloads: true, meaning: true}
	c.Message(t, b, Top)
	return c.Out.Bytes()
}

// Regular returns the message b in regular form. The payload of an Any stays as it is.
func (t *Table) Regular(b []byte, depth Depth) []byte {
	var c Canonical
	c.Message(t, b, depth)
	return c.Out.Bytes()
}

// WithoutUnknown returns the message b in regular form without its unknown fields,
// or b itself if it has none.
func (t *Table) WithoutUnknown(b []byte, depth Depth) []byte {
	c := Canonical{Payloads: true, DiscardUnknown: true}
	c.Message(t, b, depth)
	if !c.discarded {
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
		case f.Repeated && f.Packed:
			c.packed(run, b)
		case t.WellKnown == Any && c.Payloads && f.Class == Bytes:
			c.payload(t, b, depth)
		default:
			c.discarded = c.discarded || c.DiscardUnknown && f.IsMap() && run.Elements(b).Stray() != nil
			for item := range run.Items(b) {
				c.item(f, &item, depth)
			}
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

func (c *Canonical) item(f *Field, item *Entry, depth Depth) {
	switch {
	case f.IsMap():
		mark := c.Out.BeginEntry(f, item.Key)
		c.item(f.Value, item, depth.Below())
		c.Out.End(f, mark)
	case f.Class == Message:
		mark := c.Out.Begin(f)
		c.Message(f.Message, item.Data, depth.Below())
		c.Out.End(f, mark)
	default:
		c.Out.Field(f, c.number(f, item.Bits), item.Data)
	}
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

func (c *Canonical) packed(run *Run, b []byte) {
	f, elements := run.Field, run.Elements(b)
	mark := c.Out.Begin(f)
	for elements.Next() {
		c.Out.Number(f, c.number(f, elements.Bits))
	}
	c.Out.End(f, mark)
}

func (c *Canonical) payload(t *Table, b []byte, depth Depth) {
	f := t.Fields[1]
	inner, data, _ := t.Unpack(b, depth)
	if inner == nil {
		c.Out.Field(f, 0, data)
		return
	}
	mark := c.Out.Begin(f)
	c.Message(inner, data, depth.Below())
	if c.Out.Since(mark) == 0 {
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
