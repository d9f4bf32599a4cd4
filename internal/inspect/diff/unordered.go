package diff

import (
	"cmp"
	"slices"

	"github.com/dynpb/dynpb/internal/wire"
)

// inAnyOrder compares two lists as multisets: it reports the elements that are
// left when as many as possible have been paired with one that is the same.
func (l *lists) inAnyOrder(xs, ys []element) {
	if l.field.Class == wire.Float {
		l.unpaired(l.withoutNear(xs, ys))
		return
	}
	p := pairing{lists: l, xs: xs, ys: ys, partners: slices.Repeat([]int{none}, len(ys))}
	all := make([]int, len(xs))
	for x := range all {
		all[x] = x
	}
	left := p.pairSame(all, l.elementDigest)
	// A hash cannot tell what is the same only by a tolerance, or by a rule that holds on one side.
	if unpairedYs := len(ys) - len(xs) + len(left); int64(len(left))*int64(unpairedYs) <= effort {
		left = p.pairSame(left, func(element) uint64 { return 0 })
	}
	var onlyA, onlyB []element
	for _, x := range left {
		if l.tolerance == 0 || !p.makeRoom(x) {
			onlyA = append(onlyA, xs[x])
		}
	}
	for y, x := range p.partners {
		if x == none {
			onlyB = append(onlyB, ys[y])
		}
	}
	l.unpaired(onlyA, onlyB)
}

// effort bounds the comparisons of a search for pairs, which is quadratic.
const effort = 1 << 22

const none = -1

// pairing pairs the elements of two lists, which it names by their positions.
type pairing struct {
	*lists
	xs, ys []element
	// partners has the x for each y, or none.
	partners []int
	// tried has the ys that makeRoom has been through since it last changed a pair. spent counts its comparisons.
	tried map[int]bool
	spent int
}

// pairSame pairs each of the xs with the first free y that has its hash and is the same. It returns the other xs.
func (p *pairing) pairSame(xs []int, hash func(element) uint64) (left []int) {
	waiting := map[uint64][]int{}
	for y, x := range p.partners {
		if x == none {
			h := hash(p.ys[y])
			waiting[h] = append(waiting[h], y)
		}
	}
	for _, x := range xs {
		h := hash(p.xs[x])
		ys := waiting[h]
		i := slices.IndexFunc(ys, func(y int) bool { return p.alike(p.xs[x], p.ys[y]) })
		if i < 0 {
			left = append(left, x)
			continue
		}
		p.partners[ys[i]] = x
		copy(ys[1:], ys[:i])
		waiting[h] = ys[1:]
	}
	return left
}

// makeRoom pairs x by giving other xs other partners, as a search for an augmenting path does. Under a tolerance
// an element may be the same as two that differ, so the first partner that fits need not be the right one.
func (p *pairing) makeRoom(x int) bool {
	if p.tried == nil {
		if !slices.Contains(p.partners, none) {
			p.spent = effort
		}
		p.tried = map[int]bool{}
	}
	for y := 0; y < len(p.ys) && p.spent < effort; y++ {
		if p.spent++; p.tried[y] || !p.alike(p.xs[x], p.ys[y]) {
			continue
		}
		if p.tried[y] = true; p.partners[y] == none || p.makeRoom(p.partners[y]) {
			p.partners[y], p.tried = x, nil
			return true
		}
	}
	return false
}

func inListOrder(elements []element) []element {
	slices.SortFunc(elements, func(a, b element) int { return cmp.Compare(a.index, b.index) })
	return elements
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
