package path

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// scalar is a value as filters compare it. Bytes are of class String, and a
// Float always has a double's bits. A Timestamp or a Duration is of class Message,
// and has its seconds in bits.
type scalar struct {
	class wire.Class
	time  wire.WellKnown
	nanos int32
	bits  uint64
	text  string
}

func timeScalar(kind wire.WellKnown, seconds int64, nanos int32) scalar {
	return scalar{class: wire.Message, time: kind, bits: uint64(seconds), nanos: nanos}
}

// comparedAs returns the fields that a comparison with f may actually read. For a scalar or a time, that is f
// itself. For a wrapper or a Value, it is their scalar fields. Any other message has none.
func comparedAs(f *wire.Field) []*wire.Field {
	switch t := f.Message; {
	case f.IsUntyped() && t != nil: // a record that was guessed to be a message may also be text
		return nil
	case t == nil || t.IsTime():
		return []*wire.Field{f}
	case t.WellKnown == wire.Wrapper || t.WellKnown == wire.JSONValue:
		return slices.DeleteFunc(slices.Clone(t.Fields), func(g *wire.Field) bool { return g.Message != nil || g.Enum != nil })
	}
	return nil
}

// read gives the zero scalar the value of v.
func (s *scalar) read(v *tree.Value) {
	switch f := v.Field; f.Class {
	case wire.String, wire.Bytes:
		s.class, s.text = wire.String, strs.UnsafeString(v.Bytes())
	case wire.Float:
		s.class, s.bits = wire.Float, math.Float64bits(f.Float(v.Bits))
	default:
		s.class, s.bits = f.Class, v.Bits
	}
}

func (s *scalar) negative() bool { return s.class == wire.Signed && int64(s.bits) < 0 }

// compare orders two scalars exactly. It fails on NaN and on unlike classes.
func compare(a, b *scalar) (order int, ok bool) {
	x, y := math.Float64frombits(a.bits), math.Float64frombits(b.bits)
	switch {
	case a.class == wire.Float && b.class == wire.Float:
		// This has no branch, since the processor cannot predict the order.
		return int(boolBit(x > y) - boolBit(x < y)), !math.IsNaN(x) && !math.IsNaN(y)
	case a.class == wire.Message || b.class == wire.Message:
		return cmp.Or(cmp.Compare(int64(a.bits), int64(b.bits)), cmp.Compare(a.nanos, b.nanos)), a.time == b.time
	case a.class == wire.String || b.class == wire.String:
		return strings.Compare(a.text, b.text), a.class == b.class
	case a.class == wire.Bool || b.class == wire.Bool:
		return cmp.Compare(a.bits, b.bits), a.class == b.class
	case a.class == wire.Float && math.IsNaN(x) || b.class == wire.Float && math.IsNaN(y):
		return 0, false
	case a.class == wire.Float || b.class == wire.Float:
		return a.exact().Cmp(b.exact()), true
	case a.negative() == b.negative():
		return cmp.Compare(a.bits, b.bits), true
	case a.negative():
		return -1, true
	}
	return 1, true
}

func (s *scalar) exact() *big.Float {
	if s.class.IsInteger() {
		return wire.Exact(s.bits, s.negative())
	}
	return big.NewFloat(math.Float64frombits(s.bits))
}

func comparableFields(f, g *wire.Field) bool {
	return comparableClasses(f.Class, g.Class) || f.Message.IsTime() && g.Message.IsTime() && f.Message.WellKnown == g.Message.WellKnown
}

func comparableClasses(a, b wire.Class) bool {
	return a.IsNumber() && b.IsNumber() || a.IsText() && b.IsText() || a == wire.Bool && b == wire.Bool
}
