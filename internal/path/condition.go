package path

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// condition is a compiled filter.
type condition struct {
	kind  exprKind
	parts []*condition

	// A comparison holds if the order of left to the other side is in the set orders. Bit 0 is for less, bit 1 for
	// equal and bit 2 for greater.
	left   operand
	orders uint8
	// The other side is one of these.
	right   *operand
	literal *literal
	pattern *regexp.Regexp
	// constants caches the literal, converted for each of the first few fields that left can end at. For any other
	// field, the literal is converted when it is needed.
	constants []constant
	dialect   Dialect
}

type constant struct {
	field *wire.Field
	scalar
}

const maxConstants = 8

// constant returns the literal, converted for comparison with values of f.
func (c *condition) constant(f *wire.Field) (scalar, *errs.Error) {
	value, err := c.literal.as(f)
	if err != nil && f.Enum != nil && c.dialect.LooseEnums {
		if bits, ok := encoding.LooseEnumValue(f.Enum, c.literal.text); ok {
			return scalar{class: wire.Signed, bits: bits}, nil
		}
	}
	if err != nil || !c.dialect.IsHex(f) {
		return value, err
	}
	data, bad := wire.DecodeHex(c.literal.text)
	if bad != nil {
		return value, errs.New(errs.ErrPath, "%s is read as hex, so expected hex digits in pairs", f.Name)
	}
	value.text = string(data)
	return value, nil
}

// operand is a compiled path from an element, or from its key or index if key is set.
type operand struct {
	first *step
	// direct holds the steps from first, if they are a direct path and none of their fields mayHideValue.
	direct []tree.Step
	key    *wire.Field
	length bool
	// oneof is the name of the oneof in which( ).
	oneof string
}

// lengthField is the type of len( ) and of @index, and nameField that of which( ).
var lengthField, nameField = wire.Scalar(protoreflect.Int64Kind), wire.Scalar(protoreflect.StringKind)

// subject is what a condition is about.
type subject struct {
	// element and key are the types of @ and of @key.
	element, key *wire.Field
	// listed is set if there is an @index.
	listed bool
	// anyAlone lets a path of any type stand alone as a condition. Unless it is a bool, it then means has( ) of
	// that path.
	anyAlone bool
}

