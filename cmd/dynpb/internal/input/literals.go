package input

import (
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/errs"
)

// This file decodes bytes as programs print them: as string literals, and as lists of numbers.

// noQuotes is the closer of a literal that was pasted without its quotes.
const noQuotes rune = -1

// These may come before a literal's quote and a list's bracket.
var (
	literalPrefixes = []string{"", "b", "B", "[]byte(", "[]uint8(", "bytearray(b", "bytes(b"}
	listPrefixes    = []string{"[]byte", "[]uint8", "new byte[]", "(byte)", "bytes", "bytearray", "vec!"}
)

// escaped reads the literals of C, Go and Python. Those that follow one another are joined, as in C.
func (d *decoder) escaped() {
	if d.closer == 0 && d.openLiteral() {
		return
	}
	if d.closer == 0 && !d.ended && !d.quoteFollowsSpace() {
		d.closer = noQuotes
	}
	switch r, ok := d.next(); {
	case !ok:
	case d.closer == 0 && (unicode.IsSpace(r) || strings.ContainsRune(`+;,)\`, r)):
	case d.closer == 0:
		d.fail("%q lies outside the quotes", r)
	case r == d.closer:
		d.closer, d.ended = 0, true
	case r == '\n' || r == '\r': // as a log or a terminal wraps a long line
	case r == '\\':
		d.escape()
	default:
		d.emitRune(r)
	}
}

func (d *decoder) openLiteral() bool {
	for _, prefix := range literalPrefixes {
		for _, quote := range `"'` {
			if d.accept(prefix + string(quote)) {
				d.closer = quote
				return true
			}
		}
	}
	return false
}

// quoteFollowsSpace tells indentation from a bare literal that starts with a space, which is a tag.
func (d *decoder) quoteFollowsSpace() bool {
	const enough = 256
	start := peekBuffered(d.src)
	rest := strings.TrimSpace(string(start[:min(len(start), enough)]))
	return rest == "" || slices.ContainsFunc(literalPrefixes, func(prefix string) bool {
		return strings.HasPrefix(rest, prefix+`"`) || strings.HasPrefix(rest, prefix+"'")
	})
}

func (d *decoder) emitRune(r rune) { d.emit([]byte(string(r))...) }

// escape reads what follows a backslash.
func (d *decoder) escape() {
	const letters, meanings = `abfnrtv\'"?`, "\a\b\f\n\r\t\v\\'\"?"
	if value, n := d.digits(8, 3); n > 0 {
		if value > 0xff {
			d.fail(`\%o is more than a byte`, value)
			return
		}
		d.emit(byte(value))
		d.hasOtherEscapes = true
		return
	}
	switch r, ok := d.next(); {
	case !ok && d.err == io.EOF: //nolint:errorlint // io.EOF is never wrapped
		d.stop(errs.Truncated("the text ends in a backslash"))
	case !ok || r == '\n' || r == '\r':
	case strings.ContainsRune(letters, r):
		d.emit(meanings[strings.IndexRune(letters, r)])
	case r == 'x':
		if value, n := d.digits(16, 2); n > 0 {
			d.emit(byte(value))
			d.hasOtherEscapes = true
		} else {
			d.fail(`\x needs hex digits`)
		}
	case r == 'u' || r == 'U':
		want := map[rune]int{'u': 4, 'U': 8}[r]
		if value, n := d.digits(16, want); n == want && utf8.ValidRune(rune(value)) {
			d.escapedRune(rune(value))
		} else {
			d.fail(`\%c needs %d hex digits that name a character`, r, want)
		}
	default:
		d.fail(`\%c is no escape`, r)
	}
}

func (d *decoder) escapedRune(r rune) {
	d.emitRune(r)
	switch {
	case r > unicode.MaxLatin1:
		d.hasOtherEscapes = true
	case r > unicode.MaxASCII && d.latin1 == nil:
		d.latin1 = errs.New(errs.ErrAmbiguous, `\u%04x is one byte if JSON has held the bytes as Latin-1, and two if it is a character`, r)
		d.latin1.Advice = `For bytes, write \x for each \u00. For characters, write them as they are.`
		d.latin1.Line, d.latin1.Column = d.line, d.column
	}
}

// digits reads at most so many digits of a base, and returns their value and count.
func (d *decoder) digits(base, limit int) (value uint32, n int) {
	for ; n < limit; n++ {
		next, _ := d.src.Peek(1)
		if len(next) == 0 {
			break
		}
		digit := hexDigit(rune(next[0]))
		if digit < 0 || digit >= base {
			break
		}
		d.next()
		value = value*uint32(base) + uint32(digit)
	}
	return value, n
}

// decimal reads lists of byte values, signed as Java prints them or not.
func (d *decoder) decimal() {
	if next, _ := d.src.Peek(1); len(next) > 0 && (next[0] == '-' || '0' <= next[0] && next[0] <= '9') {
		d.number()
		return
	}
	if slices.ContainsFunc(listPrefixes, d.accept) {
		return
	}
	switch r, ok := d.next(); {
	case !ok || unicode.IsSpace(r) || strings.ContainsRune(",;()", r):
	case r == d.closer:
		d.closer, d.ended = 0, true
	case r != '[' && r != '{' || d.closer != 0:
		d.fail("%q is no part of a list of numbers", r)
	case d.ended && !d.pieces:
		d.fail("a second list starts here, and would merge with the first")
	case r == '[':
		d.closer = ']'
	default:
		d.closer = '}'
	}
}

func (d *decoder) number() {
	const enough = 6 // digits, to be sure that a longer number is out of range
	sign, base := 1, 10
	if d.accept("-") {
		sign = -1
	}
	if d.accept("0x") {
		base = 16
	}
	magnitude, n := d.digits(base, enough)
	switch value := sign * int(magnitude); {
	case n == 0:
		d.fail("a number needs digits")
	case value < -128 || value > 255 || n == enough:
		d.fail("%d is not a byte", value)
	case d.ended && d.closer == 0:
		d.fail("a number lies outside the brackets")
	case startsWith(d.src, "-"):
		d.fail("numbers need a comma or a space between them")
	default:
		d.emit(byte(value))
	}
}
