package tree

import (
	"encoding/binary"

	"github.com/dynpb/dynpb/internal/wire"
)

// extend is the shortcut for building a small message in the order of its field
// numbers, as most code does. Each new field then belongs at the end, so it is
// appended to the source, and nothing is opened. With more set, v may be further
// elements of the last list. It reports false, having done nothing, otherwise.
func (n *Node) extend(f *wire.Field, v *Value, more bool) bool {
	// The source must stay too small to have an index, which would go stale.
	const most = indexedSize - 4*binary.MaxVarintLen64
	e := n.edits
	switch {
	case e.last == 0 && len(n.src) > 0, n.edited(), v.Node != nil, len(n.src)+len(v.Data) >= most:
		return false
	case f.Number < e.last, f.Number == e.last && (!more || f.Packed || f.IsMap()):
		return false
	case f.Oneof != nil:
		if self := n.value(); self.WhichOneof(f.Oneof) != nil {
			return false
		}
	}
	// What was read from the source before is not touched by appending to it.
	w := wire.Buffer{Inline: n.src}
	if len(n.src) == 0 {
		w.Inline = make([]byte, 0, 64+len(v.Data))
	}
	switch {
	case v.Shape == Whole:
		w.Add(v.Data)
	case f.Repeated:
		list := wire.NewListWriter(&w, f)
		list.Add(v.Bits, v.Data)
		list.Close()
	default:
		writeRecord(&w, f, *v, nil, nil)
	}
	n.src, n.complete, e.last = w.Bytes(), false, f.Number
	return true
}
