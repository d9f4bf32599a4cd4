package get

import (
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
	// guarded counts the cells that were given a leading apostrophe.
	guarded int64
}

// text adds a cell of users' text, which must stay text in a spreadsheet.
func (r *row) text(text string) {
	start := strings.TrimLeft(text, " ")
	if !r.raw && len(start) > 0 && strings.IndexByte("=+-@\t\r\n", start[0]) >= 0 {
		text = "'" + text
		r.guarded++
	}
	r.literal(text)
}

// literal adds a cell that holds a number, JSON or nothing.
func (r *row) literal(text string) {
	r.cells++
	if r.cells > 1 {
		r.line = append(r.line, r.separator)
	}
	// A semicolon or a tab ends a cell where those are the separator, and what
	// followed it could be a formula.
	if !strings.ContainsAny(text, "\",\r\n;\t") {
		r.line = append(r.line, text...)
		return
	}
	r.line = append(append(append(r.line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// end returns the finished line, without its newline.
func (r *row) end() []byte {
	if len(r.line) == 0 {
		return []byte(`""`) // readers skip an empty line
	}
	return r.line
}
