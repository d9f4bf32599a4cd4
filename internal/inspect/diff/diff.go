// Package diff compares two messages by meaning. It never opens what has the
// same bytes on both sides.
package diff

import (
	"bytes"
	"math"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Compare yields the changes from the message a to b, which both have the type
// of the rules, until yield returns false.
func (r *Rules) Compare(a, b *tree.Value, yield func(*Change) bool) error {
	x, y := side{data: a.Bytes()}, side{data: b.Bytes()}
	if bytes.Equal(x.data, y.data) {
		return nil
	}
	var err error
	if x.marks, err = r.mark(a); err != nil {
		return err
	}
	if y.marks, err = r.mark(b); err != nil {
		return err
	}
	d := differ{Rules: r, yield: yield}
	d.value(r.table.Self, x, y, wire.Depth{Level: a.Depth.Level, Limit: max(a.Depth.Limit, b.Depth.Limit)})
	return d.err
}

// side is a value in one of the two messages.
type side struct {
	bits  uint64
	data  []byte
	marks *marks
}

type differ struct {
	*Rules
	yield  func(*Change) bool
	frames []frame
	// probing is set while the only question is whether there is any change.
	probing bool
	stopped bool
	err     error
}

// frame is a step on the way, whose index may differ between the two messages.
type frame struct {
	old, new tree.Step
	// filter, if it is set, names the element in both.
	filter func() string
}

func (d *differ) push(f frame)         { d.frames = append(d.frames, f) }
func (d *differ) enter(step tree.Step) { d.push(frame{old: step, new: step}) }
func (d *differ) pop()                 { d.frames = d.frames[:len(d.frames)-1] }

// report yields a change at the current place.
func (d *differ) report(c Change) {
	if d.probing || d.stopped {
		d.stopped = true
		return
	}
	c.OldPath, c.NewPath = ".", "."
	for _, f := range d.frames {
		before, after := f.old.String(), f.new.String()
		if f.filter != nil {
			if text := f.filter(); text != "" {
				before, after = text, text
			}
		}
		c.OldPath, c.NewPath = errs.JoinPath(c.OldPath, before), errs.JoinPath(c.NewPath, after)
		c.within = append(c.within, f.old.Field)
	}
	switch c.Kind {
	case Added:
		c.OldPath = ""
	case Removed:
		c.NewPath = ""
	}
	d.stopped = !d.yield(&c)
}

// same reports whether two values have no change between them.
func (d *differ) same(f *wire.Field, a, b side, depth wire.Depth) bool {
	probing, stopped := d.probing, d.stopped
	d.probing, d.stopped = true, false
	d.value(f, a, b, depth)
	same := !d.stopped
	d.probing, d.stopped = probing, stopped
	return same
}

func single(f *wire.Field, s side, depth wire.Depth) tree.Value {
	return tree.Value{Field: f, Bits: s.bits, Data: s.data, Depth: depth}
}

func (d *differ) added(f *wire.Field, s side, depth wire.Depth) {
	if !s.marks.isIgnored() {
		d.report(Change{Kind: Added, New: single(f, s, depth)})
	}
}

func (d *differ) removed(f *wire.Field, s side, depth wire.Depth) {
	if !s.marks.isIgnored() {
		d.report(Change{Kind: Removed, Old: single(f, s, depth)})
	}
}

// value compares two single values of f. A message lies at the depth.
func (d *differ) value(f *wire.Field, a, b side, depth wire.Depth) {
	switch {
	case d.stopped || a.marks.isIgnored() || b.marks.isIgnored():
	case a.bits == b.bits && bytes.Equal(a.data, b.data) || d.near(f, a.bits, b.bits):
	case f.Class == wire.Bytes && d.payloads(a, b, depth):
	case f.Class == wire.Message && f.Message.WellKnown == wire.Any && d.any(f, a, b, depth):
	case f.Class == wire.Message && !standsAlone(f.Message, a, b):
		d.message(f.Message, a, b, depth)
	case f.Class == wire.Message && sameNumbers(f.Message, a, b):
	default:
		d.report(Change{Kind: Changed, Old: single(f, a, depth), New: single(f, b, depth)})
	}
}

// standsAlone reports whether a message reads as one value, as a time does.
func standsAlone(t *wire.Table, a, b side) bool {
	return t.IsTime() && a.marks == nil && b.marks == nil &&
		t.AppendUnknown(nil, a.data) == nil && t.AppendUnknown(nil, b.data) == nil
}

func sameNumbers(t *wire.Table, a, b side) bool {
	for _, f := range t.Fields {
		x, _, _ := f.Read(a.data)
		if y, _, _ := f.Read(b.data); x != y {
			return false
		}
	}
	return true
}

// near reports whether two floats count as the same, though their bits differ.
func (d *differ) near(f *wire.Field, a, b uint64) bool {
	if f.Class != wire.Float {
		return false
	}
	x, y := f.Float(a), f.Float(b)
	return math.IsNaN(x) && math.IsNaN(y) || d.tolerance > 0 && math.Abs(x-y) <= d.tolerance
}

// payloads compares bytes as messages, if a rule's path has opened them so.
func (d *differ) payloads(a, b side, depth wire.Depth) bool {
	t := a.marks.payload()
	if t == nil {
		t = b.marks.payload()
	}
	if t == nil || t.CheckPayload(a.data, depth) != nil || t.CheckPayload(b.data, depth) != nil {
		return false
	}
	d.inside(t, a, b, depth)
	return true
}

func (d *differ) inside(t *wire.Table, a, b side, depth wire.Depth) {
	a.marks, b.marks = a.marks.in(t), b.marks.in(t)
	d.enter(tree.Step{Field: t.Self})
	d.value(t.Self, a, b, depth.Below())
	d.pop()
}

// any compares two Any by their payloads. It returns false if they are to be
// compared as ordinary messages.
func (d *differ) any(f *wire.Field, a, b side, depth wire.Depth) bool {
	t := f.Message
	oldURL, before := t.ReadAny(a.data)
	newURL, after := t.ReadAny(b.data)
	if wire.URLName(oldURL) != wire.URLName(newURL) {
		if a.marks.at(t.Fields[0]) != nil || b.marks.at(t.Fields[0]) != nil {
			return false
		}
		d.report(Change{Kind: Changed, Old: single(f, a, depth), New: single(f, b, depth)})
		return true
	}
	inner, err := t.OpenAny(oldURL, before, depth)
	if err != nil || inner.CheckPayload(after, depth) != nil || a.marks.at(t.Fields[1]) != nil || b.marks.at(t.Fields[1]) != nil {
		return false
	}
	d.enter(tree.Step{Field: t.Fields[0]})
	d.value(t.Fields[0], side{data: []byte(oldURL), marks: a.marks.at(t.Fields[0])}, side{data: []byte(newURL), marks: b.marks.at(t.Fields[0])}, depth)
	d.pop()
	d.inside(inner, side{data: before, marks: a.marks}, side{data: after, marks: b.marks}, depth)
	d.unknown(t, a.data, b.data)
	return true
}

func (d *differ) message(t *wire.Table, a, b side, depth wire.Depth) {
	var scratchA, scratchB [8]wire.Run
	before, after := t.Scan(a.data, scratchA[:]), t.Scan(b.data, scratchB[:])
	for xs, ys := before.Runs, after.Runs; len(xs)+len(ys) > 0 && !d.stopped; {
		var x, y wire.Run
		if len(ys) == 0 || len(xs) > 0 && xs[0].Field.Number <= ys[0].Field.Number {
			x, xs = xs[0], xs[1:]
		}
		f := x.Field
		if f == nil || len(ys) > 0 && ys[0].Field == f {
			y, ys = ys[0], ys[1:]
			f = y.Field
		}
		d.field(f, column{x, a.data, a.marks.at(f)}, column{y, b.data, b.marks.at(f)}, depth)
	}
	if before.Unknown || after.Unknown {
		d.unknown(t, a.data, b.data)
	}
}

// column is a field in one of the two messages.
type column struct {
	// run has no Field if the field is unset.
	run     wire.Run
	message []byte
	marks   *marks
}

func (c *column) records() []byte { return c.message[c.run.Start:c.run.End] }

func (c *column) single(f *wire.Field) side {
	if c.run.Field == nil {
		return side{bits: f.DefaultBits, data: f.DefaultBytes, marks: c.marks}
	}
	bits, data := c.run.Value(c.message)
	return side{bits, data, c.marks}
}

// field compares a field of two messages that lie at the depth.
func (d *differ) field(f *wire.Field, a, b column, depth wire.Depth) {
	switch {
	case a.marks.isIgnored() || b.marks.isIgnored():
	case f.Repeated && bytes.Equal(a.records(), b.records()):
	case f.IsMap():
		d.entries(f, &a, &b, depth.In(f))
	case f.Repeated:
		d.list(f, &a, &b, depth)
	default:
		d.enter(tree.Step{Field: f})
		switch depth = depth.In(f); {
		case f.Presence && a.run.Field == nil:
			d.added(f, b.single(f), depth)
		case f.Presence && b.run.Field == nil:
			d.removed(f, a.single(f), depth)
		default:
			d.value(f, a.single(f), b.single(f), depth)
		}
		d.pop()
	}
}

func (d *differ) entries(f *wire.Field, a, b *column, depth wire.Depth) {
	xs, ys := f.Elements(a.records()).Entries(nil), f.Elements(b.records()).Entries(nil)
	value := func(e *wire.Entry, c *column) side { return side{e.Bits, e.Data, c.marks.item(e.Key)} }
	for len(xs)+len(ys) > 0 && !d.stopped {
		switch {
		case len(ys) == 0 || len(xs) > 0 && f.CompareKeys(xs[0].Key, ys[0].Key) < 0:
			d.enter(tree.EntryStep(f, xs[0].Key))
			d.removed(f.Value, value(&xs[0], a), depth)
			xs = xs[1:]
		case len(xs) == 0 || xs[0].Key != ys[0].Key:
			d.enter(tree.EntryStep(f, ys[0].Key))
			d.added(f.Value, value(&ys[0], b), depth)
			ys = ys[1:]
		default:
			d.enter(tree.EntryStep(f, xs[0].Key))
			d.value(f.Value, value(&xs[0], a), value(&ys[0], b), depth)
			xs, ys = xs[1:], ys[1:]
		}
		d.pop()
	}
}

func (d *differ) unknown(t *wire.Table, a, b []byte) {
	before, after := t.AppendUnknown(nil, a), t.AppendUnknown(nil, b)
	if !bytes.Equal(before, after) && !bytes.Equal(regular(before), regular(after)) {
		d.report(Change{Kind: Unknown, Old: tree.Value{Field: bytesField, Data: before}, New: tree.Value{Field: bytesField, Data: after}})
	}
}

// regular returns bytes that are the same exactly for equal unknown fields.
func regular(unknown []byte) []byte { return wire.Untyped.EqualityKey(unknown) }
