package diff

import (
	"hash/maphash"
	"slices"

	"github.com/dynpb/dynpb/internal/align"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// element is a list's element. It is small, since two lists are held whole to align them.
type element struct {
	list *column
	// offset is where the list's data has the value, or the record if it is untyped.
	offset, index int32
}

func (e element) side() side {
	c := e.list
	if c.isRecord {
		return c.side
	}
	s := side{marks: c.marks.item(wire.Key{Bits: uint64(e.index)})}
	switch {
	case c.edited != nil:
		v, _ := c.edited.At(int(e.index))
		return sideOf(&v, s.marks)
	case c.field.IsUntyped():
		var r wire.Record
		r.Read(c.data, int(e.offset))
		s.bits, s.data = uint64(r.Type()), c.data[r.Body:r.Stop]
	default:
		s.bits, s.data = c.field.ReadValue(c.data, int(e.offset))
	}
	return s
}

// elements returns those that no rule ignores.
func (c *column) elements() []element {
	all := c.records
	switch {
	case c.edited != nil:
		all = make([]element, c.edited.Len())
		for i := range all {
			all[i] = element{list: c, index: int32(i)}
		}
	case c.field != nil && !c.field.IsUntyped():
		cursor := c.field.Elements(c.data)
		all = make([]element, 0, cursor.Count())
		for cursor.Next() {
			all = append(all, element{c, int32(cursor.Offset), int32(len(all))})
		}
	}
	return slices.DeleteFunc(all, func(e element) bool { return c.marks.item(wire.Key{Bits: uint64(e.index)}).isIgnored() })
}

// lists is the comparison of one list, whose elements lie at the depth.
type lists struct {
	*differ
	field *wire.Field
	depth wire.Depth
	// stream is set if the elements are records. It then gets the pairs, and each record has its own field.
	stream *stream
}

// alike reports whether two elements have no change between them.
func (l *lists) alike(x, y element) bool {
	return x.list.field == y.list.field && l.same(x.list.field, x.side(), y.side(), l.depth)
}

// list compares a list of two messages that lie at the depth.
func (d *differ) list(f *wire.Field, a, b *column, depth wire.Depth) {
	l := lists{differ: d, field: f, depth: depth.In(f)}
	switch rule := a.marks.here().or(b.marks.here()); {
	case rule.unordered && (!rule.keyed || d.probing):
		l.inAnyOrder(a.elements(), b.elements())
	case f.Class.IsPackable() && a.marks == nil && b.marks == nil:
		l.numbers(a, b, depth)
	case d.probing:
		xs, ys := a.elements(), b.elements()
		d.stopped = len(xs) != len(ys)
		for i := 0; i < len(xs) && !d.stopped; i++ {
			d.value(f, xs[i].side(), ys[i].side(), l.depth)
		}
	case rule.keyed:
		l.keyed(rule, a, b, depth)
	default:
		l.inOrder(a.elements(), b.elements())
	}
}

// inOrder aligns elements by ever looser tests, each of which has only the gaps
// that the one before has left: the same bytes, the same meaning, and likeness.
func (l *lists) inOrder(xs, ys []element) {
	for len(xs) > 0 && len(ys) > 0 && l.alike(xs[0], ys[0]) {
		xs, ys = xs[1:], ys[1:]
	}
	for len(xs) > 0 && len(ys) > 0 && l.alike(xs[len(xs)-1], ys[len(ys)-1]) {
		xs, ys = xs[:len(xs)-1], ys[:len(ys)-1]
	}
	l.align(xs, ys)
}

// seed is for the hashes that only tell whether bytes are the same.
var seed = maphash.MakeSeed()

// align is inOrder that also pairs the elements that are the same at either end.
func (l *lists) align(xs, ys []element) {
	byBytes := func(e element) uint64 {
		s := e.side()
		return maphash.Bytes(seed, s.bytes()) ^ s.bits
	}
	l.byHash(xs, ys, byBytes, func(xs, ys []element) { l.byHash(xs, ys, l.elementDigest, l.byLikeness) })
}

// byHash compares the elements whose hashes align, so a collision does no harm.
func (l *lists) byHash(xs, ys []element, hash func(element) uint64, rest func(xs, ys []element)) {
	var pairs []align.Pair
	if hasChoice(xs, ys) {
		pairs = align.Common(each(xs, hash), each(ys, hash))
	}
	l.follow(xs, ys, pairs, rest)
}

func hasChoice(xs, ys []element) bool { return len(xs) > 0 && len(ys) > 0 && len(xs)+len(ys) > 2 }

func each[T any](elements []element, of func(element) T) []T {
	out := make([]T, len(elements))
	for i, e := range elements {
		out[i] = of(e)
	}
	return out
}

func (l *lists) byLikeness(xs, ys []element) {
	var pairs []align.Pair
	if hasChoice(xs, ys) {
		before, after := each(xs, l.traits), each(ys, l.traits)
		pairs = align.Similar(len(xs), len(ys), func(i, j int) float32 { return likeness(before[i], after[j]) })
	} else if len(xs) == len(ys) {
		pairs = []align.Pair{{}}
	}
	l.follow(xs, ys, pairs, l.unpaired)
}

func (l *lists) follow(xs, ys []element, pairs []align.Pair, gap func(xs, ys []element)) {
	align.Gaps(pairs, align.Pair{A: len(xs), B: len(ys)}, func(from, to align.Pair) {
		if !l.stopped {
			gap(xs[from.A:to.A], ys[from.B:to.B])
		}
	}, func(p align.Pair) { l.pair(xs[p.A], ys[p.B], nil) })
}

func (l *lists) step(e element) tree.Step {
	return tree.ItemStep(l.field, wire.Key{Bits: uint64(e.index)})
}

func (l *lists) pair(x, y element, filter func() string) {
	if l.stream != nil {
		l.stream.matches = append(l.stream.matches, match{x, y})
		return
	}
	l.push(frame{l.step(x), l.step(y), filter})
	l.value(l.field, x.side(), y.side(), l.depth)
	l.pop()
}

func (l *lists) unpaired(xs, ys []element) {
	if l.stream != nil {
		l.stream.unpaired(xs, ys)
		return
	}
	for _, x := range xs {
		l.enter(l.step(x))
		l.removed(l.field, x.side(), l.depth)
		l.pop()
	}
	for _, y := range ys {
		l.enter(l.step(y))
		l.added(l.field, y.side(), l.depth)
		l.pop()
	}
}
