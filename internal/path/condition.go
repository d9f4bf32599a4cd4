package path

import (
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// condition is a compiled filter.
type condition struct {
	kind  exprKind
	parts []*condition

	// A comparison holds if left's order to the other side is one of orders,
	// which has bit 0 for less, 1 for equal and 2 for greater.
	left   operand
	orders uint8
	// The other side is one of these. constants has the literal as each field
	// that left can end at compares with it.
	right     *operand
	constants []constant
	pattern   *regexp.Regexp
	// inHex holds the fields whose hex digits the pattern is matched with.
	inHex []*wire.Field
}

type constant struct {
	field *wire.Field
	scalar
}

// operand is a compiled path from an element, or from its key if key is set.
type operand struct {
	first  *step
	key    *wire.Field
	length bool
}

// lengthField is the type of len( ).
var lengthField = wire.Scalar(protoreflect.Int64Kind)

// HasLength reports whether len( ) takes a value of f, or all of it if whole is set.
func HasLength(f *wire.Field, whole bool) bool { return whole || isText(f.Class) }

// subject is the type of @ and of @key.
type subject struct{ element, key *wire.Field }

var operators = map[string]struct {
	orders   uint8
	mirrored string
}{
	"<": {0b001, ">"}, "<=": {0b011, ">="}, "==": {0b010, "=="}, "!=": {0b010, "!="}, ">=": {0b110, "<="}, ">": {0b100, "<"},
}

func (c *compiler) condition(e *expression, on subject) (out *condition, err *errs.Error) {
	out = &condition{kind: e.kind}
	switch e.kind {
	case exprOperand:
		if _, _, err := c.operand(&e.left, on); e.left.word != "" && (on.key != nil && err != nil) {
			return nil, c.fail(e.at, "a key that is a string goes in double quotes: [%q]", e.left.word)
		} else if err != nil && e.left.literal == nil {
			return nil, err
		}
		return nil, c.fail(e.at, "this is a value, not a condition. Compare it, as in x == true, or write has(x)")
	case exprHas:
		out.left, _, err = c.operand(&e.left, on)
	case exprCompare:
		if out, err = c.comparison(e, on); e.operator == "!=" {
			out = &condition{kind: exprNot, parts: []*condition{out}}
		}
	}
	for _, part := range e.parts {
		compiled, err := c.condition(part, on)
		if err != nil {
			return nil, err
		}
		out.parts = append(out.parts, compiled)
	}
	return out, err
}

// operand also returns the types that the operand's values can have.
func (c *compiler) operand(o *operandSyntax, on subject) (operand, []place, *errs.Error) {
	out, from := operand{length: o.length}, on.element
	switch {
	case o.literal != nil:
		return out, nil, c.fail(o.at, "one side of a comparison must be a field")
	case o.key && on.key == nil:
		return out, nil, c.fail(o.at, "@key is for the filter of a map")
	case o.key:
		out.key, from = on.key, on.key
	}
	var err *errs.Error
	if out.first, err = c.steps(o.terms, place{field: from}); err != nil {
		return out, nil, err
	}
	ends := out.first.ends()
	if !o.length {
		return out, ends, nil
	}
	if !slices.ContainsFunc(ends, func(p place) bool { return HasLength(p.field, p.whole) }) {
		return out, nil, c.fail(o.at, "len( ) takes a list, a map, a string or bytes, not %s", ends[0].typeName())
	}
	return out, []place{{field: lengthField}}, nil
}

// single is operand for a side of a comparison, which needs single values.
func (c *compiler) single(o *operandSyntax, on subject) (operand, []*wire.Field, *errs.Error) {
	out, ends, err := c.operand(o, on)
	if err != nil {
		return out, nil, err
	}
	var fields []*wire.Field
	for _, end := range ends {
		if !end.whole {
			fields = append(fields, comparedAs(end.field)...)
		}
	}
	switch {
	case fields != nil:
		return out, fields, nil
	case ends[0].whole:
		return out, nil, c.fail(o.at, "a %s cannot be compared. Compare its elements, with [*]", ends[0].typeName())
	}
	return out, nil, c.fail(o.at, "the message %s cannot be compared. Compare one of its fields", ends[0].typeName())
}

func (c *compiler) comparison(e *expression, on subject) (*condition, *errs.Error) {
	left, right, operator := &e.left, &e.right, e.operator
	isField := func(o *operandSyntax) bool {
		return on.element.Message != nil && on.element.Message.Named(o.word) != nil
	}
	// A literal, or a name that can only be an enum's value, goes on the right.
	if operator != "=~" && right.literal == nil && (left.literal != nil || left.word != "" && !isField(left) && (right.word == "" || isField(right))) {
		left, right, operator = right, left, operators[operator].mirrored
	}
	out := &condition{kind: exprCompare, orders: operators[operator].orders}
	var (
		fields []*wire.Field
		err    *errs.Error
	)
	if out.left, fields, err = c.single(left, on); err != nil {
		return nil, err
	}
	isEnum := func(f *wire.Field) bool {
		return f.Enum != nil && (!isField(right) || f.Enum.Desc.Values().ByName(protoreflect.Name(right.word)) != nil)
	}
	switch {
	case operator == "=~":
		return out, c.pattern(out, e, fields)
	case right.literal != nil:
		return out, c.constants(out, right.at, right.literal, fields)
	case right.word != "" && slices.ContainsFunc(fields, isEnum):
		enums := slices.DeleteFunc(fields, func(f *wire.Field) bool { return f.Enum == nil })
		return out, c.constants(out, right.at, stringLiteral(right.word), enums)
	case right == &e.right && right.word != "" && !isField(right) && isText(fields[0].Class):
		return nil, errorAt(c.text, right.at, errs.New(errs.ErrName, "there is no field %s. A string goes in double quotes: %[1]q", right.word))
	}
	other, others, err := c.single(right, on)
	if err != nil {
		return nil, err
	}
	out.right = &other
	for _, f := range fields {
		if slices.ContainsFunc(others, func(g *wire.Field) bool { return comparableFields(f, g) }) {
			return out, nil
		}
	}
	return nil, c.fail(e.at, "a value of type %s cannot be compared with one of type %s", fields[0].TypeName(), others[0].TypeName())
}

func (c *compiler) constants(out *condition, at int, l *literal, fields []*wire.Field) (err *errs.Error) {
	for _, f := range fields {
		var value scalar
		if value, err = l.as(f); err == nil && c.IsHex(f) {
			data, bad := wire.DecodeHex(l.text)
			if value.text = string(data); bad != nil {
				return c.fail(at, "%s is read as hex, so expected hex digits in pairs", f.Name)
			}
		}
		if err == nil {
			out.constants = append(out.constants, constant{f, value})
		}
		if err == nil && f.Class == wire.Bytes && !c.IsHex(f) && c.encoded.text == "" && strs.LooksEncoded(l.text) != "" {
			c.encoded = encodedLiteral{l.text, f.HexName()}
		}
	}
	if out.constants == nil {
		return errorAt(c.text, at, err)
	}
	return nil
}

func (c *compiler) pattern(out *condition, e *expression, fields []*wire.Field) *errs.Error {
	out.inHex = slices.DeleteFunc(slices.Clone(fields), func(f *wire.Field) bool { return !c.IsHex(f) })
	if !slices.ContainsFunc(fields, func(f *wire.Field) bool { return isText(f.Class) }) {
		return c.fail(e.left.at, "=~ matches a string or bytes, not %s", fields[0].TypeName())
	}
	if e.right.literal == nil || e.right.literal.class != wire.String {
		return c.fail(e.right.at, "=~ takes a regular expression in double quotes")
	}
	if c.text[e.right.at] == '"' && strings.Contains(e.right.literal.text, "\b") {
		return c.fail(e.right.at, `in a string, \b is a backspace. Write \\b for the edge of a word`)
	}
	var err error
	if out.pattern, err = regexp.Compile(e.right.literal.text); err != nil {
		return c.fail(e.right.at, "%v", err)
	}
	return nil
}
