package tree

import (
	"slices"
	"sync/atomic"

	"github.com/dynpb/dynpb/internal/wire"
)

// Listener hears of the writes to a draft. The steps lead from its root to the place as it is
// just before the write. Patch only says that the place is about to change. Each write through ".."
// ends with an Unshadow that has no steps.
type Listener interface {
	Hear(steps []Step, e *Edit)
}

// News collects what one write does to the places of a draft. When the write is sure to be made, Commit passes
// that on to the draft's followers and its Listener.
type News struct {
	moved bool
	moves []move
	heard []heard
}

type heard struct {
	steps []Step
	edit  Edit
}

// move adds to the count of a list's element, or if by is 0 replaces a place.
type move struct {
	place     *place
	index, by int
	counted   counting
	// removes is set if the element is one that the list began with.
	removes bool
}

// Moves reports whether an edit moves elements.
func (e *Edit) Moves() bool { return e.At.Select == Element && (e.Verb == Clear || e.Verb == Insert) }

// concernsFollowers reports whether the edit moves elements, or replaces something that may hold places.
func (e *Edit) concernsFollowers() bool {
	if e.Moves() {
		return true
	}
	f := e.At.Field
	isWhole := f == nil || f.Repeated && e.At.Select == Field
	holdsPlaces := isWhole || f.Element().Class == wire.Message || f.Element().Class == wire.Bytes
	return holdsPlaces && (e.Verb == Replace || e.Verb == Clear)
}

// IsWatched reports whether the draft has followers or a Listener.
func (d *Draft) IsWatched() bool { return len(d.followers) > 0 || d.Listener != nil }

// Wants reports whether News.Add has any use for the edit.
func (d *Draft) Wants(e *Edit) bool {
	return e.Moves() || d.Listener != nil || len(d.followers) > 0 && e.concernsFollowers()
}

// Write makes one edit to the message at the end of a way from n, and tells the draft's watchers.
func (n *Node) Write(way []Step, e *Edit) {
	n.Tell(way, e)
	n.EditAlong(way).apply(e)
}

// WriteBytes is Write for a verb that has no step.
func (n *Node) WriteBytes(verb Verb, data []byte) {
	n.Write(nil, &Edit{Verb: verb, Value: Value{Data: data}})
}

// Tell tells the draft's watchers of an edit that is about to be made.
func (n *Node) Tell(way []Step, e *Edit) {
	if d, attached := n.Attached(); attached && d.Wants(e) {
		var news News
		news.Add(d, n, way, e)
		news.Commit(d)
	}
}

// Add notes an edit to the message at the end of a way from n, whose draft is d. The way
// is needed only if d IsWatched.
func (m *News) Add(d *Draft, n *Node, way []Step, e *Edit) {
	m.moved = m.moved || e.Moves()
	if !d.IsWatched() {
		return
	}
	var scratch [8]Step
	steps := append(n.Steps(scratch[:0]), way...)
	if e.At.Field != nil {
		steps = append(steps, e.At)
	}
	if d.Listener != nil {
		m.heard = append(m.heard, heard{slices.Clone(steps), *e})
	}
	if e.concernsFollowers() {
		for _, f := range d.followers {
			m.add(&f.places, steps, e)
		}
	}
}

func (m *News) add(p *place, way []Step, e *Edit) {
	for i, at := range way {
		p = placeIn(&p.below, int(at.Field.Number))
		if at.Select == Field || at.Select == Unpack {
			continue
		}
		if at.Select == Entry {
			p = placeIn(&p.entries, at.Key)
			continue
		}
		moves := i == len(way)-1 && e.Moves()
		switch first, old := p.first(at.Index()); {
		case moves && e.Verb == Insert:
			m.moves = append(m.moves, move{p, first, 1, countingOf(at.Field), false})
			return
		case moves:
			m.moves = append(m.moves, move{p, first, -1, countingOf(at.Field), old})
			return
		case !old:
			return
		default:
			p = placeIn(&p.below, first)
		}
	}
	m.moves = append(m.moves, move{place: p})
}

// Commit tells the watchers, once the write is sure to be made.
func (m *News) Commit(d *Draft) {
	// From the last place to the first, no edit moves the place of the next.
	for i := range slices.Backward(m.heard) {
		d.Listener.Hear(m.heard[i].steps, &m.heard[i].edit)
	}
	for _, move := range m.moves {
		p := move.place
		if move.by == 0 {
			p.replaced = true
			continue
		}
		p.shift(move.index, move.by)
		p.counted, p.removed[move.index] = p.counted|move.counted, p.removed[move.index] || move.removes
	}
	if !m.moved {
		return
	}
	if d.moved == 0 {
		d.id = draftsMoved.Add(1)
	}
	d.moved++
	for _, f := range d.followers {
		f.moved = d.moved
	}
}

// draftsMoved numbers the drafts in which elements have moved, to tell their Arrangements apart.
var draftsMoved atomic.Uint32
