// Package coerce converts Go values to the values of fields. It is strict: it never guesses, never lets a number
// overflow, and keeps no reference to memory that the caller can change.
package coerce

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Converter converts values. Its methods return a tree.Value that has its
// content in Bits or Data.
type Converter struct {
	// Unwrap returns the content of package dynamic's own types, and a Value
	// with no Field for anything else.
	Unwrap func(any) (tree.Value, error)

	// inMap is set for the values inside a Go map. Such a map was often decoded from JSON, where bytes are base64,
	// so a string for a bytes field is ambiguous there.
	inMap bool
	// keepZeros writes a record for each zero that the value gives explicitly, even in a field without presence.
	// See Spelt.
	keepZeros bool
}

// belowMap returns the converter for the values of a Go map.
func (c *Converter) belowMap() *Converter {
	if c.inMap {
		return c
	}
	return &Converter{Unwrap: c.Unwrap, inMap: true, keepZeros: c.keepZeros}
}

// Single converts one value of f. The depth is the one that the value will have.
func (c *Converter) Single(f *wire.Field, depth wire.Depth, value any) (v tree.Value, err error) {
	switch l, isLiteral := value.(Literal); {
	case isLiteral:
		v, err = c.literal(f, depth, l)
	case f.Class == wire.Message:
		v.Data, err = c.fieldMessage(f.Message, depth, c.indirect(value))
	default:
		v, err = c.scalar(f, value)
	}
	if err == nil {
		err = wire.CheckSize(int64(len(v.Data)))
	}
	return v, err
}

func (c *Converter) scalar(f *wire.Field, value any) (tree.Value, error) {
	switch x := value.(type) {
	case string:
		return c.goString(f, x, value)
	case int:
		return signed(f, int64(x), value)
	case int32:
		return signed(f, int64(x), value)
	case int64:
		return signed(f, x, value)
	case float32:
		return float32Bits(f, math.Float32bits(x), value)
	case protoreflect.EnumValueDescriptor:
		if !errs.IsNil(x) {
			if desc, ok := x.Parent().(protoreflect.EnumDescriptor); ok {
				return enum(f, desc, uint64(x.Number()))
			}
		}
	case protoreflect.Enum:
		if !errs.IsNil(x) {
			return enum(f, x.Descriptor(), uint64(x.Number()))
		}
	}
	value = c.indirect(value)
	switch x := reflect.ValueOf(value); {
	case reflect.TypeOf(value) == reflect.TypeFor[time.Duration]():
		return tree.Value{}, mismatch(f, value)
	case x.CanInt():
		return signed(f, x.Int(), value)
	case x.CanUint():
		return integer(f, x.Uint(), false, value)
	case x.CanFloat():
		return float(f, x.Float(), value)
	case x.Kind() == reflect.Bool && f.Class == wire.Bool:
		return boolean(x.Bool()), nil
	case x.Kind() == reflect.String:
		return c.goString(f, x.String(), value)
	case errs.IsBytes(reflect.TypeOf(value)) && f.Enum == nil:
		if err := wire.CheckSize(int64(x.Len())); err != nil {
			return tree.Value{}, err
		}
		return text(f, strs.UnsafeString(bytes.Clone(x.Bytes())), value)
	}
	v, err := c.Unwrap(value)
	switch {
	case err != nil:
		return v, err
	case v.Field == nil:
		return v, mismatch(f, value)
	}
	converted, err := ownScalar(f, &v)
	return converted, v.Field.Conceal(err, v.Depth)
}

// ownScalar converts a value that was read from a message.
func ownScalar(f *wire.Field, v *tree.Value) (tree.Value, error) {
	switch from := v.Field; {
	case v.Shape != tree.Single:
	case from.Enum != nil:
		return enum(f, from.Enum.Desc, v.Bits)
	case from.Class == wire.Signed:
		return signed(f, int64(v.Bits), v)
	case from.Class == wire.Unsigned:
		return integer(f, v.Bits, false, v)
	case from.Kind == protoreflect.FloatKind:
		return float32Bits(f, uint32(v.Bits), v)
	case from.Class == wire.Float:
		return float(f, from.Float(v.Bits), v)
	case from.Class == wire.Bool && f.Class == wire.Bool:
		return tree.Value{Bits: v.Bits}, nil
	case from.Class.IsText():
		return text(f, strs.UnsafeString(v.Bytes()), v)
	}
	return tree.Value{}, mismatch(f, v)
}

