package dynamic

import (
	"bytes"
	"io"
	"slices"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/layout"
	"github.com/dynpb/dynpb/internal/tree"
)

// KeepLayout lets Decode keep its JSON or text with the message, and with what is built
// from that. Encode in the same format then changes only what was edited: comments,
// order, spacing and spellings stay, and what is added follows its neighbours.
//
// Unknown and reserved names, and an Any of an unknown type, are no error. They are
// unknown fields of the message, which no other output can hold.
//
// Encode lays the message out anew if it is given [Canonical], or an option that the
// document goes against, such as [Pretty] or another [Hex] than Decode had.
func KeepLayout() Option { return Option{flag: keepLayout} }

// WrittenWith reports whether most of the JSON that [KeepLayout] has kept is written as under
// an option, so that other messages can be written alike. The option is [ProtoNames],
// [EnumNumbers] or [Int64Numbers]. ok is false if nothing in the document tells.
func (m *Message) WrittenWith(option Option) (with, ok bool) {
	if m.value() == nil || m.origins == nil {
		return false, false
	}
	tally := styleTally(m.origins.Document, option.flag)
	return tally > 0, tally != 0
}

// styleTally is positive if most of a document is written as under the option, and negative if not.
func styleTally(d *encoding.Document, option flag) encoding.Tally {
	switch option {
	case protoNames:
		return d.Style.ProtoNames
	case enumNumbers:
		return d.Style.EnumNumbers
	case int64Numbers:
		return d.Style.Int64Numbers
	default:
		return 0
	}
}

// encode writes m to w, or returns it if w is nil.
func (m *Message) encode(w io.Writer, format Format, s *settings) ([]byte, error) {
	v := m.value()
	if m.origins == nil || !s.keepsLayout(m.origins.Document, format) {
		return encode(w, v, format, s)
	}
	data := v.Bytes()
	if s.has(discardUnknown) {
		data = encoding.WithoutUnknown(v.Table(), data, v.Depth)
	}
	out, err := layout.Splice(m.origins, v.Table(), data, v.Depth, s.printing())
	switch {
	case err != nil:
		return nil, concealed(v, err)
	case w == nil:
		return bytes.Clone(out), nil
	}
	_, err = w.Write(out)
	return nil, err
}

// keepsLayout reports whether the document can be what the options ask for.
func (s *settings) keepsLayout(d *encoding.Document, format Format) bool {
	switch {
	case s.has(canonical | redact):
		return false
	case !d.JSON:
		return format == Text && !s.has(emitUnknown)
	}
	against := slices.ContainsFunc([]flag{protoNames, enumNumbers, int64Numbers}, func(option flag) bool {
		return s.has(option) && styleTally(d, option) < 0
	})
	return format == JSON && !against && !s.has(pretty|emitDefaults) && slices.Equal(s.hex, d.Options.Hex)
}

// withoutKept returns the message v without the text that KeepLayout has left unread.
func withoutKept(v *tree.Value) *tree.Value {
	if encoding.CheckNoneKept(v) == nil {
		return v
	}
	return new(tree.Root(v.Table(), encoding.WithoutKept(v.Table(), v.Bytes(), v.Depth), v.Depth))
}
