package tree

import "github.com/dynpb/dynpb/internal/wire"

// DiscardUnknown removes the unknown fields of the message n and of all inside it. It passes over an
// Any that cannot be opened, and over a message for whose bytes spares is true.
func (n *Node) DiscardUnknown(spares func(*wire.Table, []byte) bool) error {
	var (
		r    Rewrite
		w    walker
		news News
	)
	d, v := n.Draft(), n.Value()
	r.Begin(n, false, false)
	w.visit = func(m *Value) bool {
		if hidden := m.Hidden(); hidden.Strays || hidden.Unknown && !spares(m.Table(), m.Bytes()) {
			news.Add(d, n, w.steps, &Edit{Verb: DropUnknown})
			for i := range w.steps {
				r.Enter(i, &w.steps[i], false)
			}
			if r.Write(len(w.steps), &Edit{Verb: DropUnknown}, false) != nil {
				return false
			}
		}
		if m.Table().WellKnown != wire.Any {
			return true
		}
		if inner, err := m.Unpack(); err == nil && inner.Field != nil {
			return w.below(UnpackStep(m.Table(), inner.Table()), &inner)
		}
		return true
	}
	w.walk(&v)
	news.Commit(d)
	return r.Commit()
}

// dropUnknown removes the message's own unknown fields, with those in the entries of its maps.
func (n *Node) dropUnknown() {
	n.clearUnknown()
	for _, f := range n.table.Fields {
		self := n.Value()
		if f.IsMap() {
			if whole, _ := self.Get(f); whole.Stray() != nil {
				n.openHolder(n.touch(), f).needMore().dropsStrays = true
			}
		}
	}
}
