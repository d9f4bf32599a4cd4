// Package align finds which items of two sequences belong together. It takes time in
// step with their length, and gives the best answer unless they differ in very
// many places.
package align

import (
	"slices"
	"sort"
)

// Pair is an index into each of two sequences. A slice of them rises in both.
type Pair struct{ A, B int }

// Gaps calls gap for the stretch before each pair and for the one after the
// last, and pair for each pair, in order. end is the sequences' lengths.
func Gaps(pairs []Pair, end Pair, gap func(from, to Pair), pair func(Pair)) {
	var from Pair
	for _, p := range pairs {
		if p != from {
			gap(from, p)
		}
		pair(p)
		from = Pair{p.A + 1, p.B + 1}
	}
	if from != end {
		gap(from, end)
	}
}

// Common returns a long common subsequence of a and b.
func Common(a, b []uint64) []Pair {
	// What only one side has cannot be in it, and need not slow the search.
	x, xAt := shared(a, b)
	y, yAt := shared(b, a)
	pairs, end := myers(x, y, Pair{}, make([]Pair, 0, min(len(x), len(y))))
	if whole := (Pair{len(x), len(y)}); end != whole {
		pairs = pairs[:0]
		Gaps(anchors(x, y), whole, func(from, to Pair) {
			for from != to {
				pairs, from = myers(x[:to.A], y[:to.B], from, pairs)
			}
		}, func(p Pair) { pairs = append(pairs, p) })
	}
	for i, p := range pairs {
		pairs[i] = Pair{int(xAt[p.A]), int(yAt[p.B])}
	}
	return pairs
}

// shared returns the items of a that b has too, and their indexes.
func shared(a, b []uint64) (items []uint64, at []int32) {
	sorted := slices.Clone(b)
	slices.Sort(sorted)
	sorted = slices.Compact(sorted)
	items, at = make([]uint64, 0, len(a)), make([]int32, 0, len(a))
	for i, item := range a {
		if _, ok := slices.BinarySearch(sorted, item); ok {
			items, at = append(items, item), append(at, int32(i))
		}
	}
	return items, at
}

// maxEdits bounds one search, whose cost is its square.
const maxEdits = 512

// myers appends the pairs on the shortest way from a point to the ends of a and
// b, by E. Myers's O(ND) algorithm. If that takes over maxEdits, it stops at
// the furthest point that it has reached.
func myers(a, b []uint64, from Pair, pairs []Pair) ([]Pair, Pair) {
	n, m := len(a)-from.A, len(b)-from.B
	if n == 0 || m == 0 {
		return pairs, Pair{len(a), len(b)}
	}
	a, b = a[from.A:], b[from.B:]
	// rows[d][i] is how far into a one gets with i removals and d-i insertions,
	// or -1 if that leaves the sequences.
	var rows [][]int
	// enter returns where that last edit leads, and the i of the row before.
	enter := func(d, i int) (x, before int) {
		if d == 0 {
			return 0, 0
		}
		x, row := -1, rows[d-1]
		if i < d && row[i] >= 0 && row[i]-(2*i-d) <= m {
			x, before = row[i], i
		}
		if i > 0 && row[i-1] >= 0 && row[i-1] < n && row[i-1] >= x {
			x, before = row[i-1]+1, i-1
		}
		return x, before
	}
	var best struct{ d, i, x, y int }
	for d := 0; d <= maxEdits && (best.x < n || best.y < m); d++ {
		row := make([]int, d+1)
		for i := range row {
			x, _ := enter(d, i)
			if x >= 0 {
				y := x - (2*i - d)
				for x < n && y < m && a[x] == b[y] {
					x, y = x+1, y+1
				}
				if x+y > best.x+best.y {
					best.d, best.i, best.x, best.y = d, i, x, y
				}
			}
			row[i] = x
		}
		rows = append(rows, row)
	}
	first := len(pairs)
	for d, i := best.d, best.i; d >= 0; d-- {
		start, before := enter(d, i)
		for x := rows[d][i] - 1; x >= start; x-- {
			pairs = append(pairs, Pair{from.A + x, from.B + x - (2*i - d)})
		}
		i = before
	}
	slices.Reverse(pairs[first:])
	return pairs, Pair{from.A + best.x, from.B + best.y}
}

// anchors returns the longest rising run of the items that each side has once.
func anchors(a, b []uint64) []Pair {
	once := func(items []uint64) map[uint64]int {
		at := make(map[uint64]int, len(items))
		for i, item := range items {
			if _, again := at[item]; again {
				i = -1
			}
			at[item] = i
		}
		return at
	}
	inA, inB := once(a), once(b)
	var pairs []Pair
	for i, item := range a {
		if j, ok := inB[item]; ok && j >= 0 && inA[item] >= 0 {
			pairs = append(pairs, Pair{i, j})
		}
	}
	return Rising(pairs)
}

// Rising returns the longest subsequence of pairs, which rise in A, that also
// rises in B.
func Rising(pairs []Pair) []Pair {
	// ends[n] is the pair that ends a run of n+1 with the lowest B.
	var ends []int
	before := make([]int, len(pairs))
	for i, p := range pairs {
		n := sort.Search(len(ends), func(n int) bool { return pairs[ends[n]].B >= p.B })
		if n > 0 {
			before[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	run := make([]Pair, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		run[n] = pairs[ends[n]]
		if n > 0 {
			ends[n-1] = before[ends[n]]
		}
	}
	return run
}
