package layout

import (
	"math"
	"slices"

	"github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/errs"
)

// This file decides which comments belong to an element, and moves them with it.

// reorder puts the elements in their new order by moving their text, so that each keeps its spelling and its
// comments. It updates each of the origins to the position where that element now is.
func (s *splicer) reorder(e *elements, origins []int) error {
	places := slices.DeleteFunc(slices.Sorted(slices.Values(origins)), func(i int) bool { return i == inserted })
	for j, from := range origins {
		if from == inserted {
			continue
		}
		origins[j], places = places[0], places[1:]
		if from != origins[j] {
			if err := s.move(e, from, origins[j]); err != nil {
				return err
			}
		}
	}
	return nil
}

// move writes the text of the element at from over the element at to.
func (s *splicer) move(e *elements, from, to int) error {
	source, target := e.at[from].item(), e.at[to].item()
	above, trailing := s.commentsOf(e, from)
	oldAbove, oldTrailing := s.commentsOf(e, to)
	_, endsLine := s.lineEnd(s.tail(target))
	switch {
	case s.hidesShadowed(source):
		return errs.New(errs.ErrValue, "element %d has a map's key twice, so it cannot move in the same edit as a write through .. does. Make two edits", from)
	case !above.isEmpty() && !s.startsLine(target.Start), !trailing.isEmpty() && !endsLine:
		return errs.New(errs.ErrValue, "the comments of element %d cannot move with it, since element %d shares its line. Give each element a line of its own", from, to)
	}
	s.replace(oldAbove.from, target.End, s.view(above.from, above.to)+s.view(oldAbove.to, target.Value)+s.view(source.Value, source.End))
	s.replace(oldTrailing.from, oldTrailing.to, s.view(trailing.from, trailing.to))
	return nil
}

// commentsOf returns the lines of comments right above an element, and the comment that ends
// its last line.
func (s *splicer) commentsOf(e *elements, i int) (above, trailing span) {
	item := e.at[i].item()
	above, trailing = span{item.Start, item.Start}, span{s.tail(item), s.tail(item)}
	switch {
	case !s.startsLine(item.Start):
	case i > 0:
		above = s.commentsAbove(item, math.MaxInt)
	case len(e.at) > 1:
		above = s.commentsOfFirst(item, e.at[1].item())
	}
	if s.isComment(trailing.from) {
		trailing.to, _ = s.lineEnd(trailing.from)
	}
	return above, trailing
}

// hasComments reports whether an element has comments above it, after it or within it.
func (s *splicer) hasComments(e *elements, i int) bool {
	if s.JSON {
		return false
	}
	above, trailing := s.commentsOf(e, i)
	item := e.at[i].item()
	return !above.isEmpty() || !trailing.isEmpty() || text.HasComment(s.Source[item.Start:item.End])
}

// removeCommentsAbove removes the lines of comments above an element that is removed, unless they may be a heading
// for the elements that follow. They are no heading if the next element has such lines too, or if this element is
// the last of several.
func (s *splicer) removeCommentsAbove(e *elements, i int) {
	above, _ := s.commentsOf(e, i)
	if above.isEmpty() || above != s.commentsAbove(e.at[i].item(), math.MaxInt) {
		return
	}
	if i+1 < len(e.at) {
		if next, _ := s.commentsOf(e, i+1); next.isEmpty() {
			return
		}
	}
	s.replace(above.from, above.to, "")
}
