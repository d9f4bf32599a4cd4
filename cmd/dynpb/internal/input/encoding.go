package input

import (
	"bufio"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/internal/compress"
	"github.com/dynpb/dynpb/internal/errs"
)

// decoder reads bytes as people paste them and programs print them. The standard
// decoders take one alphabet, no spaces, and give no line or column.
type decoder struct {
	encoding form.Encoding
	src      *bufio.Reader
	// pieces allows more after the end of a value, as when frames are encoded one by one.
	pieces bool

	line, column int
	out          []byte // decoded, and not yet read
	// lineStarts are where the first lines that have given a byte start in the output, of which size
	// is the length so far. midLine is whether the line at hand has given one.
	lineStarts []int
	size       int
	midLine    bool
	// secondLine is the start of that line's bytes, enough for a compression's magic number.
	secondLine []byte
	ended      bool // whether a value has: by padding, or by a closing bracket
	err        error

	// For base64 and hex:
	bits  uint // not yet a whole byte
	count uint // of those bits
	run   int  // digits since the last separator
	// unpadded is whether base64 has ended inside a group of four.
	unpadded bool

	// For literals and lists:
	closer rune // of the one that is open, or else 0, or noQuotes
	// latin1 is the fault of the first escape from \u0080 to \u00ff. It counts unless the writer
	// shows that it means a character by that, since it has other escapes for bytes or characters.
	latin1          *errs.Error
	hasOtherEscapes bool
}

func newDecoder(encoding form.Encoding, src *bufio.Reader, pieces bool) *decoder {
	return &decoder{encoding: encoding, src: src, line: 1, pieces: pieces}
}

func (d *decoder) Read(p []byte) (int, error) {
	// What is decoded is handed over rather than wait for more.
	for d.err == nil && len(d.out) < len(p) && (len(d.out) == 0 || d.src.Buffered() > 0) {
		d.step()
	}
	if len(d.out) == 0 {
		return 0, d.err
	}
	n := copy(p, d.out)
	d.out = d.out[:copy(d.out, d.out[n:])]
	return n, nil
}

// all decodes the rest.
func (d *decoder) all() ([]byte, error) {
	for d.err == nil {
		d.step()
	}
	if d.err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
		return d.out, nil
	}
	return nil, d.err
}

// step decodes at least one character, or sets d.err.
func (d *decoder) step() {
	switch d.encoding {
	case form.Escaped:
		d.escaped()
	case form.Decimal:
		d.decimal()
	case form.Hex:
		d.hex()
	default:
		d.base64()
	}
}

// next returns the next character. At the end, and after a failure, it returns false.
func (d *decoder) next() (rune, bool) {
	r, size, err := d.src.ReadRune()
	d.column++
	switch {
	case err == io.EOF && d.count >= d.width(): //nolint:errorlint // io.EOF is never wrapped
		d.stop(errs.Truncated("the %s ends in the middle of a byte", d.encoding))
	case err == io.EOF && d.closer > 0: //nolint:errorlint // io.EOF is never wrapped
		d.stop(errs.Truncated("the text ends before its closing %c", d.closer))
	case err == io.EOF && d.latin1 != nil && !d.hasOtherEscapes: //nolint:errorlint // io.EOF is never wrapped
		d.err = d.latin1
	case err != nil:
		d.err, d.unpadded = err, d.count > 0
	case r == utf8.RuneError && size == 1:
		d.fail("this is not text in UTF-8")
	case r == '\n':
		d.line, d.column, d.midLine = d.line+1, 0, false
	case r == '\r':
		d.midLine = false
	}
	return r, d.err == nil
}

// accept passes over word, which is ASCII, if it comes next.
func (d *decoder) accept(word string) bool {
	if !startsWith(d.src, word) {
		return false
	}
	n, _ := d.src.Discard(len(word)) // it is buffered
	d.column += n
	return true
}

func (d *decoder) emit(b ...byte) {
	if !d.midLine && len(d.lineStarts) < maxEnds {
		d.lineStarts = append(d.lineStarts, d.size)
	}
	if len(d.lineStarts) == 2 && len(d.secondLine) < len(compress.Snappy.Magic) {
		d.secondLine = append(d.secondLine, b...)
	}
	d.midLine, d.size = true, d.size+len(b)
	d.out = append(d.out, b...)
}

// width is the number of bits in a digit.
func (d *decoder) width() uint {
	if d.encoding == form.Hex {
		return 4
	}
	return 6
}

func (d *decoder) push(digit int) {
	d.bits, d.count = d.bits<<d.width()|uint(digit), d.count+d.width()
	d.run++
	if d.count >= 8 {
		d.count -= 8
		d.emit(byte(d.bits >> d.count))
	}
}

func base64Digit(r rune) int {
	switch {
	case 'A' <= r && r <= 'Z':
		return int(r - 'A')
	case 'a' <= r && r <= 'z':
		return int(r-'a') + 26
	case '0' <= r && r <= '9':
		return int(r-'0') + 52
	case r == '+' || r == '-':
		return 62
	case r == '/' || r == '_':
		return 63
	}
	return -1
}

func hexDigit(r rune) int { return strings.IndexRune("0123456789abcdef", unicode.ToLower(r)) }

func (d *decoder) base64() {
	r, ok := d.next()
	switch digit := base64Digit(r); {
	case !ok:
	case digit >= 0 && d.ended && !d.pieces:
		d.fail("a second base64 value starts here, and would merge with the first")
	case digit >= 0:
		d.push(digit)
	case r == '=' && d.count == 6:
		d.fail("the base64 is padded in the middle of a byte")
	case r == '=':
		d.count, d.ended = 0, true
	case !unicode.IsSpace(r):
		d.fail("%q is not base64", r)
	}
}

func (d *decoder) hex() {
	r, ok := d.next()
	switch digit := hexDigit(r); {
	case !ok || r == '\n' || r == '\r':
	case digit >= 0:
		d.push(digit)
	case unicode.ToLower(r) == 'x' && d.count == 4 && d.bits&0xf == 0: // 0x
		d.count, d.run = 0, 0
	case r == '\\' && d.count == 0 && d.accept("x"):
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

func (d *decoder) fail(format string, args ...any) {
	d.stop(errs.New(errs.ErrMalformed, format, args...))
}

func (d *decoder) stop(err *errs.Error) {
	err.Line, err.Column, d.err = d.line, d.column, err
}
