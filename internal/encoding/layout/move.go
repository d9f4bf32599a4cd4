package layout

import (
	"bytes"
	"slices"

	"github.com/dynpb/dynpb/internal/align"
	"github.com/dynpb/dynpb/internal/encoding"
)

// Elements that a write has only put in another order trade places as text, so that each keeps
// its spelling and its comments. Splice does that first, and all else on the result.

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

// span is Source[from:to].
type span struct{ from, to int }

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
		// Above the first element, what exceeds the second's comments is a heading.
		limit := len(s.Source)
		if i == 0 {
			second := s.commentsAbove(e.at[1].item(), limit)
			limit = bytes.Count(s.Source[second.from:second.to], []byte{'\n'})
		}
		end, _ := s.lineEnd(s.tail(item))
		return []span{s.commentsAbove(item, limit), value, {s.tail(item), end}}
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

// commentsAbove returns at most limit lines of comments that lie right above an item. The
// header that names a file's schema is not among them.
func (s *splicer) commentsAbove(item *encoding.Item, limit int) span {
	to := s.backOverBlanks(item.Start)
	from := to
	for ; limit > 0 && !s.isTop(from); limit-- {
		above := s.lineStart(from - 1)
		if !s.startsLine(above) || !s.isComment(above) || bytes.HasPrefix(bytes.TrimLeft(s.Source[above:from], blanks+"#"), []byte("proto-")) {
			break
		}
		from = above
	}
	return span{from, to}
}
