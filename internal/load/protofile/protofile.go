// Package protofile prepares a .proto file for the compiler. It decodes the
// bytes, holds the file to the limits, and skims from it what a loader must
// know without compiling it, or when it does not compile.
package protofile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the size in bytes of the largest file.
const MaxSize = 16 << 20

// ErrTooLarge refuses a file of more than MaxSize bytes.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB for one .proto file", MaxSize>>20)

// A File is a skimmed source file. Offsets count bytes of Text.
type File struct {
	Text     string // UTF-8, with LF line ends
	Imports  []Import
	Messages []string // the full names of the messages it seems to declare

	// Err is the limit that the file breaks at ErrOffset. Such a file must not
	// reach the compiler.
	Err       error
	ErrOffset int

	options []span // in order
}

// An Import is an import statement.
type Import struct {
	Name   string
	Offset int // of the quoted name
}

type span struct{ start, end int }

// Skim reads any bytes as a .proto file. Syntax errors are left for the compiler to find.
func Skim(data []byte) *File {
	s := skimmer{File: &File{Text: decode(data)}}
	var limits limits
	for tok := range tokens(s.Text) {
		if tok.kind == comment {
			continue
		}
		if err := limits.admit(tok); err != nil {
			s.Err, s.ErrOffset = err, tok.offset
			break
		}
		s.next(tok)
	}
	if s.pkg != "" {
		for i, name := range s.Messages {
			s.Messages[i] = s.pkg + "." + name
		}
	}
	return s.File
}

// InOption reports whether offset lies in an option statement or a [list of options].
func (f *File) InOption(offset int) bool {
	i, _ := slices.BinarySearchFunc(f.options, offset, func(s span, offset int) int { return s.end - offset })
	return i < len(f.options) && f.options[i].start <= offset
}

// decode gives the UTF-8 that the compiler insists on. protoc takes any byte in
// a comment or a string: in a string it becomes an escape, which keeps its value.
func decode(data []byte) string {
	if decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
		data = decoded
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // or else the first comment would hide the whole file
	}
	if utf8.ValidString(text) {
		return text
	}
	var out strings.Builder
	done := 0
	for tok := range tokens(text) {
		if tok.kind == symbol || utf8.ValidString(tok.text) {
			continue
		}
		out.WriteString(text[done:tok.offset])
		done = tok.offset + len(tok.text)
		if tok.kind == comment {
			out.WriteString(strings.ToValidUTF8(tok.text, "\uFFFD"))
			continue
		}
		for _, c := range []byte(tok.text) {
			if c < utf8.RuneSelf {
				out.WriteByte(c)
			} else {
				fmt.Fprintf(&out, `\%o`, c)
			}
		}
	}
	return out.String() + text[done:]
}

// A skimmer follows a file statement by statement.
type skimmer struct {
	*File
	pkg       string
	scopes    []string // for each open brace, the name of the message around it
	statement []token  // the tokens since the last one ended

	closer      string // what ends the option being passed over; empty outside one
	optionStart int
	optionDepth int
}

func (s *skimmer) next(tok token) {
	switch {
	case s.closer != "":
		s.passOption(tok)
	case tok.text == "[":
		s.closer, s.optionStart = "]", tok.offset
	case tok.text == "option" && len(s.statement) == 0:
		s.closer, s.optionStart = ";", tok.offset
	case tok.text == "{":
		s.openScope()
		s.statement = s.statement[:0]
	case tok.text == "}":
		s.scopes = s.scopes[:max(len(s.scopes)-1, 0)]
		s.statement = s.statement[:0]
	case tok.text == ";":
		s.endStatement()
		s.statement = s.statement[:0]
	case len(s.statement) < maxRun:
		s.statement = append(s.statement, tok)
	}
}

func (s *skimmer) passOption(tok token) {
	switch {
	case tok.text == s.closer && s.optionDepth <= 0:
		s.options = append(s.options, span{s.optionStart, tok.offset})
		s.closer, s.optionDepth = "", 0
	case tok.text == "{" || tok.text == "[":
		s.optionDepth++
	case tok.text == "}" || tok.text == "]":
		s.optionDepth--
	}
}

func (s *skimmer) openScope() {
	scope := ""
	if len(s.scopes) > 0 {
		scope = s.scopes[len(s.scopes)-1]
	}
	for i := 1; i < len(s.statement); i++ {
		if keyword := s.statement[i-1].text; (keyword == "message" || keyword == "group") && s.statement[i].kind == word {
			scope = strings.TrimPrefix(scope+"."+s.statement[i].text, ".")
			s.Messages = append(s.Messages, scope)
			break
		}
	}
	s.scopes = append(s.scopes, scope)
}

func (s *skimmer) endStatement() {
	if len(s.scopes) > 0 || len(s.statement) < 2 {
		return
	}
	keyword, rest := s.statement[0].text, s.statement[1:]
	var name strings.Builder
	switch keyword {
	case "package":
		for _, tok := range rest {
			name.WriteString(tok.text)
		}
		s.pkg = name.String()
	case "import":
		rest = slices.DeleteFunc(rest, func(tok token) bool { return tok.kind != quoted })
		for _, tok := range rest {
			name.WriteString(unquote(tok.text))
		}
		if len(rest) > 0 {
			s.Imports = append(s.Imports, Import{name.String(), rest[0].offset})
		}
	}
}

func unquote(literal string) string {
	inner := literal[1:max(len(literal)-1, 1)]
	if text, err := strconv.Unquote(`"` + inner + `"`); err == nil {
		return text
	}
	return inner
}
