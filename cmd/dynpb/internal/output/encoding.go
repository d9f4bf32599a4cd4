package output

import (
	"encoding/base64"
	"encoding/hex"
	"io"
	"strconv"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
)

// spell returns a writer of one line in an encoding. Close ends the line, with end.
func spell(encoding form.Encoding, spelling form.Spelling, w io.Writer, end string) io.WriteCloser {
	switch encoding {
	case form.Hex:
		return &line{Writer: hex.NewEncoder(w), out: w, end: end}
	case form.Escaped:
		return &literal{out: w, text: []byte{'"'}, appendByte: appendEscaped, end: `"` + end}
	case form.Decimal:
		return &literal{out: w, text: []byte{'['}, appendByte: appendDecimal, separator: ", ", end: "]" + end}
	}
	alphabet := base64.StdEncoding
	if spelling.URLSafe {
		alphabet = base64.URLEncoding
	}
	if spelling.Unpadded {
		alphabet = alphabet.WithPadding(base64.NoPadding)
	}
	return &line{Writer: base64.NewEncoder(alphabet, w), out: w, end: end}
}

// line is an encoder of the standard library that writes to out.
type line struct {
	io.Writer
	out io.Writer
	end string
}

func (l *line) Close() error {
	if encoder, ok := l.Writer.(io.Closer); ok {
		if err := encoder.Close(); err != nil {
			return err
		}
	}
	_, err := io.WriteString(l.out, l.end)
	return err
}

// literal writes bytes as source code spells them.
type literal struct {
	out            io.Writer
	appendByte     func(text []byte, b byte) []byte
	separator, end string
	// text is not yet written, and at first is what opens the literal.
	text    []byte
	started bool
}

func (l *literal) Write(p []byte) (int, error) {
	for i, b := range p {
		if l.started {
			l.text = append(l.text, l.separator...)
		}
		l.text, l.started = l.appendByte(l.text, b), true
		if len(l.text) >= bufferSize || i == len(p)-1 {
			if _, err := l.out.Write(l.text); err != nil {
				return 0, err
			}
			l.text = l.text[:0]
		}
	}
	return len(p), nil
}

func (l *literal) Close() error {
	_, err := l.out.Write(append(l.text, l.end...))
	return err
}

func appendDecimal(text []byte, b byte) []byte { return strconv.AppendUint(text, uint64(b), 10) }

// appendEscaped uses only what C, Go and Python read alike. In C, \x takes any
// number of digits, and question marks may form a trigraph.
func appendEscaped(text []byte, b byte) []byte {
	switch {
	case b == '\n':
		return append(text, `\n`...)
	case b == '\\' || b == '"':
		return append(text, '\\', b)
	case b >= ' ' && b <= '~' && b != '?':
		return append(text, b)
	}
	return append(text, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
}
