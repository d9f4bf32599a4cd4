package dynamic

import (
	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/mask"
	"github.com/dynpb/dynpb/internal/option"
	"github.com/dynpb/dynpb/internal/tree"
)

// MergeFrom merges in a message, or anything else that [Builder.SetField] takes for this
// type. A scalar is overwritten, a message is merged, and lists and unknown fields are
// appended to. A map's entry and an Any are replaced whole.
//
// A [Document], a [Literal], a Go map or a struct means what it spells out. A zero in it
// overwrites, though in a struct only behind a pointer, and a Timestamp or a Duration replaces
// the old one. A message cannot tell a zero from no value, and merges as it does in Java.
func (b *Builder) MergeFrom(message any) *Builder {
	return b.write("MergeFrom", func(n *tree.Node) error {
		t, depth := n.Table(), n.Depth()
		if converter.IsMessage(message) {
			data, err := converter.Message(t, depth, message)
			if err == nil {
				n.WriteBytes(tree.Merge, data)
			}
			return err
		}
		spelt, err := converter.Spelt(t, depth, message)
		if err == nil && b.host != nil {
			err = b.host.Fill(mask.Overwritable(t, spelt))
		}
		if err != nil {
			return err
		}
		old := n.Value()
		mask.Apply(n, mask.Overwritten(&old, spelt))
		n.WriteBytes(tree.Merge, t.Regular(spelt, depth))
		return nil
	})
}

// Document returns a value for any write of a [Builder] that takes a message: data, which
// is read as the type of the place that it goes to. It must not change before that write.
//
// It is the way to merge a patch or a layer of configuration, since a decoded message has
// lost the zeros that its document spelt out:
//
//	b.MergeFrom(dynamic.Document(dynamic.JSON, []byte(`{"admin": false}`)))
//
// In a merge, a JSON null is an error, since it could mean to clear the field or to leave it.
// [DiscardUnknown], [SkipReserved], [AllowRounding], [Hex] and [AllowUnresolved] apply.
func Document(format Format, data []byte, options ...Option) any {
	s := option.Sum(options)
	d := coerce.Document{Data: data, JSON: format == JSON, Text: format == Text, ReadOptions: s.Reading()}
	d.Err = s.Only(option.OfDocument, "a Document")
	if format < Binary || format > Text {
		d.Err = errFormat(format)
	}
	return d
}
