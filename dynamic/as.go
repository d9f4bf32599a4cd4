package dynamic

import (
	"cmp"
	"math"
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
//
// If T is a pointer other than *Message, it is nil for a place that is not set. A builder gives no
// *Builder, which would be a copy: [Builder.FieldBuilder] gives one that writes to it.
func Get[T any](from MessageOrBuilder, field any) (T, error) { return get[T]("Get", from, field) }

func get[T any](op string, from MessageOrBuilder, field any) (out T, err error) {
	var peeked tree.Value
	if peek(from, field, &peeked).Found() && asPlain(&peeked, &out) {
		return out, nil
	}
	return getByExecutor[T](op, from, field)
}

func getByExecutor[T any](op string, from MessageOrBuilder, field any) (out T, err error) {
	var root tree.Value
	p, err := locate(from, field, &root)
	if err != nil {
		return out, failedIn(from, op, err)
	}
	t := reflect.TypeFor[T]()
	if copiesBuilder(from, t) {
		err := errs.New(ErrValue, "this would give a copy, and writes to it would not reach this builder. Use FieldBuilder, or Get a *Message")
		return out, failedIn(from, op, errs.PrependPath(err, p.Place()...))
	}
	if p.Many() && holdsMatches(t, p) {
		out, err = getAll[T](&root, p)
		return out, failedIn(from, op, err)
	}
	v, err := p.Get(&root)
	if err != nil {
		return out, failedIn(from, op, err)
	}
	out, err = as[T](&v)
	if tellsPresence(t) {
		if set, _ := p.Has(&root); !set && err == nil {
			return *new(T), nil
		}
	}
	if err != nil {
		return out, failedIn(from, op, errs.PrependPath(err, placeOf(&root, p)...))
	}
	return out, nil
}

// copiesBuilder reports whether a Get of the type t would give builders that look like children of from.
func copiesBuilder(from MessageOrBuilder, t reflect.Type) bool {
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	_, isBuilder := from.(*Builder)
	return isBuilder && t == reflect.TypeFor[*Builder]()
}

// placeOf returns the place of the one match of p in the message v.
func placeOf(v *tree.Value, p *path.Program) errs.Place {
	place := p.Place()
	_ = p.Select(v, func(_ tree.Packed, at path.Location) bool { // if there is no value, the path stands for its place
		place = at.Place()
		return false
	})
	return place
}

// getAll returns the matches of p in the message v, as the slice T.
func getAll[T any](v *tree.Value, p *path.Program) (out T, err error) {
	t := reflect.TypeFor[T]()
	all := reflect.MakeSlice(t, 0, 0)
	var misfit error
	err = p.Select(v, func(match tree.Packed, at path.Location) bool {
		element := reflect.New(t.Elem()).Elem()
		if (Match{Value: packedValue(match)}).IsSet() || !tellsPresence(t.Elem()) {
			misfit = assign(element, new(match.Value()))
		}
		if misfit != nil {
			misfit = errs.PrependPath(misfit, at.Place()...)
		}
		all = reflect.Append(all, element)
		return misfit == nil
	})
	if err = cmp.Or(err, misfit); err != nil {
		return out, err
	}
	return all.Interface().(T), nil
}

// tellsPresence reports whether Get gives nil for an unset place, as the type t.
func tellsPresence(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && t != reflect.TypeFor[*Message]()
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
		holdsList := e == reflect.TypeFor[Value]() || e == reflect.TypeFor[any]() || e.Kind() == reflect.Slice && (f.Class.IsPackable() || !errs.IsBytes(e))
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
//   - A message is also its generated type, a [*Builder] or a struct, each of which is a copy.
//     An Any is also the generated type of its payload.
//   - A list is a slice, and a map is a map, of any of these.
//   - Anything is a [Value], or a pointer to any of these. Null is a nil pointer.
//
// A struct may leave out fields of the message. Each of its exported fields, and those of
// a struct that it embeds, must stand for one: the one that its tag `dynpb:"name"` names,
// or else its json tag, or else its own name, whatever its case and underscores. The tag
// `dynpb:"-"` leaves it out. An unset field is nil in a pointer, the zero value in a struct
// or a time, and otherwise its default. A write takes such a struct too. There Go's zero value
// leaves a field unset, unless it is required or has another default, and a pointer sets it.
//
// As any, a value has the type that generated code would use, with
// [protoreflect.EnumNumber] for an enum and *Message for a message. A list is
// then a []any, and a map has values of type any. A Struct, a ListValue and a
// google.protobuf.Value are what encoding/json would make of their JSON. For plain
// values at every depth, see [Value.Interface].
func As[T any](v Value) (out T, err error) {
	if !v.IsValid() {
		return out, failed("As", errNil("Value"))
	}
	var x tree.Value
	if v.content().Into(&x); asPlain(&x, &out) {
		return out, nil
	}
	if out, err = as[T](&x); err != nil {
		return out, failed("As", errs.PrependPath(concealed(&x, err), x.Field.Step()))
	}
	return out, nil
}

func as[T any](v *tree.Value) (out T, err error) {
	if asPlain(v, &out) {
		return out, nil
	}
	// Only these copies go to the heap.
	var slow T
	if err := assign(reflect.ValueOf(&slow).Elem(), new(*v)); err != nil {
		return out, err
	}
	return slow, nil
}

// asPlain takes the commonest conversions, without reflection or allocation. to is a pointer.
func asPlain(v *tree.Value, to any) bool {
	f, n := v.Field, int64(v.Bits)
	if v.Shape != tree.Single {
		return false
	}
	switch to := to.(type) {
	case *string:
		return f.Class == wire.String && v.Node == nil && store(to, strs.UnsafeString(v.Data))
	case *int64:
		return (f.Class == wire.Signed || f.Class == wire.Unsigned && n >= 0) && store(to, n)
	case *int:
		return f.Class == wire.Signed && n == int64(int(n)) && store(to, int(n))
	case *int32:
		return f.Class == wire.Signed && n == int64(int32(n)) && store(to, int32(n))
	case *uint64:
		return f.Class == wire.Unsigned && store(to, v.Bits)
	case *uint32:
		return f.Class == wire.Unsigned && f.Is32() && store(to, uint32(n))
	case *float64:
		return f.Class == wire.Float && store(to, f.Float(v.Bits))
	case *float32:
		return f.Class == wire.Float && f.Is32() && store(to, math.Float32frombits(uint32(n)))
	case *bool:
		return f.Class == wire.Bool && store(to, n != 0)
	case **Message:
		return f.Class == wire.Message && store(to, messageOf(*v))
	}
	return false
}

func store[T any](to *T, value T) bool {
	*to = value
	return true
}
