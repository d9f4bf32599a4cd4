package yaml

import (
	"bytes"
	"unicode/utf8"
)

const byteOrderMark = "\ufeff"

// lines turns the parser's lines and columns into offsets.
type lines struct {
	src    []byte
	starts []int
}

func newLines(src []byte) lines {
	at := len(src) - len(bytes.TrimPrefix(src, []byte(byteOrderMark)))
	l := lines{src, []int{at}}
	for line := range bytes.Lines(src[at:]) {
		at += len(line)
		l.starts = append(l.starts, at)
	}
	return l
}

// offset returns the end of the document for a place that is not in it.
func (l lines) offset(p place) int {
	if p.line < 1 || int(p.line) > len(l.starts) {
		return len(l.src)
	}
	at := l.starts[p.line-1]
	for range p.column - 1 {
		_, size := utf8.DecodeRune(l.src[at:])
		at += size
	}
	return at
}

func (l lines) text(from, to int) string { return string(l.src[from:to]) }

// Splitter finds the documents of a stream without parsing it, so that each can be held to the
// size limit and decoded by itself. YAML allows that, since no value may have a line
// that starts with a document marker.
type Splitter struct{ hasContent, ended bool }

// Starts reports whether the next line of the stream is the first of another document. Documents
// that hold only comments, such as a heading above the first "---", join the one that follows.
func (s *Splitter) Starts(line []byte) bool {
	line = bytes.TrimPrefix(line, []byte(byteOrderMark))
	rest, isStart := cutMarker(line, "---")
	rest, isEnd := cutMarker(rest, "...")
	starts := s.hasContent && (isStart || s.ended)
	if starts {
		*s = Splitter{}
	}
	isDirective := !s.hasContent && bytes.HasPrefix(line, []byte("%"))
	s.hasContent = s.hasContent || !isDirective && !isBlankOrComment(rest)
	s.ended = s.hasContent && isEnd
	return starts
}

// HasContent reports whether the current document has more than comments and markers so far.
func (s *Splitter) HasContent() bool { return s.hasContent }

func cutMarker(line []byte, marker string) (rest []byte, found bool) {
	rest, found = bytes.CutPrefix(line, []byte(marker))
	if found && (len(rest) == 0 || rest[0] <= ' ') {
		return rest, true
	}
	return line, false
}

func isComment(line []byte) bool { return bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("#")) }

func isBlankOrComment(line []byte) bool {
	line = bytes.TrimLeft(line, " \t\r\n")
	return len(line) == 0 || line[0] == '#'
}
