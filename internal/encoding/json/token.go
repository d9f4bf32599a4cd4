package json

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file knows the syntax of JSON, and nothing of types.

// peek moves to the next token and returns its first byte, or 0 at the end.
func (r *reader) peek() byte {
	if uint(r.Pos) < uint(len(r.Src)) && r.Src[r.Pos] > ' ' {
		return r.Src[r.Pos]
	}
	return r.skipBlanks()
}

func (r *reader) skipBlanks() byte {
	src, at := r.Src, r.Pos
	for at < len(src) {
		switch c := src[at]; c {
		case '\n':
			at = encoding.SkipSpaces(src, at+1)
		case ' ', '\t', '\r':
			at++
		default:
			r.Pos = at
			return c
		}
	}
	r.Pos = at
	return 0
}

// first moves into the brackets at hand, and reports whether they hold anything.
func (r *reader) first(closer byte) bool {
	if r.Stopped() {
		return false
	}
	r.Pos++
	if r.peek() != closer {
		return true
	}
	r.Pos++
	return false
}

// more moves past the comma or the closing bracket after an item.
func (r *reader) more(closer byte) bool {
	switch r.peek() {
	case ',':
		r.Pos++
		if uint(r.Pos) < uint(len(r.Src)) && r.Src[r.Pos] <= ' ' {
			r.skipBlanks()
		}
		return true
	case closer:
		r.Pos++
	default:
		r.expected(`"," or "` + string(closer) + `"`)
	}
	return false
}

// name reads a member's name, which is good until the next string is read, and
// moves to its value. at is the name's offset.
func (r *reader) name() (name []byte, at int) {
	// Nearly every name is plain, and has its colon right after it.
	if src, at := r.Src, r.Pos; uint(at) < uint(len(src)) && src[at] == '"' {
		if end := encoding.PlainUntil(src, at+1, '"'); end+2 < len(src) && src[end] == '"' && src[end+1] == ':' {
			r.Pos = end + 2
			if src[end+2] <= ' ' {
				r.skipBlanks()
			}
			return src[at+1 : end], at
		}
	}
	if r.peek() != '"' {
		r.expected("a name in double quotes")
		return nil, r.Pos
	}
	at = r.Pos
	name = r.string()
	if r.peek() != ':' {
		r.expected(`":"`)
		return nil, at
	}
	r.Pos++
	r.peek()
	return name, at
}

// string reads the string at hand. It is good until the next one is read.
func (r *reader) string() []byte {
	src, from := r.Src, r.Pos+1
	end := encoding.PlainUntil(src, from, '"')
	if end < len(src) && src[end] == '"' {
		r.Pos = end + 1
		return src[from:end]
	}
	return r.unescape(from, end)
}

// unescape is string for one that is plain only up to at.
func (r *reader) unescape(from, at int) []byte {
	src, text := r.Src, r.text[:0]
	for ; at < len(src); at = encoding.PlainUntil(src, at, '"') {
		switch c := src[at]; {
		case c == '"':
			r.Pos = at + 1
			if len(text) == 0 {
				return src[from:at]
			}
			text = append(text, src[from:at]...)
			r.text = text
			return text
		case c == '\\':
			char, size := escape(src[at:])
			if size == 0 {
				r.badEscape(at)
				return nil
			}
			text = utf8.AppendRune(append(text, src[from:at]...), char)
			at += size
			from = at
		case c < ' ':
			r.Pos = at
			r.Expected("the string's closing quote", "A control character in a string needs an escape, such as \\n")
			return nil
		default:
			for at < len(src) && src[at] >= utf8.RuneSelf {
				_, size := utf8.DecodeRune(src[at:])
				if size == 1 {
					r.BadUTF8(at)
					return nil
				}
				at += size
			}
		}
	}
	r.Pos = at
	r.expected("")
	return nil
}

// escape reads what starts with a backslash. A size of 0 means that it is no escape.
func escape(src []byte) (char rune, size int) {
	if len(src) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(`"\/bfnrt`, src[1]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), 2
	}
	char, ok := codeUnit(src)
	switch {
	case !ok:
		return 0, 0
	case !utf16.IsSurrogate(char):
		return char, 6
	}
	low, _ := codeUnit(src[6:])
	char = utf16.DecodeRune(char, low)
	if char == utf8.RuneError {
		return 0, 0
	}
	return char, 12
}

func codeUnit(src []byte) (unit rune, ok bool) {
	if len(src) < 6 || src[0] != '\\' || src[1] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(strs.UnsafeString(src[2:6]), 16, 16)
	return rune(n), err == nil
}

