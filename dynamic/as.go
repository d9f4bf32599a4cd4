package dynamic

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/alias"
	"github.com/dynpb/dynpb/internal/argument"
	"github.com/dynpb/dynpb/internal/fault"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Get is GetField and then [As]. If field can match many places and T is a
// slice, other than of bytes, it returns all the matches.
func Get[T any](from Reader, field any) (T, error) {
	var out T
	if from == nil {
		return out, failed("Get", errNil("Message"))
	}
	v, p, err := locate(from, field)
	if err != nil {
		return out, from.failed("Get", err)
	}
	if t := reflect.TypeFor[T](); p.Many() && t.Kind() == reflect.Slice && !argument.IsBytes(t) {
		all := reflect.MakeSlice(t, 0, 0)
		for match, err := range selectMatches(from, field) {
			if e, ok := errors.AsType[*Error](err); ok {
				renamed := *e
				renamed.Op = "Get"
				return out, &renamed
			}
			element := reflect.New(t.Elem()).Elem()
			if err := assign(element, match.Value.open()); err != nil {
				return out, from.failed("Get", fault.Under(err, match.Path()))
			}
			all = reflect.Append(all, element)
		}
		return all.Interface().(T), nil
	}
	if v, err = p.Get(&v); err == nil {
		if out, err = as[T](&v); err != nil {
			err = fault.Under(err, p.String())
		}
	}
	return out, from.failed("Get", err)
}

// As returns a value as the Go type T, or [ErrValue] if that would lose anything.
//
//   - An integer or an enum is any integer type that it fits, or a float type
//     that holds it exactly. An enum is also a string: its name.
//   - A float is float64, or float32 if that holds it exactly.
//   - A string or bytes is a string, or a []byte that is a copy.
//   - A message is a [*Message], or a map[string]any of its set fields. A
//     Timestamp is also a [time.Time], and a Duration a [time.Duration].
//   - A list is a slice, and a map is a map, of any of these.
//   - Anything is a [Value].
//
// As any, a value has the type that generated code would use, with
// [protoreflect.EnumNumber] for an enum and *Message for a message. A list is
// then a []any, and a map is a map[any]any.
func As[T any](v Value) (T, error) {
	if v.open().Field == nil {
		return *new(T), failed("As", errNil("Value"))
	}
	out, err := as[T](v.open())
	if err != nil {
		return out, failed("As", fault.Under(err, v.open().Field.Name))
	}
	return out, nil
}

// as takes the commonest conversions without reflection or allocation.
func as[T any](v *tree.Value) (out T, err error) {
	if f := v.Field; v.Shape == tree.Single {
		switch to := any(&out).(type) {
		case *string:
			if f.Class == wire.String {
				*to = alias.String(v.Bytes())
				return out, nil
			}
		case *int64:
			if f.Class == wire.Signed {
				*to = int64(v.Bits)
				return out, nil
			}
		case *uint64:
			if f.Class == wire.Unsigned {
				*to = v.Bits
				return out, nil
			}
		case *float64:
			if f.Class == wire.Float {
				*to = f.Float(v.Bits)
				return out, nil
			}
		case *bool:
			if f.Class == wire.Bool {
				*to = v.Bits != 0
				return out, nil
			}
		case **Message:
			if f.Class == wire.Message {
				*to = messageOf(*v)
				return out, nil
			}
		}
	}
	var slow T
	if err := assign(reflect.ValueOf(&slow).Elem(), v); err != nil {
		return out, err
	}
	return slow, nil
}

func cannot(to reflect.Value, v *tree.Value) error {
	return fault.New(ErrValue, "a value of type %s cannot be read as %v", v.TypeName(), to.Type())
}

func assign(to reflect.Value, v *tree.Value) error {
	switch t := to.Type(); {
	case t == reflect.TypeFor[Value]():
		to.Set(reflect.ValueOf(valueOf(*v)))
		return nil
	case t == reflect.TypeFor[any]():
		natural := reflect.New(naturalType(v)).Elem()
		err := assign(natural, v)
		to.Set(natural)
		return err
	case v.Shape != tree.Single:
		return assignAll(to, v)
	case v.Field.Class == wire.Message:
		return assignMessage(to, v)
	case t == reflect.TypeFor[time.Duration]():
		return cannot(to, v)
	}
	switch f := v.Field; {
	case f.Class == wire.Bool && to.Kind() == reflect.Bool:
		to.SetBool(v.Bits != 0)
	case f.Class >= wire.String && to.Kind() == reflect.String:
		to.SetString(alias.String(v.Bytes()))
	case f.Class >= wire.String && argument.IsBytes(to.Type()):
		to.SetBytes(bytes.Clone(v.Bytes()))
	case f.Enum != nil && to.Kind() == reflect.String:
		name := f.Enum.Name(v.Bits)
		if name == "" {
			return fault.New(ErrValue, "%s has no name for %d. Read it as a number", f.TypeName(), int64(v.Bits))
		}
		to.SetString(name)
	case f.Class <= wire.Float && to.CanFloat(), f.Class < wire.Float && (to.CanInt() || to.CanUint()):
		if !assignNumber(to, v) {
			return fault.New(ErrValue, "%s does not fit in %v", describe(v), to.Type())
		}
	default:
		return cannot(to, v)
	}
	return nil
}

