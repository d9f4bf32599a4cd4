package align

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func checkCommon(t *testing.T, a, b []uint64) int {
	t.Helper()
	pairs, last := Common(a, b), Pair{-1, -1}
	for _, p := range pairs {
		if p.A <= last.A || p.B <= last.B || a[p.A] != b[p.B] {
			t.Fatalf("pair %v after %v is not common to %v and %v", p, last, a, b)
		}
		last = p
	}
	return len(pairs)
}

// best is the textbook recurrence for the heaviest pairing in order.
func best(n, m int, weight func(i, j int) float32) float32 {
	row := make([]float32, m+1)
	for i := range n {
		above := slices.Clone(row)
		for j := range m {
			row[j+1] = max(row[j], above[j+1], above[j]+weight(i, j))
		}
	}
	return row[m]
}

func random(r *rand.Rand, n int, kinds uint64) []uint64 {
	items := make([]uint64, n)
	for i := range items {
		items[i] = r.Uint64N(kinds)
	}
	return items
}

func TestCommonIsLongest(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		kinds := 1 + r.Uint64N(8)
		a, b := random(r, r.IntN(25), kinds), random(r, r.IntN(25), kinds)
		want := best(len(a), len(b), func(i, j int) float32 {
			if a[i] == b[j] {
				return 1
			}
			return 0
		})
		if got := checkCommon(t, a, b); got != int(want) {
			t.Fatalf("%v and %v have %v in common, not %d", a, b, want, got)
		}
	}
}

func TestCommonPastTheSearchLimit(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	distinct := random(r, 10000, 1<<60)
	if got := checkCommon(t, distinct, slices.Concat(distinct[3000:], distinct[:3000])); got != 7000 {
		t.Errorf("moving 3,000 of 10,000 leaves %d in common, want 7000", got)
	}
	repetitive := random(r, 20000, 20)
	var thinned []uint64
	for i, item := range repetitive {
		if i%10 != 0 {
			thinned = append(thinned, item)
		}
	}
	if got := checkCommon(t, repetitive, thinned); got < len(thinned)*99/100 {
		t.Errorf("removing every tenth leaves %d in common, want about %d", got, len(thinned))
	}
	checkCommon(t, random(r, 5000, 4), random(r, 3000, 4))
}

func TestSimilarIsHeaviest(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		n, m := 1+r.IntN(8), 1+r.IntN(8)
		weights := random(r, n*m, 9)
		weight := func(i, j int) float32 { return 1 + float32(weights[i*m+j]) }
		var got float32
		for _, p := range Similar(n, m, weight) {
			got += weight(p.A, p.B)
		}
		if want := best(n, m, weight); got != want {
			t.Fatalf("%d by %d of %v: got %v, want %v", n, m, weights, got, want)
		}
	}
}

func TestSimilarAsksALinearNumberOfQuestions(t *testing.T) {
	for _, size := range [][2]int{{20000, 20001}, {20000, 40000}, {3, 40000}, {40000, 3}} {
		asked := 0
		pairs := Similar(size[0], size[1], func(int, int) float32 { asked++; return 1 })
		if len(pairs) != min(size[0], size[1]) || asked > 100*(size[0]+size[1]) {
			t.Errorf("%v: %d pairs from %d questions", size, len(pairs), asked)
		}
	}
}
