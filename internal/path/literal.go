package path

import (
	"math"
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// literal is a constant in a path.
type literal struct {
	scalar
	// wide and narrow are a number rounded to a double and to a float.
	wide, narrow float64
	// integer is the exact value of a Float that was written as a whole number, such as 1e18.
	integer *literal
	// isBytes is set if a program passed the literal as a []byte, so that it cannot be the hex or base64 of other
	// bytes.
	isBytes bool
}

func signedLiteral(n int64) *literal {
	return &literal{scalar: scalar{class: wire.Signed, bits: uint64(n)}, wide: float64(n), narrow: float64(float32(n))}
}

func unsignedLiteral(n uint64) *literal {
	return &literal{scalar: scalar{class: wire.Unsigned, bits: n}, wide: float64(n), narrow: float64(float32(n))}
}

func floatLiteral(x float64) *literal {
	l := &literal{scalar: scalar{class: wire.Float, bits: math.Float64bits(x)}, wide: x, narrow: x}
	if narrow := float64(float32(x)); !math.IsInf(narrow, 0) {
		l.narrow = narrow
	}
	return l
}

func boolLiteral(b bool) *literal {
	return &literal{scalar: scalar{class: wire.Bool, bits: boolBit(b)}}
}

func boolBit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// literalOf returns the literal for the argument of a ? placeholder, or nil if a placeholder cannot take that type.
func literalOf(value any) *literal {
	switch x := value.(type) {
	case time.Time:
		return &literal{scalar: timeScalar(wire.Timestamp, x.Unix(), int32(x.Nanosecond()))}
	case time.Duration:
		return &literal{scalar: timeScalar(wire.Duration, int64(x/time.Second), int32(x%time.Second))}
	}
	switch x := reflect.ValueOf(value); {
	case x.CanInt():
		return signedLiteral(x.Int())
	case x.CanUint():
		return unsignedLiteral(x.Uint())
	case x.CanFloat():
		return floatLiteral(x.Float())
	case x.Kind() == reflect.Bool:
		return boolLiteral(x.Bool())
	case x.Kind() == reflect.String:
		return stringLiteral(x.String())
	case errs.IsBytes(reflect.TypeOf(value)):
		l := stringLiteral(string(x.Bytes()))
		l.isBytes = true
		return l
	}
	return nil
}

func stringLiteral(text string) *literal {
	return &literal{scalar: scalar{class: wire.String, text: text}}
}

// as converts the literal for comparison with values of f. An enum's name becomes its number, a number is rounded
// to the width of a float field, and a string becomes a time for a Timestamp or a Duration.
func (l *literal) as(f *wire.Field) (scalar, *errs.Error) {
	switch {
	case f.Enum != nil && l.class == wire.String:
		bits, err := f.Enum.Lookup(l.text)
		return scalar{class: wire.Signed, bits: bits}, err
	case f.Class == wire.Float && l.class.IsNumber() && f.Is32():
		return scalar{class: wire.Float, bits: math.Float64bits(l.narrow)}, nil
	case f.Class == wire.Float && l.class.IsNumber():
		return scalar{class: wire.Float, bits: math.Float64bits(l.wide)}, nil
	case f.Class.IsNumber() && l.integer != nil:
		return l.integer.scalar, nil
	case f.Message.IsTime() && l.class == wire.String:
		seconds, nanos, err := json.Time(f.Message, l.text)
		return timeScalar(f.Message.WellKnown, seconds, nanos), err
	case comparableClasses(f.Class, l.class), f.Message.IsTime() && l.time == f.Message.WellKnown:
		return l.scalar, nil
	}
	kind := "a number"
	switch l.class {
	case wire.String:
		kind = "a string"
	case wire.Bool:
		kind = "true or false"
	case wire.Message:
		kind = map[wire.WellKnown]string{wire.Timestamp: "a time.Time", wire.Duration: "a time.Duration"}[l.time]
	}
	if f.Message.IsTime() && l.class != wire.Message {
		kind += map[wire.WellKnown]string{wire.Timestamp: `. Write "2006-01-02T15:04:05Z"`, wire.Duration: `. Write "1.5s"`}[f.Message.WellKnown]
	}
	return scalar{}, errs.New(errs.ErrPath, "a value of type %s cannot be compared with %s", f.TypeName(), kind)
}

// key returns the literal as a key of the type of f, if it is one.
func (l *literal) key(f *wire.Field) (wire.Key, bool) {
	if l.class.IsInteger() {
		return wire.Key{Bits: l.bits}, (f.Class == wire.Signed || f.Class == wire.Unsigned) && f.Fits(l.bits, l.negative())
	}
	return wire.Key{Bits: l.bits, Text: l.text}, l.class == f.Class && (!f.UTF8 || utf8.ValidString(l.text))
}

// index returns a whole number as an index, or fallback if l is nil. It clamps the index to the range of an int32.
// No list is that long, so a clamped index is still out of range.
func (l *literal) index(fallback int) int {
	if l == nil {
		return fallback
	}
	return int(max(min(l.wide, math.MaxInt32), math.MinInt32))
}
