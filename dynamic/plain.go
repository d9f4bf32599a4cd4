package dynamic

import (
	"bytes"
	"math"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/encoding"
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
	return plain(new(v.open()))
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
	return b.write("SetFields", func(n *tree.Node) error {
		assignments, err := converter.Fields(n.Table(), n.Depth(), fields)
		for _, a := range assignments {
			n.Write(nil, &tree.Edit{At: a.At, Value: a.Value})
		}
		return err
	})
}

func plain(v *tree.Value) any {
	switch f := v.Field; v.Shape {
	case tree.Single:
		return plainValue(f, v.Bits, v.Bytes(), v.Depth)
	case tree.Whole:
		return plainWhole(f, f.Elements(v.Copied().Data), v.Depth)
	}
	numbers := make([]any, 0, v.Len())
	for _, number := range v.Elements {
		numbers = append(numbers, plainScalar(v.Field, number.Bits, nil))
	}
	return numbers
}

// plainValue returns one value of f, which lies at the depth.
func plainValue(f *wire.Field, bits uint64, data []byte, depth wire.Depth) any {
	switch {
	case f.Class != wire.Message:
		return plainScalar(f, bits, data)
	case f.Message.WellKnown == wire.Ordinary:
		return plainRecords(f.Message, data, depth)
	}
	return plainMessage(&tree.Value{Field: f, Data: data, Depth: depth})
}

// noElements is shared, since a slice with no capacity cannot be changed.
var noElements any = []any{}

// plainWhole returns the list or map f, of a message at the depth.
func plainWhole(f *wire.Field, c wire.Cursor, depth wire.Depth) any {
	depth = depth.In(f)
	size := c.Count()
	switch {
	case !f.IsMap() && size == 0:
		return noElements
	case !f.IsMap():
		out := make([]any, 0, size)
		for c.Next() {
			out = append(out, plainValue(f, c.Bits, c.Data, depth))
		}
		return out
	case f.Key.Class == wire.String:
		return plainEntries(f, c, size, depth, func(key wire.Key) string { return key.Text })
	case f.Key.Class == wire.Bool:
		return plainEntries(f, c, size, depth, func(key wire.Key) bool { return key.Bits != 0 })
	case f.Key.Class == wire.Signed && f.Key.Is32():
		return plainEntries(f, c, size, depth, integerKey[int32])
	case f.Key.Class == wire.Signed:
		return plainEntries(f, c, size, depth, integerKey[int64])
	case f.Key.Is32():
		return plainEntries(f, c, size, depth, integerKey[uint32])
	}
	return plainEntries(f, c, size, depth, integerKey[uint64])
}

func integerKey[K int32 | int64 | uint32 | uint64](key wire.Key) K { return K(key.Bits) }

// plainEntries lets a later entry replace an earlier one with its key, as protobuf does.
func plainEntries[K comparable](f *wire.Field, c wire.Cursor, size int, depth wire.Depth, keyOf func(wire.Key) K) map[K]any {
	const mostReserved = 1 << 16 // the entries may all have one key
	out := make(map[K]any, min(size, mostReserved))
	for c.Next() {
		e := f.ReadEntry(c.Data)
		out[keyOf(e.Key)] = plainValue(f.Value, e.Bits, e.Data, depth)
	}
	return out
}

func plainScalar(f *wire.Field, bits uint64, data []byte) any {
	switch {
	case f.Class == wire.String:
		return strs.UnsafeString(data)
	case f.IsPayload():
		return bytes.Clone(encoding.UntypedWithoutKept(data, wire.Top))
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
	return plainRecords(t, v.Bytes(), v.Depth)
}

func plainRecords(t *wire.Table, b []byte, depth wire.Depth) map[string]any {
	var scratch [12]wire.Run
	runs := t.Scan(b, scratch[:]).Runs
	size := 0
	for _, f := range t.Fields {
		if !f.Presence {
			size++
		}
	}
	out := make(map[string]any, max(size, len(runs)))
	// Both the type's fields and the runs come by number.
	for _, f := range t.Fields {
		switch set := len(runs) > 0 && runs[0].Field == f; {
		case set && f.Repeated:
			out[f.Name], runs = plainWhole(f, runs[0].Elements(b), depth), runs[1:]
		case set:
			bits, data := runs[0].Value(b)
			out[f.Name], runs = plainValue(f, bits, data, depth.In(f)), runs[1:]
		case f.Presence || f.Desc.IsExtension():
		case f.Repeated:
			out[f.Name] = plainWhole(f, f.Elements(nil), depth)
		default:
			out[f.Name] = plainScalar(f, 0, nil)
		}
	}
	return out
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
