package tree

import "slices"

// sequence is a list of numbers with a gap where it was last changed. A change costs
// its distance from the one before, and nothing at the end. So a loop that works
// its way along a list, or at both of its ends, is linear.
type sequence struct {
	items []int32
	// The gap is items[at:at+gap].
	at, gap int
	// first is room for the items of a short list, which spares an allocation.
	first [4]int32
}

func (s *sequence) len() int { return len(s.items) - s.gap }

func (s *sequence) ref(i int) *int32 {
	if i >= s.at {
		i += s.gap
	}
	return &s.items[i]
}

func (s *sequence) get(i int) int32 { return *s.ref(i) }

func (s *sequence) clone() sequence {
	return sequence{items: slices.Clone(s.items), at: s.at, gap: s.gap}
}

func (s *sequence) moveGap(to int) {
	switch {
	case s.gap == 0:
	case to < s.at:
		copy(s.items[to+s.gap:], s.items[to:s.at])
	default:
		copy(s.items[s.at:], s.items[s.at+s.gap:to+s.gap])
	}
	s.at = to
}

func (s *sequence) insert(i int, item int32) {
	if i == s.len() && (s.gap == 0 || s.at != i) {
		s.items = append(s.items, item)
		return
	}
	s.moveGap(i)
	if s.gap == 0 {
		s.gap = len(s.items)/2 + 4
		s.items = slices.Concat(s.items[:i], make([]int32, s.gap), s.items[i:])
	}
	s.items[i] = item
	s.at, s.gap = s.at+1, s.gap-1
}

func (s *sequence) remove(i int) {
	if i == s.len()-1 && i >= s.at {
		s.items = s.items[:len(s.items)-1]
		return
	}
	s.moveGap(i)
	s.gap++
	// A queue would widen the gap without end.
	if size := s.len(); s.gap > 2*size+64 {
		s.moveGap(size)
		s.items, s.gap = s.items[:size], 0
	}
}
