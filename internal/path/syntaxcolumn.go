package path

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/internal/errs"
)

// ColumnFunction is what a column makes of the values at its path.
type ColumnFunction uint8

// The functions, which are those of a filter.
const (
	Itself ColumnFunction = iota
	Len
	Has
	Which
	Not
	Position // @index or @key
)

// Column is a column of a table as it was written: an operand of a filter, whose path may
// start with ^ or $.
type Column struct {
	Function ColumnFunction
	// Up counts the ^ before the path, and FromRecord is set by $.
	Up         int
	FromRecord bool
	// Path is "." for the place itself. In which( ) it stops before Oneof.
	Path, Oneof string
	// All is the offset of the first [*] in Path, and AllInText in the column's text. Both are -1 without one.
	All, AllInText int
}

// ParseColumn reads a column.
func ParseColumn(text string) (Column, error) {
	p, c := &parser{text: text}, Column{Path: ".", All: -1, AllInText: -1}
	closer := ")"
	switch {
	case p.take("len("):
		c.Function = Len
	case p.take("has("):
		c.Function = Has
	case p.take("which("):
		c.Function = Which
	case p.take("!"):
		c.Function, closer = Not, ""
	default:
		closer = ""
	}
	c.Up = len(p.while(func(b byte) bool { return b == '^' }))
	c.FromRecord = c.Up == 0 && p.take("$")
	isAnchored := c.Up > 0 || c.FromRecord
	switch {
	case c.Function == Itself && slices.ContainsFunc([]string{"@index", "@key", ".@index", ".@key"}, p.take):
		c.Function = Position
	case !isAnchored || strings.HasPrefix(p.rest(), "."):
		if err := p.columnPath(&c); err != nil {
			return c, err
		}
	}
	if !p.take(closer) {
		return c, p.expected(closer)
	}
	if err := p.finish(". or ["); err != nil {
		return c, err
	}
	return c, nil
}

func (p *parser) columnPath(c *Column) *errs.Error {
	start := p.at
	terms, err := p.path()
	if err != nil {
		return err
	}
	end := p.at
	if last := len(terms) - 1; c.Function == Which && last >= 0 && terms[last].kind == termName {
		c.Oneof, end = terms[last].name, max(start, terms[last].at-len("."))
	}
	c.Path = cmp.Or(p.text[start:end], ".")
	if i := slices.IndexFunc(terms, func(t term) bool { return t.kind == termAll }); i >= 0 {
		c.All, c.AllInText = terms[i].at-start, terms[i].at
	}
	return nil
}

// Holder returns the part of a path that leads to the message some levels above its matches. A
// payload is held by the message that has its bytes or its Any. Holder returns "" if nothing lies
// that far above. isKnown is false if that depends on the match, as it does after "..".
func Holder(text string, levels int) (holder string, isKnown bool) {
	terms, err := (&parser{text: text}).path()
	if err != nil || slices.ContainsFunc(terms, func(t term) bool { return t.kind == termAnywhere }) {
		return "", false
	}
	for _, t := range slices.Backward(terms) {
		if t.isBrackets() || t.kind == termOpen {
			continue
		}
		if levels--; levels == 0 {
			return cmp.Or(strings.TrimRight(text[:t.at], ".("), "."), true
		}
	}
	return "", true
}
