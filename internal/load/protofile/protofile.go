// Package protofile prepares a .proto file for the compiler. It decodes the
// bytes, holds the file to the limits, and skims from it what a loader must
// know without compiling it, or when it does not compile.
package protofile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/dynpb/dynpb/internal/strs"
)

// MaxSize is the size in bytes of the largest file.
const MaxSize = 16 << 20

// ErrTooLarge refuses a file of more than MaxSize bytes.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB for one .proto file", MaxSize>>20)

// A File is a skimmed source file. Offsets count bytes of Text.
type File struct {
	Text string // UTF-8, with LF line ends
	Outline

	// Err is the limit that the file breaks at ErrOffset. Such a file must not
	// reach the compiler.
	Err       error
	ErrOffset int

	Edition Literal // of the edition statement, if there is one

	options []span // in order
}

// An Outline is what a file seems to import and declare. It shares no memory with the file's text.
type Outline struct {
	Package string
	Imports []Import

	Messages, Enums, Services, Extensions []string // by their full names
	MapEntries                            []string // the Messages that spell out a map's entry, with option map_entry
	Extendees                             []string // as written, so perhaps only the end of a full name
}

// Names returns the full names of all that is declared.
func (o *Outline) Names() []string {
	return slices.Concat(o.Messages, o.Enums, o.Services, o.Extensions)
}

// An Import is an import statement.
type Import struct {
	Name   string
	Offset int // of the quoted name
}

// A Literal is a string in the text.
type Literal struct {
	Value      string
	Start, End int // with its quotes
}

type span struct{ start, end int }

// Skim reads any bytes as a .proto file. Syntax errors are left for the compiler to find.
// The Text may share memory with data.
func Skim(data []byte) *File {
	s := skimmer{File: &File{Text: joinSurrogates(decode(data))}}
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
	if s.Package != "" {
		for _, names := range [][]string{s.Messages, s.Enums, s.Services, s.Extensions, s.MapEntries} {
			for i, name := range names {
				names[i] = s.Package + "." + name
			}
		}
	}
	return s.File
}

var dottedName = regexp.MustCompile(`[A-Za-z_][\w.]*`)

// Uses reports whether the file spells a name that, seen from its package, may mean one of the full names.
func (f *File) Uses(names []string) bool {
	spelt := map[string]bool{}
	for _, name := range dottedName.FindAllString(WithoutComments(f.Text), -1) {
		spelt[name] = true
	}
	return slices.ContainsFunc(names, func(name string) bool {
		for part := range strings.SplitSeq(f.Package, ".") {
			rest, isInside := strings.CutPrefix(name, part+".")
			if spelt[name] || !isInside {
				break
			}
			name = rest
		}
		return spelt[name]
	})
}

// InOption reports whether offset lies in an option statement, or in one option of a [list].
func (f *File) InOption(offset int) bool {
	_, ok := f.optionBefore(offset)
	return ok
}

// InCustomOption reports whether offset lies in an option, at or after a name in parentheses.
func (f *File) InCustomOption(offset int) bool {
	text, _ := f.optionBefore(offset)
	return strings.Contains(text, "(")
}

// optionBefore returns the option that offset lies in, up to and including that byte.
func (f *File) optionBefore(offset int) (string, bool) {
	i, _ := slices.BinarySearchFunc(f.options, offset, func(s span, offset int) int { return s.end - offset })
	if i == len(f.options) || f.options[i].start > offset {
		return "", false
	}
	return f.Text[f.options[i].start : offset+1], true
}

// WithoutBOM returns text that starts with a byte order mark as plain UTF-8, and any other as it is.
func WithoutBOM(data []byte) []byte {
	if len(data) == 0 || data[0] < utf8.RuneSelf {
		return data
	}
	if decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
		return decoded
	}
	return data
}

// decode gives the UTF-8 that the compiler insists on. protoc takes any byte in
// a comment or a string: in a string it becomes an escape, which keeps its value.
func decode(data []byte) string {
	text := strings.ReplaceAll(strs.UnsafeString(WithoutBOM(data)), "\r\n", "\n")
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

// joinSurrogates turns the two escapes of a UTF-16 pair, which the compiler refuses, into one.
func joinSurrogates(text string) string {
	if !strings.Contains(text, `\u`) {
		return text
	}
	escapes := regexp.MustCompile(`\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|\\.`)
	var out strings.Builder
	done := 0
	for tok := range tokens(text) {
		if tok.kind != quoted {
			continue
		}
		out.WriteString(text[done:tok.offset])
		done = tok.offset + len(tok.text)
		out.WriteString(escapes.ReplaceAllStringFunc(tok.text, func(escape string) string {
			var high, low rune
			if _, err := fmt.Sscanf(escape, `\u%4x\u%4x`, &high, &low); err != nil {
				return escape
			}
			return fmt.Sprintf(`\U%08X`, utf16.DecodeRune(high, low))
		}))
	}
	return out.String() + text[done:]
}
