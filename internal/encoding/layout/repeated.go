package layout

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// position is an item of a block, or the gap before it.
type position struct {
	in    *block
	index int
}

func (p position) item() *encoding.Item { return &p.in.Items[p.index] }

// elements is where a document has the elements of a list or the entries of a map. In text format they may lie in
// several pairs of brackets, and also directly among the message's fields. If the list has an excerpt, only the
// excerpt's elements are here.
type elements struct {
	at []position
	// last is the gap where new elements go if there is no old element to put them next to.
	last position
	// fields is the block in which an element needs the field's name, or nil.
	fields *block
}

func (e *elements) addBlock(b *block) {
	e.at = slices.Grow(e.at, len(b.Items))
	for i := range b.Items {
		if !b.idle[i] {
			e.at = append(e.at, position{b, i})
		}
	}
	e.last = position{b, len(b.Items)}
}

// add puts n after the element with the index, which is -1 for the front.
func (e *elements) add(f *wire.Field, after int, n node) {
	gap := e.last
	switch {
	case after >= 0:
		gap = position{e.at[after].in, e.at[after].index + 1}
	case len(e.at) > 0:
		gap = e.at[0]
	}
	if gap.in == e.fields {
		n.name = f.TextName
	}
	gap.in.add(gap.index, n)
}

// offsetAfter returns the offset whose style applies to an element that is added after the index.
func (e *elements) offsetAfter(index int) int {
	if len(e.at) == 0 {
		return e.last.in.End
	}
	return e.at[max(index, 0)].item().End
}

// repeated changes the items of a list or a map.
func (s *splicer) repeated(m members, f field) error {
	items := m.of[f.Field]
	if len(items) == 0 || s.JSON && s.Source[m.Items[items[0]].Value] == 'n' {
		return s.addRepeated(m, f)
	}
	e, lists := elements{fields: m.block}, map[int]*block{}
	for _, i := range items {
		if s.JSON || s.Source[m.Items[i].Value] == '[' {
			lists[i] = s.openList(f.excerpt, &m.Items[i])
			e.addBlock(lists[i])
		} else {
			e.at = append(e.at, position{m.block, i})
		}
	}
	if err := s.elements(&e, f); err != nil {
		return err
	}
	for _, i := range items {
		switch list := lists[i]; {
		case list == nil:
		case list.isEmptied() && !f.place.endsIn(Set) && !s.hasOwnComments(list), f.is.Field == nil && f.place.endsIn(Clear):
			m.remove(i)
		default:
			s.apply(list)
		}
	}
	return nil
}

// addRepeated adds a field that the document lacks, or has as null.
func (s *splicer) addRepeated(m members, f field) error {
	if f.is.Field == nil {
		return nil
	}
	name, err := s.nameOf(m, f.Field)
	if err != nil {
		return err
	}
	whole := &block{End: m.End}
	if err := s.elements(&elements{last: position{in: whole}}, f); err != nil {
		return err
	}
	list := node{name: name, opener: '[', children: whole.added[0]}
	if s.JSON && f.IsMap() {
		list.opener = '{'
	}
	if items := m.of[f.Field]; len(items) > 0 {
		s.replaceWith(&m.Items[items[0]], list)
	} else {
		m.add(len(m.Items), s.repeat(m.End, list)...)
	}
	return nil
}

func (s *splicer) elements(e *elements, f field) error {
	if f.IsMap() {
		return s.entries(e, f)
	}
	x, err := s.pair(e, f)
	if err != nil {
		return err
	}
	before, after, origins := x.before, x.after, x.origins
	stood := origins
	if !isInOrder(origins) {
		stood = slices.Clone(origins)
		if err := s.reorder(e, origins); err != nil {
			return err
		}
	}
	next := 0
	for i, origin := range origins {
		if origin == inserted {
			var n node
			n, err = s.print(e.offsetAfter(next-1), f.Field, after[i], f.depth.Below())
			e.add(f.Field, next-1, n)
		} else {
			s.removeElements(e, next, origin)
			next = origin + 1
			if origin == stood[i] { // an element that has moved is unchanged
				err = s.value(f.Field, e.at[origin].item(), change{before[origin], after[i], f.depth.Below(), x.place.at(int64(x.newIndex(i)))})
			}
		}
		if err != nil {
			return errs.PrependPath(err, errs.Index(x.newIndex(i)))
		}
	}
	s.removeElements(e, next, len(before))
	return nil
}

func (s *splicer) removeElements(e *elements, from, to int) {
	for i := from; i < to; i++ {
		e.at[i].in.remove(e.at[i].index)
		s.removeCommentsAbove(e, i)
	}
}

func valuesOf(run wire.Run, b []byte) (values []value) {
	if run.Field == nil {
		return nil
	}
	c := run.Elements(b)
	values = make([]value, 0, c.Count())
	for c.Next() {
		values = append(values, value{c.Bits, c.Data})
	}
	return values
}

