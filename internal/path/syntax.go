// Package path is the path language: syntax.go and syntaxfilter.go read a
// path, compile.go checks it against a type, and run.go finds the places that
// it names. Reads, writes and filters all go through that one executor.
package path

import (
	"strings"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

const (
	// maxSteps is enough for a name and an index at each level of the deepest
	// message that can be allowed.
	maxSteps = 2 * wire.MaxDepth
	// maxSearches bounds .. inside the filter of a .., and so on. Where a filter compares
	// two paths, each such level multiplies the work by the depth of the message.
	maxSearches = 3
)

type termKind uint8

const (
	termName termKind = iota
	termNumber
	termExtension
	termAnywhere
	termOpen
	termAll
	termIndex
	termSlice
	termFilter
)

// term is one step as it was written.
type term struct {
	kind termKind
	at   int
	// text is the term as it was written, with its dot or its brackets.
	text string
	// name is "*" for ..*, and "" for ..option( ).
	name string
	// literal is an index or a key. In a slice, literal and end are the bounds, and either may be nil.
	literal, end *literal
	// filter is the condition in brackets, or in ..option( ).
	filter *expression
}

func (t *term) isBrackets() bool {
	return t.kind == termAll || t.kind == termIndex || t.kind == termSlice || t.kind == termFilter
}

type parser struct {
	text string
	at   int
	// args holds the values for the placeholders still to come.
	args              []any
	nesting, searches int
}

// errorAt returns an error that points into the text of a path.
func errorAt(text string, at int, err *errs.Error) *errs.Error {
	err.MoveTo(errs.Name(text, nil))
	err.Column = utf8.RuneCountInString(text[:at]) + 1
	return err
}

func (p *parser) fail(format string, args ...any) *errs.Error {
	return errorAt(p.text, p.at, errs.New(errs.ErrPath, format, args...))
}

func (p *parser) expected(what string) *errs.Error {
	if p.at == len(p.text) {
		return p.fail("expected %s, but the path ends", what)
	}
	look := *p
	found := look.while(isWord)
	if found == "" {
		_, size := utf8.DecodeRuneInString(p.rest())
		found = p.rest()[:size]
	}
	return p.fail("expected %s, not %s%s", what, strs.Brief(found), habits[[2]string{what, found}])
}

// habits has advice for syntax that people bring from other languages. Its key is what the parser expected, and
// what it found.
var habits = map[[2]string]string{
	{"a field", "@"}:            ". @, @key and @index are for filters, and the type of an Any is its type_url",
	{"a field", "["}:            ". An extension goes in parentheses, and an index takes no dot",
	{"a field", "*"}:            ". Write [*] for every element, or ..* for every field",
	{"a field or a value", "]"}: ". Write [*] for every element",
	{"]", "-"}:                  noArithmetic,
	{"]", "+"}:                  noArithmetic,
	{"&& or ||", "-"}:           noArithmetic,
	{"&& or ||", "+"}:           noArithmetic,
	{"]", "!"}:                  noMismatch,
	{"&& or ||", "!"}:           noMismatch,
	{"]", "and"}:                ". Write &&",
	{"]", "or"}:                 ". Write ||",
	{"&& or ||", "and"}:         ". Write &&",
	{"&& or ||", "or"}:          ". Write ||",
	{". or [", "("}:             ". has( ), len( ) and which( ) are for filters and columns",
}

const noArithmetic, noMismatch = ". There is no arithmetic", `. For "does not match", write !(x =~ "…")`

func (p *parser) rest() string { return p.text[p.at:] }

func (p *parser) take(token string) bool {
	if !strings.HasPrefix(p.rest(), token) {
		return false
	}
	p.at += len(token)
	return true
}

func (p *parser) while(in func(byte) bool) string {
	from := p.at
	for p.next(in) {
		p.at++
	}
	return p.text[from:p.at]
}

func (p *parser) next(in func(byte) bool) bool { return p.at < len(p.text) && in(p.text[p.at]) }

func (p *parser) spaces() { p.while(isSpace) }

func isSpace(c byte) bool    { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isLetter(c byte) bool   { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isWord(c byte) bool     { return isLetter(c) || isDigit(c) }
func startsStep(c byte) bool { return isWord(c) || c == '(' }

// whole reads a whole number. A leading zero is refused, since text format would
// take it for octal.
func (p *parser) whole(digits *string) *errs.Error {
	*digits = p.while(isDigit)
	switch {
	case *digits == "":
		return p.expected("a digit")
	case len(*digits) > 1 && (*digits)[0] == '0':
		p.at -= len(*digits)
		return p.fail("a number may not start with 0")
	}
	return nil
}

// finish checks that the text and the arguments are used up.
func (p *parser) finish(what string) *errs.Error {
	if p.at < len(p.text) {
		return p.expected(what)
	}
	if len(p.args) > 0 {
		return p.fail("there are %d more arguments than ? placeholders", len(p.args))
	}
	return nil
}

// path reads a path from its start, and stops where it ends.
func (p *parser) path() ([]term, *errs.Error) {
	if !strings.HasPrefix(p.rest(), "..") {
		if p.take(".") && !p.next(startsStep) {
			return nil, nil
		}
		start := p.at
		first, err := p.step()
		if err != nil {
			return nil, err
		}
		first.text = p.text[start:p.at]
		return p.steps(append(make([]term, 0, 4), first))
	}
	return p.steps(nil)
}

// steps reads on from a path's first step.
func (p *parser) steps(terms []term) ([]term, *errs.Error) {
	outer := p.searches
	defer func() { p.searches = outer }()
	for {
		var (
			t     term
			err   *errs.Error
			start = p.at
		)
		switch {
		case len(terms) > maxSteps:
			return nil, errorAt(p.text, p.at, errs.New(errs.ErrLimit, "the path's nesting is over the limit of %d steps", maxSteps))
		case p.take(".."):
			p.searches = outer + 1
			if p.searches > maxSearches {
				return nil, errorAt(p.text, p.at, errs.New(errs.ErrLimit, "the nesting of .. in filters is over the limit of %d", maxSearches))
			}
			t, err = p.search()
		case p.take("."):
			t, err = p.step()
		case p.take("["):
			t, err = p.brackets()
		default:
			return terms, nil
		}
		if err != nil {
			return nil, err
		}
		t.text = p.text[start:p.at]
		terms = append(terms, t)
	}
}

// search reads what follows "..".
func (p *parser) search() (t term, err *errs.Error) {
	t = term{kind: termAnywhere, at: p.at}
	switch {
	case p.take("*"):
		t.name = "*"
	case p.take("option("):
		t.filter, err = p.nested()
		if err == nil && !p.take(")") {
			err = p.expected(")")
		}
	case p.next(isLetter):
		t.name = p.while(isWord)
	default:
		err = p.expected("a field's name after ..")
	}
	return t, err
}

// step reads what may follow a dot.
func (p *parser) step() (term, *errs.Error) {
	t := term{at: p.at}
	switch {
	case p.take("as("):
		t.kind, t.at = termOpen, p.at
	case p.take("("):
		t.kind, t.at = termExtension, p.at
	case p.next(isDigit):
		t.kind = termNumber
		return t, p.whole(&t.name)
	case p.next(isLetter):
		t.name = p.while(isWord)
		return t, nil
	default:
		return t, p.expected("a field")
	}
	t.name = p.while(func(c byte) bool { return isWord(c) || c == '.' })
	if t.name == "" {
		return t, p.expected("a name")
	}
	if !p.take(")") {
		return t, p.expected(")")
	}
	return t, nil
}

func (p *parser) brackets() (t term, err *errs.Error) {
	t = term{kind: termAll, at: p.at - 1}
	p.spaces()
	switch {
	case p.take("*"):
	case strings.HasPrefix(p.rest(), ":"):
		t.kind = termIndex
	default:
		t.kind = termFilter
		t.filter, err = p.nested()
		if err != nil {
			return t, err
		}
		if t.filter.kind == exprOperand && t.filter.left.literal != nil {
			t.kind, t.literal = termIndex, t.filter.left.literal
		}
	}
	if t.kind == termIndex && p.take(":") {
		t.kind = termSlice
		t.end, err = p.bound()
	}
	p.spaces()
	if err == nil && !p.take("]") {
		err = p.expected("]")
	}
	return t, err
}

// bound reads the end of a slice, or returns nil if it has none.
func (p *parser) bound() (*literal, *errs.Error) {
	p.spaces()
	switch {
	case strings.HasPrefix(p.rest(), "]"):
		return nil, nil
	case strings.HasPrefix(p.rest(), "?"):
		return p.placeholder()
	}
	return p.number()
}
