package text

import (
	"bytes"
	"net/url"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file knows the syntax of text format, and nothing of types:
// https://protobuf.dev/reference/protobuf/textformat-spec/

// peek moves to the next token and returns its first byte, or 0 at the end.
func (r *reader) peek() byte {
	if uint(r.Pos) < uint(len(r.Src)) && r.Src[r.Pos] > '#' {
		return r.Src[r.Pos]
	}
	return r.skipBlanks()
}

func (r *reader) skipBlanks() byte {
	src, at := r.Src, r.Pos
	for at < len(src) {
		switch c := src[at]; c {
		case ' ', '\t', '\r', '\v', '\f':
			at++
		case '\n':
			at = encoding.SkipSpaces(src, at+1)
		case '#':
			at += len(comment(src[at:]))
		default:
			r.Pos = at
			return c
		}
	}
	r.Pos = at
	return 0
}

// comment returns the comment that starts src.
func comment(src []byte) []byte {
	if end := bytes.IndexByte(src, '\n'); end >= 0 {
		return src[:end]
	}
	return src
}

// HasComment reports whether a piece of a sound document, which starts and ends between tokens, has a comment.
func HasComment(src []byte) bool { return FindComment(src) >= 0 }

// FindComment returns where the first comment in such a piece starts, or -1.
func FindComment(src []byte) int {
	var quote byte
	for at := 0; at < len(src); at++ {
		switch c := src[at]; {
		case quote == 0 && c == '#':
			return at
		case quote == 0 && isQuote(c):
			quote = c
		case c == quote:
			quote = 0
		case c == '\\':
			at++
		}
	}
	return -1
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// closerOf returns the bracket that ends a message which starts with c, or 0.
func closerOf(c byte) byte {
	switch c {
	case '{':
		return '}'
	case '<':
		return '>'
	}
	return 0
}

// ended moves to the next field, or past the end of the message. The closer of the
// whole document is 0.
func (r *reader) ended(closer byte) bool {
	c := r.peek()
	switch {
	case r.Pos == len(r.Src):
		if closer != 0 {
			r.expected("")
		}
		return true
	case c == closer && closer != 0:
		r.Pos++
		return true
	}
	return false
}

// separator moves past the comma or semicolon after a field, and returns its offset or 0.
func (r *reader) separator() int {
	if c := r.peek(); c != ',' && c != ';' {
		return 0
	}
	r.Pos++
	return r.Pos - 1
}

// first moves into the list at hand, and reports whether it holds anything.
func (r *reader) first() bool {
	r.Pos++
	if r.peek() != ']' {
		return true
	}
	r.Pos++
	return false
}

// more moves past the comma or the closing bracket after an element.
func (r *reader) more() bool {
	switch r.peek() {
	case ',':
		r.Pos++
		return true
	case ']':
		r.Pos++
	default:
		r.expected(`"," or "]"`)
	}
	return false
}

var inName = func() (set [256]bool) {
	set = encoding.InWord
	set['.'], set['+'], set['-'] = false, false, false
	return set
}()

// identifier reads the name or the number at hand, which may be empty.
func (r *reader) identifier() []byte {
	src, from := r.Src, r.Pos
	at := from
	for uint(at) < uint(len(src)) && inName[src[at]] {
		at++
	}
	r.Pos = at
	return src[from:at]
}

// name reads the name of a field. One in square brackets comes with them, and
// without any blanks.
func (r *reader) name() []byte {
	at := r.Pos
	if r.Src[at] == '[' {
		return r.bracketedName()
	}
	name := r.identifier()
	if len(name) == 0 || r.Pos < len(r.Src) && encoding.InWord[r.Src[r.Pos]] || encoding.IsDigit(name[0]) && !isFieldNumber(name) {
		r.Pos = at
		r.expected("a field's name")
	}
	return name
}

func isFieldNumber(name []byte) bool {
	n, end := encoding.Digits(name, 0, 0)
	return end == len(name) && end < 10 && name[0] != '0' && n < 1<<29
}

func (r *reader) bracketedName() []byte {
	at, name := r.Pos, []byte{'['}
	for r.Pos++; r.peek() != ']'; r.Pos++ {
		if r.Pos == len(r.Src) || !encoding.InWord[r.Src[r.Pos]] && strings.IndexByte("/%~!$&()*,;=", r.Src[r.Pos]) < 0 {
			r.expected(`"]" after the name of an extension or a type`)
			return nil
		}
		name = append(name, r.Src[r.Pos])
	}
	r.Pos++
	if !isTypeURL(string(name[1:])) {
		r.Stop(at, errs.New(errs.ErrMalformed, "expected a name such as [pkg.extension] or [type.googleapis.com/pkg.Type], not %s", strs.Brief(string(name)+"]")))
	}
	return append(name, ']')
}

// isTypeURL reports whether text is a full name, after any prefix that ends in a slash.
func isTypeURL(text string) bool {
	slash := strings.LastIndexByte(text, '/')
	for part := range strings.SplitSeq(text[slash+1:], ".") {
		if part == "" || strings.ContainsFunc(part, func(c rune) bool { return !inName[c] && c != '-' }) {
			return false
		}
	}
	_, err := url.PathUnescape(text)
	return err == nil && (slash < 1 || text[0] != '/')
}

// colon moves to a field's value, and reports whether a colon came before it.
func (r *reader) colon() bool {
	if r.peek() != ':' {
		return false
	}
	r.Pos++
	r.peek()
	return true
}

// word reads a number or a literal, without its sign. It is empty if there is none.
func (r *reader) word() (word []byte, negative bool) {
	if r.Pos < len(r.Src) && r.Src[r.Pos] == '-' {
		r.Pos++
		r.peek()
		negative = true
	}
	src, from := r.Src, r.Pos
	at := from
	for uint(at) < uint(len(src)) && encoding.InWord[src[at]] {
		at++
	}
	r.Pos = at
	return src[from:at], negative
}

// skip moves past a value or a list, and checks its syntax.
func (r *reader) skip() { r.skipWithin(r.MaxNesting(), nil) }

// skipWithin allows room levels of brackets, and gives the outermost items to visit
// unless that is nil.
func (r *reader) skipWithin(room int, visit func(encoding.Item)) {
	switch c := r.peek(); {
	case isQuote(c):
		size := len(r.Out)
		r.strings(false)
		r.Out = r.Out[:size]
	case c != '[' && closerOf(c) == 0:
		at := r.Pos
		if word, _ := r.word(); !isLiteral(word) {
			r.Pos = at
			r.expected("a value")
		}
	case room == 0:
		r.TooDeep()
	case c == '[':
		for more := r.first(); more; more = r.more() {
			if r.peek() == '[' {
				r.expected("a value")
			}
			item := encoding.Item{Start: r.Pos, NameEnd: r.Pos, Value: r.Pos}
			r.skipWithin(room-1, nil)
			if visit != nil {
				item.End = r.Pos
				if r.peek() == ',' {
					item.Separator = r.Pos
				}
				visit(item)
			}
		}
	default:
		r.Pos++
		r.skipFields(closerOf(c), room-1, visit)
	}
}

func (r *reader) skipFields(closer byte, room int, visit func(encoding.Item)) {
	for !r.ended(closer) {
		item := encoding.Item{Start: r.Pos}
		name := r.name()
		item.NameEnd = r.Pos
		r.colon()
		item.Value = r.Pos
		r.skipWithin(room, nil)
		item.End = r.Pos
		item.Separator = r.separator()
		if visit != nil {
			item.Name = strs.UnsafeString(name)
			visit(item)
		}
	}
}

// Items calls visit for each item of the message or list at the offset of a sound document.
func Items(src []byte, at int, visit func(encoding.Item)) {
	r := reader{Reader: encoding.Reader{Src: src, Pos: at}}
	r.skipWithin(len(src), visit)
}

// Fields is Items for the outermost message, which has no brackets.
func Fields(src []byte, visit func(encoding.Item)) {
	var r reader
	r.Start(src, false, wire.Top, encoding.ReadOptions{})
	r.skipFields(0, len(src), visit)
}

// expected ends the reading at a fault of syntax, and names the usual slip that
// hand-made text has there, if any.
func (r *reader) expected(what string) {
	rest, before := string(strs.Prefix(r.Src[r.Pos:], 16)), bytes.TrimSpace(r.Src[:r.Pos])
	hint := ""
	switch {
	case strings.HasPrefix(rest, "goo.gle/"):
		hint = "This is a C++ debug string, which is marked so that it cannot be parsed, and may have values redacted. " +
			"Remove the mark to read the rest, or write it with TextFormat::PrintToString"
	case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*"):
		hint = "A comment in text format starts with #"
	case strings.HasPrefix(rest, "```"):
		hint = "Remove the Markdown fence around the text"
	case strings.HasPrefix(rest, "“") || strings.HasPrefix(rest, "‘"):
		hint = "Text format needs plain quotes"
	case strings.HasPrefix(rest, "]") && bytes.HasSuffix(before, []byte{','}):
		hint = "Text format allows no comma before the end of a list"
	}
	r.Expected(what, hint)
}
