// Package diff compares two messages by meaning. It never opens what has the
// same bytes on both sides.
package diff

import (
	"bytes"
	"cmp"
	"math"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Compare yields the changes from the message a to b, which both have the type
// of the rules, until yield returns false. own is the type that b has in its own load.
func (r *Rules) Compare(a, b *tree.Value, own *wire.Table, yield func(*Change) bool) (err error) {
	d := differ{Rules: r, own: own, yield: yield}
	x, y := sideOf(a, nil), sideOf(b, nil)
	if d.equal(x, y) {
		return nil
	}
	x.marks, err = r.mark(a)
	if err == nil {
		y.marks, err = r.mark(b)
	}
	d.inSecret = a.Depth.Secret || b.Depth.Secret
	if err != nil {
		return d.conceal(err)
	}
	d.digests = map[identity]uint64{}
	d.value(r.table.Self, x, y, wire.Depth{Level: a.Depth.Level, Limit: max(a.Depth.Limit, b.Depth.Limit), Secret: d.inSecret})
	return d.conceal(d.err)
}

type differ struct {
	*Rules
	own    *wire.Table
	yield  func(*Change) bool
	frames []frame
	// probing is set while the only question is whether there is any change.
	probing bool
	stopped bool
	// damaged is set within an Any of a known type that cannot be opened.
	damaged bool
	// inSecret is set if the messages were read from inside a secret field.
	inSecret bool
	err      error

	// Each level of nesting asks again what the levels above have found out.
	// These keep the answers, so that the time does not grow with the depth.
	differing map[[2]identity]bool
	digests   map[identity]uint64
	// afterDifference is the capacity that follows the last difference in bytes.
	afterDifference int
	// hashed counts the values that the digest being made has taken in.
	hashed int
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
	d.locate(&c)
	c.secret = c.secret || c.inSecret || d.holdsOwnSecret(&c)
	c.damaged = d.damaged && c.Kind == Changed && c.Old.Field.Class == wire.Bytes
	c.dropKept()
	d.stopped = !d.yield(&c)
}

// locate gives a change the way to the current place, in each message.
func (d *differ) locate(c *Change) {
	c.OldPlace, c.NewPlace = make(errs.Place, 0, 2*len(d.frames)), make(errs.Place, 0, 2*len(d.frames))
	c.inSecret = d.inSecret
	for _, f := range d.frames {
		if !c.inSecret && d.isSecret(f.old.Field) {
			c.inSecret, c.publicSteps = true, len(c.OldPlace)
		}
		var filter string
		if f.filter != nil && !c.inSecret {
			filter = f.filter()
		}
		if filter != "" {
			list, element := f.old.Field.Step(), errs.Key(filter)
			c.OldPlace, c.NewPlace = append(c.OldPlace, list, element), append(c.NewPlace, list, element)
			continue
		}
		c.OldPlace, c.NewPlace = f.old.AppendTo(c.OldPlace), f.new.AppendTo(c.NewPlace)
		if f.new != f.old {
			c.movedSteps = len(c.NewPlace)
		}
	}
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

func (d *differ) added(f *wire.Field, s side, depth wire.Depth) {
	if !s.marks.isIgnored() {
		d.report(Change{Kind: Added, New: s.value(f, depth), secret: s.marks.hideSecret()})
	}
}

func (d *differ) removed(f *wire.Field, s side, depth wire.Depth) {
	if !s.marks.isIgnored() {
		d.report(Change{Kind: Removed, Old: s.value(f, depth), secret: s.marks.hideSecret()})
	}
}

// value compares two single values of f. A message lies at the depth.
func (d *differ) value(f *wire.Field, a, b side, depth wire.Depth) {
	switch {
	case d.stopped || a.marks.isIgnored() || b.marks.isIgnored():
	case d.equal(a, b) || d.near(f, a.bits, b.bits):
	case f.IsUntyped():
		d.record(f, a, b, depth)
	case f.Class == wire.Bytes && d.payloads(a, b, depth):
	case f.Class == wire.Message && f.Message.WellKnown == wire.Any && d.any(f, a, b, depth):
	case f.Class == wire.Message && !standsAlone(f.Message, a, b):
		d.message(f.Message, a, b, depth)
	case f.Class == wire.Message && f.Message.Equal(a.data, b.data):
	default:
		secret := a.marks.hideSecret() || b.marks.hideSecret()
		d.report(Change{Kind: Changed, Old: a.value(f, depth), New: b.value(f, depth), secret: secret})
	}
}

// standsAlone reports whether a message reads as one value, as a time does.
func standsAlone(t *wire.Table, a, b side) bool {
	return t.IsTime() && a.marks == nil && b.marks == nil &&
		t.AppendUnknown(nil, a.data) == nil && t.AppendUnknown(nil, b.data) == nil
}

// near reports whether two floats count as the same, though their bits differ.
func (d *differ) near(f *wire.Field, a, b uint64) bool {
	if f.Class != wire.Float {
		return false
	}
	x, y := f.Float(a), f.Float(b)
	return math.IsNaN(x) && math.IsNaN(y) || d.tolerance > 0 && math.Abs(x-y) <= d.tolerance
}

// payloads compares bytes as messages or numbers, if a rule's path has read them so.
func (d *differ) payloads(a, b side, depth wire.Depth) bool {
	switch as := a.marks.here().or(b.marks.here()).as; {
	case as == nil:
		return false
	case as.Message != nil && as.Message.CheckPayload(a.data, depth) == nil && as.Message.CheckPayload(b.data, depth) == nil:
		d.inside(as.Message, a, b, depth)
	case as.Width > 0 && len(a.data)%as.Width == 0 && len(b.data)%as.Width == 0:
		l := lists{differ: d, field: as, depth: depth}
		l.numbers(view(as, a, depth), view(as, b, depth), depth)
	default:
		return false
	}
	return true
}

// view returns bytes as a list of the numbers that f describes.
func view(f *wire.Field, s side, depth wire.Depth) *column {
	return &column{field: f, side: side{edited: &tree.Value{Field: f, Data: s.data, Depth: depth, Shape: tree.View}}}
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
	marked := func(field int) bool { return a.marks.at(t.Fields[field]) != nil || b.marks.at(t.Fields[field]) != nil }
	oldURL, before := t.ReadAny(a.data)
	newURL, after := t.ReadAny(b.data)
	inner, _, oldErr := t.Unpack(a.data, depth)
	other, _, newErr := t.Unpack(b.data, depth)
	if wire.URLName(oldURL) != wire.URLName(newURL) {
		// Under the other URL, the bytes of a secret would be shown as something else.
		if marked(0) || len(before) > 0 && bytes.Equal(before, after) {
			return false
		}
		secret := oldErr != nil && other != nil && other.CanHoldSecret() || newErr != nil && inner != nil && inner.CanHoldSecret()
		was, is := a.value(f, depth), b.value(f, depth)
		d.report(Change{Kind: Changed, Old: was, New: is, secret: secret || was.HasSecret() || is.HasSecret()})
		return true
	}
	if oldErr != nil && !errs.LacksType(oldErr) || newErr != nil && !errs.LacksType(newErr) {
		outer := d.damaged
		d.damaged = true
		d.message(t, a, b, depth)
		d.damaged = outer
		return true
	}
	if inner == nil || other == nil || marked(1) {
		return false
	}
	d.enter(tree.Step{Field: t.Fields[0]})
	d.value(t.Fields[0], side{data: []byte(oldURL), marks: a.marks.at(t.Fields[0])}, side{data: []byte(newURL), marks: b.marks.at(t.Fields[0])}, depth)
	d.pop()
	d.inside(inner, side{data: before, marks: a.marks}, side{data: after, marks: b.marks}, depth)
	d.unknown(t.AppendUnknown(nil, a.data), t.AppendUnknown(nil, b.data), nil, nil)
	return true
}

func (d *differ) message(t *wire.Table, a, b side, depth wire.Depth) {
	const remembered = 1 << 14
	pair := [2]identity{a.identity(t), b.identity(t)}
	if d.probing && d.differing[pair] {
		d.stopped = true
		return
	}
	if d.isUntyped(t) {
		d.untypedFields(a, b, depth)
	} else {
		d.fields(t, a, b, depth)
	}
	if d.probing && d.stopped && (len(a.data) > 64 || a.edited != nil) {
		if d.differing == nil || len(d.differing) == remembered {
			d.differing = map[[2]identity]bool{}
		}
		d.differing[pair] = true
	}
}

func (d *differ) fields(t *wire.Table, a, b side, depth wire.Depth) {
	var scratchA, scratchB [8]column
	xs, before := a.columns(t, scratchA[:0])
	ys, after := b.columns(t, scratchB[:0])
	for len(xs)+len(ys) > 0 && !d.stopped {
		var x, y column
		if len(ys) == 0 || len(xs) > 0 && xs[0].field.Number <= ys[0].field.Number {
			x, xs = xs[0], xs[1:]
		}
		if x.field == nil || len(ys) > 0 && ys[0].field == x.field {
			y, ys = ys[0], ys[1:]
		}
		f := cmp.Or(x.field, y.field)
		x.marks, y.marks = a.marks.at(f), b.marks.at(f)
		d.field(f, &x, &y, depth)
	}
	d.unknown(before, after, a.marks, b.marks)
}

// field compares a field of two messages that lie at the depth.
func (d *differ) field(f *wire.Field, a, b *column, depth wire.Depth) {
	switch {
	case a.marks.isIgnored() || b.marks.isIgnored():
	case f.Repeated && d.equal(a.side, b.side):
	case f.IsMap():
		d.entries(f, a, b, depth.In(f))
	case f.Repeated:
		d.list(f, a, b, depth)
	default:
		d.enter(tree.Step{Field: f})
		switch {
		case f.Presence && a.field == nil:
			d.added(f, b.side, depth.In(f))
		case f.Presence && b.field == nil:
			d.removed(f, a.side, depth.In(f))
		default:
			d.value(f, a.side, b.side, depth.In(f))
		}
		d.pop()
	}
}

type entry struct {
	key wire.Key
	side
}

func (c *column) entries(f *wire.Field) (all []entry) {
	whole := c.whole(f, wire.Top)
	for key, v := range whole.Entries {
		all = append(all, entry{key, sideOf(&v, c.marks.item(key))})
	}
	return all
}

func (d *differ) entries(f *wire.Field, a, b *column, depth wire.Depth) {
	for xs, ys := a.entries(f), b.entries(f); len(xs)+len(ys) > 0 && !d.stopped; d.pop() {
		switch {
		case len(ys) == 0 || len(xs) > 0 && f.CompareKeys(xs[0].key, ys[0].key) < 0:
			d.enter(tree.EntryStep(f, xs[0].key))
			d.removed(f.Value, xs[0].side, depth)
			xs = xs[1:]
		case len(xs) == 0 || xs[0].key != ys[0].key:
			d.enter(tree.EntryStep(f, ys[0].key))
			d.added(f.Value, ys[0].side, depth)
			ys = ys[1:]
		default:
			d.enter(tree.EntryStep(f, xs[0].key))
			d.value(f.Value, xs[0].side, ys[0].side, depth)
			xs, ys = xs[1:], ys[1:]
		}
	}
}

// unknown compares the unknown fields of two messages that have the marks.
func (d *differ) unknown(before, after []byte, a, b *marks) {
	if !bytes.Equal(before, after) && !bytes.Equal(regular(before), regular(after)) {
		d.report(Change{
			Kind: Unknown, Old: tree.Value{Field: bytesField, Data: before}, New: tree.Value{Field: bytesField, Data: after},
			secret: a.hideSecret() || b.hideSecret(),
		})
	}
}

// regular returns bytes that are the same exactly for equal unknown fields.
func regular(unknown []byte) []byte { return wire.Untyped.EqualityKey(unknown) }
