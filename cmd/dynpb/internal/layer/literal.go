package layer

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/errs"
)

// This file decodes bytes as programs print them: as string literals, and as lists of numbers.

const (
	// longestToken leaves room for the indentation before a literal's opening quote.
	longestToken = 256
	// noQuotes is the closer of a literal that was pasted without its quotes.
	noQuotes rune = -1
)

type literal struct {
	// closer is the mark that ends the open literal or list, or 0 outside one.
	closer rune
	// latin1 is the fault of the first escape from \u0080 to \u00ff. It counts unless the text
	// has other escapes for bytes or characters, and so shows that it means a character.
	latin1          *errs.Error
	hasOtherEscapes bool
}

var (
	literalOpening = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*([bB]|\[\](byte|uint8)\(|(bytearray|bytes)\(b)?["']`)
	})
	listPrefixes = []string{"[]byte", "[]uint8", "new byte[]", "(byte)", "bytes", "bytearray", "vec!"}

	octalDigits = setOf("01234567")
	numberParts = setOf("-0123456789abcdefABCDEFx")
)

// escaped reads the literals of C, Go and Python. Those that follow one another are joined, as in C.
func (d *Decoder) escaped(text []byte) (int, *errs.Error) {
	if d.closer == 0 {
		start := text[:min(len(text), longestToken)]
		if opening := literalOpening().Find(start); opening != nil {
			d.closer = rune(opening[len(opening)-1])
			return len(opening), nil
		}
		if !d.ended && len(bytes.TrimSpace(start)) > 0 {
			d.closer = noQuotes
		}
	}
	r, size := utf8.DecodeRune(text)
	switch {
	case r == utf8.RuneError && size == 1:
		return 0, d.stray(r)
	case d.closer == 0 && !unicode.IsSpace(r) && !strings.ContainsRune(`+;,)\`, r):
		return 0, malformed("%q lies outside the quotes", r)
	case d.closer == 0, r == '\n', r == '\r': // a log or a terminal may wrap a long line
	case r == d.closer:
		d.closer, d.ended = 0, true
	case r == '\\':
		return d.escape(text)
	default:
		d.out = append(d.out, text[:size]...)
	}
	return size, nil
}

// escape reads a backslash and what follows it.
func (d *Decoder) escape(text []byte) (int, *errs.Error) {
	const letters, meanings = `abfnrtv\'"?`, "\a\b\f\n\r\t\v\\'\"?"
	if len(text) == 1 {
		return 0, errs.Truncated("the text ends in a backslash")
	}
	start := text[:min(len(text), len(`\377`))]
	switch c := text[1]; {
	case c == '\n' || c == '\r':
		return 2, nil
	case strings.IndexByte(letters, c) >= 0:
		d.out = append(d.out, meanings[strings.IndexByte(letters, c)])
		return 2, nil
	case octalDigits[c]:
		return d.escapedByte(start[:1+octalDigits.span(start[1:])], 1, 8)
	case c == 'x' && hexDigits.span(start[2:]) > 0:
		return d.escapedByte(start[:2+hexDigits.span(start[2:])], 2, 16)
	}
	longest := string(text[:min(len(text), len(`\U0010ffff`))])
	r, _, rest, err := strconv.UnquoteChar(longest, 0)
	switch {
	case err != nil:
		return 0, malformed(`%.2s is no escape, or lacks its digits`, longest)
	case r > unicode.MaxLatin1:
		d.hasOtherEscapes = true
	case r > unicode.MaxASCII && d.latin1 == nil:
		d.latin1 = errs.New(errs.ErrAmbiguous, `\u%04x is one byte if JSON has held the bytes as Latin-1, and two if it is a character`, r)
		d.latin1.Advice = `For bytes, write \x for each \u00. For characters, write them as they are.`
		d.latin1.Line, d.latin1.Column = d.line, d.column
	}
	d.out = utf8.AppendRune(d.out, r)
	return len(longest) - len(rest), nil
}

// escapedByte reads an escape whose digits follow a prefix of the given size.
func (d *Decoder) escapedByte(escape []byte, prefix, base int) (int, *errs.Error) {
	value, err := strconv.ParseUint(string(escape[prefix:]), base, 8)
	if err != nil {
		return 0, malformed("%s is more than a byte", escape)
	}
	d.out, d.hasOtherEscapes = append(d.out, byte(value)), true
	return len(escape), nil
}

// decimal reads lists of byte values, signed as Java prints them or not.
func (d *Decoder) decimal(text []byte) (int, *errs.Error) {
	r, size := utf8.DecodeRune(text)
	if r == '-' || '0' <= r && r <= '9' {
		return d.number(text[:numberParts.span(text[:min(len(text), longestToken)])])
	}
	for _, prefix := range listPrefixes {
		if bytes.HasPrefix(text, []byte(prefix)) {
			return len(prefix), nil
		}
	}
	switch {
	case unicode.IsSpace(r) || strings.ContainsRune(",;()", r):
	case r == d.closer && d.closer != 0:
		d.closer, d.ended = 0, true
	case r != '[' && r != '{' || d.closer != 0:
		return 0, malformed("%q is no part of a list of numbers", r)
	case d.ended && !d.inPieces:
		return 0, malformed("a second list starts here, and would merge with the first")
	case r == '[':
		d.closer = ']'
	default:
		d.closer = '}'
	}
	return size, nil
}

func (d *Decoder) number(word []byte) (int, *errs.Error) {
	base := 10
	if bytes.IndexByte(word, 'x') >= 0 {
		base = 0 // which takes 0x
	}
	switch value, err := strconv.ParseInt(string(word), base, 16); {
	case err != nil || value < math.MinInt8 || value > math.MaxUint8:
		return 0, malformed("%.20s is not a byte", word)
	case d.ended && d.closer == 0:
		return 0, malformed("a number lies outside the brackets")
	default:
		d.out = append(d.out, byte(value))
		return len(word), nil
	}
}

// endLiteral returns the fault of a text that ends here, if it has one.
func (l *literal) endLiteral() *errs.Error {
	switch {
	case l.closer > 0:
		return errs.Truncated("the text ends before its closing %c", l.closer)
	case l.hasOtherEscapes:
		return nil
	}
	return l.latin1
}
