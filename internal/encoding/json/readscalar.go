package json

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	vector "github.com/segmentio/asm/base64"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

func (r *reader) bool(m *encoding.Member) bool {
	switch {
	case r.word("true"):
		r.Number(m, 1)
	case r.word("false"):
		r.Number(m, 0)
	default:
		return false
	}
	return true
}

// number reads an integer or a float, bare or in quotes, whose first byte is c. If
// it is none that the member can hold, it stays where it is.
func (r *reader) number(m *encoding.Member, c byte) (bits uint64, ok bool) {
	src, at := r.Src, r.Pos
	quoted := c == '"'
	if r.KeepLayout && m.Class != wire.Float && !m.Is32() {
		r.Style.Int64Numbers.Add(r.Pos, !quoted)
	}
	if m.Class != wire.Float {
		// Nearly every integer is a few plain digits.
		from := at
		if quoted {
			from++
		}
		n, end := encoding.Digits(src, from, 0)
		if size := end - from; size > 0 && size <= encoding.ExactDigits && end < len(src) && (size == 1 || src[from] != '0') {
			bits, ok = m.Integer(n, false)
			switch {
			case !ok:
			case quoted && src[end] == '"':
				r.Pos = end + 1
				return bits, true
			case !quoted && !encoding.InWord[src[end]]:
				r.Pos = end
				return bits, true
			}
		}
	}
	if !quoted {
		bits, size := parseNumber(m, src[at:])
		r.Pos += size
		if r.ExactFloats && size > 0 {
			r.checkUnrounded(m, bits, src[at:r.Pos], at)
		}
		return bits, size > 0
	}
	text := r.string()
	if bits, size := parseNumber(m, text); size > 0 && size == len(text) {
		if r.ExactFloats {
			r.checkUnrounded(m, bits, text, at)
		}
		return bits, true
	}
	if x, special := specialFloats[string(text)]; special && m.Class == wire.Float {
		return m.FloatBits(x), true
	}
	r.Pos = at
	return 0, false
}

// checkUnrounded refuses a float that is neither the number in text nor written with its digits.
func (r *reader) checkUnrounded(m *encoding.Member, bits uint64, text []byte, at int) {
	if m.Class != wire.Float {
		return
	}
	parse := func(text string) *big.Float {
		const precision = 256
		x, _, _ := big.ParseFloat(text, 10, precision, big.ToNearestEven) // nil for an absurd exponent
		return x
	}
	x, meant := m.Float(bits), parse(string(text))
	readings := []*big.Float{big.NewFloat(x), parse(strconv.FormatFloat(x, 'g', -1, 64))}
	if m.Is32() {
		readings = append(readings, parse(strconv.FormatFloat(x, 'g', -1, 32)))
	}
	if meant == nil || !slices.ContainsFunc(readings, func(y *big.Float) bool { return y.Cmp(meant) == 0 }) {
		r.Fail(at, errs.New(errs.ErrValue, "the number would be rounded").Lifted("AllowRounding"))
	}
}

var specialFloats = map[string]float64{"NaN": math.NaN(), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1)}

// parseNumber reads the number that starts text. Its size is 0 if the member cannot
// hold it.
func parseNumber(m *encoding.Member, text []byte) (bits uint64, size int) {
	var d encoding.Decimal
	size, negative := scanNumber(&d, text)
	if size == 0 {
		return 0, 0
	}
	if m.Class != wire.Float {
		magnitude, whole := d.Uint()
		if bits, ok := m.Integer(magnitude, negative); ok && whole {
			return bits, size
		}
		return 0, 0
	}
	width := 64
	if m.Is32() {
		width = 32
	}
	x := d.Float(width)
	switch {
	case x > math.MaxFloat64:
		return 0, 0
	case negative:
		x = -x
	}
	return m.FloatBits(x), size
}

// enum is value for an enum.
func (r *reader) enum(m *encoding.Member) bool {
	c := r.peek()
	at := r.Pos
	if c == '"' {
		name, ok := r.enumName(m)
		if !ok && !r.DiscardUnknown {
			r.Fail(at, encoding.NoEnumValue(m, name))
		}
		return ok
	}
	if m.Enum.Null && r.word("null") {
		return r.Enum(m, 0, at)
	}
	bits, ok := r.number(m, c)
	if !ok {
		r.mismatch(encoding.ValueOf(m.Field))
		return false
	}
	// A number that has no name is no choice.
	if r.KeepLayout && m.Enum.Name(bits) != "" {
		r.Style.EnumNumbers.Add(r.Pos, true)
	}
	return r.Enum(m, bits, at)
}

