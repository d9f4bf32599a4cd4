package convert

import (
	"math"
	"math/big"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/wire"
)

// method is how a single value is converted.
type method uint8

const (
	asItIs method = iota
	asInteger
	asFloat
	asEnum
	asUTF8
	asKey // between a map's key that is a string, and one that is not
	asMessage
	// throughJSON writes the whole field as JSON and reads it back. It serves the rare pairs, such as a
	// string and a number, or a message and a Struct, and it refuses those that have nothing in common.
	throughJSON
)

// rule converts single values of one field to those of another.
type rule struct {
	method method
	// from and to are the fields inside the wrappers, if unwraps or wraps is set.
	from, to       *wire.Field
	unwraps, wraps bool
	inner          *plan
	// values has an item for each number that the source's enum has a name for.
	values map[uint64]enumValue
}

// enumValue is what becomes of one value of an enum.
type enumValue struct {
	bits             uint64
	missing, dropped bool
}

// rules returns the rules for the keys and the values of two fields.
func (c *Converter) rules(f, g *wire.Field) (key, value rule) {
	switch {
	case f.IsMap() != g.IsMap(), f.Repeated != g.Repeated && (f.HoldsJSON() || g.HoldsJSON()):
		return rule{}, rule{method: throughJSON}
	case f.IsMap():
		if key = c.rule(f.Key, g.Key); key.method == throughJSON {
			key.method = asKey
		}
	}
	return key, c.rule(f.Element(), g.Element())
}

func (c *Converter) rule(f, g *wire.Field) rule {
	if f.Message != nil && g.Message != nil {
		ordinary := f.Message.WellKnown == wire.Ordinary && g.Message.WellKnown == wire.Ordinary
		if ordinary || f.Message.Name() == g.Message.Name() {
			return rule{method: asMessage, from: f, to: g, inner: c.compile(f.Message, g.Message)}
		}
	}
	var r rule
	f, r.unwraps = unwrapped(f)
	g, r.wraps = unwrapped(g)
	r.from, r.to = f, g
	isInteger := func(f *wire.Field) bool { return f.Class.IsInteger() && f.Enum == nil }
	switch {
	case f.Enum != nil && g.Enum != nil && f.Enum.Null == g.Enum.Null:
		r.method, r.values = asEnum, c.enumValues(f.Enum, g.Enum)
	case f.Class.IsText() && g.Class == wire.String && (f.Class == wire.Bytes || g.UTF8 && !f.UTF8):
		r.method = asUTF8
	case f.Class.IsText() && g.Class.IsText(), f.Kind == g.Kind && f.Class.IsPackable() && f.Enum == nil:
		r.method = asItIs
	case isInteger(f) && isInteger(g):
		r.method = asInteger
	case (isInteger(f) || f.Class == wire.Float) && g.Class == wire.Float:
		r.method = asFloat
	default:
		r.method = throughJSON
	}
	return r
}

func unwrapped(f *wire.Field) (inner *wire.Field, isWrapper bool) {
	if f.Message != nil && f.Message.WellKnown == wire.Wrapper {
		return f.Message.Fields[0], true
	}
	return f, false
}

func (c *Converter) enumValues(from, to *wire.Enum) map[uint64]enumValue {
	has := func(name string) bool { return to.Desc.Values().ByName(protoreflect.Name(name)) != nil }
	values := map[uint64]enumValue{}
	for i := range from.Desc.Values().Len() {
		old := from.Desc.Values().Get(i)
		number := uint64(old.Number())
		if first, isAlias := values[number]; isAlias && !first.missing {
			continue
		}
		name, renamed := c.renamed(old, has)
		if inJSON, ok := from.JSONName(int32(number)); !renamed && ok && !has(string(old.Name())) {
			name = inJSON
		} else if !renamed {
			name = string(old.Name())
		}
		bits, err := to.Lookup(name)
		values[number] = enumValue{bits: bits, missing: err != nil, dropped: name == ""}
	}
	return values
}

// changesZero reports whether the zero of a field would become another value if the new field were left unset.
func (r *rule) changesZero() bool {
	switch {
	case r.wraps || r.method == throughJSON || r.method == asMessage:
		return false
	case r.method == asEnum:
		zero := r.values[0]
		return !zero.dropped && (zero.missing || zero.bits != r.to.DefaultBits)
	}
	return r.to.DefaultBits != 0 || len(r.to.DefaultBytes) > 0
}

// keepsBytes reports whether a value's encoding stays as it is. For a message, its plan must say so too.
func (r *rule) keepsBytes() bool {
	switch {
	case r.from == nil:
		return r.method == asItIs
	case r.unwraps || r.wraps || r.from.Wire != r.to.Wire:
		return false
	case r.method != asEnum:
		return r.method == asItIs || r.method == asMessage
	}
	for number, value := range r.values {
		if value != (enumValue{bits: number}) {
			return false
		}
	}
	// To a closed enum, a number that it lacks is an unknown field, and must stay one.
	from, to := r.from.Enum, r.to.Enum
	return from.Closed == to.Closed && (!to.Closed || from.Desc.Values().Len() == to.Desc.Values().Len())
}

// toFloat converts a number to a float or a double. It is exact if the result is the same number, or is
// written with the same digits: the double 0.1 and the float 0.1 differ, but people mean the same by them.
func toFloat(f, g *wire.Field, bits uint64) (result uint64, exact, inRange bool) {
	size := 64
	if g.Is32() {
		size = 32
	}
	digits := decimal(f, bits)
	x, err := strconv.ParseFloat(digits, size)
	result = math.Float64bits(x)
	if g.Is32() {
		result = uint64(math.Float32bits(float32(x)))
	}
	switch {
	case err != nil:
		return 0, false, false
	case f.Class == wire.Float:
		return result, x == f.Float(bits) || decimal(g, result) == digits || size == 64, true
	}
	return result, wire.Exact(bits, isNegative(f, bits)).Cmp(big.NewFloat(x)) == 0, true
}

// decimal writes a whole number exactly, and any other with the fewest digits that give it back.
func decimal(f *wire.Field, bits uint64) string {
	switch {
	case f.Class == wire.Signed:
		return strconv.FormatInt(int64(bits), 10)
	case f.Class == wire.Unsigned:
		return strconv.FormatUint(bits, 10)
	case f.Class == wire.Bool:
		return strconv.FormatBool(bits != 0)
	case encoding.IsWhole(f.Float(bits)):
		return strconv.FormatFloat(f.Float(bits), 'f', 0, 64)
	case f.Is32():
		return strconv.FormatFloat(f.Float(bits), 'g', -1, 32)
	}
	return strconv.FormatFloat(f.Float(bits), 'g', -1, 64)
}

func isNegative(f *wire.Field, bits uint64) bool { return f.Class == wire.Signed && int64(bits) < 0 }

// parseKey reads a map's key of the field g, if text is exactly how that key is written.
// No two texts then give the same key.
func parseKey(g *wire.Field, text string) (bits uint64, ok bool) {
	if g.Class == wire.Bool && text == "true" {
		return 1, true
	}
	bits, negative, _ := wire.WholeNumber(text)
	return bits, decimal(g, bits) == text && g.Fits(bits, negative)
}
