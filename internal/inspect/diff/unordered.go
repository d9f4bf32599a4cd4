package diff

import (
	"cmp"
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

// inAnyOrder compares two lists as multisets: it reports the elements that are
// left when each has been paired with one that is the same.
func (l *lists) inAnyOrder(xs, ys []element) {
	if l.field.Class == wire.Float {
		xs, ys = l.withoutNear(xs, ys)
	} else {
		xs, ys = l.withoutSame(xs, ys, l.elementDigest)
		// A hash cannot tell what is the same only by a tolerance, or by a rule that
		// holds on one side. Those take a search, which is bounded since it is quadratic.
		const effort = 1 << 22
		if int64(len(xs))*int64(len(ys)) <= effort {
			xs, ys = l.withoutSame(xs, ys, func(element) uint64 { return 0 })
		}
	}
	l.unpaired(xs, ys)
}

func inListOrder(elements []element) []element {
	slices.SortFunc(elements, func(a, b element) int { return cmp.Compare(a.index, b.index) })
	return elements
}

// withoutSame takes out the pairs that are the same, among those with one hash.
func (l *lists) withoutSame(xs, ys []element, hash func(element) uint64) (onlyA, onlyB []element) {
	waiting := map[uint64][]element{}
	for _, y := range ys {
		h := hash(y)
		waiting[h] = append(waiting[h], y)
	}
	for _, x := range xs {
		h := hash(x)
		others := waiting[h]
		i := slices.IndexFunc(others, func(y element) bool { return l.alike(x, y) })
		if i < 0 {
			onlyA = append(onlyA, x)
			continue
		}
		copy(others[1:], others[:i])
		waiting[h] = others[1:]
	}
	for _, rest := range waiting {
		onlyB = append(onlyB, rest...)
	}
	return onlyA, inListOrder(onlyB)
}

// withoutNear pairs floats in the order of their size, which pairs the most.
func (l *lists) withoutNear(xs, ys []element) (onlyA, onlyB []element) {
	order := func(a, b element) int {
		x, y := a.side().bits, b.side().bits
		return cmp.Or(cmp.Compare(l.field.Float(x), l.field.Float(y)), cmp.Compare(x, y))
	}
	slices.SortStableFunc(xs, order)
	slices.SortStableFunc(ys, order)
	for len(xs) > 0 && len(ys) > 0 {
		switch x, y := xs[0], ys[0]; {
		case l.alike(x, y):
			xs, ys = xs[1:], ys[1:]
		case order(x, y) < 0:
			onlyA, xs = append(onlyA, x), xs[1:]
		default:
			onlyB, ys = append(onlyB, y), ys[1:]
		}
	}
	return inListOrder(append(onlyA, xs...)), inListOrder(append(onlyB, ys...))
}
