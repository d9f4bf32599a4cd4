package yaml

import (
	"bytes"
	"strings"

	"github.com/dynpb/dynpb/internal/errs"
)

// This file puts the items of a block collection together again, each with its comments. Those of an
// element are the lines right above its dash, the comments within it, and its foot.

// block returns the new text of an item whose value is a block collection of the items.
func (s *splicer) block(parent item, items []item, steps []step) string {
	first, last := items[0], items[len(items)-1]
	start := first.start
	if first.dashed {
		start = s.headOf(first, parent.start)
	}
	newLine := s.newline + strings.Repeat(" ", first.indent)
	// gapBefore returns the text from the item before, or from the start, up to an item.
	gapBefore := func(i int) string {
		switch {
		case i > 0:
			return s.text(items[i-1].foot, items[i].start)
		case start < first.start:
			return s.text(start, first.start)
		}
		return newLine
	}
	reordered := isReordered(steps)
	var out strings.Builder
	previous, passed := -1, 0
	for _, step := range steps {
		if step.index == inserted {
			if previous >= 0 && previous+1 < len(items) && s.sharesComment(items[previous], items[previous+1]) {
				s.refuse(items[previous+1], "part this element from the indented comment above it")
			}
			out.WriteString(newLine + s.render(item{key: step.key, indent: first.indent, dashed: first.dashed}, step.after))
			continue
		}
		it, gap := items[step.index], gapBefore(step.index)
		isShared := step.index > 0 && s.sharesComment(items[step.index-1], it)
		hasHead := isShared || it.dashed && endsInComment(gap)
		text := s.text(it.start, it.foot)
		switch {
		case step.guessed && (hasHead || it.hasComment(text)):
			s.refuseGuess(it)
		case reordered && (isShared || strings.Contains(gap, "#")):
			s.refuse(it, "reorder the list, and the comment above this element may be a heading for several")
		}
		// Blank lines stay where they are when elements move.
		previous, gap = step.index, gapBefore(passed)
		passed++
		if !step.removes() {
			out.WriteString(gap + s.edit(it, step.before, step.after))
			continue
		}
		s.checkLoss(it, text, nil)
		if hasHead {
			s.refuse(it, "give the comment above it to another element")
		}
		out.WriteString(strings.TrimSuffix(gap, newLine))
	}
	text := out.String()
	if start == first.start {
		text = strings.TrimLeft(text, " \r\n")
	}
	return s.text(parent.start, start) + text + s.text(last.foot, parent.foot)
}

func isReordered(steps []step) bool {
	last := inserted
	for _, step := range steps {
		if step.index != inserted && step.index < last {
			return true
		}
		last = max(last, step.index)
	}
	return false
}

// headOf returns the offset of the line break before the lines of comment right above an item, or
// else the item's start. It looks back no further than the limit.
func (s *splicer) headOf(it item, limit int) int {
	head := it.start
	text, startsLine := bytes.CutSuffix(bytes.TrimRight(s.src[limit:it.start], " "), []byte("\n"))
	for startsLine {
		at := bytes.LastIndexByte(text, '\n')
		if at < 0 || !isComment(text[at+1:]) {
			break
		}
		text = text[:at]
		head = limit + len(bytes.TrimSuffix(text, []byte("\r")))
	}
	return head
}

// endsInComment reports whether the gap before an item has a comment in the line right above the item.
func endsInComment(gap string) bool {
	above := gap[:max(strings.LastIndexByte(gap, '\n'), 0)]
	return strings.Contains(above[strings.LastIndexByte(above, '\n')+1:], "#")
}

// footOf returns the foot of an item, which lies before the limit.
func (s *splicer) footOf(it item, limit int) int {
	foot, at := it.end, it.end
	for line := range bytes.Lines(s.src[it.end:limit]) {
		indent := len(line) - len(bytes.TrimLeft(line, " \t"))
		switch {
		case isComment(line) && indent > it.indent:
			foot = at + len(bytes.TrimRight(line, "\r\n"))
		case len(bytes.TrimSpace(line)) > 0:
			return foot
		}
		at += len(line)
	}
	return foot
}

// sharesComment reports whether the foot of an element stands right above the next, and so may be about either.
func (s *splicer) sharesComment(it, next item) bool {
	return it.dashed && it.foot > it.end && bytes.Count(s.src[it.foot:next.start], []byte("\n")) == 1
}

func (s *splicer) refuseGuess(it item) {
	if s.err == nil {
		err := errs.New(errs.ErrValue, "the list was replaced as a whole, so there is no telling which new element the comments of this one belong to")
		err.Advice = "Change its elements one by one, with a path such as list[0] or list[*]. To sort or filter it, make no other edit at the same time."
		s.err = at(placeOf(it.value), err)
	}
}
