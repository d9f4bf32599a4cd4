package layout

import (
	"hash/maphash"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Origins is a document, and a record of where in it each part of an edited message came from. The message's bytes
// alone say what the edited document must mean. Origins settles what the bytes leave open: which new element is
// which old one, and whether a field was set to zero or cleared.
//
// An Origins never changes. Its size is bounded by the sizes of the document and the message, however many writes
// it has recorded.
type Origins struct {
	Document *encoding.Document
	root     *place
	// searched is set once a write has gone through "..". Such a write also removes shadowed entries from the
	// document.
	searched bool
	// clearedKeys counts the entries of maps that were cleared.
	clearedKeys int
}

// Verb is a kind of write.
type Verb uint8

const (
	// Set replaces a message, a field, an element or the value of an entry.
	Set Verb = iota + 1
	// Clear empties a message, unsets a field, or removes an element or an entry.
	Clear
	// Insert puts a new element before the one that the steps name.
	Insert
	// Change is a write that moves no element: it appends to a list, or it creates a message,
	// merges into it or changes its unknown fields.
	Change
	// Search comes with no steps, for each write through .., even one that matches nothing.
	Search
)

// After returns the origins after one more write. The steps lead from the outermost message
// to the place as it was just before, so a write that removes or inserts in several places
// goes from the last to the first. After keeps no reference to steps, and o may be nil.
func (o *Origins) After(steps []tree.Step, verb Verb) *Origins {
	if o == nil {
		return nil
	}
	next := *o
	last := len(steps) - 1
	switch {
	case verb == Search:
		next.searched = true
	case verb == Clear && last >= 0 && steps[last].Select == tree.Unpack:
		return o.After(steps[:last], Clear) // a payload is cleared with its Any
	case verb == Clear && last >= 0 && steps[last].Select == tree.Entry:
		// Each cleared key leaves a mark. Once there are more of those than the document can
		// have keys, the map counts as replaced, which forgets them.
		if next.clearedKeys++; next.clearedKeys > len(o.Document.Data) {
			steps, verb = append(steps[:last:last], tree.Step{Field: steps[last].Field}), Set
		}
		fallthrough
	default:
		next.root = o.root.after(steps, verb)
	}
	if next == *o {
		return o
	}
	return new(next)
}

// place records the writes to a message, a field, an element or an entry. It is nil if there have been none. A
// place never changes.
type place struct {
	// below has the places inside a place whose state is intact: fields by number, elements by index, and entries
	// by the hash of their key. It is nil if nothing inside was written.
	below *sequence
	state state
	// last is Set or Clear, if one of those was the last write to the place itself.
	last Verb
}

// state says how the elements of the lists in a place are matched with those in the document.
type state uint8

const (
	// intact means that elements are followed by their indexes.
	intact state = iota
	// replaced means that the place was set as a whole. A new element is matched with an old element that it
	// equals.
	replaced
	// mixed means that the place was written both as a whole and in part, so an element may have come to equal a
	// different old element.
	mixed
	// cleared means that all the elements are new.
	cleared
)

// leaves has one shared place for each state and last verb, with nothing below it. Sharing lets fuse compare places
// by their pointers.
var leaves = func() (all [cleared + 1][Clear + 1]place) {
	for s := range all {
		for last := range all[s] {
			all[s][last] = place{state: state(s), last: Verb(last)}
		}
	}
	return all
}()

func (p *place) stateOf() state {
	if p == nil {
		return intact
	}
	return p.state
}

// asWhole returns the state that a place has once it is set as a whole.
func (p *place) asWhole() state {
	if p != nil && p.below != nil {
		return mixed
	}
	return max(p.stateOf(), replaced)
}

func (p *place) endsIn(verb Verb) bool { return p != nil && p.last == verb }

// isWritten reports whether a write has named the place, or one inside it.
func (p *place) isWritten() bool { return p != nil && (p.last != 0 || p.below != nil) }

func (p *place) items() *sequence {
	if p == nil || p.below == nil {
		return unmoved
	}
	return p.below
}

// at returns the place at an index of below.
func (p *place) at(i int64) *place {
	if p.stateOf() != intact {
		return &leaves[p.state][0]
	}
	return p.items().item(i).place
}

func (p *place) field(f *wire.Field) *place { return p.at(int64(f.Number)) }

func (p *place) entry(key wire.Key) *place { return p.at(keyIndex(key)) }

var seed = maphash.MakeSeed()

func keyIndex(key wire.Key) int64 { return int64(maphash.Comparable(seed, key) % endless) }

// with returns p with the place at an index of below changed.
func (p *place) with(i int64, change func(*place) *place) *place {
	if p.stateOf() != intact {
		return &leaves[max(p.state, mixed)][0]
	}
	item := p.items().item(i)
	changed := change(item.place)
	if changed == item.place || item.origin == inserted {
		return p
	}
	item.place = changed
	return &place{below: p.items().replace(i, 1, item)}
}

// after returns a place as it is after a write at the end of some steps from it.
func (p *place) after(steps []tree.Step, verb Verb) *place {
	switch {
	case len(steps) > 0 && steps[0].Field.Undeclared:
		return p.after(nil, Change) // a document has no field by its number
	case len(steps) > 0:
		f := steps[0].Field
		if verb != Clear {
			p = p.withoutRivalsOf(f)
		}
		return p.with(int64(f.Number), func(field *place) *place { return field.afterInField(steps, verb) })
	case verb == Set:
		return &leaves[p.asWhole()][Set]
	case verb == Clear:
		return &leaves[cleared][Clear]
	case p == nil:
		return &leaves[intact][0]
	}
	return p
}

// withoutRivalsOf returns the place of a message after a write to f, which has unset the other members of f's
// oneof.
func (p *place) withoutRivalsOf(f *wire.Field) *place {
	if f.Oneof == nil {
		return p
	}
	for _, rival := range f.Oneof.Fields {
		if rival != f && rival.Message != nil {
			p = p.with(int64(rival.Number), func(*place) *place { return &leaves[cleared][0] })
		}
	}
	return p
}

// afterInField is after for the place of the first step's whole field.
func (p *place) afterInField(steps []tree.Step, verb Verb) *place {
	step, rest := &steps[0], steps[1:]
	holdsMessage := step.Select == tree.Unpack || step.Field.Element().Message != nil
	if !holdsMessage && len(rest) > 0 {
		rest, verb = nil, Set // to a document, bytes are one token whatever they hold
	}
	within := func(item *place) *place { return item.after(rest, verb) }
	index := int64(step.Index())
	switch {
	case step.Select == tree.Entry:
		return p.with(keyIndex(step.Key), within)
	case step.Select != tree.Element:
		return within(p)
	case index < 0 || index > wire.MaxSize:
		return p // no list has such an index, so the write fails
	case len(rest) > 0 || verb == Set || verb == Change:
		return p.with(index, within)
	case p.stateOf() != intact:
		return p
	case verb == Insert:
		return &place{below: p.items().replace(index, 0, stretch{origin: inserted, count: 1})}
	}
	return &place{below: p.items().replace(index, 1, stretch{})}
}
