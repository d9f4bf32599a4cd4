package get

import (
	"regexp"
	"strings"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
)

// csvLine is one line of CSV (RFC 4180, with Unix line ends) in the making. Package
// csv cannot be told to quote a cell for its semicolons and tabs.
type csvLine struct {
	formulas  formulas
	separator byte

	out   []byte
	cells int
}

// formulas says what becomes of text that a spreadsheet would run.
type formulas int

const (
	refuseFormulas formulas = iota
	guardFormulas           // with a leading apostrophe
	leaveFormulas
)

var signedNumber = regexp.MustCompile(`^[+-]\d+(\.\d+)?([eE][+-]?\d+)?$`)

// text adds a cell of users' text.
func (l *csvLine) text(text string) error {
	start := strings.TrimLeft(text, " ")
	isFormula := len(start) > 0 && strings.IndexByte("=+-@\t\r\n", start[0]) >= 0 && !signedNumber.MatchString(start)
	switch {
	case !isFormula || l.formulas == leaveFormulas:
	case l.formulas == guardFormulas:
		text = "'" + text
	default:
		e := errs.New(errs.ErrAmbiguous, "a spreadsheet would run a cell that starts with %q as a formula", start[0])
		e.Advice = "--spreadsheet puts ' before such text. For a database or a program, -r leaves it as it is."
		return &dynamic.Error{Offset: -1, Err: e}
	}
	l.literal(text)
	return nil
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
