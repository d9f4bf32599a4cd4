package layout

import (
	"bytes"
	"math"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file tells how items lie in the lines of the document.

// blanks is the white space within a line.
const blanks = " \t\r\v\f"

func isBlank(c byte) bool { return strings.IndexByte(blanks, c) >= 0 }

// view returns a piece of the document without copying it.
func (s *splicer) view(from, to int) string { return strs.UnsafeString(s.Source[from:to]) }

func (s *splicer) skipBlanks(at int) int {
	for at < len(s.Source) && isBlank(s.Source[at]) {
		at++
	}
	return at
}

func (s *splicer) backOverBlanks(at int) int {
	for at > 0 && isBlank(s.Source[at-1]) {
		at--
	}
	return at
}

// isTop reports whether nothing but a byte order mark comes before the offset.
func (s *splicer) isTop(at int) bool {
	return at == 0 || string(s.Source[:at]) == encoding.ByteOrderMark
}

func (s *splicer) startsLine(at int) bool {
	at = s.backOverBlanks(at)
	return s.isTop(at) || s.Source[at-1] == '\n'
}

// lineStart returns the start of the line that contains the offset. It looks back at most 4,096 bytes, since a
// longer line was not written by a person.
func (s *splicer) lineStart(at int) int {
	const longest = 4096
	from := max(0, at-longest)
	start := from + bytes.LastIndexByte(s.Source[from:at], '\n') + 1
	if start == 0 && at >= len(encoding.ByteOrderMark) && s.isTop(len(encoding.ByteOrderMark)) {
		return len(encoding.ByteOrderMark)
	}
	return start
}

// lineEnd reports whether only blanks and a comment follow the offset in its line,
// and then returns the offset of the line break. Otherwise it returns at.
func (s *splicer) lineEnd(at int) (end int, ok bool) {
	end = s.skipBlanks(at)
	if s.isComment(end) {
		line, _, _ := bytes.Cut(s.Source[end:], []byte{'\n'})
		end += len(line)
	}
	switch {
	case end == len(s.Source):
	case s.Source[end] != '\n':
		return at, false
	case end > at && s.Source[end-1] == '\r':
		end--
	}
	return end, true
}

// wholeLines widens a range that starts a line and ends at a line break, so that removing the range leaves no empty
// line.
func (s *splicer) wholeLines(start, lineEnd int) (from, to int) {
	from = s.backOverBlanks(start)
	if lineEnd < len(s.Source) {
		return from, lineEnd + bytes.IndexByte(s.Source[lineEnd:], '\n') + 1
	}
	return from, lineEnd
}

func (s *splicer) isComment(at int) bool {
	at = s.skipBlanks(at)
	return !s.JSON && at < len(s.Source) && s.Source[at] == '#'
}

func (s *splicer) indentAt(at int) string {
	start := s.lineStart(at)
	return s.view(start, min(at, s.skipBlanks(start)))
}

// tail returns the offset after an item, and after its separator if that is on its line.
func (s *splicer) tail(item *encoding.Item) int {
	if item.Separator != 0 && item.Separator == s.skipBlanks(item.End) {
		return item.Separator + 1
	}
	return item.End
}

// isAlone reports whether an item has its lines to itself, but for a closing bracket.
func (s *splicer) isAlone(b *block, i int) bool {
	_, endsLine := s.lineEnd(s.tail(&b.Items[i]))
	return s.startsLine(b.Items[i].Start) && (endsLine || i == len(b.Items)-1)
}

func (s *splicer) spansLines(item *encoding.Item) bool {
	return bytes.ContainsRune(s.Source[item.Start:item.End], '\n')
}

// spreads reports whether a message that becomes the item's value should be written on several lines.
func (s *splicer) spreads(item *encoding.Item) bool {
	return s.spansLines(item) || item != &s.root && s.startsLine(item.Start)
}

// spreadsLike is spreads for a node that is added beside the item with the index.
// The next element of a list is laid out like its neighbour.
func (s *splicer) spreadsLike(b *block, i int, n node) bool {
	item := &b.Items[i]
	if item.Name == n.name && item.End-item.Value > len("{ }") {
		return s.spansLines(item)
	}
	return s.spansLines(item) || s.isAlone(b, i)
}

// span is Source[from:to].
type span struct{ from, to int }

func (p span) isEmpty() bool { return p.from == p.to }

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

// commentsOfFirst is commentsAbove for the first of several items. That item owns only as many lines of comments as
// the second item has. Any lines above those are a heading for all the items.
func (s *splicer) commentsOfFirst(first, second *encoding.Item) span {
	if !s.startsLine(second.Start) {
		return s.commentsAbove(first, 0)
	}
	above := s.commentsAbove(second, math.MaxInt)
	return s.commentsAbove(first, bytes.Count(s.Source[above.from:above.to], []byte{'\n'}))
}

// hasOwnComments reports whether a block has a comment that is not at the end of an item's line.
func (s *splicer) hasOwnComments(b *block) bool {
	from := b.Start
	for i := range b.Items {
		if bytes.ContainsRune(s.Source[min(from, b.Items[i].Start):b.Items[i].Start], '#') {
			return true
		}
		from, _ = s.lineEnd(s.tail(&b.Items[i]))
	}
	return bytes.ContainsRune(s.Source[min(from, b.End):b.End], '#')
}
