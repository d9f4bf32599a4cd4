package dynamic

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"reflect"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file is the general way of As, by reflection.

func cannot(to reflect.Value, v *tree.Value) error {
	return errs.New(ErrValue, "a value of type %s cannot be read as %v", v.TypeName(), to.Type())
}

func assign(to reflect.Value, v *tree.Value) error {
	switch t := to.Type(); {
	case t == reflect.TypeFor[Value]():
		to.Set(reflect.ValueOf(valueOf(v)))
		return nil
	case t == reflect.TypeFor[any]() && (!v.IsMessage() || v.Table().WellKnown != wire.JSONValue):
		natural := reflect.New(naturalType(v)).Elem()
		err := assign(natural, v)
		to.Set(natural)
		return err
	case v.IsMessage() && takesMessage(t):
		return assignProto(to, v)
	case t.Kind() == reflect.Pointer && t != reflect.TypeFor[*Message]() && t.Elem().Kind() != reflect.Pointer:
		return assignPointer(to, v)
	case v.Shape != tree.Single:
		return assignAll(to, v)
	case v.Field.Class == wire.Message:
		return assignMessage(to, v)
	case t == reflect.TypeFor[time.Duration]():
		return cannot(to, v)
	case v.Field.IsPayload():
		if err := encoding.CheckPayload(v.Field, v.Bytes()); err != nil {
			return err
		}
	}
	switch f := v.Field; {
	case f.Class == wire.Bool && to.Kind() == reflect.Bool:
		to.SetBool(v.Bits != 0)
	case f.Class.IsText() && to.Kind() == reflect.String:
		to.SetString(strs.UnsafeString(v.Bytes()))
	case f.Class.IsText() && errs.IsBytes(to.Type()):
		to.SetBytes(bytes.Clone(v.Bytes()))
	case f.Enum != nil && to.Kind() == reflect.String:
		name := f.Enum.Name(v.Bits)
		if name == "" {
			return errs.New(ErrValue, "%s has no name for %d. Read it as a number", f.TypeName(), int64(v.Bits))
		}
		to.SetString(name)
	case f.Class.IsNumber() && to.CanFloat(), f.Class.IsInteger() && (to.CanInt() || to.CanUint()):
		if !assignNumber(to, v) {
			return errs.New(ErrValue, "%s does not fit in %v", describe(v), to.Type())
		}
	default:
		return cannot(to, v)
	}
	return nil
}

func naturalType(v *tree.Value) reflect.Type {
	switch f := v.Field; {
	case v.Shape != tree.Single && f.IsMap():
		return reflect.MapOf(naturalType(&tree.Value{Field: f.Key}), reflect.TypeFor[any]())
	case v.Shape != tree.Single || f.Message != nil && f.Message.WellKnown == wire.ListValue:
		return reflect.TypeFor[[]any]()
	case f.Message != nil && f.Message.WellKnown == wire.Struct:
		return reflect.TypeFor[map[string]any]()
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
	case to.Kind() == reflect.Struct && coerce.Binds(t, to.Type()):
		return assignStruct(to, v)
	case len(v.Unknown()) > 0:
		return errs.New(ErrUnknownField, "%s has unknown fields, which only a *Message can hold", t.Name())
	case to.Type() == reflect.TypeFor[map[string]any]() && !t.WellKnown.HoldsJSON():
		return assignFields(to, v)
	case t.WellKnown.Wraps():
		return assignUnwrapped(to, v)
	case to.Type() == reflect.TypeFor[time.Time]() && t.WellKnown == wire.Timestamp:
		seconds, nanos, err := t.ReadTime(v.Bytes())
		to.Set(reflect.ValueOf(time.Unix(seconds, int64(nanos)).UTC()))
		return err
	case to.Type() == reflect.TypeFor[time.Duration]() && t.WellKnown == wire.Duration:
		seconds, nanos, err := t.ReadTime(v.Bytes())
		span := time.Duration(seconds)*time.Second + time.Duration(nanos)
		to.SetInt(int64(span))
		if int64(span/time.Second) != seconds || int32(span%time.Second) != nanos {
			return errs.New(ErrValue, "%d seconds do not fit in time.Duration", seconds)
		}
		return err
	default:
		return cannot(to, v)
	}
	return nil
}

func assignUnwrapped(to reflect.Value, v *tree.Value) error {
	switch inner, ok := v.Unwrapped(); {
	case ok && inner.Field.Enum == nil:
		return assign(to, &inner)
	case to.Type() != reflect.TypeFor[any]():
		return errs.New(ErrValue, "null cannot be read as %v", to.Type())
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
				return errs.PrependPath(err, errs.Index(i))
			}
		}
	case t.Kind() == reflect.Map && f.IsMap():
		to.Set(reflect.MakeMap(t))
		for key, value := range v.Entries {
			from, k, e := tree.KeyValue(f.Key, key), reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			if err := cmp.Or(assign(k, &from), assign(e, &value)); err != nil {
				return errs.PrependPath(err, f.KeyStep(key))
			}
			to.SetMapIndex(k, e)
		}
	default:
		return cannot(to, v)
	}
	return nil
}
