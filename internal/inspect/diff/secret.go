package diff

import (
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// ownType returns what a type is in the second message's own schema, or nil. The type that the
// way to the current place leads to counts first, since a version may have given it another name.
func (d *differ) ownType(of *wire.Table) *wire.Table {
	if of == nil {
		return nil
	}
	before, t := d.table, d.own
	for _, frame := range d.frames {
		if before == of && t != nil {
			return t
		}
		f := frame.new.Field
		before = f.Element().Message
		switch {
		case f.Parent == nil && before != nil:
			t, _ = d.own.Schema.Exact(before.Name())
		case t != nil && t.Field(f.Number) != nil:
			t = t.Field(f.Number).Element().Message
		default:
			t = nil
		}
	}
	if before != of || t == nil {
		t, _ = d.own.Schema.Exact(of.Name())
	}
	return t
}

// isSecret reports whether either message's schema has the field as secret.
func (d *differ) isSecret(f *wire.Field) bool {
	if f.IsSecret() || f.Undeclared || d.own == d.table {
		return f.IsSecret()
	}
	t := d.ownType(f.Parent) // a field that stands for a payload has none
	return t != nil && t.Field(f.Number) != nil && t.Field(f.Number).IsSecret()
}

// conceal keeps out of an error what is secret in either load. It passes nil.
func (d *differ) conceal(err error) error {
	isOwnSecret := func(step errs.Step) bool {
		f, ok := step.Field.(*wire.Field)
		return ok && !f.IsSecret() && d.isSecret(f)
	}
	return d.table.Self.Conceal(err, wire.Depth{Secret: d.inSecret || slices.ContainsFunc(errs.PlaceOf(err), isOwnSecret)})
}

// holdsOwnSecret reports whether the second message's own schema, if that is another, has a
// secret field that is set in what the change shows.
func (d *differ) holdsOwnSecret(c *Change) bool {
	if d.own == d.table {
		return false
	}
	t := d.own
	if len(d.frames) > 0 {
		t = d.ownType(d.frames[len(d.frames)-1].new.Field.Element().Message)
	}
	if t == nil || !t.CanHoldSecret() {
		return false
	}
	hides := func(v *tree.Value) bool {
		if v.Field == nil || v.Shape != tree.Single {
			return v.Field != nil
		}
		_, err := t.Check(v.Bytes(), wire.Top)
		return err != nil || new(tree.Root(t, v.Bytes(), wire.Top)).HasSecret()
	}
	return hides(&c.Old) || hides(&c.New)
}
