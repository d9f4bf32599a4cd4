package layout

import (
	"hash/maphash"
	"slices"

	"github.com/dynpb/dynpb/internal/align"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file is for a list whose writes do not tell where each element came from.

var seed = maphash.MakeSeed()

func hashes(values []value) []uint64 {
	sums := make([]uint64, len(values))
	for i, v := range values {
		sums[i] = v.bits ^ maphash.Bytes(seed, v.data)
	}
	return sums
}

// slotsAround puts the common elements of the list f together, and pairs those in between.
func slotsAround(common []align.Pair, f *wire.Field, before, after []value) []slot {
	slots := slices.Repeat([]slot{{origin: -1}}, len(after))
	align.Gaps(common, align.Pair{A: len(before), B: len(after)}, func(from, to align.Pair) {
		for _, p := range pair(f, before[from.A:to.A], after[from.B:to.B]) {
			slots[from.B+p.B].origin = from.A + p.A
		}
	}, func(p align.Pair) { slots[p.B].origin = p.A })
	return slots
}

// pair pairs messages by the records that they share, and other values by their order.
func pair(f *wire.Field, before, after []value) (pairs []align.Pair) {
	if f.Message == nil || len(before) == 0 || len(after) == 0 {
		for i := range min(len(before), len(after)) {
			pairs = append(pairs, align.Pair{A: i, B: i})
		}
		return pairs
	}
	was, is := recordHashes(before), recordHashes(after)
	return align.Similar(len(before), len(after), func(i, j int) float32 {
		// Of pairings that share as much, that which keeps the order wins.
		return float32(shared(was[i], is[j])) + 0.01/float32(1+max(i-j, j-i))
	})
}

// shared counts the items of a that the sorted b has too.
func shared(a, b []uint64) (n int) {
	for _, sum := range a {
		if _, found := slices.BinarySearch(b, sum); found {
			n++
		}
	}
	return n
}

func recordHashes(messages []value) [][]uint64 {
	all := make([][]uint64, len(messages))
	for i, m := range messages {
		for r := range wire.Records(m.data) {
			all[i] = append(all[i], maphash.Bytes(seed, m.data[r.Start:r.End]))
		}
		slices.Sort(all[i])
	}
	return all
}

// survivors returns, in their new order, the old indexes of the elements of the list f that are
// unchanged, or can still be told by their content. common has the unchanged ones that need not move.
func survivors(f *wire.Field, before, after []value) (origins []int, common []align.Pair) {
	was, is := hashes(before), hashes(after)
	common = align.Common(was, is)
	origin, taken := slices.Repeat([]int{-1}, len(after)), make([]bool, len(before))
	for _, p := range common {
		origin[p.B], taken[p.A] = p.A, true
	}
	free := map[uint64][]int{}
	for i, sum := range was {
		if !taken[i] {
			free[sum] = append(free[sum], i)
		}
	}
	for i, sum := range is {
		if origin[i] < 0 && len(free[sum]) > 0 {
			origin[i], free[sum] = free[sum][0], free[sum][1:]
			taken[origin[i]] = true
		}
	}
	if f.Message != nil {
		recognize(before, after, origin, taken)
	}
	return slices.DeleteFunc(origin, func(i int) bool { return i < 0 }), common
}

// recognize gives a changed message the origin with which it shares the most records that no
// other old one has, if the two share at least half of the smaller one's records.
func recognize(before, after []value, origin []int, taken []bool) {
	const several = -1
	owners, was := map[uint64]int{}, recordHashes(before)
	for i, records := range was {
		for _, sum := range records {
			if owner, seen := owners[sum]; seen && owner != i {
				owners[sum] = several
			} else {
				owners[sum] = i
			}
		}
	}
	for j, records := range recordHashes(after) {
		if origin[j] >= 0 {
			continue
		}
		votes, best := map[int]int{}, several
		for _, sum := range records {
			if i, ok := owners[sum]; ok && i != several && !taken[i] {
				votes[i]++
				if votes[i] > votes[best] {
					best = i
				}
			}
		}
		if best != several && 2*shared(was[best], records) >= min(len(was[best]), len(records)) {
			origin[j], taken[best] = best, true
		}
	}
}