func (r *reader) badEscape(at int) {
	why := `Write \\ for a backslash`
	if _, isUnit := codeUnit(r.Src[at:]); isUnit {
		why = "It is half of a surrogate pair"
	}
	r.BadEscape(at, '"', why)
}

// scanNumber reads the number that starts src, and returns its length or 0.
func scanNumber(d *encoding.Decimal, src []byte) (size int, negative bool) {
	if len(src) > 0 && src[0] == '-' {
		size, negative = 1, true
	}
	d.Scan(src[size:])
	size += len(d.Text)
	if d.Whole == 0 || d.Whole > 1 && d.Text[0] == '0' || d.Point && d.Fraction == 0 || continues(src, size) {
		return 0, false
	}
	return size, negative
}

// continues reports whether a word or a number goes on at the offset.
func continues(src []byte, at int) bool { return at < len(src) && encoding.InWord[src[at]] }

// word moves past a literal, if that is at hand.
func (r *reader) word(word string) bool {
	end := r.Pos + len(word)
	if end > len(r.Src) || string(r.Src[r.Pos:end]) != word || continues(r.Src, end) {
		return false
	}
	r.Pos = end
	return true
}

// skip moves past a value, and checks its syntax.
func (r *reader) skip() { r.skipWithin(r.MaxNesting(), nil) }

// skipWithin allows room levels of brackets, and gives the outermost items to visit
// unless that is nil.
func (r *reader) skipWithin(room int, visit func(encoding.Item)) {
	switch c := r.peek(); {
	case c == '"':
		r.string()
	case c != '{' && c != '[':
		var d encoding.Decimal
		size, _ := scanNumber(&d, r.Src[r.Pos:])
		r.Pos += size
		if size == 0 && !r.word("true") && !r.word("false") && !r.word("null") {
			r.expected("a value")
		}
	case room == 0:
		r.TooDeep()
	default:
		closer := c + '}' - '{' // and so for square brackets
		for more := r.first(closer); more; more = r.more(closer) {
			r.peek()
			item := encoding.Item{Start: r.Pos, NameEnd: r.Pos}
			if c == '{' {
				name, _ := r.name()
				if visit != nil {
					item.Name, item.NameEnd = string(name), item.Start+bytes.LastIndexByte(r.Src[item.Start:r.Pos], '"')+1
				}
			}
			item.Value = r.Pos
			r.skipWithin(room-1, nil)
			if visit != nil {
				item.End = r.Pos
				if r.peek() == ',' {
					item.Separator = r.Pos
				}
				visit(item)
			}
		}
	}
}

// Items calls visit for each item of the object or array at the offset of a sound document.
func Items(src []byte, at int, visit func(encoding.Item)) {
	r := reader{Reader: encoding.Reader{Src: src, Pos: at}}
	r.skipWithin(len(src), visit)
}

// expected ends the reading at a fault of syntax, and names the usual slip that
// hand-made JSON has there, if any.
func (r *reader) expected(what string) {
	if err, ok := r.standIn().(*errs.Error); ok {
		r.Stop(r.Pos, err)
		return
	}
	rest := r.Src[r.Pos:]
	starts := func(words ...string) bool {
		for _, word := range words {
			if bytes.HasPrefix(rest, []byte(word)) {
				return true
			}
		}
		return false
	}
	before := bytes.TrimSpace(r.Src[:r.Pos])
	hint := ""
	switch {
	case starts("//", "/*", "#"):
		hint = "JSON has no comments"
	case starts("```"):
		hint = "Remove the Markdown fence around the JSON"
	case starts("NaN", "Infinity", "-Infinity"):
		hint = `In JSON, "NaN" and "Infinity" need their quotes`
	case starts("True", "False", "None"):
		hint = "JSON writes true, false and null"
	case starts("'", "“", "”"):
		hint = "JSON needs plain double quotes"
	case starts("}", "]") && bytes.HasSuffix(before, []byte{','}):
		hint = "JSON allows no comma before a closing bracket"
	case starts(",") && len(before) == 0:
		hint = "JSON values follow one another with no comma between"
	case len(rest) < len("false") && slices.ContainsFunc([]string{"true", "false", "null", "-"}, func(word string) bool { return strings.HasPrefix(word, string(rest)) }):
		r.Pos = len(r.Src) // it was cut in the middle of a word
	}
	r.Expected(what, hint)
}
