package input

import (
	"bufio"
	"io"
	"strings"
	"unicode"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/internal/errs"
)

// decoding reads base64 or hex as people paste it. The standard decoders take
// one alphabet, no spaces, and give no line or column.
type decoding struct {
	encoding form.Encoding
	src      io.RuneReader
	idle     func() bool // whether src would have to wait
	// pieces allows more base64 after padding, as when frames are encoded one by one.
	pieces bool

	line, column int
	bits         uint // not yet a whole byte
	count        uint // of those bits
	run          int  // digits since the last separator
	padded       bool
	err          error
}

func newDecoding(encoding form.Encoding, src *bufio.Reader, pieces bool) *decoding {
	return &decoding{encoding: encoding, src: src, idle: func() bool { return src.Buffered() == 0 }, line: 1, pieces: pieces}
}

func (d *decoding) Read(p []byte) (n int, _ error) {
	for d.err == nil && n < len(p) && (n == 0 || !d.idle()) {
		r, _, err := d.src.ReadRune()
		d.column++
		switch {
		case err == io.EOF && d.count >= d.width(): //nolint:errorlint // io.EOF is never wrapped
			d.stop(errs.Truncated("the %s ends in the middle of a byte", d.encoding))
		case err != nil:
			d.err = err
		case r == '\n':
			d.line, d.column = d.line+1, 0
		case r == '\r':
		case d.encoding == form.Hex:
			d.hex(r)
		default:
			d.base64(r)
		}
		if d.count >= 8 {
			d.count -= 8
			p[n] = byte(d.bits >> d.count)
			n++
		}
	}
	if n > 0 {
		return n, nil
	}
	return 0, d.err
}

// width is the number of bits in a digit.
func (d *decoding) width() uint {
	if d.encoding == form.Hex {
		return 4
	}
	return 6
}

func (d *decoding) push(digit int) {
	d.bits, d.count = d.bits<<d.width()|uint(digit), d.count+d.width()
	d.run++
}

func (d *decoding) base64(r rune) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	digit := strings.IndexRune(alphabet, r)
	if urlSafe := strings.IndexRune("-_", r); urlSafe >= 0 {
		digit = 62 + urlSafe
	}
	switch {
	case digit >= 0 && d.padded && !d.pieces:
		d.fail("a second base64 value starts here, and would merge with the first")
	case digit >= 0:
		d.push(digit)
	case r == '=' && d.count == 6:
		d.fail("the base64 is padded in the middle of a byte")
	case r == '=':
		d.count, d.padded = 0, true
	case !unicode.IsSpace(r):
		d.fail("%q is not base64", r)
	}
}

func (d *decoding) hex(r rune) {
	switch digit := strings.IndexRune("0123456789abcdef", unicode.ToLower(r)); {
	case digit >= 0:
		d.push(digit)
	case unicode.ToLower(r) == 'x' && d.count == 4 && d.bits&0xf == 0: // 0x
		d.count, d.run = 0, 0
	case r == '\\' && d.count == 0: // \x
		if next, _, err := d.src.ReadRune(); err != nil || next != 'x' {
			d.fail("%q is not hex", r)
		}
		d.column++
	case !unicode.IsSpace(r) && !strings.ContainsRune(",:-", r):
		d.fail("%q is not hex", r)
	case d.count != 0:
		d.fail("a byte of hex needs two digits")
	case r == ':' && min(d.run, d.column-1) > 2:
		d.fail("this looks like the offset in a hex dump; xxd -r turns a dump back into bytes")
	default:
		d.run = 0
	}
}

func (d *decoding) fail(format string, args ...any) {
	d.stop(errs.New(errs.ErrMalformed, format, args...))
}

func (d *decoding) stop(err *errs.Error) {
	err.Line, err.Column, d.err = d.line, d.column, err
}
