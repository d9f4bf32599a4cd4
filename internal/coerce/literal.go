package coerce

import (
	stdjson "encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Literal is a value as a person has typed it. The type of the field that it goes to says
// how it is read.
type Literal struct {
	Text string
	// Quotes is set if a string may be written in quotes, which are then not part of its value.
	Quotes bool
	encoding.ReadOptions
	// Err is an error in the options. It is reported when the literal is written.
	Err error
}

// element returns the literal for one element of the list l. Inside a list, quotes always delimit a string.
func (l Literal) element(text string) Literal {
	l.Text, l.Quotes = text, true
	return l
}

// unquoted returns the text. If the text is in quotes, it removes them and reads the escapes. Ordinary text may
// start with an apostrophe, so a single quote counts only if the text also ends with one.
func (l Literal) unquoted() (string, error) {
	singleQuoted := len(l.Text) > 1 && l.Text[0] == '\'' && strings.HasSuffix(l.Text, "'")
	if !singleQuoted && !strings.HasPrefix(l.Text, `"`) {
		return l.Text, nil
	}
	text, size, err := strs.Unquote(l.Text)
	if err == nil && size < len(l.Text) {
		err = fmt.Errorf(`text follows the closing quote; write \%c for a quote inside it`, l.Text[0])
	}
	if err != nil {
		return "", errs.New(errs.ErrValue, "the value %s starts with a quote, but %v", strs.Brief(l.Text), err)
	}
	return text, nil
}

func (l Literal) document(text string, isJSON bool) Document {
	return Document{Data: []byte(text), JSON: isJSON, Text: !isJSON, ReadOptions: l.ReadOptions}
}

func (c *Converter) literal(f *wire.Field, depth wire.Depth, l Literal) (v tree.Value, err error) {
	if l.Err != nil {
		return v, l.Err
	}
	if f.WrapsHex(l.Hex) {
		l.Hex = []string{"google.protobuf.BytesValue.value"}
	}
	if f.Class == wire.Message {
		err = depth.Err()
		if err == nil {
			v.Data, err = c.messageLiteral(f.Message, depth, l)
		}
		return v, err
	}
	if f.Class == wire.String && !l.Quotes && !f.Undeclared {
		return text(f, l.Text, l)
	}
	s, err := l.unquoted()
	switch {
	case err != nil:
		return v, err
	case f.IsHex(l.Hex):
		v.Data, err = wire.DecodeHex(s)
		if err != nil {
			return v, expected("hex digits in pairs", l)
		}
		return v, nil
	case f.Class == wire.Bytes && s != "" && !f.Undeclared:
		return v, errs.New(errs.ErrValue, "text for bytes could be base64 or the bytes themselves. End the path with .as(base64) or .as(string)").Lifted("Hex")
	case f.Class.IsText():
		return text(f, s, l)
	case f.Enum != nil && !wholeNumber.MatchString(s):
		v, err = text(f, s, l)
		if err != nil && l.LooseEnums {
			if bits, ok := encoding.LooseEnumValue(f.Enum, s); ok {
				return signed(f, int64(bits), l)
			}
		}
		return v, err
	case f.Class == wire.Bool && (s == "true" || s == "false"):
		return boolean(s == "true"), nil
	case f.Class == wire.Bool:
		return v, expected("true or false", l)
	}
	return number(f, s, l)
}

var wholeNumber = regexp.MustCompile(`^[-+]?(\d+|0[xX][[:xdigit:]]+|0[oO][0-7]+)$`)

func number(f *wire.Field, s string, l Literal) (tree.Value, error) {
	var err error
	switch {
	case strs.MayBeOctal(s):
		return tree.Value{}, errs.New(errs.ErrValue, "%s could be decimal or octal. Leave out the leading zeros, or start an octal integer with 0o", s)
	case f.Class == wire.Float:
		width := 64
		if f.Is32() {
			width = 32
		}
		var x float64
		x, err = strconv.ParseFloat(s, width)
		if err == nil && rounds(s, x, width) {
			return tree.Value{}, errs.New(errs.ErrValue, "%s does not fit in %s, which would round it. To allow that, write %[1]s.0", s, f.TypeName())
		}
		if err == nil {
			return float(f, x, l)
		}
	case wholeNumber.MatchString(s):
		base := 10
		if strings.ContainsAny(s, "xXoO") {
			base = 0
		}
		if n, err := strconv.ParseInt(s, base, 64); err == nil {
			return signed(f, n, l)
		}
		if n, err := strconv.ParseUint(strings.TrimPrefix(s, "+"), base, 64); err == nil {
			return integer(f, n, false, l)
		}
		err = strconv.ErrRange
	default:
		if bits, negative, ok := wire.WholeNumber(s); ok {
			return integer(f, bits, negative, l)
		}
	}
	if errors.Is(err, strconv.ErrRange) {
		return tree.Value{}, errs.New(errs.ErrValue, "%s does not fit in %s", s, f.TypeName())
	}
	return tree.Value{}, mismatch(f, l)
}

// rounds reports whether s is an integer that would change if it were stored as x, the nearest float. It has not
// changed if x equals it exactly, or prints as the same digits.
func rounds(s string, x float64, width int) bool {
	n, ok := new(big.Int).SetString(s, 10)
	return ok && n.String() != strconv.FormatFloat(x, 'f', -1, width) && new(big.Float).SetInt(n).Cmp(big.NewFloat(x)) != 0
}

// jsonObject tells JSON from text format, whose names have no quotes.
var jsonObject = regexp.MustCompile(`^\s*\{\s*"`)

func (c *Converter) messageLiteral(t *wire.Table, depth wire.Depth, l Literal) (data []byte, err error) {
	s := strings.TrimSpace(l.Text)
	inner, braced := strings.CutPrefix(s, "{")
	switch {
	case l.Err != nil:
		return nil, l.Err
	case jsonObject.MatchString(s) || (t.WellKnown == wire.JSONValue || t.WellKnown == wire.ListValue) && stdjson.Valid([]byte(s)):
		return c.document(t, depth, l.document(s, true))
	case braced && strings.HasSuffix(inner, "}"):
		// A space in the place of the brace keeps the columns of an error right.
		return c.document(t, depth, l.document(" "+strings.TrimSuffix(inner, "}"), false))
	case braced:
		return nil, errs.New(errs.ErrValue, "the message %s has no closing brace", strs.Brief(s))
	case t.WellKnown == wire.Wrapper:
		return c.fromMap(t, depth, map[string]any{t.Fields[0].Name: l})
	case t.WellKnown == wire.JSONValue:
		return c.fromMap(t, depth, map[string]any{t.Field(3).Name: l})
	}
	s, err = l.unquoted()
	if err != nil {
		return nil, err
	}
	switch t.WellKnown {
	case wire.Timestamp, wire.Duration:
		seconds, nanos, bad := json.Time(t, s)
		if bad != nil {
			return nil, bad
		}
		return timeOf(t, t.WellKnown, seconds, int64(nanos), l)
	case wire.FieldMask:
		return c.fromMap(t, depth, map[string]any{t.Fields[0].Name: strings.FieldsFunc(s, func(r rune) bool { return r == ',' })})
	}
	if t.CanHoldSecret() {
		return nil, errs.New(errs.ErrValue, "expected %s in braces, as JSON or text format", t.Name())
	}
	return nil, expected(t.Name()+" in braces, as JSON or text format", l)
}

// literals does the work of several for a Literal, which is a list in brackets or a map in JSON.
func (c *collector) literals(l Literal, adding bool) (bool, error) {
	f := c.field
	if l.Err != nil {
		return true, l.Err
	}
	if f.IsMap() && (jsonObject.MatchString(l.Text) || strings.Join(strings.Fields(l.Text), "") == "{}") {
		return c.jsonMap(l, adding)
	}
	elements, ok := splitList(l.Text)
	// Without Quotes a string is taken as it is, so adding "[draft]" adds that text as one element.
	if adding && f.Class == wire.String && !l.Quotes {
		return false, nil
	}
	if !ok && !adding {
		return false, expected(f.WholeTypeName()+" in brackets", l)
	}
	for i := 0; ok && i < len(elements); i++ {
		if err := c.element(i, l.element(elements[i]), adding); err != nil {
			return true, err
		}
	}
	return ok, nil
}

func (c *collector) jsonMap(l Literal, adding bool) (bool, error) {
	var members map[string]stdjson.RawMessage
	if adding && stdjson.Unmarshal([]byte(l.Text), &members) == nil && isEntry(members) {
		return false, nil
	}
	f, document := c.field, l.Text
	if f.Parent.WellKnown != wire.Struct {
		document = "{" + f.JSONName + ":" + document + "}"
	}
	data, _, err := json.Read(f.Parent, []byte(document), c.depth, l.ReadOptions)
	if e, ok := errors.AsType[*errs.Error](err); ok {
		e.Line, e.Column = 0, 0
		if place := e.Place(); len(place) > 0 && place[0].Field == f { // the caller adds that step
			e.MoveTo(place[1:]...)
		}
	}
	c.out.Add(data)
	c.count += f.Elements(data).Count()
	return true, err
}

// IsMessageLiteral reports whether value is a Literal in braces.
func IsMessageLiteral(value any) bool {
	l, ok := value.(Literal)
	return ok && strings.HasPrefix(strings.TrimSpace(l.Text), "{")
}
