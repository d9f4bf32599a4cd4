package input

import (
	"bytes"
	"errors"
	"iter"
	"regexp"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/layer"
)

// Header is what the opening comments of a text file say about its schema:
// https://protobuf.dev/reference/protobuf/textformat-spec/#header
type Header struct {
	Files   []string // proto-file, then each proto-import
	Message string
}

var headerLine = regexp.MustCompile(`^#\s*proto-(file|message|import):\s*(.*\S)`)

// Header returns the header of a text file, which may be empty.
func (s *Source) Header() Header {
	var header Header
	if s.Format != form.Text {
		return header
	}
	for _, rec := range s.Peek(1) {
		for line := range bytes.Lines(rec.Data) {
			line = bytes.TrimSpace(line)
			if len(line) > 0 && line[0] != '#' {
				break
			}
			switch match := headerLine.FindSubmatch(line); {
			case match == nil:
			case string(match[1]) == "message":
				header.Message = string(match[2])
			default:
				header.Files = append(header.Files, string(match[2]))
			}
		}
	}
	return header
}

// comments yields the offset and the text of each comment.
func comments(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		var quote byte
		for at, last := 0, bytes.LastIndexByte(text, '#'); at <= last; at++ {
			switch c := text[at]; {
			case quote != 0 && c == '\\':
				at++
			case c == quote:
				quote = 0
			case quote != 0:
			case c == '"' || c == '\'':
				quote = c
			case c == '#':
				comment, _, _ := bytes.Cut(text[at:], []byte{'\n'})
				if !yield(at, comment) {
					return
				}
				at += len(comment)
			}
		}
	}
}

// HasComments reports whether a record of text format or YAML has any.
func (r *Record) HasComments() bool {
	switch r.Source.Format {
	case form.Text:
		for range comments(r.Data) {
			return true
		}
	case form.YAML:
		if !bytes.ContainsRune(r.Data, '#') {
			return false
		}
		document, err := r.YAML()
		return err == nil && document.HasComments()
	}
	return false
}

// checkLineEnds refuses text format in which a comment would swallow what looks like the
// lines after it. Only a line feed ends a comment.
func (r *Record) checkLineEnds() error {
	text := r.Data
	if r.Source.Format != form.Text || bytes.Count(text, []byte("\r")) == bytes.Count(text, []byte("\r\n")) {
		return nil
	}
	for at, comment := range comments(text) {
		if bytes.ContainsRune(bytes.TrimSpace(comment), '\r') {
			e := r.Source.Fail(errors.New("the line ends in a bare carriage return, which does not end its comment"), "Save the file with LF or CRLF line ends.")
			e.Line, e.Column = layer.PositionAfter(text[:at], 1, 1)
			return e
		}
	}
	return nil
}
