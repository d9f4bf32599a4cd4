package layer

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/internal/errs"
)

// Decoder reads bytes that are spelt as text. The standard library decodes each run of digits in base64
// or hex, and the Decoder reads only what lies between the runs. The library's own readers take no
// separator, give a fault no line or column, and notice a second base64 value only within one read.
type Decoder struct {
	// Spelling is what the base64 so far has shown of itself.
	Spelling Spelling
	// LineEnds are the offsets in the decoded bytes at which the first lines end, and LineHeads
	// the first bytes of the first two lines. They show whether each line is a value of its own.
	LineEnds  []int64
	LineHeads [2][]byte
	size      int64

	src *bufio.Reader // nil in DecodeValue
	// waiting counts the bytes in src that are only the start of a token.
	waiting int
	err     error

	encoding     form.Encoding
	line, column int
	out          []byte // decoded, and not yet read
	// ended is whether a value has ended, by its padding or its closing mark. Another may
	// follow only if inPieces is set.
	ended, inPieces bool
	digits          []byte // too few to decode yet
	run             int    // hex digits since the last separator
	literal                // the state of the other two encodings
}

// Decode returns a reader of the bytes that src spells. inPieces lets values follow one another,
// as when the frames of a stream are encoded one by one.
func Decode(encoding form.Encoding, src *bufio.Reader, inPieces bool) *Decoder {
	return &Decoder{encoding: encoding, src: src, inPieces: inPieces, line: 1, column: 1}
}

// DecodeValue decodes one whole value, which stands on the given line of its file. The value
// may be in double quotes, as jq prints it.
func DecodeValue(encoding form.Encoding, text []byte, line int) ([]byte, error) {
	d := Decoder{encoding: encoding, line: line, column: 1, out: []byte{}}
	word := bytes.TrimSpace(text)
	if encoding != form.Escaped && len(word) > 1 && word[0] == '"' && word[len(word)-1] == '"' {
		text, d.column = word[1:len(word)-1], bytes.IndexByte(text, '"')+2
	}
	_, err := d.decode(text, true)
	return d.out, err
}

func (d *Decoder) Read(p []byte) (int, error) {
	for len(d.out) == 0 && d.err == nil {
		_, readErr := d.src.Peek(d.waiting + 1)
		text, _ := d.src.Peek(d.src.Buffered())
		used, err := d.decode(text, errors.Is(readErr, io.EOF))
		_, _ = d.src.Discard(used) // it is buffered
		d.waiting, d.err = len(text)-used, cmp.Or(err, readErr)
	}
	if len(d.out) == 0 {
		return 0, d.err
	}
	n := copy(p, d.out)
	d.out = d.out[:copy(d.out, d.out[n:])]
	return n, nil
}

// decode takes the whole tokens of text, and returns their size.
func (d *Decoder) decode(text []byte, atEnd bool) (used int, _ error) {
	for used < len(text) && (atEnd || d.hasWholeToken(text[used:])) {
		before := len(d.out)
		size, fault := d.token(text[used:])
		if fault != nil {
			return used, d.placed(fault)
		}
		if d.src != nil && len(d.LineEnds) < maxEnds {
			d.noteLine(text[used:used+size], d.out[before:])
		}
		d.line, d.column = PositionAfter(text[used:used+size], d.line, d.column)
		used += size
	}
	if !atEnd {
		return used, nil
	}
	if fault := cmp.Or(d.decodeDigits(len(d.digits)), d.endLiteral()); fault != nil {
		return used, d.placed(fault)
	}
	return used, nil
}

func (d *Decoder) noteLine(token, decoded []byte) {
	const headSize = 3
	if n := len(d.LineEnds); n < len(d.LineHeads) {
		d.LineHeads[n] = append(d.LineHeads[n], decoded[:min(len(decoded), headSize-len(d.LineHeads[n]))]...)
	}
	d.size += int64(len(decoded))
	// Digits of base64 that are not yet decoded hold the last bytes of a line with no padding.
	end := d.size + int64(len(d.digits)*3/4)
	if bytes.ContainsAny(token[:min(len(token), longestToken)], "\r\n") && end > 0 && !slices.Contains(d.LineEnds, end) {
		d.LineEnds = append(d.LineEnds, end)
	}
}

