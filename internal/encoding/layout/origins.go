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
		likeness := 0.01 / float32(1+max(i-j, j-i))
		for _, sum := range was[i] {
			if _, shared := slices.BinarySearch(is[j], sum); shared {
				likeness++
			}
		}
		return likeness
	})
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

// survivors returns, in their new order, the old indexes of the elements that are unchanged.
// common has some of them, and the others have moved.
func survivors(before, after []uint64, common []align.Pair) (origins []int) {
	origin, taken := slices.Repeat([]int{-1}, len(after)), make([]bool, len(before))
	for _, p := range common {
		origin[p.B], taken[p.A] = p.A, true
	}
	free := map[uint64][]int{}
	for i, sum := range before {
		if !taken[i] {
			free[sum] = append(free[sum], i)
		}
	}
	for i, sum := range after {
		if origin[i] < 0 && len(free[sum]) > 0 {
			origin[i], free[sum] = free[sum][0], free[sum][1:]
		}
	}
	return slices.DeleteFunc(origin, func(i int) bool { return i < 0 })
}
