package get

import "strings"

// csvLine is one line of CSV (RFC 4180, with Unix line ends) in the making. Package
// csv cannot be told to quote a cell for its semicolons and tabs.
type csvLine struct {
	// raw leaves alone the text that a spreadsheet would run as a formula.
	raw       bool
	separator byte

	out   []byte
	cells int
	// guarded counts the cells that were given a leading apostrophe.
	guarded int64
}

// text adds a cell of users' text, which must stay text in a spreadsheet.
func (l *csvLine) text(text string) {
	start := strings.TrimLeft(text, " ")
	if !l.raw && len(start) > 0 && strings.IndexByte("=+-@\t\r\n", start[0]) >= 0 {
		text = "'" + text
		l.guarded++
	}
	l.literal(text)
}

// literal adds a cell that holds a number, JSON or nothing.
func (l *csvLine) literal(text string) {
	l.cells++
	if l.cells > 1 {
		l.out = append(l.out, l.separator)
	}
	// A semicolon or a tab ends a cell where those are the separator, and what
	// followed it could be a formula.
	if !strings.ContainsAny(text, "\",\r\n;\t") {
		l.out = append(l.out, text...)
		return
	}
	l.out = append(append(append(l.out, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// end returns the finished line, without its newline.
func (l *csvLine) end() []byte {
	if len(l.out) == 0 {
		return []byte(`""`) // readers skip an empty line
	}
	return l.out
}
