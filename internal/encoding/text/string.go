package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/strs"
)

// strings appends the strings at hand to Out, which are one value. If text is set
// they must be UTF-8 as they are written.
func (r *reader) strings(text bool) {
	for !r.Stopped() {
		r.string(text)
		end := r.Pos
		if !isQuote(r.peek()) {
			r.Pos = end
			return
		}
	}
}

func (r *reader) string(text bool) {
	src, quote := r.Src, r.Src[r.Pos]
	from := r.Pos + 1
	for at := encoding.PlainUntil(src, from, quote); at < len(src); at = encoding.PlainUntil(src, at, quote) {
		switch c := src[at]; c {
		case quote, '\\':
			r.Pos = at
			r.Reserve(at - from)
			r.Out = append(r.Out, src[from:at]...)
			if c == quote {
				r.Pos = at + 1
				return
			}
			at = r.escapes(at, quote)
			from = at
		case '\n', 0:
			r.Pos = at
			r.Expected("the string's closing quote", "")
			return
		default:
			_, size := utf8.DecodeRune(src[at:])
			if text && size == 1 && c >= utf8.RuneSelf {
				r.BadUTF8(at)
				return
			}
			at += size
		}
	}
	r.Pos = len(src)
	r.expected("")
}

// digitValues has the value of each hex digit, and 0xff for any other byte.
var digitValues = func() (values [256]byte) {
	for c := range values {
		values[c] = byte(strings.IndexByte("0123456789abcdef", byte(unicode.ToLower(rune(c)))))
	}
	return values
}()

var commonEscapes = [256]byte{'n': '\n', 'r': '\r', 't': '\t', '"': '"', '\'': '\'', '\\': '\\'}

// escapes appends what the escape at the offset stands for, and returns the offset after
// it. In bytes, where most characters are escapes, it goes on for as long as it is easy.
func (r *reader) escapes(at int, quote byte) int {
	const stretch = 1024
	r.Pos = at
	r.Reserve(stretch)
	src, out, from := r.Src, r.Out, at
	for end := min(at+stretch, len(src)-len(`\000`)); at < end; {
		next := src[at : at+4]
		high, low := digitValues[next[2]], digitValues[next[3]]
		switch c := next[0]; {
		case c != '\\' && c != quote && c-' ' < 0x80-' ':
			out, at = append(out, c), at+1
		case c != '\\':
			_, size := utf8.DecodeRune(next)
			if size == 1 {
				end = at
			} else {
				out, at = append(out, next[:size]...), at+size
			}
		case next[1] == 'x' && high|low < 16:
			out, at = append(out, high<<4|low), at+4
		case next[1]-'0' < 4 && high|low < 8:
			out, at = append(out, next[1]<<6|high<<3|low), at+4
		case commonEscapes[next[1]] != 0:
			out, at = append(out, commonEscapes[next[1]]), at+2
		default:
			end = at
		}
	}
	r.Out = out
	if at > from {
		return at
	}
	value, size := strs.Unescape(strs.UnsafeString(src[at+1:]))
	if size == 0 {
		r.BadEscape(at, quote, `Write \\ for a backslash, and \U with eight digits for a character beyond U+FFFF`)
		return len(src)
	}
	r.Out = append(r.Out, value...)
	return at + 1 + size
}
