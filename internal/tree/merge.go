package tree

import "github.com/dynpb/dynpb/internal/wire"

// mergeSet merges the set fields of the checked message src. Unlike MergeBytes it
// lets no explicit zero or shadowed record overwrite, and replaces an Any whole.
func (n *Node) mergeSet(src []byte) {
	if n.touch(); !n.IsEmpty() {
		var regular wire.Canonical
		regular.Message(n.table, src, wire.Top)
		src = regular.Out.Bytes()
	}
	n.merge(src, true)
}

// IsEmpty reports whether the message has no source and has not been written.
func (n *Node) IsEmpty() bool { return len(n.src) == 0 && !n.edited() }

// merge changes the message as if src followed its encoding. It writes field by field, so that
// child builders stay attached.
func (n *Node) merge(src []byte, replaceAny bool) {
	n.touch()
	if n.IsEmpty() || replaceAny && n.table.WellKnown == wire.Any && len(src) > 0 {
		n.Reset(src)
		return
	}
	for r := range wire.Records(src) {
		switch f := n.table.FieldOf(src, r); {
		case f == nil:
		case f.Repeated:
			n.appendRecords(f, src[r.Start:r.End])
		case f.Class == wire.Message && (!replaceAny || f.Message.WellKnown != wire.Any):
			n.open(&Step{Field: f}).merge(src[r.Body:r.Stop], replaceAny)
		default:
			bits, data := f.ReadValue(src, r.Value)
			n.put(f, &Value{Bits: bits, Data: data}, false)
		}
	}
	n.addUnknown(n.table.AppendUnknown(nil, src))
}
