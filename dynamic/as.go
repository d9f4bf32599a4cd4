package dynamic

import (
	"errors"
	"reflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Get is GetField and then [As]. If field can match many places and T is a slice,
// other than of bytes, it returns all the matches. But if the matches are lists and
// T is no slice of slices, it wants one match as GetField does, and returns that list.
func Get[T any](from MessageOrBuilder, field any) (T, error) {
	var out T
	if from == nil {
		return out, failed("Get", errNil("Message"))
	}
	v, p, err := locate(from, field)
	if err != nil {
		return out, from.failed("Get", err)
	}
	if t := reflect.TypeFor[T](); p.Many() && holdsMatches(t, p) {
		all := reflect.MakeSlice(t, 0, 0)
		for match, err := range selectMatches(from, field) {
			if e, ok := errors.AsType[*Error](err); ok {
				renamed := *e
				renamed.Op = "Get"
				return out, &renamed
			}
			element := reflect.New(t.Elem()).Elem()
			if err := assign(element, match.Value.open()); err != nil {
				return out, from.failed("Get", errs.PrependPath(err, match.Path()))
			}
			all = reflect.Append(all, element)
		}
		return all.Interface().(T), nil
	}
	if v, err = p.Get(&v); err == nil {
		if out, err = as[T](&v); err != nil {
			err = errs.PrependPath(err, p.String())
		}
	}
	return out, from.failed("Get", err)
}

// holdsMatches reports whether t is a slice with an element for each match of p.
func holdsMatches(t reflect.Type, p *path.Program) bool {
	if t.Kind() != reflect.Slice || errs.IsBytes(t) {
		return false
	}
	e := t.Elem()
	for v := range p.Results {
		f, whole := v.Field, v.Shape != tree.Single
		isList := whole && !f.IsMap() || !whole && f.Message != nil && f.Message.WellKnown == wire.ListValue && e != reflect.TypeFor[*Message]()
		holdsList := e == reflect.TypeFor[Value]() || e == reflect.TypeFor[any]() || e.Kind() == reflect.Slice && (f.Class < wire.String || !errs.IsBytes(e))
		if !isList || holdsList {
			return true
		}
	}
	return false
}

// As returns a value as the Go type T, or [ErrValue] if that would lose anything.
//
//   - An integer or an enum is any integer type that it fits, or a float type
//     that holds it exactly. An enum is also a string: its name.
//   - A float is float64, or float32 if that holds it exactly.
//   - A string or bytes is a string, or a []byte that is a copy.
//   - A message is a [*Message], or a map[string]any of its set fields. A
//     Timestamp is also a [time.Time], and a Duration a [time.Duration].
//   - A wrapper such as Int32Value is also the value that it holds, a Struct is a
//     map of its members, a ListValue is a slice, and a google.protobuf.Value is
//     whichever of these it holds.
//   - A list is a slice, and a map is a map, of any of these.
//   - Anything is a [Value].
//
// As any, a value has the type that generated code would use, with
// [protoreflect.EnumNumber] for an enum and *Message for a message. A list is
// then a []any, and a map has values of type any. A Struct, a ListValue and a
// google.protobuf.Value are what encoding/json would make of their JSON.
func As[T any](v Value) (T, error) {
	if !v.IsValid() {
		return *new(T), failed("As", errNil("Value"))
	}
	out, err := as[T](v.open())
	if err != nil {
		return out, failed("As", errs.PrependPath(err, v.open().Field.Name))
	}
	return out, nil
}

// as takes the commonest conversions without reflection or allocation.
func as[T any](v *tree.Value) (out T, err error) {
	if f := v.Field; v.Shape == tree.Single {
		switch to := any(&out).(type) {
		case *string:
			if f.Class == wire.String {
				*to = strs.UnsafeString(v.Bytes())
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
