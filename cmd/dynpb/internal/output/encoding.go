package output

import (
	"encoding/base64"
	"encoding/hex"
	"io"
	"strconv"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
)

// spell returns a writer of one line in an encoding. Close ends it, with end.
func spell(encoding form.Encoding, w io.Writer, end string) io.WriteCloser {
	switch encoding {
	case form.Hex:
		return line{hex.NewEncoder(w), w, end}
	case form.Escaped:
		return &literal{w: w, open: `"`, close: `"` + end, append: appendEscaped}
	case form.Decimal:
		return &literal{w: w, open: "[", between: ", ", close: "]" + end, append: appendDecimal}
	}
	return line{base64.NewEncoder(base64.StdEncoding, w), w, end}
}

type line struct {
	io.Writer
	under io.Writer
	end   string
}

func (l line) Close() error {
	if encoder, ok := l.Writer.(io.Closer); ok {
		if err := encoder.Close(); err != nil {
			return err
		}
	}
	_, err := io.WriteString(l.under, l.end)
	return err
}

// literal writes bytes as a program's source has them.
type literal struct {
	w                    io.Writer
	open, between, close string
	append               func(text []byte, b byte) []byte

	started bool
	text    []byte
}

func (l *literal) Write(p []byte) (int, error) {
	for i, b := range p {
		before := l.between
		if !l.started {
			before, l.started = l.open, true
		}
		l.text = l.append(append(l.text, before...), b)
		if len(l.text) >= bufferSize || i == len(p)-1 {
			if _, err := l.w.Write(l.text); err != nil {
				return 0, err
			}
			l.text = l.text[:0]
		}
	}
	return len(p), nil
}

func (l *literal) Close() error {
	rest := l.close
	if !l.started {
		rest = l.open + rest
	}
	_, err := io.WriteString(l.w, rest)
	return err
}

func appendDecimal(text []byte, b byte) []byte { return strconv.AppendUint(text, uint64(b), 10) }

// appendEscaped uses only what C, Go and Python read alike: in C, \x takes any number
// of digits, and question marks may form a trigraph.
func appendEscaped(text []byte, b byte) []byte {
	switch {
	case b == '\n':
		return append(text, `\n`...)
	case b == '"' || b == '\\':
		return append(text, '\\', b)
	case b < ' ' || b > '~' || b == '?':
		return append(text, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
	}
	return append(text, b)
}
