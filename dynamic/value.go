package dynamic

import (
	"io"
	"iter"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/option"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Value is an immutable value read from a message: a scalar, a message, a list
// or a map. [As] gives it as a Go type, and a builder takes it as it is.
type Value valueContent

type valueContent = opaque.Value

// valueOf freezes v.
func valueOf(v *tree.Value) Value {
	v.Freeze()
	return packedValue(v.Pack())
}

func packedValue(p tree.Packed) Value { return Value(opaque.ValueOf(p)) }

func (v Value) content() tree.Packed { return opaque.Value(v).Content() }

// open returns a copy of the content.
func (v Value) open() tree.Value { return v.content().Value() }

// IsValid is false for the zero Value, which stands for no value at all.
func (v Value) IsValid() bool { return v.content().Field != nil }

// Descriptor returns the field that the value is of. For a map's key or value
// that is the field of the entry. It is nil for a message that no field holds,
// such as a payload, and for an index.
func (v Value) Descriptor() protoreflect.FieldDescriptor {
	if f := v.content().Field; f != nil {
		return f.Desc
	}
	return nil
}

// Kind returns the kind of the value, or of a list's elements or a map's values.
func (v Value) Kind() protoreflect.Kind {
	if f := v.content().Field; f != nil {
		return f.Element().Kind
	}
	return 0
}

// IsList reports whether the value is a whole list.
func (v Value) IsList() bool { return v.content().Shape() != tree.Single && !v.content().Field.IsMap() }

// IsMap reports whether the value is a whole map.
func (v Value) IsMap() bool { return v.content().Shape() != tree.Single && v.content().Field.IsMap() }

// Len returns the number of elements of a list or a map, or of bytes in a string
// or bytes. For anything else it is 0.
func (v Value) Len() int {
	x := v.open()
	n, _ := x.Length()
	return n
}

var indexField = wire.Scalar(protoreflect.Int64Kind)

func indexValue(i int) Value { return packedValue(tree.Packed{Field: indexField}.With(uint64(i), nil)) }

// All yields the indexes and elements of a list, or the keys and values of a
// map in key order. For anything else it yields nothing.
func (v Value) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		var x tree.Value
		switch v.content().Into(&x); {
		case x.Shape == tree.Single:
		case x.Field.IsMap():
			x.Entries(func(key wire.Key, value tree.Value) bool {
				keyValue := tree.KeyValue(x.Field.Key, key)
				keyValue.Depth = value.Depth // which says whether it is secret
				return yield(valueOf(&keyValue), valueOf(&value))
			})
		case x.Shape == tree.Whole && !x.Edited():
			c := x.Field.Elements(x.Records(x.Field))
			element := (&tree.Value{Field: x.Field, Depth: x.Depth.In(x.Field)}).Pack()
			for i := 0; c.Next() && yield(indexValue(i), packedValue(element.With(c.Bits, c.Data))); {
				i++
			}
		default:
			x.Elements(func(i int, element tree.Value) bool { return yield(indexValue(i), valueOf(&element)) })
		}
	}
}

// Encode is [Message.Encode] for any value, though only a message has a binary
// form. In JSON, a 64-bit integer that is not inside a message is a bare, exact
// number. In text, a whole list or map is written as that field alone.
func (v Value) Encode(format Format, options ...Option) ([]byte, error) {
	if !v.IsValid() {
		return nil, failed("Encode", errNil("Value"))
	}
	s := option.Sum(options)
	data, err := encode(nil, new(v.open()), format, &s)
	return data, failed("Encode", err)
}

// EncodeTo is [Value.Encode] that writes as it goes, like [Message.EncodeTo].
func (v Value) EncodeTo(w io.Writer, format Format, options ...Option) error {
	if !v.IsValid() || errs.IsNil(w) {
		return failed("EncodeTo", errNil("Value or the Writer"))
	}
	s := option.Sum(options)
	_, err := encode(w, new(v.open()), format, &s)
	return failed("EncodeTo", err)
}

// MarshalJSON is Encode as [JSON] with no options, and gives null for the zero
// Value. It implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	if !v.IsValid() {
		return []byte("null"), nil
	}
	return v.Encode(JSON)
}

// String returns the value in text format, so a string is in quotes. It masks what
// [Message.String] does, and all of a value that was read from inside a secret field.
func (v Value) String() string {
	if !v.IsValid() {
		return "<nil>"
	}
	return describe(new(v.open()))
}
