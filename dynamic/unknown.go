package dynamic

import (
	"bytes"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// SetUnknownFields replaces the unknown fields with a copy of data, which is in
// binary format. Nil removes them. A field that the type knows is an error.
func (b *Builder) SetUnknownFields(data []byte) *Builder {
	return b.write("SetUnknownFields", func(n *tree.Node) error { return addUnknown(n, data, true) })
}

// MergeUnknownFields is [Builder.SetUnknownFields] that keeps the unknown fields
// which the message has.
func (b *Builder) MergeUnknownFields(data []byte) *Builder {
	return b.write("MergeUnknownFields", func(n *tree.Node) error { return addUnknown(n, data, false) })
}

func addUnknown(n *tree.Node, data []byte, replace bool) error {
	t := n.Table()
	if _, err := t.Check(data, n.Depth()); err != nil {
		return err
	}
	for r := range wire.Records(data) {
		if f := t.FieldOf(data, r); f != nil {
			err := errs.New(ErrValue, "field %d is not unknown, since it is %s. Use MergeBytes", f.Number, f.Name)
			err.Offset = r.Start
			return err
		}
	}
	if replace {
		n.WriteBytes(tree.ClearUnknown, nil)
	}
	n.WriteBytes(tree.MergeBytes, bytes.Clone(data))
	return nil
}

// DiscardUnknownFields removes the unknown fields at every depth, also inside an Any of a known
// type, and the names that [KeepLayout] has kept unread. All other bytes stay as they are.
func (b *Builder) DiscardUnknownFields() *Builder {
	if b != nil && b.host != nil && b.host.IsPlain() {
		return b
	}
	return b.write("DiscardUnknownFields", func(n *tree.Node) error {
		if b.host != nil {
			if err := b.host.Fill(nil); err != nil {
				return err
			}
		}
		return n.DiscardUnknown(encoding.OnlyDigits)
	})
}
