package layout

import (
	"slices"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file shortens the long fields that an edit leaves alone, so that to read the result back takes little time and
// memory. In the text that is read back, such a field keeps only its last element, without what is inside that:
//
//	name: "new"  dims: [1, 2, …, 7]  graph { node { … } … }
//	name: "new"  dims: [7]           graph {}
//
// The field must then read exactly as that brief text does by itself, which proves that it still stands in its place.

// longField is the size of the records from which a field is shortened.
const longField = 16 << 10

// briefs has the records of each shortened field, by the address of the records that it has in the edited message.
type briefs map[*byte][]byte

// extent is where the items of a long field lie.
type extent struct {
	run  wire.Run
	from int
	last encoding.Item
	// count is 0 until the first item. isBroken is set if other items lie between those of the field.
	count    int
	isBroken bool
}

// add notes the field's next item. follows is whether the item before it was the field's too.
func (r *extent) add(item *encoding.Item, follows bool) {
	if r.count == 0 {
		r.from = item.Start
	} else if !follows {
		r.isBroken = true
	}
	r.last = *item
	r.count++
}

// shorten notes the brief form of a field of the message after, whose type is t.
func (s *splicer) shorten(t *wire.Table, r *extent, after []byte, depth wire.Depth) {
	if r.count == 0 || r.isBroken {
		return
	}
	cuts := s.cutsInside(&r.last)
	text := s.applied(cuts, r.last.Start, r.last.End).Bytes()
	if s.JSON {
		text = slices.Concat([]byte("{"), text, []byte("}"))
	}
	if records, err := s.read(t, text, depth); err == nil {
		s.briefs[&after[r.run.Start]] = records
		s.cuts = append(append(s.cuts, edit{from: r.from, to: r.last.Start}), cuts...)
	}
}

// cutsInside returns the edits that make an item's value brief.
func (s *splicer) cutsInside(item *encoding.Item) []edit {
	switch opener := s.Source[item.Value]; {
	case opener == '{' || opener == '<' || opener == '"' && s.JSON && item.End-item.Value >= longField:
		return []edit{{from: item.Value + 1, to: item.End - 1}}
	case opener != '[':
		return nil
	}
	var elements extent
	s.parse(s.Source, item.Value, func(element encoding.Item) { elements.add(&element, true) })
	if elements.count == 0 {
		return nil
	}
	return append([]edit{{from: elements.from, to: elements.last.Start}}, s.cutsInside(&elements.last)...)
}

// briefResult returns the result with its long fields shortened, or nil if it has none or an edit reaches into one.
func (s *splicer) briefResult() []byte {
	if len(s.cuts) == 0 {
		return nil
	}
	all := sorted(slices.Concat(s.edits, s.cuts))
	for i := 1; i < len(all); i++ {
		if all[i].from < all[i-1].to {
			return nil
		}
	}
	return s.applied(all, 0, len(s.Source)).Bytes()
}
