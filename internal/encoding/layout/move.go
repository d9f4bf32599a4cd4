package layout

import (
	"math"
	"slices"
)

// Elements that a write has put in another order trade places as text, so that each keeps
// its spelling and its comments. Splice does that first, and all else on the result.

// reorder notes the moves that put the elements with the indexes in that order.
func (s *splicer) reorder(e *elements, origins []int) {
	places := slices.Sorted(slices.Values(origins))
	// Comments can go along only if each element has lines of its own.
	withComments := !s.JSON && !slices.ContainsFunc(places, func(i int) bool {
		item := e.at[i].item()
		_, endsLine := s.lineEnd(s.tail(item))
		return !endsLine || !s.startsLine(item.Start)
	})
	parts := func(i int) []span {
		item := e.at[i].item()
		value := span{item.Value, item.End}
		if !withComments {
			return []span{value}
		}
		above := s.commentsAbove(item, math.MaxInt)
		if i == 0 {
			above = s.commentsOfFirst(item, e.at[1].item())
		}
		end, _ := s.lineEnd(s.tail(item))
		return []span{above, value, {s.tail(item), end}}
	}
	for k, origin := range origins {
		if origin == places[k] {
			continue
		}
		moved := parts(origin)
		for i, place := range parts(places[k]) {
			s.moves = append(s.moves, edit{place.from, place.to, string(s.Source[moved[i].from:moved[i].to])})
		}
	}
}
