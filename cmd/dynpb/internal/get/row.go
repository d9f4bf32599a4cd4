package get

import (
	"bytes"
	"strings"
)

// row is one line of CSV (RFC 4180, with Unix line ends) in the making. Package
// csv cannot be told to quote a cell for its semicolons and tabs.
type row struct {
	// raw leaves alone the text that a spreadsheet would run as a formula.
	raw       bool
	separator byte

	line  []byte
	cells int
}

// text adds a cell of users' text, which must stay text in a spreadsheet.
func (r *row) text(text []byte) {
	start := bytes.TrimLeft(text, " ")
	if !r.raw && len(start) > 0 && strings.IndexByte("=+-@\t\r\n", start[0]) >= 0 {
		text = append([]byte{'\''}, text...)
	}
	r.literal(text)
}

// literal adds a cell that holds a number, JSON or nothing.
func (r *row) literal(text []byte) {
	if r.cells++; r.cells > 1 {
		r.line = append(r.line, r.separator)
	}
	// A semicolon or a tab ends a cell where those are the separator, and what
	// followed it could be a formula.
	if !bytes.ContainsAny(text, "\",\r\n;\t") {
		r.line = append(r.line, text...)
		return
	}
	r.line = append(append(append(r.line, '"'), bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))...), '"')
}

// end returns the finished line.
func (r *row) end() []byte {
	if len(r.line) == 0 {
		return []byte(`""` + "\n") // readers skip an empty line
	}
	return append(r.line, '\n')
}
