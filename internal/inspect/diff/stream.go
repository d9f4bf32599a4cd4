package diff

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file aligns the records of two streams, by taking a window of each for a list.

const (
	// windowSize is the memory for the two windows. Each has at least fewestRecords, however large they are.
	windowSize    = 32 << 20
	fewestRecords = 4
	// recordSize is about what it takes to hold and align a record, apart from its bytes.
	recordSize = 400
)

// Record is a message and its number in its stream.
type Record struct {
	Value  *tree.Value
	Number int
}

var noRecord = Record{Number: -1}

// window has the records of one stream that have been read and not yet matched.
type window struct {
	next    func() (Record, bool)
	records []Record
	read    int
	ended   bool
}

// pull reads one more record, and returns its size.
func (w *window) pull() int64 {
	r, ok := w.next()
	if w.ended = !ok; w.ended {
		return 0
	}
	w.read++
	w.records = append(w.records, r)
	return r.Value.Size() + recordSize
}

func (w *window) first() Record {
	if len(w.records) == 0 {
		return noRecord
	}
	return w.records[0]
}

// at returns the record that an element stands for. The zero element stands for none.
func (w *window) at(e element) Record {
	if e.list == nil {
		return noRecord
	}
	return w.records[e.index]
}

// match is two elements that belong together, of which one may be zero.
type match struct{ x, y element }

type stream struct {
	a, b    window
	rulesOf func(*wire.Table) (*Rules, error)
	// rules has those of each type that has been met, by its Self.
	rules   map[*wire.Field]*Rules
	matches []match
}

// Streams yields the records of two streams that belong together and do not have the same bytes, and
// each record that only one stream has. It returns a change if the records have a key and another order.
func Streams(a, b iter.Seq[Record], rules func(*wire.Table) (*Rules, error), yield func(x, y Record) bool) (order *Change, err error) {
	s := stream{rulesOf: rules, rules: map[*wire.Field]*Rules{}}
	var stopA, stopB func()
	s.a.next, stopA = iter.Pull(a)
	s.b.next, stopB = iter.Pull(b)
	defer stopA()
	defer stopB()
	for s.skipSame() {
		first := cmp.Or(s.a.first().Value, s.b.first().Value)
		r, err := s.rulesFor(first)
		if err != nil {
			return nil, err
		}
		s.fill(r.records.keyed || r.records.unordered)
		if order, err = s.match(r, first.Depth); err != nil || !s.settle(yield) {
			return nil, err
		}
	}
	return order, nil
}

// sameBytes is false for a large message that has been edited, whose bytes would have to be copied.
func sameBytes(x, y Record) bool {
	if x.Value == nil || y.Value == nil || x.Value.Edited() || y.Value.Edited() {
		return false
	}
	return x.Value.Table() == y.Value.Table() && bytes.Equal(x.Value.Bytes(), y.Value.Bytes())
}

// skipSame passes over the records that are the same in both streams, and reports whether any are left.
func (s *stream) skipSame() bool {
	for {
		for _, w := range []*window{&s.a, &s.b} {
			if len(w.records) == 0 {
				w.pull()
			}
		}
		if !sameBytes(s.a.first(), s.b.first()) {
			return len(s.a.records)+len(s.b.records) > 0
		}
		s.a.records, s.b.records = s.a.records[1:], s.b.records[1:]
	}
}

// fill adds to the shorter window until the two are full. If whole is set, it reads all that is left.
func (s *stream) fill(whole bool) {
	var size int64
	for _, r := range slices.Concat(s.a.records, s.b.records) {
		size += r.Value.Size() + recordSize
	}
	for !s.a.ended || !s.b.ended {
		w := &s.a
		if s.a.ended || !s.b.ended && len(s.b.records) < len(s.a.records) {
			w = &s.b
		}
		if !whole && size >= windowSize && len(w.records) >= fewestRecords {
			return
		}
		size += w.pull()
	}
}

func (s *stream) rulesFor(v *tree.Value) (r *Rules, err error) {
	if r = s.rules[v.Table().Self]; r == nil {
		r, err = s.rulesOf(v.Table())
		s.rules[v.Table().Self] = r
	}
	return r, err
}

// elements returns the records of a window as the elements of a list.
func (s *stream) elements(w *window) ([]element, error) {
	columns, all := make([]column, len(w.records)), make([]element, len(w.records))
	for i, record := range w.records {
		r, err := s.rulesFor(record.Value)
		if err != nil {
			return nil, err
		}
		marks, err := r.mark(record.Value)
		if err != nil {
			return nil, record.Value.Field.Conceal(err, record.Value.Depth)
		}
		columns[i] = column{field: r.table.Self, side: sideOf(record.Value, marks), isRecord: true}
		all[i] = element{list: &columns[i], index: int32(i)}
	}
	return all, nil
}

// match finds which records of the two windows belong together.
func (s *stream) match(r *Rules, depth wire.Depth) (order *Change, err error) {
	s.matches = s.matches[:0]
	if s.a.read == 1 && s.b.read == 1 && r.records == (mark{}) {
		// Two single messages may be huge, and there is nothing to choose.
		only := element{list: new(column)}
		s.matches = append(s.matches, match{only, only})
		return nil, nil
	}
	xs, errA := s.elements(&s.a)
	ys, errB := s.elements(&s.b)
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	l := lists{differ: &differ{Rules: r, digests: map[identity]uint64{}}, field: r.table.Self, depth: depth, stream: s}
	switch {
	case r.records.keyed:
		if moved := l.byKey(nil, xs, ys); moved > 0 && !r.records.unordered {
			tally := Tally{Old: s.a.read, New: s.b.read, Differing: moved}
			order = &Change{Kind: Reordered, Tally: tally}
		}
	case r.records.unordered:
		l.inAnyOrder(xs, ys)
	default:
		l.align(xs, ys)
	}
	return order, l.field.Conceal(l.err, depth)
}

func (s *stream) unpaired(xs, ys []element) {
	for _, x := range xs {
		s.matches = append(s.matches, match{x: x})
	}
	for _, y := range ys {
		s.matches = append(s.matches, match{y: y})
	}
}

// settle yields the matches. While a stream goes on, the last eighth of the windows is kept
// for the next round, since the partners of those records may be yet to come.
func (s *stream) settle(yield func(x, y Record) bool) bool {
	var done [2]int
	final := s.a.ended && s.b.ended
	limit := 7 * max(len(s.a.records), len(s.b.records)) / 8
	for _, m := range s.matches {
		if !final && max(done[0], done[1]) >= limit {
			break
		}
		x, y := s.a.at(m.x), s.b.at(m.y)
		if !sameBytes(x, y) && !yield(x, y) {
			return false
		}
		for i, e := range [2]element{m.x, m.y} {
			if e.list != nil {
				done[i]++
			}
		}
	}
	if final {
		done = [2]int{len(s.a.records), len(s.b.records)}
	}
	s.a.records, s.b.records = slices.Clone(s.a.records[done[0]:]), slices.Clone(s.b.records[done[1]:])
	return true
}