// enumName appends the value that the string at hand names, or returns that string.
func (r *reader) enumName(m *encoding.Member) (unknown string, ok bool) {
	name := r.string()
	bits, ok := m.EnumValue(name)
	if !ok {
		unknown = string(name)
		if bits, ok = r.otherEnumName(m, unknown); !ok {
			return unknown, false
		}
	}
	if r.KeepLayout {
		r.Style.EnumNumbers.Add(r.Pos, false)
	}
	r.Number(m, bits)
	return "", true
}

// otherEnumName reads a string that is not the name of a value in the .proto file.
func (r *reader) otherEnumName(m *encoding.Member, name string) (bits uint64, ok bool) {
	if number, own := m.Enum.ByJSONName(name); own {
		return uint64(number), true
	}
	if number, err := strconv.ParseInt(name, 10, 32); err == nil {
		return uint64(number), m.Enum.Allows(uint64(number))
	}
	if r.LooseEnums {
		return m.LooseEnumValue(name)
	}
	return 0, false
}

// bytes is value for bytes, in base64 or in hex.
func (r *reader) bytes(m *encoding.Member, isHex bool) bool {
	original := r.standIn()
	if data, ok := original.([]byte); ok {
		r.skip()
		r.Bytes(m, data)
		return true
	}
	what, decode := "bytes in base64", DecodeBase64
	if isHex {
		what, decode = "hex digits in pairs", hex.AppendDecode
	}
	if r.peek() != '"' || original != nil {
		r.mismatch(what)
		return false
	}
	if !isHex && r.longBase64(m) {
		return true
	}
	at := r.Pos
	text := r.string()
	r.Reserve(base64.RawStdEncoding.DecodedLen(len(text)))
	start := len(r.Out)
	body := r.Begin(m)
	out, err := decode(r.Out, text)
	if err != nil {
		r.Out = r.Out[:start]
		r.Mismatch(at, what)
		return false
	}
	r.Out = out
	r.End(m, body)
	return true
}

// longBase64 is the shortcut for the string at hand if it is long, and in padded standard
// base64 with no escape. It uses vector instructions, since tensors are most of a model.
func (r *reader) longBase64(m *encoding.Member) bool {
	const long, spill = 64, 32
	text := r.Src[r.Pos+1:]
	end := bytes.IndexByte(text, '"')
	if end < long || end%4 != 0 {
		return false
	}
	at, start, size := r.Pos, len(r.Out), end/4*3-bytes.Count(text[end-2:end], []byte{'='})
	r.Pos += end + len(`""`)
	r.Reserve(end/4*3 + spill)
	if r.Stopped() {
		return true
	}
	body := r.Begin(m)
	// A line break, which the decoder passes over, leaves the result short.
	if n, err := vector.StdEncoding.Decode(r.Out[body:cap(r.Out)], text[:end]); err != nil || n != size {
		r.Pos, r.Out = at, r.Out[:start]
		return false
	}
	r.Out = r.Out[:body+size]
	r.End(m, body)
	return true
}

// DecodeBase64 appends the bytes of text, which may be in either alphabet, with or without padding.
func DecodeBase64(out, text []byte) ([]byte, error) {
	standard, forURLs := base64.StdEncoding, base64.URLEncoding
	if len(text)%4 != 0 {
		standard, forURLs = base64.RawStdEncoding, base64.RawURLEncoding
	}
	if bytes.IndexByte(text, '-') >= 0 || bytes.IndexByte(text, '_') >= 0 {
		return forURLs.AppendDecode(out, text)
	}
	return standard.AppendDecode(out, text)
}

// checkExact refuses an integer in a google.protobuf.Value that its double x would
// turn into another, as happens to ids in free-form JSON. It runs from the offset to Pos.
func (r *reader) checkExact(m *encoding.Member, x float64, at int) {
	text := strs.UnsafeString(r.Src[at:r.Pos])
	if strings.ContainsAny(text, ".eE") {
		return
	}
	switch printed := strconv.FormatFloat(x, 'f', -1, 64); {
	case printed == text || strconv.FormatFloat(x, 'f', 0, 64) == text:
	case r.KeepLayout:
		r.KeepDigits(m, at)
	default:
		const maxShown = 200
		r.Fail(at, errs.New(errs.ErrValue, "a google.protobuf.Value holds a double, which would turn %s into %s. Put it in quotes to keep it",
			strs.Shorten(text, maxShown), strs.Shorten(printed, maxShown)).Lifted("AllowRounding"))
	}
}