// entries is elements for a map. New entries go last.
func (s *splicer) entries(e *elements, f field) error {
	before, after := entriesOf(f.was, f.before.data), entriesOf(f.is, f.after.data)
	// If text format has several entries for one key, only the last counts. As in binary, the others are removed
	// when the last one changes.
	keys, last := make([]wire.Key, len(e.at)), map[wire.Key]int{}
	for i, p := range e.at {
		keys[i] = s.keyOf(f.Field, p.item())
		last[keys[i]] = i
	}
	for i, key := range keys {
		entry, stays := after[key]
		shadowed := last[key] != i
		if !stays || shadowed && (s.searched || !bytes.Equal(entry, before[key])) {
			s.removeElements(e, i, i+1)
		}
		if !stays || shadowed {
			continue
		}
		c := change{value{data: before[key]}, value{data: entry}, f.depth.Below(), f.place.entry(key)}
		if err := s.entry(f.Field, e.at[i].item(), c); err != nil {
			return errs.PrependPath(err, f.KeyStep(key))
		}
	}
	if f.is.Field == nil {
		return nil
	}
	for _, entry := range f.is.Elements(f.after.data).Entries(nil) {
		if _, had := last[entry.Key]; !had {
			n, err := s.printEntry(e.offsetAfter(len(e.at)-1), f.Field, entry, after[entry.Key], f.depth.Below())
			if err != nil {
				return errs.PrependPath(err, f.KeyStep(entry.Key))
			}
			e.add(f.Field, len(e.at)-1, n)
		}
	}
	return nil
}

// entry changes the item, which is an entry of the map f.
func (s *splicer) entry(f *wire.Field, item *encoding.Item, c change) error {
	if s.leaves(item, c) {
		return nil
	}
	if !s.JSON {
		// Text format writes an entry as a message, so the writes to the entry apply to its field named value.
		ofValue := c.place
		c.after.data, c.place = withDefaults(f, c.after.data), new(place).with(int64(f.Value.Number), func(*place) *place { return ofValue })
		return s.value(f, item, c)
	}
	if err := encoding.CheckOnlyKept(f.Message, c.after.data); err != nil {
		return err
	}
	before, after := f.ReadEntry(c.before.data), f.ReadEntry(c.after.data)
	return s.value(f.Value, item, change{value{before.Bits, before.Data}, value{after.Bits, after.Data}, c.depth.Below(), c.place})
}

// withDefaults returns an entry that has both its key and its value, as one from a
// document does.
func withDefaults(f *wire.Field, entry []byte) []byte {
	var out wire.Buffer
	out.Add(entry)
	for _, part := range []*wire.Field{f.Key, f.Value} {
		if bits, data, set := part.Read(entry); !set {
			out.Field(part, bits, data)
		}
	}
	return out.Bytes()
}

// entriesOf returns the contents of the entry that counts for each key.
func entriesOf(run wire.Run, b []byte) map[wire.Key][]byte {
	entries := map[wire.Key][]byte{}
	for _, entry := range valuesOf(run, b) {
		entries[run.Field.ReadKey(entry.data)] = entry.data
	}
	return entries
}

// keyOf reads the key of an entry of the map f. The entry has been parsed before, so there can be no error.
func (s *splicer) keyOf(f *wire.Field, item *encoding.Item) (key wire.Key) {
	if !s.JSON {
		fields := s.open(item)
		for _, part := range fields.Items {
			if part.Name == f.Key.TextName {
				entry, _, _ := text.Read(f.Message, s.Source[part.Start:part.End], wire.Top, encoding.ReadOptions{})
				key = f.ReadKey(entry)
			}
		}
		return key
	}
	switch f.Key.Class {
	case wire.String:
		key.Text = item.Name
	case wire.Signed:
		n, _ := strconv.ParseInt(item.Name, 10, 64)
		key.Bits = uint64(n)
	case wire.Unsigned:
		key.Bits, _ = strconv.ParseUint(item.Name, 10, 64)
	case wire.Bool:
		if item.Name == "true" {
			key.Bits = 1
		}
	}
	return key
}

func (s *splicer) printEntry(at int, f *wire.Field, entry wire.Entry, contents []byte, depth wire.Depth) (node, error) {
	if !s.JSON {
		return s.print(at, f, value{data: withDefaults(f, contents)}, depth)
	}
	if err := encoding.CheckOnlyKept(f.Message, contents); err != nil {
		return node{}, err
	}
	name := entry.Key.Text
	if f.Key.Class != wire.String {
		name = f.KeyText(entry.Key)
	}
	quoted := strs.AppendJSON(nil, name)
	if quoted == nil {
		return node{}, errs.New(errs.ErrValue, "the key is not valid UTF-8, which JSON needs. Text format can hold it")
	}
	n, err := s.print(at, f.Value, value{entry.Bits, entry.Data}, depth.Below())
	n.name = string(quoted)
	return n, err
}
