package dynamic

import (
	"bytes"
	"math"
	"reflect"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/encoding/layout"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Interface returns the value in Go's own types at every depth, for templates and rule
// engines. It shares nothing that can be changed, and any write takes it back.
//
//   - A number, a bool, a string or bytes has the type that generated code would use.
//   - An enum is its name, or an int32 if it has none.
//   - A list is a []any, and a map has values of type any.
//   - A message is what [Message.AsMap] gives.
//   - A Timestamp is a [time.Time] and a Duration a [time.Duration], if it fits.
//   - A wrapper is its value. A Struct, a ListValue and a google.protobuf.Value are what
//     encoding/json would make of their JSON.
//
// The zero Value gives nil.
func (v Value) Interface() any {
	if !v.IsValid() {
		return nil
	}
	return plain(v.open())
}

// AsMap returns the fields by their names in the .proto file, each as [Value.Interface]
// gives it. An extension's full name is in parentheses. A field that has presence is there
// only if it is set, and any other always is. Unknown fields have no name, and are left out.
//
// A Struct gives its members. An Any gives the fields of its payload, with its URL under
// "@type", or else its own two fields if it cannot be opened.
func (m *Message) AsMap() map[string]any {
	if m.value() == nil {
		return nil
	}
	return plainFields(m.value())
}

// SetFields is [Builder.SetField] for each field that a key names, as one write. So it sets
// exactly the fields given and replaces each whole, where [Builder.MergeFrom] goes into
// messages and appends to lists. The keys are those of [Message.AsMap], or JSON
// names. They are never read as paths, and so may come from a client.
func (b *Builder) SetFields(fields map[string]any) *Builder {
	return b.write("SetFields", func() error {
		old, _ := b.current()
		assignments, err := converter.Fields(old.Table(), old.Depth, fields)
		var moves tree.Moves
		for _, a := range assignments {
			if e := (tree.Edit{At: a.At}); e.Concerns() {
				moves.Add(b.anchor, nil, &e)
			}
			b.track([]tree.Step{a.At}, layout.Set)
			b.anchor.Edit().Set(a.At, a.Value)
		}
		moves.Commit(b.anchor)
		return err
	})
}

func plain(v *tree.Value) any {
	switch f := v.Field; {
	case v.Shape == tree.Single && f.Class == wire.Message:
		return plainMessage(v)
	case v.Shape == tree.Single:
		return plainScalar(f, v.Bits, v.Bytes())
	case !f.IsMap():
		out := make([]any, 0, v.Len())
		for _, element := range v.Elements {
			out = append(out, plain(&element))
		}
		return out
	case f.Key.Class == wire.String:
		out := map[string]any{}
		for key, value := range v.Entries {
			out[key.Text] = plain(&value)
		}
		return out
	default:
		out := reflect.MakeMap(naturalType(v))
		for key, value := range v.Entries {
			element := plain(&value)
			out.SetMapIndex(reflect.ValueOf(plainScalar(f.Key, key.Bits, nil)), reflect.ValueOf(&element).Elem())
		}
		return out.Interface()
	}
}

func plainScalar(f *wire.Field, bits uint64, data []byte) any {
	switch {
	case f.Class == wire.String:
		return strs.UnsafeString(data)
	case f.Class == wire.Bytes:
		return bytes.Clone(data)
	case f.Enum != nil && f.Enum.Name(bits) != "":
		return f.Enum.Name(bits)
	case f.Enum != nil:
		return int32(bits)
	case f.Kind == protoreflect.FloatKind: // a protoreflect.Value would make a signalling NaN quiet
		return math.Float32frombits(uint32(bits))
	}
	return f.ToReflect(bits, nil).Interface()
}

func plainMessage(v *tree.Value) any {
	switch kind := v.Table().WellKnown; {
	case kind.Wraps():
		if inner, ok := v.Unwrapped(); ok && inner.Field.Enum == nil {
			return plain(&inner)
		}
		return nil
	case kind == wire.Timestamp:
		if t, err := as[time.Time](v); err == nil {
			return t
		}
	case kind == wire.Duration:
		if d, err := as[time.Duration](v); err == nil {
			return d
		}
	}
	return plainFields(v)
}

func plainFields(v *tree.Value) map[string]any {
	t := v.Table()
	if t.WellKnown == wire.Struct {
		return plainMessage(v).(map[string]any)
	}
	if payload, url, ok := opened(v); ok {
		out := map[string]any{}
		if payload.Table().WellKnown == wire.Ordinary {
			out = plainFields(&payload)
		} else {
			out[coerce.PayloadKey] = plainMessage(&payload)
		}
		out[coerce.TypeKey] = url
		return out
	}
	out := make(map[string]any, len(t.Fields))
	// Both the type's fields and those that are set come by number.
	rest := t.Fields
	for value := range v.Fields {
		for ; rest[0] != value.Field; rest = rest[1:] {
			addZero(out, rest[0])
		}
		out[value.Field.Name], rest = plain(&value), rest[1:]
	}
	for _, f := range rest {
		addZero(out, f)
	}
	return out
}

// addZero adds a field that is unset, unless it has presence.
func addZero(out map[string]any, f *wire.Field) {
	switch {
	case f.Presence || f.Desc.IsExtension():
	case f.Repeated:
		out[f.Name] = plain(&tree.Value{Field: f, Shape: tree.Whole})
	default:
		out[f.Name] = plainScalar(f, 0, nil)
	}
}

// opened returns the payload of v, if v is an Any that has one and it can be opened.
func opened(v *tree.Value) (payload tree.Value, url string, ok bool) {
	if v.Table().WellKnown != wire.Any {
		return payload, "", false
	}
	url, _ = v.Any()
	payload, err := v.Unpack()
	return payload, url, err == nil && payload.Field != nil
}
