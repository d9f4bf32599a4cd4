package dynamic

import (
	"io"
	"slices"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/layout"
	"github.com/dynpb/dynpb/internal/option"
	"github.com/dynpb/dynpb/internal/tree"
)

// KeepLayout lets Decode keep its JSON or text with the message, and with what is built
// from that. Encode in the same format then changes only what was edited: comments,
// order, spacing and spellings stay. What is added makes each choice of style as the
// nearest example before it does, or else as the first after it.
//
// Comments follow their element through insertions and removals. In a list that is set
// as a whole, they go to the element that equals theirs. Where that would be a guess, as
// when some elements have gone and others have come, Encode fails with [ErrValue].
//
// Unknown and reserved names, an enum's unknown name and an Any of an unknown type are no
// error. They stay unread in their message, and any other output fails on them unless it
// is given [DiscardUnknown]. An integer in a Struct keeps digits that its double lacks,
// and then only JSON can hold it.
//
// Encode lays the message out anew if it is given [Canonical], or an option that the
// document goes against anywhere, such as [Pretty] or another [Hex] than Decode had.
func KeepLayout() Option { return flag(option.KeepLayout) }

// encode writes m to w, or returns it if w is nil.
func (m *Message) encode(w io.Writer, format Format, s *option.Settings) ([]byte, error) {
	if err := s.Only(option.OfEncode, "encoding"); err != nil {
		return nil, err
	}
	v := m.value()
	if m.history().Origins == nil || !keepsLayout(s, m.history().Origins.Document, format) {
		return encode(w, v, format, s)
	}
	data := v.Bytes()
	if s.Has(option.DiscardUnknown) {
		var err error
		if data, err = encoding.WithoutUnknown(v.Table(), data, v.Depth); err != nil {
			return nil, concealed(v, err)
		}
	}
	out, err := layout.Splice(m.history().Origins, v.Table(), data, v.Depth, s.Printing())
	switch {
	case err != nil:
		return nil, concealed(v, err)
	case w == nil:
		return out.Bytes(), nil
	}
	_, err = out.WriteTo(w)
	return nil, err
}

// keepsLayout reports whether the document can be what the options ask for.
func keepsLayout(s *option.Settings, d *encoding.Document, format Format) bool {
	switch {
	case s.Has(option.Canonical | option.Redact):
		return false
	case !d.JSON:
		return format == Text && !s.Has(option.EmitUnknown)
	}
	against := s.Has(option.ProtoNames) && d.Style.ProtoNames.Has(false) ||
		s.Has(option.EnumNumbers) && d.Style.EnumNumbers.Has(false) ||
		s.Has(option.Int64Numbers) && d.Style.Int64Numbers.Has(false)
	return format == JSON && !against && !s.Has(option.Pretty|option.EmitDefaults|option.EmitNulls) && slices.Equal(s.Hex, d.Options.Hex)
}

// withoutKept returns the message v without the text that KeepLayout has left unread.
func withoutKept(v *tree.Value) *tree.Value {
	if encoding.CheckNoneKept(v) == nil {
		return v
	}
	return new(tree.Root(v.Table(), encoding.WithoutKept(v.Table(), v.Bytes(), v.Depth), v.Depth))
}
