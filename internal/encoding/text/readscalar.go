package text

import (
	"bytes"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// scalar is value for all but a message.
func (r *reader) scalar(m *encoding.Member) bool {
	c := r.peek()
	at := r.Pos
	if m.Class == wire.String || m.Class == wire.Bytes {
		if isQuote(c) {
			return r.stringValue(m)
		}
		r.mismatch(encoding.ValueOf(m.Field) + " in quotes")
		return false
	}
	var (
		bits uint64
		ok   bool
	)
	switch word, negative := r.word(); {
	case len(word) == 0:
	case m.Class == wire.Float:
		bits, ok = parseFloat(m, word, negative)
	case m.Class == wire.Bool:
		bits, ok = parseBool(word)
		ok = ok && !negative
	case m.Enum != nil && !negative && !encoding.IsDigit(word[0]):
		bits, ok = r.enumValue(m, word)
		if !ok && isIdentifier(word) {
			err := encoding.NoEnumValue(m, string(word))
			if err.Option == "DiscardUnknown" { // which drops such a name only from JSON
				err.Option = ""
			}
			r.Fail(at, err)
			return false
		}
	case !negative || m.Class == wire.Signed:
		if magnitude, isInteger := parseInteger(word); isInteger {
			bits, ok = m.Integer(magnitude, negative)
		}
	}
	switch {
	case !ok:
		r.Pos = at
		r.mismatch(encoding.ValueOf(m.Field))
	case m.Enum != nil:
		return r.Enum(m, bits, at)
	default:
		r.Number(m, bits)
	}
	return ok
}

func (r *reader) enumValue(m *encoding.Member, name []byte) (bits uint64, ok bool) {
	if bits, ok = m.EnumValue(name); !ok && r.LooseEnums {
		return m.LooseEnumValue(string(name))
	}
	return bits, ok
}

func (r *reader) stringValue(m *encoding.Member) bool {
	at, start := r.Pos, len(r.Out)
	body := r.Begin(m)
	r.strings(m.Class == wire.String)
	// Only an escape, which is longer than what it stands for, can spoil UTF-8.
	if value := r.Out[body:]; m.UTF8 && len(value)+2 < r.Pos-at && !utf8.Valid(value) {
		r.Out = r.Out[:start]
		r.Fail(at, errs.New(errs.ErrMalformed, "the string is not valid UTF-8"))
		return false
	}
	r.End(m, body)
	return true
}

// parseInteger reads a word in decimal, octal or hex.
func parseInteger(word []byte) (n uint64, ok bool) {
	if n, end := encoding.Digits(word, 0, 0); end == len(word) && end <= encoding.ExactDigits && (end == 1 || word[0] != '0') {
		return n, true
	}
	base := 10
	switch {
	case len(word) > 2 && word[0] == '0' && word[1]|0x20 == 'x':
		base, word = 16, word[2:]
	case word[0] == '0':
		base = 8
	}
	n, err := strconv.ParseUint(strs.UnsafeString(word), base, 64)
	return n, err == nil
}

func parseBool(word []byte) (bits uint64, ok bool) {
	switch string(word) {
	case "true", "True", "t":
		return 1, true
	case "false", "False", "f":
		return 0, true
	}
	bits, ok = parseInteger(word)
	return bits, ok && bits <= 1
}

// parseFloat rounds to a double first, as protoc does. What is too large is infinite.
func parseFloat(m *encoding.Member, word []byte, negative bool) (bits uint64, ok bool) {
	var (
		d encoding.Decimal
		x float64
	)
	switch {
	case scanFloat(&d, word):
		x = d.Float(64)
	case bytes.EqualFold(word, []byte("inf")) || bytes.EqualFold(word, []byte("infinity")):
		x = math.Inf(1)
	case bytes.EqualFold(word, []byte("nan")):
		x = math.NaN()
	default:
		return 0, false
	}
	if negative {
		x = math.Copysign(x, -1)
	}
	return m.FloatBits(x), true
}

// scanFloat reports whether all of a word is a decimal number, with or without an f.
func scanFloat(d *encoding.Decimal, word []byte) bool {
	d.Scan(word)
	rest := word[len(d.Text):]
	return d.Whole+d.Fraction > 0 && (d.Whole < 2 || word[0] != '0') && (len(rest) == 0 || len(rest) == 1 && rest[0]|0x20 == 'f')
}

func isIdentifier(word []byte) bool {
	return len(word) > 0 && !encoding.IsDigit(word[0]) && !bytes.ContainsAny(word, ".+-")
}

// isLiteral reports whether a word could be the value of some field.
func isLiteral(word []byte) bool {
	var d encoding.Decimal
	if len(word) == 0 {
		return false
	}
	if isIdentifier(word) || scanFloat(&d, word) { // first, since parseInteger allocates an error for each of these
		return true
	}
	_, isInteger := parseInteger(word)
	return isInteger
}
