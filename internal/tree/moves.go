package tree

import "github.com/dynpb/dynpb/internal/wire"

// Moves collects what one write does to the places of a draft.
type Moves struct {
	moved bool
	all   []move
}

// move changes the count of a list's element, or the fate of a place, or both.
type move struct {
	list, place *place
	index, by   int
	fate        Fate
}

// Moves reports whether an edit moves elements.
func (e *Edit) Moves() bool { return e.At.Select == Element && (e.Verb == Clear || e.Verb == Insert) }

// Concerns reports whether a Follower has to hear of an edit.
func (e *Edit) Concerns() bool {
	f := e.At.Field
	holds := f == nil || f.Repeated && e.At.Select == Field || !f.Element().Class.IsPackable() && f.Element().Class != wire.String
	return e.Moves() || holds && (e.Verb == Replace || e.Verb == Clear)
}

// Add notes an edit that Concerns. way leads to its message from the anchor's, and is needed
// only if the anchor IsFollowed.
func (m *Moves) Add(a *Anchor, way []Step, e *Edit) {
	m.moved = m.moved || e.Moves()
	if !a.IsFollowed() {
		return
	}
	way = append(a.steps(nil), way...)
	if e.At.Field != nil {
		way = append(way, e.At)
	}
	for _, f := range *a.Root().followers {
		m.add(&f.places, way, e)
	}
}

func (m *Moves) add(p *place, way []Step, e *Edit) {
	for i, at := range way {
		p = p.child(Step{Field: at.Field})
		if at.Select == Field || at.Select == Unpack {
			continue
		}
		if at.Select == Entry {
			p = p.child(Step{Key: at.Key})
			continue
		}
		moves := i == len(way)-1 && e.Moves()
		first, old := p.first(at.Index())
		key := Step{Key: wire.Key{Bits: uint64(first)}}
		switch {
		case moves && e.Verb == Insert:
			m.all = append(m.all, move{list: p, index: first, by: 1})
			return
		case moves && old:
			m.all = append(m.all, move{p, p.child(key), first, -1, Removed})
			return
		case moves:
			m.all = append(m.all, move{list: p, index: first, by: -1})
			return
		case !old:
			return
		}
		p = p.child(key)
	}
	m.all = append(m.all, move{place: p, fate: Replaced})
}

// Commit tells the followers, once the write has been made.
func (m *Moves) Commit(a *Anchor) {
	for _, move := range m.all {
		if move.place != nil {
			move.place.fate = max(move.place.fate, move.fate)
		}
		if move.list != nil {
			move.list.shift(move.index, move.by)
		}
	}
	if root := a.Root(); m.moved {
		root.moved++
		if root.followers != nil {
			for _, f := range *root.followers {
				f.moved = root.moved
			}
		}
	}
}