func (d *Decoder) hasWholeToken(text []byte) bool {
	if d.encoding == form.Escaped || d.encoding == form.Decimal {
		return len(text) >= longestToken || bytes.IndexByte(text, '\n') >= 0
	}
	return utf8.FullRune(text) && string(text) != `\`
}

// token decodes the token that starts text, and returns its size.
func (d *Decoder) token(text []byte) (int, *errs.Error) {
	switch d.encoding {
	case form.Hex:
		return d.hex(text)
	case form.Escaped:
		return d.escaped(text)
	case form.Decimal:
		return d.decimal(text)
	}
	return d.base64(text)
}

func (d *Decoder) placed(fault *errs.Error) error {
	if fault.Line == 0 {
		fault.Line, fault.Column = d.line, d.column
	}
	return fault
}

func malformed(format string, args ...any) *errs.Error {
	return errs.New(errs.ErrMalformed, format, args...)
}

// byteSet is a set of ASCII characters.
type byteSet [256]bool

func setOf(characters string) (set byteSet) {
	for _, c := range characters {
		set[c] = true
	}
	return set
}

// span returns how many bytes at the start of text are in the set.
func (set *byteSet) span(text []byte) (n int) {
	for n < len(text) && set[text[n]] {
		n++
	}
	return n
}

var (
	base64Digits = setOf("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_")
	hexDigits    = setOf("0123456789abcdefABCDEF")
)

func (d *Decoder) base64(text []byte) (int, *errs.Error) {
	n := base64Digits.span(text)
	switch r, size := utf8.DecodeRune(text); {
	case n > 0 && d.ended && !d.inPieces:
		return 0, malformed("a second base64 value starts here, and would merge with the first")
	case n > 0:
		d.digits = append(d.digits, text[:n]...)
		d.Spelling.URLSafe = d.Spelling.URLSafe || isURLSafe(text[:n])
		return n, d.decodeDigits(len(d.digits) / 4 * 4)
	case r == '=':
		fault := d.decodeDigits(len(d.digits))
		d.ended, d.Spelling.Unpadded = true, false
		return size, fault
	case unicode.IsSpace(r):
		return size, nil
	default:
		return 0, d.stray(r)
	}
}

func (d *Decoder) hex(text []byte) (int, *errs.Error) {
	if n := hexDigits.span(text); n > 0 {
		d.digits, d.run = append(d.digits, text[:n]...), d.run+n
		return n, d.decodeDigits(len(d.digits) / 2 * 2)
	}
	r, size := utf8.DecodeRune(text)
	switch {
	case r == '\n' || r == '\r':
	case unicode.ToLower(r) == 'x' && string(d.digits) == "0":
		d.digits = d.digits[:0]
	case bytes.HasPrefix(text, []byte(`\x`)) && len(d.digits) == 0:
		size = len(`\x`)
	case !unicode.IsSpace(r) && !strings.ContainsRune(",:-", r):
		return 0, d.stray(r)
	case len(d.digits) > 0:
		return 0, malformed("a byte of hex needs two digits")
	case r == ':' && d.run > 2:
		return 0, malformed("this looks like the offset in a hex dump; xxd -r turns a dump back into bytes")
	}
	d.run = 0
	return size, nil
}

// decodeDigits decodes the first n of the digits that have been gathered.
func (d *Decoder) decodeDigits(n int) *errs.Error {
	var err error
	switch {
	case n == 0:
		return nil
	case d.encoding == form.Hex && n%2 == 1, d.encoding == form.Base64 && n%4 == 1:
		return errs.Truncated("the %s ends in the middle of a byte", d.encoding)
	case d.encoding == form.Hex:
		d.out, err = hex.AppendDecode(d.out, d.digits[:n])
	case d.Spelling.URLSafe:
		d.out, err = base64.RawURLEncoding.AppendDecode(d.out, d.digits[:n])
	default:
		d.out, err = base64.RawStdEncoding.AppendDecode(d.out, d.digits[:n])
	}
	if err != nil { // each digit is of one alphabet or the other
		return malformed("the base64 mixes the standard alphabet with that for URLs")
	}
	d.digits, d.Spelling.Unpadded = append(d.digits[:0], d.digits[n:]...), n%4 != 0
	return nil
}

func (d *Decoder) stray(r rune) *errs.Error {
	if r == utf8.RuneError {
		return malformed("this is not text in UTF-8")
	}
	return malformed("%q is not %s", r, d.encoding)
}
