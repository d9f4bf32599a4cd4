package tree

import "github.com/dynpb/dynpb/internal/wire"

// DiscardUnknown removes the unknown fields of the message n and of all inside it. It passes over an
// Any that cannot be opened, and over a message for whose bytes spares is true.
func (n *Node) DiscardUnknown(spares func(*wire.Table, []byte) bool) error {
	var (
		r    Rewrite
		news News
	)
	d, v := n.Draft(), n.Value()
	if err := v.CheckPayloadTypes(); err != nil {
		return err
	}
	r.Begin(n, false)
	for p := range v.Messages {
		if p.hasStrays() || p.Layout().Unknown && !spares(p.Table(), p.Data) {
			news.Add(d, n, p.Steps, &Edit{Verb: DropUnknown})
			for i := range p.Steps {
				r.Enter(i, &p.Steps[i], false)
			}
			if r.Write(len(p.Steps), &Edit{Verb: DropUnknown}, false) != nil {
				break
			}
		}
	}
	news.Commit(d)
	return r.Commit()
}

// StripUnknown is wire.Table.StripUnknown, but fails where it would pass over a payload whose type has failed to load.
func StripUnknown(t *wire.Table, data []byte, depth wire.Depth) ([]byte, error) {
	if err := new(Root(t, data, depth)).CheckPayloadTypes(); err != nil {
		return nil, err
	}
	return t.StripUnknown(data, depth), nil
}

// hasStrays reports whether an entry of one of the message's maps has unknown fields.
func (p *Place) hasStrays() bool {
	runs := p.Layout().Runs
	for i := range runs {
		if runs[i].Field.IsMap() && runs[i].Elements(p.Data).Stray() != nil {
			return true
		}
	}
	return false
}

// dropUnknown removes the message's own unknown fields, with those in the entries of its maps.
func (n *Node) dropUnknown() {
	n.clearUnknown()
	for _, f := range n.table.Maps {
		self := n.Value()
		if whole, _ := self.Get(f); whole.Stray() != nil {
			n.openHolder(f).needMore().dropsStrays = true
		}
	}
}
