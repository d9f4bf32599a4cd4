package input

import (
	"bytes"
	"unicode/utf8"

	"github.com/dynpb/dynpb/dynamic"
)

// Slip names the usual mistake, if any, that hand-made JSON has at the place of
// an error in the record. It returns "" without evidence.
func (r *Record) Slip(at Position) string {
	if r.Source.Format != dynamic.JSON {
		return ""
	}
	rest := r.Data
	for line, column := r.Line, r.Column; len(rest) > 0 && (line < at.Line || column < at.Column); {
		_, size := utf8.DecodeRune(rest)
		line, column = positionAfter(rest[:size], line, column)
		rest = rest[size:]
	}
	before := bytes.TrimSpace(r.Data[:len(r.Data)-len(rest)])
	starts := func(words ...string) bool {
		for _, word := range words {
			if bytes.HasPrefix(rest, []byte(word)) {
				return true
			}
		}
		return false
	}
	switch {
	case r.Data[0] == '[' && len(before) == 0:
		return "This is an array, not a message. To read its elements, pipe it through: jq '.[]'"
	case starts("//", "/*", "#"):
		return "JSON has no comments."
	case starts("```"):
		return "Remove the Markdown fence around the JSON."
	case starts("NaN", "Infinity", "-Infinity"):
		return `In JSON, "NaN" and "Infinity" need their quotes.`
	case starts("'", "“", "”"):
		return "JSON needs plain double quotes."
	case starts("}", "]") && bytes.HasSuffix(before, []byte{','}):
		return "JSON allows no comma before a closing bracket."
	case starts(",") && len(before) == 0:
		return "JSON values follow one another with no comma between."
	}
	return ""
}
