package path

import (
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file compiles as( ).

// views are the types that as( ) reads bytes as, besides messages.
var views = map[string]struct {
	kind  protoreflect.Kind
	width int
}{
	"string": {protoreflect.StringKind, 0}, "base64": {protoreflect.StringKind, 0},
	"int8": {protoreflect.Int32Kind, 1}, "int16": {protoreflect.Int32Kind, 2},
	"int32": {protoreflect.Int32Kind, 4}, "int64": {protoreflect.Int64Kind, 8},
	"uint8": {protoreflect.Uint32Kind, 1}, "uint16": {protoreflect.Uint32Kind, 2},
	"uint32": {protoreflect.Uint32Kind, 4}, "uint64": {protoreflect.Uint64Kind, 8},
	"float32": {protoreflect.FloatKind, 4}, "float64": {protoreflect.DoubleKind, 8},
	"float16": {protoreflect.FloatKind, 2}, "bfloat16": {protoreflect.FloatKind, 2},
}

// halfFloats turn the bits of a half-precision number into those of the same float32.
var halfFloats = map[string]func(uint16) uint32{
	"bfloat16": func(bits uint16) uint32 { return uint32(bits) << 16 },
	"float16": func(bits uint16) uint32 {
		sign, exponent, fraction := uint32(bits>>15)<<31, uint32(bits>>10&0x1f), uint32(bits&0x3ff)
		switch exponent {
		case 0: // zero, or subnormal
			return sign | math.Float32bits(float32(fraction)/(1<<24))
		case 0x1f: // infinite, or NaN
			return sign | 0xff<<23 | fraction<<13
		}
		return sign | (exponent-15+127)<<23 | fraction<<13
	},
}

// Opens reports whether as( ) may follow one value of f.
func Opens(f *wire.Field) bool {
	return f.Class == wire.Bytes || f.Message != nil && f.Message.WellKnown == wire.Any
}

// holdsText reports whether f is a string, or a message that stands for a string or bytes. as(string) fits those too,
// so that "..*.as(string)" passes over no text.
func holdsText(f *wire.Field) bool {
	return slices.ContainsFunc(comparedAs(f), func(g *wire.Field) bool { return g.Class == wire.String }) || f.WrapsBytes()
}

// toText rewrites terms that start with as(string), for a field that holdsText.
func toText(terms []term, f *wire.Field) []term {
	switch {
	case f.Message == nil:
		return terms[1:]
	case f.Message.WellKnown == wire.JSONValue:
		return append([]term{{name: "string_value", at: terms[0].at}}, terms...)
	}
	return append([]term{{name: "value", at: terms[0].at}}, terms...)
}

func (c *compiler) open(t *term, f *wire.Field) (*step, *errs.Error) {
	isAny := f.Class == wire.Message
	if !Opens(f) {
		return nil, c.fail(t.at, "as( ) opens bytes or an Any, but this is of type %s", f.TypeName())
	}
	if view, ok := views[t.name]; ok && !isAny {
		as := wire.Scalar(view.kind)
		as.Name, as.ReadAs, as.Desc, as.Width = "as("+t.name+")", t.name, f.Desc, view.width
		as.Widen, as.Base64 = halfFloats[t.name], t.name == "base64"
		as.Repeated, as.UTF8 = view.width > 0, view.width == 0
		return &step{op: opView, place: place{as, as.Repeated}}, nil
	}
	// A .. opens each Any too, and one payload must not be written in two ways.
	if c.searching > 0 && f.Parent != nil && f.Parent.WellKnown == wire.Any {
		return nil, c.fail(t.at, "after .., open the Any itself and not its value")
	}
	var others []string
	if !isAny {
		others = slices.Collect(maps.Keys(views))
	}
	table, err := c.messageType(t.name, t.at, others)
	if err != nil {
		return nil, err
	}
	if isAny {
		return &step{op: opUnpack, place: place{field: table.Self}}, nil
	}
	return &step{op: opOpen, place: place{field: table.Self}}, nil
}

// messageType returns the message type that as( ) names. others has the other names that as( ) takes at this place,
// which the error may suggest.
func (c *compiler) messageType(name string, at int, others []string) (*wire.Table, *errs.Error) {
	table, err := c.schema.Lookup(name)
	if err == nil {
		return table, nil
	}
	if hint := strs.DidYouMean(name, others); hint != "" && err.Is(errs.ErrName) {
		err.Text = "the schema has no message type " + strs.Brief(name) + hint
	}
	return nil, errorAt(c.text, at, err)
}

// decodeBase64 returns the bytes for a write to as(base64). Like JSON, it takes either alphabet, padded or not.
func decodeBase64(text []byte) ([]byte, error) {
	data, err := json.DecodeBase64(nil, text)
	if err != nil {
		return nil, errs.New(errs.ErrValue, "expected base64, not %s", strs.Brief(string(text)))
	}
	return data, nil
}
