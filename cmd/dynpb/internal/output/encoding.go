package output

import (
	"encoding/base64"
	"io"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
)

// spell returns a writer of one line in an encoding. Close ends it, with end.
func spell(encoding form.Encoding, s form.Spelling, w io.Writer, end string) io.WriteCloser {
	switch {
	case s.HasShape:
	case encoding == form.Escaped:
		s.Open, s.Close = `"`, `"`
	case encoding == form.Decimal:
		s.Open, s.Separator, s.Close = "[", ", ", "]"
	}
	l := &literal{w: w, open: s.Open, between: s.Separator, close: s.Close + end}
	switch encoding {
	case form.Hex:
		l.append = func(text []byte, b byte) []byte { return appendHex(text, b, &s) }
	case form.Escaped:
		l.append = (&escaper{Spelling: s}).append
	case form.Decimal:
		l.append = func(text []byte, b byte) []byte { return appendNumber(text, b, &s) }
	default:
		return base64Line{base64.NewEncoder(alphabet(s), l), l}
	}
	return l
}

func alphabet(s form.Spelling) *base64.Encoding {
	switch {
	case s.URLSafe && s.Unpadded:
		return base64.RawURLEncoding
	case s.URLSafe:
		return base64.URLEncoding
	case s.Unpadded:
		return base64.RawStdEncoding
	}
	return base64.StdEncoding
}

type base64Line struct {
	io.WriteCloser
	under io.Closer
}

func (l base64Line) Close() error {
	if err := l.WriteCloser.Close(); err != nil {
		return err
	}
	return l.under.Close()
}

// literal writes bytes between an opening and a close.
type literal struct {
	w                    io.Writer
	open, between, close string
	append               func(text []byte, b byte) []byte // nil for what is text already

	started bool
	text    []byte
}

func (l *literal) Write(p []byte) (int, error) {
	if l.append == nil {
		if !l.started {
			l.started = true
			if _, err := io.WriteString(l.w, l.open); err != nil {
				return 0, err
			}
		}
		return l.w.Write(p)
	}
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

func appendHex(text []byte, b byte, s *form.Spelling) []byte {
	digits := "0123456789abcdef"
	if s.Upper {
		digits = "0123456789ABCDEF"
	}
	text = append(text, s.Prefix...)
	if b > 0xf || !s.Short {
		text = append(text, digits[b>>4])
	}
	return append(text, digits[b&0xf])
}

func appendNumber(text []byte, b byte, s *form.Spelling) []byte {
	if s.Signed && int8(b) < 0 {
		text, b = append(text, '-'), -b
	}
	if s.Prefix != "" {
		return appendHex(text, b, s)
	}
	return strconv.AppendUint(text, uint64(b), 10)
}

// escaper writes the inside of a string literal. Unless that is surely Python's, it uses only what
// C, Go and Python read alike: in C, \x takes any number of digits, and question marks may form a trigraph.
type escaper struct {
	form.Spelling
	started, afterHex bool
}

func (e *escaper) append(text []byte, b byte) []byte {
	isPython := strings.HasSuffix(e.Open, "'") || strings.HasSuffix(e.Open, `b"`)
	misreadInC := b == '?' || e.afterHex && strings.IndexByte("0123456789abcdefABCDEF", b) >= 0
	isBare := e.Open == ""
	indents := isBare && !e.started && b == ' '
	e.started, e.afterHex = true, false
	switch {
	case b == '\n':
		return append(text, `\n`...)
	case b == '\t' && e.Prefix != "":
		return append(text, `\t`...)
	case b == '\r' && e.Prefix != "":
		return append(text, `\r`...)
	case b == '\\' || (b == '"' || b == '\'') && (isBare || e.Close[0] == b):
		return append(text, '\\', b)
	case b >= ' ' && b <= '~' && !indents && (isPython || !misreadInC):
		return append(text, b)
	case e.Prefix != "":
		e.afterHex = true
		return appendHex(text, b, &e.Spelling)
	}
	return append(text, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
}