// equalOnly is the value of orders for ==.
const equalOnly = 0b010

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
		return c.alone(e, on)
	case exprHas:
		out.left, _, err = c.operand(&e.left, on)
	case exprCompare:
		out, err = c.comparison(e, on)
		if e.operator == "!=" {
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

// operand compiles one side of a condition, and returns the types that its values can have.
func (c *compiler) operand(o *operandSyntax, on subject) (operand, []place, *errs.Error) {
	out, from := operand{length: o.length}, on.element
	switch {
	case o.literal != nil:
		return out, nil, c.fail(o.at, "one side of a comparison must be a field")
	case o.key && on.key == nil:
		return out, nil, c.fail(o.at, "@key is for the filter of a map")
	case o.key:
		out.key, from = on.key, on.key
	case o.index && !on.listed:
		return out, nil, c.fail(o.at, "@index is for the filter of a list")
	case o.index:
		out.key, from = lengthField, lengthField
	}
	if o.which {
		return c.which(o, from)
	}
	var err *errs.Error
	out.first, err = c.steps(o.terms, place{field: from})
	if err != nil {
		return out, nil, err
	}
	if steps := out.first.directSteps(); !slices.ContainsFunc(steps, func(at tree.Step) bool { return mayHideValue(at.Field) }) {
		out.direct = steps
	}
	ends := out.first.ends()
	if len(ends) == 0 {
		return out, nil, c.fail(o.at, "no field that this message can hold has such options")
	}
	if !o.length {
		return out, ends, nil
	}
	if !slices.ContainsFunc(ends, func(p place) bool { return p.whole || p.field.Class.IsText() }) {
		return out, nil, c.fail(o.at, "len( ) takes a list, a map, a string or bytes, not %s", ends[0].typeName())
	}
	return out, []place{{field: lengthField}}, nil
}

// which compiles which( ). Its result is compared like an enum, whose names operand.members returns.
func (c *compiler) which(o *operandSyntax, from *wire.Field) (out operand, _ []place, err *errs.Error) {
	last := len(o.terms) - 1
	if last < 0 || o.terms[last].kind != termName {
		return out, nil, c.fail(o.at, "which( ) takes the name of a oneof")
	}
	out.oneof = o.terms[last].name
	out.first, err = c.steps(o.terms[:last], place{field: from})
	if err == nil {
		_, err = out.members()
	}
	if err != nil && err.Column == 0 {
		err = errorAt(c.text, o.terms[last].at, err)
	}
	return out, []place{{field: nameField}}, err
}

// members returns the names that which( ) can give.
func (o *operand) members() (names []string, err *errs.Error) {
	err = errs.New(errs.ErrPath, "only a message has a oneof")
	for _, end := range o.first.ends() {
		if end.whole || end.field.Message == nil {
			continue
		}
		oneof, missing := end.field.Message.Oneof(o.oneof)
		if missing != nil {
			err, _ = errors.AsType[*errs.Error](missing)
			continue
		}
		for _, f := range oneof.Fields {
			names = append(names, f.Name)
		}
	}
	if names == nil {
		return nil, err
	}
	return names, nil
}

// alone compiles an operand that stands for a condition.
func (c *compiler) alone(e *expression, on subject) (*condition, *errs.Error) {
	left, ends, err := c.operand(&e.left, on)
	isBool := func(end place) bool {
		return !end.whole && slices.ContainsFunc(comparedAs(end.field), func(f *wire.Field) bool { return f.Class == wire.Bool })
	}
	switch {
	case err != nil && e.left.word != "" && on.key != nil:
		return nil, c.fail(e.at, "a key that is a string goes in double quotes: [%q]", e.left.word)
	case err != nil && e.left.literal == nil:
		return nil, err
	case slices.ContainsFunc(ends, isBool):
		return &condition{kind: exprCompare, left: left, orders: equalOnly, literal: boolLiteral(true)}, nil
	case err == nil && on.anyAlone:
		return &condition{kind: exprHas, left: left}, nil
	}
	return nil, c.fail(e.at, "this is a value, not a condition. Compare it, as in x == 1, or write has(x)")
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
	if operator != "=~" && right.literal == nil && !left.which && (left.literal != nil || left.word != "" && !isField(left) && (right.word == "" || isField(right))) {
		left, right, operator = right, left, operators[operator].mirrored
	}
	out := &condition{kind: exprCompare, orders: operators[operator].orders, dialect: c.Dialect}
	var (
		fields []*wire.Field
		err    *errs.Error
	)
	out.left, fields, err = c.single(left, on)
	if err != nil {
		return nil, err
	}
	isEnum := func(f *wire.Field) bool {
		return f.Enum != nil && (!isField(right) || f.Enum.Desc.Values().ByName(protoreflect.Name(right.word)) != nil)
	}
	switch {
	case operator == "=~":
		return out, c.pattern(out, e, fields)
	case left.which && (right.literal != nil || right.word != ""):
		name := cmp.Or(right.literal, stringLiteral(right.word))
		if members, _ := out.left.members(); name.text != "" && !slices.Contains(members, name.text) {
			return nil, errorAt(c.text, right.at, errs.New(errs.ErrName, "the oneof %s has no member %s%s", out.left.oneof, strs.Brief(name.text), strs.DidYouMean(name.text, members)))
		}
		return out, c.constants(out, right.at, name, fields)
	case right.literal != nil:
		return out, c.constants(out, right.at, right.literal, fields)
	case right.word != "" && slices.ContainsFunc(fields, isEnum):
		enums := slices.DeleteFunc(fields, func(f *wire.Field) bool { return f.Enum == nil })
		return out, c.constants(out, right.at, stringLiteral(right.word), enums)
	case right == &e.right && right.word != "" && !isField(right) && fields[0].Class.IsText():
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

// constants makes out compare with the literal l, which must fit at least one of the fields.
func (c *compiler) constants(out *condition, at int, l *literal, fields []*wire.Field) (err *errs.Error) {
	out.literal = l
	for _, f := range fields {
		var value scalar
		value, err = out.constant(f)
		switch {
		case err != nil && c.IsHex(f) && l.class == wire.String:
			return errorAt(c.text, at, err)
		case err != nil:
			continue
		case len(out.constants) < maxConstants:
			out.constants = append(out.constants, constant{f, value})
		}
		isPlainBytes := f.Class == wire.Bytes && f.Desc != nil && !c.IsHex(f)
		if isPlainBytes && !l.isBytes && strs.LooksEncoded(l.text) != "" {
			return errorAt(c.text, at, errEncoded(f, l.text))
		}
	}
	if out.constants == nil {
		return errorAt(c.text, at, err)
	}
	return nil
}

// errEncoded returns the error for comparing the bytes field f with a string that could be the bytes themselves, or
// their hex or base64.
func errEncoded(f *wire.Field, text string) *errs.Error {
	const format = "%s is bytes, and %s may be either text or %s. Compare %[1]s.as(string) for text"
	if spelling := strs.LooksEncoded(text); spelling == "hex" {
		return errs.New(errs.ErrAmbiguous, format+", or take the field as hex", f.HexName(), strs.Brief(text), spelling).Lifted("Hex")
	}
	return errs.New(errs.ErrAmbiguous, format+", or %[1]s.as(base64)", f.HexName(), strs.Brief(text), "base64")
}

func (c *compiler) pattern(out *condition, e *expression, fields []*wire.Field) *errs.Error {
	if !slices.ContainsFunc(fields, func(f *wire.Field) bool { return f.Class.IsText() }) {
		return c.fail(e.left.at, "=~ matches a string or bytes, not %s", fields[0].TypeName())
	}
	if e.right.literal == nil || e.right.literal.class != wire.String {
		return c.fail(e.right.at, "=~ takes a regular expression in double quotes")
	}
	if c.text[e.right.at] == '"' && strings.Contains(e.right.literal.text, "\b") {
		return c.fail(e.right.at, `in a string, \b is a backspace. Write \\b for the edge of a word`)
	}
	var err error
	out.pattern, err = regexp.Compile(e.right.literal.text)
	if err != nil {
		return c.fail(e.right.at, "%v", err)
	}
	return nil
}
