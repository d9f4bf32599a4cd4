package layout

import (
	"bytes"
	"slices"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// members is a block as the fields of a message.
type members struct {
	*block
	names *encoding.Names
	// of holds the indexes of each field's items. If a field's value is a name that its enum lacks, the item is in
	// unread instead.
	of     map[*wire.Field][]int
	unread map[*wire.Field]int
}

// field is the change to one whole field. The embedded change is that of the message which has the field. was and
// is are the field's runs before and after, and a run's Field is nil if the field is unset.
type field struct {
	*wire.Field
	change
	was, is wire.Run
	// excerpt is set for a list whose elements can be followed by their indexes.
	excerpt *excerpt
}

// message changes the owner's value, which is a message of type t. The owner is nil for the top of text.
func (s *splicer) message(t *wire.Table, owner *encoding.Item, c change) error {
	if t.WellKnown == wire.Any && !s.JSON {
		if done, err := s.textAny(t, s.open(owner), c); done || err != nil {
			return err
		}
	}
	before, after := t.Scan(c.before.data, nil), t.Scan(c.after.data, nil)
	if after.Unknown {
		if err := encoding.CheckOnlyKept(t, c.after.data); err != nil {
			return err
		}
	}
	var (
		changed []field
		long    []*extent
	)
	for _, f := range t.Fields {
		fc := field{Field: f, change: c, was: before.Run(f), is: after.Run(f)}
		fc.place = c.place.field(f)
		same := bytes.Equal(c.before.data[fc.was.Start:fc.was.End], c.after.data[fc.is.Start:fc.is.End])
		if !same || fc.place.isWritten() || s.searched && fc.was.Field != nil {
			fc.excerpt = s.follow(fc)
			changed = append(changed, fc)
		} else if fc.is.End-fc.is.Start >= longField {
			long = append(long, &extent{run: fc.is})
		}
	}
	var previous *encoding.Member
	index := s.indexOf(t)
	b := s.openAround(owner, func(item encoding.Item) bool {
		member, known := index.Get(strs.UnsafeBytes(item.Name))
		for _, r := range long {
			if known && r.run.Field == member.Field {
				r.add(&item, member == previous)
			}
		}
		previous = member
		if !known || !member.Repeated || s.isKept(&item) {
			return false
		}
		i := slices.IndexFunc(changed, func(f field) bool { return f.Field == member.Field })
		return i < 0 || s.skips(changed[i].excerpt, item)
	})
	for _, r := range long {
		s.shorten(t, r, c.after.data, c.depth)
	}
	m, added := s.membersOf(t, b, c.after.data)
	for _, f := range changed {
		change := s.singular
		if f.Repeated {
			change = s.repeated
		}
		if err := change(m, f); err != nil {
			return errs.PrependPath(err, f.Step())
		}
	}
	for _, member := range added {
		b.add(len(b.Items), node{text: member})
	}
	s.apply(b)
	return nil
}

// membersOf sorts the items of a block by field. An item that was kept unread stays if the edited message, after,
// still has it. added holds the unread members that the edited message has gained.
func (s *splicer) membersOf(t *wire.Table, b *block, after []byte) (m members, added []string) {
	m = members{b, encoding.NamesOf(t), map[*wire.Field][]int{}, map[*wire.Field]int{}}
	index, kept := s.indexOf(t), map[string]int{}
	for member := range encoding.Kept(t, after) {
		kept[string(member)]++
	}
	for i := range b.Items {
		item := &b.Items[i]
		member, known := index.Get(strs.UnsafeBytes(item.Name))
		switch written := strs.UnsafeString(s.Source[item.Start:item.End]); {
		case !s.isKept(item):
			if known && !b.idle[i] {
				m.of[member.Field] = append(m.of[member.Field], i)
			}
		case kept[written] == 0:
			b.remove(i)
		default:
			kept[written]--
			if known {
				m.unread[member.Field] = i
			}
		}
	}
	for member := range encoding.Kept(t, after) {
		if kept[string(member)] > 0 {
			kept[string(member)]--
			added = append(added, string(member))
		}
	}
	return m, added
}

// indexOf returns the fields of t by their names in the document's format.
func (s *splicer) indexOf(t *wire.Table) encoding.Index[*encoding.Member] {
	if s.JSON {
		return encoding.NamesOf(t).JSON
	}
	return encoding.NamesOf(t).Text
}

func (s *splicer) isKept(item *encoding.Item) bool {
	_, kept := slices.BinarySearch(s.Kept, item.Start)
	return kept
}

func (s *splicer) singular(m members, f field) error {
	wasSet, isSet := f.was.Field != nil, f.is.Field != nil
	c := change{valueOf(f.was, f.before.data), valueOf(f.is, f.after.data), f.depth.Below(), f.place}
	i, unread := m.unread[f.Field]
	if items := m.of[f.Field]; len(items) > 0 {
		i = items[0]
	} else if !unread {
		if !isSet || wasSet && c.before.equal(c.after) {
			return nil
		}
		return s.addSingular(m, f, c)
	}
	switch item := &m.Items[i]; {
	case wasSet && isSet:
		return s.value(f.Field, item, c)
	case isSet:
		m.displace(f)
		return s.rewrite(f.Field, item, c.after, c.depth)
	case !f.Presence && f.place.endsIn(Set):
		// A zero was asked for, so it is written out.
		if wasSet || unread {
			return s.rewrite(f.Field, item, c.after, c.depth)
		}
	case wasSet || f.place.endsIn(Clear):
		m.remove(i)
	}
	return nil
}

// addSingular adds a field at the end, or in the place of another member of its oneof.
func (s *splicer) addSingular(m members, f field, c change) error {
	n, err := s.print(m.End, f.Field, c.after, c.depth)
	if err == nil {
		n.name, err = s.nameOf(m, f.Field)
	}
	if i, ok := m.displace(f); ok {
		m.replace(i, n)
	} else {
		m.add(len(m.Items), n)
	}
	return err
}

// displace removes the items of the other members of f's oneof, except those that are null, and returns the index
// of one that it removed.
func (m members) displace(f field) (index int, ok bool) {
	if f.Oneof == nil {
		return 0, false
	}
	for _, other := range f.Oneof.Fields {
		i, unread := m.unread[other]
		if items := m.of[other]; len(items) > 0 && other.Find(f.before.data).Field != nil {
			i = items[0]
		} else if !unread {
			continue
		}
		if other != f.Field {
			m.remove(i)
			index, ok = i, true
		}
	}
	return index, ok
}

func (s *splicer) nameOf(m members, f *wire.Field) (string, error) {
	if !s.JSON {
		return f.TextName, nil
	}
	if name := m.names.Of(f).JSONName(s.optionsAt(m.End).ProtoNames); name != "" {
		return name, nil
	}
	return "", m.names.Clash(f)
}
