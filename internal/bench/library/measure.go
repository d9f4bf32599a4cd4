package library

import (
	"math"
	"runtime"
	"slices"
	"testing"
	"time"
)

// A result is the time that each side of a contest takes to do the work once.
type result struct {
	ours, theirs time.Duration
	// allocations is how many dynpb's side makes.
	allocations int
}

func (r result) ratio() float64 { return float64(r.theirs) / float64(r.ours) }

// measure gives the sides turns of about the given length, and keeps the best turn of
// each, so that a busy spell on the machine does not fall on one side alone.
func (c contest) measure(rounds int, turn time.Duration) (result, error) {
	sides := append([]side{c.ours}, c.theirs...)
	best := slices.Repeat([]time.Duration{math.MaxInt64}, len(sides))
	for range rounds {
		for i, s := range sides {
			runtime.GC() // no side pays for another's garbage
			each, err := s.repeat(turn)
			if err != nil {
				return result{}, err
			}
			best[i] = min(best[i], each)
		}
	}
	var a answer
	allocations := testing.AllocsPerRun(rounds, func() { _ = c.ours(&a) }) // it has just run without an error
	return result{best[0], slices.Min(best[1:]), int(allocations)}, nil
}

// repeat does the work for at least the given time, and returns the mean. It runs in
// growing batches, so that reading the clock costs next to nothing.
func (s side) repeat(length time.Duration) (time.Duration, error) {
	var a answer
	start := clock()
	for runs, batch := 0, 1; ; batch = 1 + runs/4 {
		for range batch {
			if err := s(&a); err != nil {
				return 0, err
			}
		}
		runs += batch
		if spent := clock() - start; spent >= length {
			return spent / time.Duration(runs), nil
		}
	}
}