func naturalType(v *tree.Value) reflect.Type {
	switch f := v.Field; {
	case v.Shape != tree.Single && f.IsMap():
		return reflect.TypeFor[map[any]any]()
	case v.Shape != tree.Single:
		return reflect.TypeFor[[]any]()
	case f.Class == wire.Message:
		return reflect.TypeFor[*Message]()
	default:
		return reflect.TypeOf(f.ToReflect(0, nil).Interface())
	}
}

// assignNumber reports whether the number fits exactly.
func assignNumber(to reflect.Value, v *tree.Value) bool {
	f := v.Field
	negative := f.Class == wire.Signed && int64(v.Bits) < 0
	switch {
	case to.CanInt():
		to.SetInt(int64(v.Bits))
		return to.Int() == int64(v.Bits) && negative == (to.Int() < 0)
	case to.CanUint():
		to.SetUint(v.Bits)
		return to.Uint() == v.Bits && !negative
	case f.Kind == protoreflect.FloatKind && to.Kind() == reflect.Float32:
		// SetFloat would make a signalling NaN quiet.
		to.Set(reflect.ValueOf(math.Float32frombits(uint32(v.Bits))).Convert(to.Type()))
		return true
	case f.Class == wire.Float:
		x := f.Float(v.Bits)
		to.SetFloat(x)
		return to.Float() == x || math.IsNaN(x)
	}
	exact := wire.Exact(v.Bits, negative)
	nearest, _ := exact.Float64()
	to.SetFloat(nearest)
	return big.NewFloat(to.Float()).Cmp(exact) == 0
}

func assignMessage(to reflect.Value, v *tree.Value) error {
	switch t := v.Table(); {
	case to.Type() == reflect.TypeFor[*Message]():
		to.Set(reflect.ValueOf(messageOf(*v)))
	case len(v.Unknown()) > 0:
		return fault.New(ErrUnknown, "%s has unknown fields, which only a *Message can hold", t.Name())
	case to.Type() == reflect.TypeFor[map[string]any]():
		return assignFields(to, v)
	case to.Type() == reflect.TypeFor[time.Time]() && t.WellKnown == wire.Timestamp:
		seconds, nanos, err := t.ReadTime(v.Bytes())
		to.Set(reflect.ValueOf(time.Unix(seconds, int64(nanos)).UTC()))
		return err
	case to.Type() == reflect.TypeFor[time.Duration]() && t.WellKnown == wire.Duration:
		seconds, nanos, err := t.ReadTime(v.Bytes())
		span := time.Duration(seconds)*time.Second + time.Duration(nanos)
		if to.SetInt(int64(span)); int64(span/time.Second) != seconds || int32(span%time.Second) != nanos {
			return fault.New(ErrValue, "%d seconds do not fit in time.Duration", seconds)
		}
		return err
	default:
		return cannot(to, v)
	}
	return nil
}

func assignFields(to reflect.Value, v *tree.Value) error {
	out := map[string]any{}
	for value := range v.Fields {
		natural, err := as[any](&value)
		if err != nil {
			return err
		}
		out[value.Field.Name] = natural
	}
	to.Set(reflect.ValueOf(out))
	return nil
}

func assignAll(to reflect.Value, v *tree.Value) error {
	switch t, f := to.Type(), v.Field; {
	case t.Kind() == reflect.Slice && !f.IsMap():
		to.Set(reflect.MakeSlice(t, v.Len(), v.Len()))
		for i, element := range v.Elements {
			if err := assign(to.Index(i), &element); err != nil {
				return fault.Under(err, "["+strconv.Itoa(i)+"]")
			}
		}
	case t.Kind() == reflect.Map && f.IsMap():
		to.Set(reflect.MakeMap(t))
		for key, value := range v.Entries {
			from, k, e := tree.KeyValue(f.Key, key), reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			if err := cmp.Or(assign(k, &from), assign(e, &value)); err != nil {
				return fault.Under(err, "["+f.KeyText(key)+"]")
			}
			to.SetMapIndex(k, e)
		}
	default:
		return cannot(to, v)
	}
	return nil
}
