package layer

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"io"
	"slices"
	"strconv"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
)

// Spelling is what an edit keeps of how a file writes base64, since the program that reads
// it next may take no other. Every other encoding has one spelling.
type Spelling struct{ URLSafe, Unpadded bool }

// Like returns s with what one line of base64 shows of its spelling. What the line does
// not show stays, such as the alphabet if the line has only letters.
func (s Spelling) Like(line []byte) Spelling {
	value := bytes.Trim(line, "\" \t\r\n")
	s.URLSafe = isURLSafe(value) || s.URLSafe && !bytes.ContainsAny(value, "+/")
	s.Unpadded = !bytes.HasSuffix(value, []byte("=")) && (s.Unpadded || len(value)%4 != 0)
	return s
}

func isURLSafe(digits []byte) bool {
	return bytes.IndexByte(digits, '-') >= 0 || bytes.IndexByte(digits, '_') >= 0
}

// Encode returns a writer that spells bytes on one line. Close ends the line with lineEnd.
func Encode(encoding form.Encoding, spelling Spelling, w io.Writer, lineEnd string) io.WriteCloser {
	switch encoding {
	case form.Hex:
		return &line{Writer: hex.NewEncoder(w), out: w, end: lineEnd}
	case form.Escaped:
		_, _ = io.WriteString(w, `"`) // a writer that fails will fail again
		return &line{Writer: &eachByte{out: w, spell: appendEscaped}, out: w, end: `"` + lineEnd}
	case form.Decimal:
		_, _ = io.WriteString(w, "[") // as above
		return &line{Writer: &eachByte{out: w, spell: appendDecimal, separator: ", "}, out: w, end: "]" + lineEnd}
	}
	alphabet := base64.StdEncoding
	if spelling.URLSafe {
		alphabet = base64.URLEncoding
	}
	if spelling.Unpadded {
		alphabet = alphabet.WithPadding(base64.NoPadding)
	}
	return &line{Writer: base64.NewEncoder(alphabet, w), out: w, end: lineEnd}
}

// line is an encoder that writes to out, and what ends its line.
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

// eachByte is the encoder of a literal or a list.
type eachByte struct {
	out       io.Writer
	spell     func(text []byte, b byte) []byte
	separator string
	started   bool
}

func (e *eachByte) Write(p []byte) (int, error) {
	var text []byte
	for chunk := range slices.Chunk(p, BufferSize) {
		text = text[:0]
		for _, b := range chunk {
			if e.started {
				text = append(text, e.separator...)
			}
			text, e.started = e.spell(text, b), true
		}
		if _, err := e.out.Write(text); err != nil {
			return 0, err
		}
	}
	return len(p), nil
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
