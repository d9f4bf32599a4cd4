package coerce

import (
	stdjson "encoding/json"
	"errors"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	textformat "github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Literal is a value as it is typed on the command line. The type of the field
// that it goes to says how it is read.
type Literal struct {
	Text string
	encoding.ReadOptions
}

func (l Literal) with(text string) Literal {
	l.Text = text
	return l
}

// unquoted returns the text, with its escapes read if it is in double quotes.
func (l Literal) unquoted() (string, error) {
	if !strings.HasPrefix(l.Text, `"`) {
		return l.Text, nil
	}
	text, size, err := strs.Unquote(l.Text)
	if err == nil && size < len(l.Text) {
		err = errors.New(`text follows the closing quote; write \" for a quote inside it`)
	}
	if err != nil {
		return "", errs.New(errs.ErrValue, "the value %s starts with a quote, but %v", strs.Brief(l.Text), err)
	}
	return text, nil
}

func (c *Converter) literal(f *wire.Field, depth wire.Depth, l Literal) (v tree.Value, err error) {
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
	case f.Class >= wire.String || f.Enum != nil && !wholeNumber.MatchString(s):
		return text(f, s, l)
	case f.Class == wire.Bool && (s == "true" || s == "false"):
		return boolean(s == "true"), nil
	case f.Class == wire.Bool:
		return v, expected("true or false", l)
	}
	return number(f, s, l)
}

var wholeNumber = regexp.MustCompile(`^[-+]?(\d+|0[xX][[:xdigit:]]+)$`)

func number(f *wire.Field, s string, l Literal) (tree.Value, error) {
	var err error
	switch {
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
		// A leading zero does not mean octal.
		base := 10
		if strings.ContainsAny(s, "xX") {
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

// rounds reports whether s is an integer that x, its nearest float, neither is nor prints as.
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
	case jsonObject.MatchString(s) || (t.WellKnown == wire.JSONValue || t.WellKnown == wire.ListValue) && stdjson.Valid([]byte(s)):
		data, _, err = json.Read(t, []byte(s), depth, l.ReadOptions)
		return data, err
	case braced && strings.HasSuffix(inner, "}"):
		// A space in the place of the brace keeps the columns of an error right.
		data, _, err = textformat.Read(t, []byte(" "+strings.TrimSuffix(inner, "}")), depth, l.ReadOptions)
		return data, err
	case braced:
		return nil, errs.New(errs.ErrValue, "the message %s has no closing brace", strs.Brief(s))
	case t.WellKnown == wire.Wrapper:
		return c.fromMap(t, depth, map[string]any{t.Fields[0].Name: l})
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
	case wire.JSONValue:
		return c.fromMap(t, depth, map[string]any{t.Field(3).Name: s})
	}
	return nil, expected(t.Name()+" in braces, as JSON or text format", l)
}

// literals is several for a Literal: a list in brackets, or a map as JSON.
func (c *collector) literals(l Literal, adding bool) (bool, error) {
	f := c.field
	if f.IsMap() && (jsonObject.MatchString(l.Text) || strings.Join(strings.Fields(l.Text), "") == "{}") {
		return c.jsonMap(l, adding)
	}
	elements, ok := splitList(l.Text)
	// To add "[draft]" to a list of strings is to add that text.
	bare := func(s string) bool { return !strings.HasPrefix(s, `"`) }
	if adding && (f.Class == wire.String || f.Class == wire.Bytes) && slices.ContainsFunc(elements, bare) {
		return false, nil
	}
	if !ok && !adding {
		return false, expected(f.WholeTypeName()+" in brackets", l)
	}
	for i := 0; ok && i < len(elements); i++ {
		if err := c.element(i, l.with(elements[i]), adding); err != nil {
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
		e.Path, e.Line, e.Column = strings.TrimPrefix(e.Path, f.Name), 0, 0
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
