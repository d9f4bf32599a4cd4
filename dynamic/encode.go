package dynamic

import (
	"io"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	textformat "github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/option"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// encode writes v to w, or returns it if w is nil.
func encode(w io.Writer, v *tree.Value, format Format, s *option.Settings) ([]byte, error) {
	v, err := toEncode(v, format, s)
	if err != nil {
		return nil, err
	}
	data, err := encodeFormat(w, v, format, s)
	return data, concealed(v, err)
}

// toEncode checks the options, and returns v as they have it written.
func toEncode(v *tree.Value, format Format, s *option.Settings) (*tree.Value, error) {
	if err := s.Only(option.OfEncode, "encoding"); err != nil {
		return nil, err
	}
	if s.Has(option.Redact) || s.Has(option.DiscardUnknown) && format != JSON {
		if err := encoding.CheckNoDigits(v); err != nil {
			return nil, concealed(v, err)
		}
	}
	if s.Has(option.DiscardUnknown|option.Canonical) && format != JSON { // JSON opens every payload
		if err := v.CheckPayloadTypes(); err != nil {
			return nil, concealed(v, err)
		}
	}
	if s.Has(option.Redact) {
		return redacted(v, s.Has(option.DiscardUnknown))
	}
	return v, nil
}

func encodeFormat(w io.Writer, v *tree.Value, format Format, s *option.Settings) ([]byte, error) {
	switch {
	case format == JSON:
		return json.Write(w, v, s.Printing())
	case format == Text:
		return textformat.Write(w, v, s.Printing())
	case format != Binary:
		return nil, errFormat(format)
	case !v.IsMessage():
		return nil, errs.New(ErrValue, "only a message has a binary encoding, and this is of type %s", v.TypeName())
	}
	if isCopy := w == nil && s.Flags == 0 && !v.Edited(); isCopy && encoding.CheckNoneKept(v) == nil && v.Size() <= wire.MaxSize {
		return append([]byte{}, v.Bytes()...), nil
	}
	out := wire.NewBuffer()
	defer out.Release()
	if err := encodeBinary(out, v, s); err != nil {
		return nil, err
	}
	if w == nil {
		return out.Copy(), nil
	}
	_, err := out.WriteTo(w)
	return nil, err
}

func encodeBinary(out *wire.Buffer, v *tree.Value, s *option.Settings) error {
	if !s.Has(option.DiscardUnknown) {
		if err := encoding.CheckNoneKept(v); err != nil {
			return err
		}
	} else {
		v = withoutKept(v) // also from an Any that cannot be opened
	}
	switch {
	case s.Has(option.Canonical):
		c := wire.Canonical{Payloads: true, DiscardUnknown: s.Has(option.DiscardUnknown), Out: *out}
		c.Message(v.Table(), v.Bytes(), v.Depth)
		*out = c.Out
	case s.Has(option.DiscardUnknown):
		out.Add(v.Table().WithoutUnknown(v.Bytes(), v.Depth))
	default:
		v.Encode(out)
	}
	return wire.CheckSize(out.Len())
}
