package show

import (
	"errors"
	"math"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// outline is what it takes a pass over a message to find out.
type outline struct {
	fields  []field
	unknown schemaless.Grouping
	// inner is the type of an Any's payload, or else unopened says why there is none.
	inner    *wire.Table
	payload  []byte
	unopened error
}

type field struct {
	wire.Run
	// count and size are those of a list's elements or of a map's values.
	count, size int
	// entries keeps a map in key order from one attempt to the next.
	entries []wire.Entry
}

// memo keeps the outlines of large messages from one attempt to the next.
type memo map[memoKey]*outline

type memoKey struct {
	table *wire.Table
	start *byte
	size  int
}

// large is the size from which a message is kept in the memo.
const large = 4096

// outline returns that of the message b. It is valid until the next call for that depth.
func (p *printer) outline(t *wire.Table, b []byte, depth wire.Depth) *outline {
	if len(b) >= large && !p.Full {
		key := memoKey{t, &b[0], len(b)}
		if p.memo[key] == nil {
			p.memo[key] = p.survey(new(outline), t, b, depth)
		}
		return p.memo[key]
	}
	for len(p.outlines) <= int(depth.Level) {
		p.outlines = append(p.outlines, nil)
	}
	if p.outlines[depth.Level] == nil {
		p.outlines[depth.Level] = new(outline)
	}
	return p.survey(p.outlines[depth.Level], t, b, depth)
}

// survey makes o the outline of the message b.
func (p *printer) survey(o *outline, t *wire.Table, b []byte, depth wire.Depth) *outline {
	o.fields = o.fields[:0]
	o.unknown.Reset()
	if t == wire.Untyped || o.scan(t, b) {
		limit := everyItem + 1
		if p.Full {
			limit = math.MaxInt
		}
		o.unknown.Read(t, b, limit)
	}
	o.inner, o.payload, o.unopened = t.Unpack(b, depth)
	return o
}

// scan adds the known fields of the message b, and reports whether it has others.
func (o *outline) scan(t *wire.Table, b []byte) (hasUnknown bool) {
	var scratch [16]wire.Run
	layout := t.Scan(b, scratch[:])
	for _, run := range layout.Runs {
		f := field{Run: run}
		switch {
		case !run.Field.Repeated:
		case !run.Several && run.Field.Class.IsPackable():
			f.count = schemaless.CountNumbers(run.Field, b[run.Start:run.End])
		default:
			for e := range run.Items(b) {
				f.count, f.size = f.count+1, f.size+len(e.Key.Text)+len(e.Data)
				if run.Field.IsMap() {
					f.entries = append(f.entries, e)
				}
			}
		}
		o.fields = append(o.fields, f)
	}
	return layout.Unknown
}

// root writes a message that no field holds.
func (p *printer) root(t *wire.Table, b []byte, depth wire.Depth) {
	if t.WellKnown == wire.Any && len(b) > 0 {
		p.value("", t.Self, 0, b, depth)
	} else {
		p.fields(t, b, p.outline(t, b, depth), depth)
	}
}

func (p *printer) fields(t *wire.Table, b []byte, o *outline, depth wire.Depth) {
	for i := 0; i < len(o.fields) && !p.stopped; i++ {
		switch f := o.fields[i].Field; {
		case !p.Full && (f.IsSecret() || depth.Secret):
			p.word(f.Name, Masked, wire.Redacted)
		case f.Repeated:
			p.repeated(f.Name, &o.fields[i], b, depth.In(f))
		case t.WellKnown == wire.Any && f.Class == wire.Bytes:
			p.payload(f.Name, o, depth)
		default:
			bits, data := o.fields[i].Value(b)
			p.value(f.Name, f, bits, data, depth.In(f))
		}
	}
	if !p.Full && depth.Secret && len(o.unknown.Groups) > 0 {
		p.word("(unknown)", Masked, wire.Redacted)
		return
	}
	remark := "unknown"
	if len(t.Fields) == 0 && (t.Desc == nil || t.Name() == schemaless.TypeName) {
		remark = ""
	}
	p.unknown(&o.unknown, depth, remark)
}

// payload writes the bytes of an Any that is shown as its two fields.
func (p *printer) payload(name string, o *outline, depth wire.Depth) {
	switch b := o.payload; {
	case o.inner != nil:
		p.value(name+"."+o.inner.Self.Name, o.inner.Self, 0, b, depth.Below())
	case errs.LacksType(o.unopened) && wire.IsMessage(b, depth.Below()):
		p.untyped(name, b, depth.Below(), "")
	case !p.Full && !errs.LacksType(o.unopened):
		// The type may have secrets, and nothing can tell where they lie.
		p.leaf(Name, name, "", func() { p.cut(0, len(b)) })
	default:
		p.leaf(Name, name, "", func() { p.bytes(b) })
	}
}

func (p *printer) repeated(name string, list *field, b []byte, depth wire.Depth) {
	f, c := list.Field, list.Elements(b)
	if f.IsList() && f.Class != wire.Message {
		p.flow(Name, name, p.maxScalars(list.count, f.Class.IsPackable()), list.count, "", func() {
			c.Next()
			p.scalar(f, c.Bits, c.Data)
		})
		return
	}
	fewest := 1
	if f.IsMap() {
		fewest = 3
	}
	shown, size := p.maxItems(list.count, fewest), list.size
	// A few small elements, such as those of a tensor's shape, take hardly more room than a note on them.
	if list.count <= 8 && list.size <= 48 {
		shown = list.count
	}
	if list.count > 1 {
		p.lists++
		defer func() { p.lists-- }()
	}
	for i := 0; i < shown && !p.stopped; i++ {
		if f.IsMap() {
			e := &list.entries[i]
			p.value(p.entryName(f, e.Key), f.Value, e.Bits, e.Data, depth)
			size -= len(e.Key.Text) + len(e.Data)
		} else {
			c.Next()
			p.value(f.ElementPath(i), f, 0, c.Data, depth)
			size -= len(c.Data)
		}
	}
	if f.Element().Class.IsPackable() {
		size = 0
	}
	p.hidden(f.Name, list.count-shown, size)
}

// maxScalars is maxItems for a list whose items share lines.
func (p *printer) maxScalars(count int, numbers bool) int {
	if numbers {
		return p.maxItems(count, 8)
	}
	return p.maxItems(count, 3)
}

func (p *printer) entryName(f *wire.Field, key wire.Key) string {
	if p.Full || len(key.Text) <= longText {
		return f.EntryPath(key)
	}
	p.put(Omitted, "")
	return f.Name + "[" + strs.Brief(key.Text) + " " + strs.Size(len(key.Text)) + "]"
}

// value writes one value of f. A message lies at the depth.
func (p *printer) value(name string, f *wire.Field, bits uint64, data []byte, depth wire.Depth) {
	if f.Class != wire.Message {
		p.leaf(Name, name, "", func() { p.scalar(f, bits, data) })
		return
	}
	t := f.Message
	o := p.outline(t, data, depth)
	if len(o.unknown.Groups) == 0 && p.wellKnown(name, t, data, o, depth) {
		return
	}
	var remark string
	if e, ok := errors.AsType[*errs.Error](o.unopened); ok {
		remark = "cannot be opened: " + e.Text
		if e.LacksType {
			remark = "not in the schema"
		}
	}
	p.block(Name, name, len(data), remark, func() { p.fields(t, data, o, depth) })
}
