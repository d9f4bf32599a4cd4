package tree

// Shrink encodes a message anew if most of the source that it keeps alive is no
// longer part of it, as after a large field was cleared.
func (v *Value) Shrink() {
	const minHeld, factor = 4096, 4
	if !v.Edited() {
		return
	}
	held := 0
	if size := v.Node.estimate(&held); held >= minHeld && size <= held/factor {
		*v = Value{Field: v.Field, Data: v.Bytes(), Depth: v.Depth}
	}
}

// estimate returns about the size of n's encoding, and raises held to the size of the
// largest source in it. It takes time only for the large messages that were edited.
func (n *Node) estimate(held *int) int {
	size := len(n.src)
	*held = max(*held, size)
	if !n.edited() {
		return size
	}
	if n.edits.unknownReplaced && size >= indexedSize {
		size -= len(n.table.AppendUnknown(nil, n.src))
	}
	written := func(v Value) {
		if src := v.source(); v.Node == nil || len(src) < indexedSize {
			size += len(src)
		} else {
			size += v.Node.estimate(held)
		}
	}
	// More written elements than this count as all that they have replaced.
	const few = 64
	for i := range n.edits.slots {
		switch s := &n.edits.slots[i]; {
		case s.list != nil && s.list.stored.Len() <= few:
			size -= s.list.shed
			for cell := range s.list.stored.Len() {
				written(s.list.load(s.field, int32(cell)))
			}
		case s.entries != nil && s.entries.stored.Len() <= few:
			size -= s.entries.shed
			for _, key := range s.entries.keys(s.field) {
				value, _ := s.entries.load(s.field, key)
				written(value)
			}
		case s.list == nil && s.entries == nil:
			size -= int(s.end - s.start)
			if s.set {
				written(n.kept(s))
			} else if s.holder != nil {
				size += s.holder.estimate(held)
			}
		}
	}
	return size
}
