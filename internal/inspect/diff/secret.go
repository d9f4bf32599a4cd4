package diff

import (
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// holdsSecret reports whether a secret field is set inside v.
func holdsSecret(v *tree.Value) bool {
	if v.Field == nil || !v.IsMessage() || !v.Table().CanHoldSecret() {
		return false
	}
	for p := range v.Walk {
		if p.Field.IsSecret() {
			return true
		}
		if p.Field.Element().Class != wire.Message {
			p.Skip()
		}
	}
	return false
}

// ownSecrets reports whether the second message's own schema, if that is another, has the
// current place in a secret field, or has such a field set in what the change shows.
func (d *differ) ownSecrets(c *Change) (in, holds bool) {
	t := d.own
	if t == d.table {
		return false, false
	}
	for _, f := range d.frames {
		if t == nil {
			return false, false
		}
		if f.new.Select == tree.Unpack {
			t, _ = t.Schema.Exact(f.new.As.Name())
			continue
		}
		field := t.Field(f.new.Field.Number)
		if field == nil || field.IsSecret() {
			return field != nil, false
		}
		t = field.Element().Message
	}
	if t == nil || !t.CanHoldSecret() {
		return false, false
	}
	hides := func(v *tree.Value) bool {
		if v.Field == nil || v.Shape != tree.Single {
			return v.Field != nil
		}
		_, err := t.Check(v.Bytes(), wire.Top)
		return err != nil || holdsSecret(new(tree.Root(t, v.Bytes(), wire.Top)))
	}
	return false, hides(&c.Old) || hides(&c.New)
}
