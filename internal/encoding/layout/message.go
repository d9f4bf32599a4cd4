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
	// of holds the indexes of each field's items. unread has instead the item of a
	// field whose value is a name that its enum lacks.
	of     map[*wire.Field][]int
	unread map[*wire.Field]int
}

// field is change for a whole field of the messages before and after, which lie at
// the depth. A run's Field is nil where it is unset.
type field struct {
	*wire.Field
	change
	was, is wire.Run
}

// message changes the block, which holds a message of type t.
func (s *splicer) message(t *wire.Table, b *block, c change) error {
	if t.WellKnown == wire.Any && !s.JSON {
		if done, err := s.textAny(t, b, c); done || err != nil {
			return err
		}
	}
	before, after := t.Scan(c.before.data, nil), t.Scan(c.after.data, nil)
	if after.Unknown {
		if err := encoding.CheckOnlyKept(t, c.after.data); err != nil {
			return err
		}
	}
	m, added := s.membersOf(t, b, c.after.data)
	for _, f := range t.Fields {
		fc := field{f, c, before.Run(f), after.Run(f)}
		fc.place = c.place.field(f)
		var err error
		switch {
		case fc.was.Field == nil && fc.is.Field == nil && !fc.place.isWritten():
		case !f.Repeated:
			err = errs.PrependPath(s.singular(m, fc), f.Name)
		case fc.place.isWritten() || s.searched || !bytes.Equal(c.before.data[fc.was.Start:fc.was.End], c.after.data[fc.is.Start:fc.is.End]):
			err = errs.PrependPath(s.repeated(m, fc), f.Name)
		}
		if err != nil {
			return err
		}
	}
	for _, member := range added {
		b.add(len(b.Items), node{text: member})
	}
	s.apply(b)
	return nil
}

// membersOf tells the items of a block apart. An item that was kept unread stays if
// the message after still has it. added holds those that it has gained.
func (s *splicer) membersOf(t *wire.Table, b *block, after []byte) (m members, added []string) {
	m = members{b, encoding.NamesOf(t), map[*wire.Field][]int{}, map[*wire.Field]int{}}
	index := m.names.Text
	if s.JSON {
		index = m.names.JSON
	}
	kept := map[string]int{}
	for member := range encoding.Kept(t, after) {
		kept[string(member)]++
	}
	for i := range b.Items {
		item := &b.Items[i]
		member, known := index.Get(strs.UnsafeBytes(item.Name))
		switch written := strs.UnsafeString(s.Source[item.Start:item.End]); {
		case !s.isKept(item):
			if known {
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
	n, err := s.print(f.Field, c.after, c.depth, s.options)
	if err == nil {
		n.name, err = s.nameOf(m.names, f.Field)
	}
	if i, ok := m.displace(f); ok {
		m.replace(i, n)
	} else {
		m.add(len(m.Items), n)
	}
	return err
}

// displace removes the items of the other members of f's oneof, unless they are null,
// and returns one of them.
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

func (s *splicer) nameOf(names *encoding.Names, f *wire.Field) (string, error) {
	if !s.JSON {
		return f.TextName, nil
	}
	if name := names.Of(f).JSONName(s.options.ProtoNames); name != "" {
		return name, nil
	}
	return "", names.Clash(f)
}