func boolean(b bool) tree.Value {
	if b {
		return tree.Value{Bits: 1}
	}
	return tree.Value{}
}

// In the functions below, given is what the caller passed, for the error.

func signed(f *wire.Field, n int64, given any) (tree.Value, error) {
	return integer(f, uint64(n), n < 0, given)
}

func integer(f *wire.Field, bits uint64, negative bool, given any) (tree.Value, error) {
	switch {
	case !f.Class.IsNumber():
		return tree.Value{}, mismatch(f, given)
	case f.Class != wire.Float && f.Fits(bits, negative):
		if f.Enum != nil && !f.Enum.Allows(bits) {
			return tree.Value{}, f.Enum.Undeclared(bits)
		}
		return tree.Value{Bits: bits}, nil
	}
	exact := wire.Exact(bits, negative)
	if f.Class == wire.Float {
		nearest, _ := exact.Float64()
		if v, err := float(f, nearest, given); err == nil && big.NewFloat(f.Float(v.Bits)).Cmp(exact) == 0 {
			return v, nil
		}
	}
	return tree.Value{}, errs.New(errs.ErrValue, "%s does not fit in %s", exact.Text('f', 0), f.TypeName())
}

// float32Bits keeps every bit, where a conversion would quiet a signalling NaN.
func float32Bits(f *wire.Field, bits uint32, given any) (tree.Value, error) {
	if f.Kind == protoreflect.FloatKind {
		return tree.Value{Bits: uint64(bits)}, nil
	}
	return float(f, float64(math.Float32frombits(bits)), given)
}

func float(f *wire.Field, x float64, given any) (tree.Value, error) {
	switch {
	case f.Class != wire.Float:
		return tree.Value{}, mismatch(f, given)
	case !f.Is32():
		return tree.Value{Bits: math.Float64bits(x)}, nil
	case math.IsInf(float64(float32(x)), 0) && !math.IsInf(x, 0):
		return tree.Value{}, errs.New(errs.ErrValue, "%g does not fit in float", x)
	}
	return tree.Value{Bits: uint64(math.Float32bits(float32(x)))}, nil
}

func (c *Converter) goString(f *wire.Field, s string, given any) (tree.Value, error) {
	if c.inMap && f.Class == wire.Bytes && s != "" {
		return tree.Value{}, errs.New(errs.ErrValue, "in a Go map, a string for bytes could be base64 or the bytes themselves. Give a []byte")
	}
	return text(f, s, given)
}

func text(f *wire.Field, s string, given any) (tree.Value, error) {
	switch {
	case f.Enum != nil:
		bits, err := f.Enum.Lookup(s)
		if err != nil {
			err.Kind = errs.ErrValue
			return tree.Value{}, err
		}
		return tree.Value{Bits: bits}, nil
	case !f.Class.IsText():
		return tree.Value{}, mismatch(f, given)
	case f.UTF8 && !utf8.ValidString(s):
		return tree.Value{}, errs.New(errs.ErrValue, "expected a string of valid UTF-8, not %s", strs.Brief(s))
	}
	return tree.Value{Data: strs.UnsafeBytes(s)}, nil
}

func enum(f *wire.Field, from protoreflect.EnumDescriptor, bits uint64) (tree.Value, error) {
	if f.Enum == nil || f.Enum.Desc.FullName() != from.FullName() {
		return tree.Value{}, errs.New(errs.ErrValue, "expected %s, not enum %s", f.TypeName(), from.FullName())
	}
	return tree.Value{Bits: bits}, f.Enum.CheckMeaning(from, bits)
}

func mismatch(f *wire.Field, given any) error { return expected(f.TypeName(), given) }

func expected(want string, given any) error {
	var got string
	switch x := given.(type) {
	case string:
		got = "the string " + strs.Brief(x)
	case Literal:
		got = strs.Brief(x.Text)
	case *tree.Value:
		got = x.TypeName()
	default:
		got = fmt.Sprintf("%T", given)
		if errs.IsNil(given) {
			got = "nil. ClearField unsets a field"
		}
	}
	return errs.New(errs.ErrValue, "expected %s, not %s", want, got)
}
