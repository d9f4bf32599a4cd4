package path

import (
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

type exprKind uint8

const (
	// exprOperand is an operand that stands alone. A literal there is an index or a key, and a path is a bool.
	exprOperand exprKind = iota
	exprCompare
	exprHas
	exprNot
	exprAnd
	exprOr
)

// expression is a filter as it was written.
type expression struct {
	kind        exprKind
	at          int
	operator    string
	left, right operandSyntax
	parts       []*expression
}

// operandSyntax is a literal, or a path from the element or its key.
type operandSyntax struct {
	at      int
	literal *literal
	terms   []term
	// key and index are set for @key and @index, length for len( ) and which for which( ).
	key, index, length, which bool
	// word is set if the operand is one bare name, which may be an enum's value.
	word string
}

// nested reads an expression inside brackets or parentheses.
func (p *parser) nested() (*expression, *errs.Error) {
	p.nesting++
	if p.nesting > wire.DefaultDepth {
		return nil, errorAt(p.text, p.at, errs.New(errs.ErrLimit, "the path's nesting is deeper than the limit of %d levels", wire.DefaultDepth))
	}
	defer func() { p.nesting-- }()
	return p.joined(exprOr, "||", func() (*expression, *errs.Error) { return p.joined(exprAnd, "&&", p.condition) })
}

func (p *parser) joined(kind exprKind, operator string, part func() (*expression, *errs.Error)) (*expression, *errs.Error) {
	var parts []*expression
	for at := p.at; ; {
		e, err := part()
		p.spaces()
		if err != nil {
			return nil, err
		}
		switch {
		case p.take(operator):
			parts = append(parts, e)
		case parts == nil:
			return e, nil
		default:
			return &expression{kind: kind, at: at, parts: append(parts, e)}, nil
		}
	}
}

func (p *parser) condition() (e *expression, err *errs.Error) {
	negations := 0
	for p.spaces(); p.take("!"); p.spaces() {
		negations++
	}
	switch at := p.at; {
	case p.take("has("):
		e = &expression{kind: exprHas, at: at}
		err = p.argument(&e.left)
	case p.startsGroup():
		p.take("(")
		e, err = p.nested()
		if err == nil && !p.take(")") {
			err = p.expected(")")
		} else if err == nil && e.kind == exprOperand {
			e = &expression{kind: exprAnd, at: at, parts: []*expression{e}}
		}
	default:
		e, err = p.comparison()
		if err == nil && negations > 0 && (e.kind != exprOperand || e.left.literal != nil) {
			p.at = at
			err = p.fail("! applies to a bool, to has(…) or to a condition in parentheses")
		}
	}
	if err == nil && negations%2 == 1 {
		e = &expression{kind: exprNot, at: e.at, parts: []*expression{e}}
	}
	return e, err
}

// startsGroup reports whether a parenthesis opens a group of conditions. If it holds only a name, it is an
// extension instead.
func (p *parser) startsGroup() bool {
	look := *p
	if !look.take("(") {
		return false
	}
	return look.while(func(c byte) bool { return isWord(c) || c == '.' }) == "" || !look.take(")")
}

func (p *parser) comparison() (*expression, *errs.Error) {
	e := &expression{kind: exprOperand, at: p.at}
	if err := p.operand(&e.left); err != nil {
		return nil, err
	}
	p.spaces()
	for _, operator := range []string{"==", "!=", "<=", ">=", "=~", "<", ">"} {
		if at := p.at; p.take(operator) {
			e.kind, e.at, e.operator = exprCompare, at, operator
			p.spaces()
			return e, p.operand(&e.right)
		}
	}
	if strings.HasPrefix(p.rest(), "=") {
		return nil, p.fail("write == to compare")
	}
	return e, nil
}

func (p *parser) operand(o *operandSyntax) (err *errs.Error) {
	o.at = p.at
	look := *p
	switch word := look.while(isWord); {
	case p.take("len("):
		o.length = true
		return p.argument(o)
	case p.take("which("):
		o.which = true
		return p.argument(o)
	case word == "true" || word == "false":
		p.at, o.literal = look.at, boolLiteral(word == "true")
	case p.next(isDigit) || strings.HasPrefix(p.rest(), "-"):
		o.literal, err = p.number()
	case strings.HasPrefix(p.rest(), `"`):
		text, size, bad := strs.Unquote(p.rest())
		p.at += size
		if bad != nil {
			return p.fail("%v", bad)
		}
		o.literal = stringLiteral(text)
	case strings.HasPrefix(p.rest(), "'"):
		return p.fail("strings go in double quotes")
	case strings.HasPrefix(p.rest(), "?"):
		o.literal, err = p.placeholder()
	default:
		err = p.relative(o)
		if err == nil && p.at == look.at {
			o.word = word
		}
	}
	return err
}

// argument reads the path in has( ), len( ) or which( ).
func (p *parser) argument(o *operandSyntax) *errs.Error {
	p.spaces()
	o.at = p.at
	if p.next(isDigit) {
		return p.fail("a bare number is a literal here. Write @.%s for the field", p.while(isDigit))
	}
	if err := p.relative(o); err != nil {
		return err
	}
	p.spaces()
	if !p.take(")") {
		return p.expected(")")
	}
	return nil
}

func (p *parser) relative(o *operandSyntax) (err *errs.Error) {
	switch {
	case p.take("@key"):
		o.key = true
	case p.take("@index"):
		o.index = true
	case p.take("@"):
		o.terms, err = p.steps(nil)
	case p.next(startsStep) || strings.HasPrefix(p.rest(), "."):
		o.terms, err = p.path()
	default:
		err = p.expected("a field or a value")
	}
	return err
}

func (p *parser) number() (*literal, *errs.Error) {
	from := p.at
	if strings.HasPrefix(p.rest(), "0x") {
		return nil, p.fail(`a number is decimal, and bytes are a string such as "\x0a\xff"`)
	}
	p.take("-")
	if err := p.whole(new(string)); err != nil {
		return nil, err
	}
	whole := p.at
	if p.take(".") && p.while(isDigit) == "" {
		return nil, p.expected("a digit")
	}
	if p.take("e") || p.take("E") {
		_ = p.take("+") || p.take("-")
		if p.while(isDigit) == "" {
			return nil, p.expected("a digit")
		}
	}
	text := p.text[from:p.at]
	if p.at > whole {
		if wide, err := strconv.ParseFloat(text, 64); err == nil {
			l := floatLiteral(wide)
			if narrow, err := strconv.ParseFloat(text, 32); err == nil {
				l.narrow = narrow
			}
			if bits, negative, ok := wire.WholeNumber(text); ok && negative {
				l.integer = signedLiteral(int64(bits))
			} else if ok {
				l.integer = unsignedLiteral(bits)
			}
			return l, nil
		}
	} else if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return signedLiteral(n), nil
	} else if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return unsignedLiteral(n), nil
	}
	p.at = from
	return nil, p.fail("the number does not fit in 64 bits")
}

func (p *parser) placeholder() (*literal, *errs.Error) {
	if len(p.args) == 0 {
		return nil, p.fail("there is no argument for this ? placeholder")
	}
	l := literalOf(p.args[0])
	if l == nil {
		return nil, errorAt(p.text, p.at, errs.New(errs.ErrValue, "a ? placeholder takes a number, a bool, a string, bytes or a time, not %T", p.args[0]))
	}
	p.args = p.args[1:]
	p.at++
	return l, nil
}
