package layout

import (
	"bytes"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// wellKnown edits the inside of an item whose type has a JSON form of its own. It returns false if the item can
// only be replaced as a whole.
func (s *splicer) wellKnown(t *wire.Table, item *encoding.Item, c change) (done bool, err error) {
	if digits, _ := encoding.KeptDigits(t, c.before.data); digits != nil {
		return s.integer(t, item, c)
	}
	before, after := t.Scan(c.before.data, nil), t.Scan(c.after.data, nil)
	if after.Unknown || before.Unknown {
		return false, s.checkUnread(t, c)
	}
	switch t.WellKnown {
	case wire.Struct, wire.ListValue:
		f := field{Field: t.Fields[0], change: c, was: before.Run(t.Fields[0]), is: after.Run(t.Fields[0])}
		f.place = c.place.field(f.Field)
		f.excerpt = s.follow(f)
		var e elements
		b := s.openAround(item, f.excerpt.skipsNext)
		e.addBlock(b)
		err = s.elements(&e, f)
		s.apply(b)
		return true, errs.PrependPath(err, f.Step())
	case wire.JSONValue:
		if len(after.Runs) == 0 || after.Runs[0].Field != before.Runs[0].Field || after.Runs[0].Field.Message == nil {
			return false, nil
		}
		f := after.Runs[0].Field
		inner := change{valueOf(before.Runs[0], c.before.data), valueOf(after.Runs[0], c.after.data), c.depth.Below(), c.place.field(f)}
		return true, errs.PrependPath(s.value(f, item, inner), f.Step())
	case wire.Any:
		return s.jsonAny(t, item, c)
	}
	return false, nil
}

// integer is wellKnown for a google.protobuf.Value whose token is an integer that no double holds.
func (s *splicer) integer(t *wire.Table, item *encoding.Item, c change) (done bool, err error) {
	if c.place.field(t.Fields[1]).isWritten() {
		_, c.after.data = encoding.KeptDigits(t, c.after.data) // those were the digits of the old number
		return true, s.rewrite(t.Self, item, c.after, c.depth)
	}
	// The digits stay if they have only been discarded along with unknown fields.
	return c.place == nil && unshortened.sameMessage(t, c.before.data, c.after.data, c.depth), nil
}

// checkUnread refuses a write to the type URL or the value of an Any whose payload is kept as unread text. Such an
// Any can only be written as a whole.
func (s *splicer) checkUnread(t *wire.Table, c change) error {
	isUnread := false
	for member := range encoding.Kept(t, c.after.data) {
		isUnread = isUnread || s.JSON || member[0] == '['
	}
	if t.WellKnown != wire.Any || !isUnread || !bytes.Equal(t.AppendUnknown(nil, c.after.data), t.AppendUnknown(nil, c.before.data)) {
		return nil
	}
	was, _ := t.ReadAny(c.before.data)
	is, value := t.ReadAny(c.after.data)
	if was == is && len(value) == 0 && !c.place.field(t.Fields[1]).isWritten() {
		return nil
	}
	return errs.New(errs.ErrUnresolved, "the Any holds %s, which the schema does not define, so its payload is unread. "+
		"Load the file that does, or set or clear the Any as a whole", strs.Quote(was))
}

// payload returns the change inside an Any. inner is nil unless it holds a message
// of the same known type before and after.
func payload(t *wire.Table, c change) (inner *wire.Table, within change) {
	was, _ := t.ReadAny(c.before.data)
	is, _ := t.ReadAny(c.after.data)
	old, before, _ := t.Unpack(c.before.data, c.depth)
	inner, after, _ := t.Unpack(c.after.data, c.depth)
	if was != is || old == nil || inner == nil || !bytes.Equal(t.AppendUnknown(nil, c.before.data), t.AppendUnknown(nil, c.after.data)) {
		return nil, within
	}
	return inner, change{value{data: before}, value{data: after}, c.depth.Below(), c.place.field(t.Fields[1])}
}

func (b *block) find(match func(name string) bool) *encoding.Item {
	if i := slices.IndexFunc(b.Items, func(item encoding.Item) bool { return match(item.Name) }); i >= 0 {
		return &b.Items[i]
	}
	return nil
}

func (s *splicer) jsonAny(t *wire.Table, item *encoding.Item, c change) (done bool, err error) {
	b := s.open(item)
	inner, within := payload(t, c)
	switch {
	case inner == nil || b.find(func(name string) bool { return name == "@value" }) != nil:
		return false, nil
	case inner.WellKnown == wire.Ordinary:
		err = s.message(inner, item, within)
	default:
		err = s.value(inner.Self, b.find(func(name string) bool { return name == "value" }), within)
	}
	return true, errs.PrependPath(err, inner.Self.Step())
}

// textAny does the work of message for an Any in text format. It returns false if the Any is written as its two
// plain fields, type_url and value.
func (s *splicer) textAny(t *wire.Table, b *block, c change) (done bool, err error) {
	expanded := b.find(func(name string) bool { return strings.HasPrefix(name, "[") })
	inner, within := payload(t, c)
	if err := s.checkUnread(t, c); err != nil {
		return true, err
	}
	switch {
	case expanded != nil && inner != nil:
		return true, errs.PrependPath(s.value(inner.Self, expanded, within), inner.Self.Step())
	case c.before.equal(c.after):
		return true, nil
	case expanded == nil && len(b.Items) > 0 && !t.Scan(c.after.data, nil).Unknown:
		return false, nil
	}
	n, err := s.print(b.End, t.Self, c.after, c.depth)
	for i := range b.Items {
		b.remove(i)
	}
	b.add(0, n.children...)
	s.apply(b)
	return true, err
}
