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

// move is one change to a place.
type move struct {
	place *place
	kind  moveKind
	// field is the member that is set, or the list. index is the element's original one, or the next one's.
	field *wire.Field
	index int
}

type moveKind uint8

const (
	replaces moveKind = iota
	dropsUnknown
	setsMember
	inserts
	removesOld
	// removesNew is for an element that was inserted after the follower began.
	removesNew
)

// Moves reports whether an edit moves elements.
func (e *Edit) Moves() bool { return e.At.Select == Element && (e.Verb == Clear || e.Verb == Insert) }

// disturbs reports whether the edit moves elements, or may replace something that holds places.
func (e *Edit) disturbs() bool {
	switch f := e.At.Field; {
	case f == nil:
		return e.Verb != Patch && e.Verb != Unshadow
	case e.Verb == Replace || e.Verb == Clear && !e.Moves():
		class := f.Element().Class
		return f.Repeated && e.At.Select == Field || class == wire.Message || class == wire.Bytes || f.Undeclared
	default:
		return e.Moves() || e.Verb == Append && f.IsMap()
	}
}

// setsMember reports whether a step of the edit, or of the way to it, may clear another member of a oneof.
func (e *Edit) setsMember(at Step) bool {
	return at.Field != nil && at.Field.Oneof != nil && e.Verb != Clear && e.Verb != Unshadow
}

// IsWatched reports whether the draft has followers or a Listener.
func (d *Draft) IsWatched() bool { return len(d.followers) > 0 || d.Listener != nil }

// Wants reports whether News.Add may have a use for the edit.
func (d *Draft) Wants(e *Edit) bool { return e.Moves() || d.IsWatched() }

// Write makes one edit to the message at the end of a way from n, and tells the draft's watchers.
func (n *Node) Write(way []Step, e *Edit) {
	n.Tell(way, e)
	n.EditAlong(way).apply(e)
}

// WriteBytes is Write for a verb that has no step.
func (n *Node) WriteBytes(verb Verb, data []byte) {
	n.Write(nil, &Edit{Verb: verb, Value: Value{Field: n.table.Self, Data: data}})
}

// Tell tells the draft's watchers of an edit that is about to be made.
func (n *Node) Tell(way []Step, e *Edit) {
	d, attached := n.Attached()
	if attached && d.Wants(e) && (d.Listener != nil || e.disturbs() || e.setsMember(e.At) || slices.ContainsFunc(way, e.setsMember)) {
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
	if !e.disturbs() {
		for len(steps) > 0 && !e.setsMember(steps[len(steps)-1]) {
			steps = steps[:len(steps)-1]
		}
		e = &Edit{Verb: Patch}
	}
	for _, f := range d.followers {
		m.add(&f.places, steps, e)
	}
}

// add notes what an edit does to the places below p. The way includes the edit's own step.
func (m *News) add(p *place, way []Step, e *Edit) {
	for i, at := range way {
		isLast := i == len(way)-1 && e.At.Field != nil
		if e.setsMember(at) {
			m.note(p, setsMember, at.Field, 0)
		}
		p = placeIn(&p.below, int(at.Field.Number))
		if at.Select == Entry {
			p = placeIn(&p.entries, at.Key)
		}
		if at.Select != Element {
			continue
		}
		switch first, old := p.first(at.Index()); {
		case isLast && e.Verb == Insert:
			m.note(p, inserts, at.Field, first)
			return
		case isLast && e.Verb == Clear && old:
			m.note(p, removesOld, at.Field, first)
			return
		case isLast && e.Verb == Clear:
			m.note(p, removesNew, at.Field, first)
			return
		case !old:
			return
		default:
			p = placeIn(&p.below, first)
		}
	}
	switch f := e.At.Field; {
	case e.Verb == Replace || e.Verb == Clear:
		m.note(p, replaces, nil, 0)
	case e.Verb == ClearUnknown || e.Verb == DropUnknown:
		m.note(p, dropsUnknown, nil, 0)
	case e.Verb == Append && f.IsMap():
		m.addEntries(p, f, e.Value.Data)
	case e.Verb == Merge || e.Verb == MergeBytes:
		m.addMerge(p, e.Value.Table(), e.Value.Data, e.Verb == Merge)
	}
}

func (m *News) note(p *place, kind moveKind, f *wire.Field, index int) {
	m.moves = append(m.moves, move{p, kind, f, index})
}

// addEntries notes that the records of the map f, whose place is p, replace the entries with their keys.
func (m *News) addEntries(p *place, f *wire.Field, records []byte) {
	for c := f.Elements(records); c.Next(); {
		m.note(placeIn(&p.entries, f.ReadKey(c.Data)), replaces, nil, 0)
	}
}

// addMerge notes what Node.merge replaces in a message of the type t.
func (m *News) addMerge(p *place, t *wire.Table, src []byte, replaceAny bool) {
	if replaceAny && t.WellKnown == wire.Any {
		m.note(p, replaces, nil, 0)
		return
	}
	for r := range wire.Records(src) {
		f := t.FieldOf(src, r)
		if f == nil || f.IsList() {
			continue
		}
		if f.Oneof != nil {
			m.note(p, setsMember, f, 0)
		}
		switch below := placeIn(&p.below, int(f.Number)); {
		case f.IsMap():
			m.addEntries(below, f, src[r.Start:r.End])
		case f.Class == wire.Message:
			m.addMerge(below, f.Message, src[r.Body:r.Stop], replaceAny)
		default:
			m.note(below, replaces, nil, 0)
		}
	}
}

func (m *move) apply() {
	switch p := m.place; m.kind {
	case replaces:
		p.replaced = true
	case dropsUnknown:
		p.lostUnknown = true
	case setsMember:
		if !slices.Contains(p.members, m.field) {
			p.members = append(p.members, m.field)
		}
	case inserts:
		p.shift(m.field, m.index, 1)
	case removesOld, removesNew:
		p.shift(m.field, m.index, -1)
		p.removed[m.index] = p.removed[m.index] || m.kind == removesOld
	}
}

// Commit tells the watchers, once the write is sure to be made.
func (m *News) Commit(d *Draft) {
	// From the last place to the first, no edit moves the place of the next.
	for i := range slices.Backward(m.heard) {
		d.Listener.Hear(m.heard[i].steps, &m.heard[i].edit)
	}
	for i := range m.moves {
		m.moves[i].apply()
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
