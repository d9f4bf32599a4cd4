package align

import "slices"

// Similar pairs items of sequences of n and m, in order, so that the sum of
// their likeness is greatest. Likeness is above 0. Where that search would not
// be linear, it pairs them by position.
func Similar(n, m int, likeness func(i, j int) float32) []Pair {
	// Item i may pair with those from i+low to i+high.
	const slack, effort = 8, 64
	low, high := min(0, m-n)-slack, max(0, m-n)+slack
	width := min(high-low+1, m)
	if n*m == 1 || int64(n)*int64(width) > effort*int64(n+m)+1<<16 {
		pairs := make([]Pair, min(n, m))
		for i := range pairs {
			pairs[i] = Pair{i, i}
		}
		return pairs
	}
	// sums holds, within the band, the best for the items up to i and j.
	sums := make([]float32, n*width)
	first := func(i int) int { return max(0, i+low) }
	last := func(i int) int { return min(m-1, i+high) }
	sum := func(i, j int) float32 {
		if i < 0 || j < first(i) {
			return 0
		}
		return sums[i*width+min(j, last(i))-first(i)]
	}
	for i := range n {
		for j := first(i); j <= last(i); j++ {
			sums[i*width+j-first(i)] = max(sum(i-1, j), sum(i, j-1), sum(i-1, j-1)+likeness(i, j))
		}
	}
	var pairs []Pair
	for i, j := n-1, m-1; i >= 0 && j >= 0; {
		switch here := sum(i, j); {
		case here == sum(i-1, j):
			i--
		case here == sum(i, j-1):
			j--
		default:
			pairs = append(pairs, Pair{i, j})
			i, j = i-1, j-1
		}
	}
	slices.Reverse(pairs)
	return pairs
}
