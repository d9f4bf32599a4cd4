package dynamic

import (
	"errors"

	"github.com/dynpb/dynpb/internal/convert"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/option"
	"github.com/dynpb/dynpb/internal/tree"
)

// Convert returns a message of another type or version as one of this type. It matches fields and
// the values of enums by name, as a trip through JSON does, so their numbers do not matter. A field
// that is unset stays unset, but the zero of a field without presence is a value, and is written if the
// new field's default is another. The payload of an Any is converted too, or kept as it is if both loads lack its type.
//
// Nothing is lost without an error, which has the path in m:
//
//   - a value that does not fit its new field is [ErrValue], and so is a number that a float would
//     round, unless [AllowRounding] is given;
//   - a field or an enum's value that this type lacks is [ErrUnknownField], unless [Rename] gives
//     it a place or drops it, or [DiscardUnknown] drops them all;
//   - so is an unknown field, unless the new message has the same name and leaves its number free;
//   - a payload whose type only one load has is [ErrUnresolved], unless [AllowUnresolved] keeps its bytes;
//   - a required field that is left unset is [ErrRequired], unless [AllowPartial] is given.
//
// Unlike JSON, it keeps the contents of a string that becomes bytes, or of bytes that become a
// string, it keeps every digit of a whole number in a float, and it converts between a singular field and a list of one element.
//
// The work of matching two types is done once, and remembered.
func (t *Type) Convert(m *Message, options ...Option) (*Message, error) {
	converted, err := t.convert(m, options)
	return converted, failed("Convert", err)
}

func (t *Type) convert(m *Message, options []Option) (*Message, error) {
	v, s := m.value(), option.Sum(options)
	if t.table() == nil {
		return nil, errNil("Type")
	}
	if v == nil {
		return nil, errNil("Message")
	}
	if err := s.Only(option.OfConvert, "converting"); err != nil {
		return nil, err
	}
	c, err := convert.New(v.Table(), t.table(), s.Renames)
	if err != nil {
		return nil, err
	}
	data, err := c.Convert(v.Bytes(), v.Depth, convert.Options{
		DiscardUnknown: s.Has(option.DiscardUnknown), AllowRounding: s.Has(option.AllowRounding), AllowUnresolved: s.Has(option.AllowUnresolved),
	})
	if errors.Is(err, ErrValue) || errors.Is(err, ErrUnknownField) { // the converter words these for a secret itself
		return nil, errs.Masked(err)
	}
	if err != nil {
		return nil, concealed(v, err)
	}
	converted := messageOf(tree.Root(t.table(), data, v.Depth))
	if !s.Has(option.AllowPartial) {
		whole := *converted.value()
		whole.Depth.Secret = whole.Depth.Secret || v.Table().CanHoldSecret() // the new type may not know which keys are secret
		if err := whole.RequiredError(); err != nil {
			return nil, err
		}
	}
	return converted, nil
}

// Rename makes [Type.Convert] give a field, or a value of an enum, another name. If that name is "",
// the field or the value is dropped.
//
// old is a path of names such as "items.sku", or else the end of a full name such as "Item.sku" or
// "Color.RED". The rename holds wherever that field's message or that enum occurs. For the payload of an
// Any, old must name the type. A rename that applies nowhere is [ErrName].
func Rename(old, name string) Option { return Option(option.New(option.Rename, 0, old, name)) }
