// Package layer holds what may lie between the bytes of a file and its records: a
// compression, an encoding such as base64, and the character set of text. Each is a plain
// reader on the way in and a plain writer on the way out, and knows nothing of messages.
//
// A reader here repeats its error for ever, so a caller may peek and ignore the error.
// It hands over what it has, and does not wait for a pipe to bring more.
package layer

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BufferSize is the size of the buffer between two layers.
const BufferSize = 64 << 10

// Buffer returns r with a buffer, so that the next layer can look at its start.
func Buffer(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, BufferSize) }

// AtHand returns the bytes in the buffer. It waits only if there are none.
func AtHand(r *bufio.Reader) []byte {
	_, _ = r.Peek(1) // the next read gets the error again
	start, _ := r.Peek(r.Buffered())
	return start
}

// StartsWith reports whether magic comes next. It waits for a byte only while those before it match.
func StartsWith(r *bufio.Reader, magic string) bool {
	for n := 1; n <= len(magic); n++ {
		if start, _ := r.Peek(n); string(start) != magic[:n] {
			return false
		}
	}
	return true
}

// Charset is the byte order mark that starts a text, or "" for plain UTF-8.
type Charset string

var charsets = map[Charset]encoding.Encoding{
	"\xef\xbb\xbf": encoding.Nop,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// CharsetOf returns the charset of a text, given its start.
func CharsetOf(start []byte) Charset {
	for mark := range charsets {
		if bytes.HasPrefix(start, []byte(mark)) {
			return mark
		}
	}
	return ""
}

// ToUTF8 reads text in any Charset as UTF-8 with no byte order mark.
func ToUTF8(r io.Reader) *bufio.Reader {
	return Buffer(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
}

// AsUTF8 is ToUTF8 for text in memory.
func AsUTF8(text []byte) []byte {
	converted, _ := io.ReadAll(ToUTF8(bytes.NewReader(text))) // it reads memory
	return converted
}

// FromUTF8 returns a writer that turns UTF-8 into the charset, which must not be "".
func FromUTF8(charset Charset, w io.Writer) io.WriteCloser {
	_, _ = io.WriteString(w, string(charset)) // a writer that fails will fail again
	return transform.NewWriter(w, charsets[charset].NewEncoder())
}

// PositionAfter returns the line and column that follow text, given those at its start.
// Columns count characters, even if text cuts one in two.
func PositionAfter(text []byte, line, column int) (int, int) {
	if lines := bytes.Count(text, []byte{'\n'}); lines > 0 {
		line, column, text = line+lines, 1, text[bytes.LastIndexByte(text, '\n')+1:]
	}
	for ; len(text) >= 8; text = text[8:] {
		// A byte that continues a character starts with the bits 10.
		x := binary.LittleEndian.Uint64(text)
		column += 8 - bits.OnesCount64(x&^(x<<1)&0x8080808080808080)
	}
	for _, c := range text {
		if utf8.RuneStart(c) {
			column++
		}
	}
	return line, column
}
