package tree

import (
	"slices"
	"strings"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// isComplete reports whether the message lacks no required field. It may be false though that is
// so. It looks only at what has been written, and checks bytes, which is quicker than to walk them.
func (v *Value) isComplete() bool {
	if v.Node != nil {
		return v.Node.isComplete()
	}
	return isComplete(v.Table(), v.Data)
}

func isComplete(t *wire.Table, data []byte) bool {
	complete, _ := t.Check(data, wire.Depth{Limit: wire.MaxDepth})
	return complete
}

func (n *Node) isComplete() bool {
	switch {
	case !n.table.HasRequired:
		return true
	case n.holds != 0:
		return n.itemsAreComplete(n.Field())
	case !n.edited():
		return n.complete || isComplete(n.table, n.src)
	case !n.complete && len(n.src) > 0 && !isComplete(n.table, n.src):
		return false
	}
	required := 0
	for i := range n.cells {
		c, f := &n.cells[i], n.field(&n.cells[i])
		if f.Required && !c.set || !c.isComplete(f) {
			return false
		}
		if f.Required {
			required++
		}
	}
	return len(n.src) > 0 || required == n.table.RequiredFields
}

// isComplete is about the value of the field f that the cell has.
func (c *cell) isComplete(f *wire.Field) bool {
	switch {
	case !c.set || f.Message == nil || !f.Message.HasRequired:
		return true
	case !f.Repeated:
		v := c.value(f)
		return v.isComplete()
	case c.node() != nil:
		return c.node().itemsAreComplete(f)
	}
	return recordsAreComplete(f, c.data())
}

// itemsAreComplete is about the list or map f, of which n is the holder or has the records.
func (n *Node) itemsAreComplete(f *wire.Field) bool {
	element := f.Element()
	if element.Message == nil || !element.Message.HasRequired {
		return true
	}
	for i := range n.cells {
		isKey := f.IsMap() && i%2 == 0
		if v := n.cells[i].value(element); n.cells[i].set && !isKey && !v.isComplete() {
			return false
		}
	}
	return n.complete || recordsAreComplete(f, n.src)
}

func recordsAreComplete(f *wire.Field, records []byte) bool {
	c := f.Elements(records)
	for c.Next() {
		if !isComplete(f.Message, c.Data) {
			return false
		}
	}
	return true
}

// MissingRequired is Missing with the steps written as a path.
func (v *Value) MissingRequired(yield func(string) bool) {
	v.Missing(func(steps []Step) bool { return yield(PathOf(steps)) })
}

// Missing yields the way to each required field that is not set in the message v.
// It does not look inside an Any.
func (v *Value) Missing(yield func([]Step) bool) {
	if !v.Table().HasRequired || v.isComplete() {
		return
	}
	for p := range v.Walk {
		t := p.Field.Element().Message
		if t == nil || !t.HasRequired {
			p.Skip()
			continue
		}
		if p.Shape == Whole {
			continue
		}
		for _, f := range t.Fields {
			if f.Required && p.Layout().Run(f).Field == nil && !yield(append(slices.Clip(p.Steps), Step{Field: f})) {
				return
			}
		}
	}
}

// RequiredError returns an error that lists the first missing required fields,
// or nil if there are none.
func (v *Value) RequiredError() error {
	if !v.Table().HasRequired || v.isComplete() {
		return nil
	}
	return requiredError(*v)
}

// requiredError takes a copy, so that only this path moves the value to the heap.
func requiredError(v Value) error {
	const most = 20
	var paths []string
	for steps := range v.Missing {
		if len(paths) == most {
			paths = append(paths, "and more")
			break
		}
		place, _ := PlaceOf(steps).Masked(v.Depth.Secret)
		paths = append(paths, place.String())
	}
	if paths == nil {
		return nil
	}
	return errs.New(errs.ErrRequired, "%s lacks required fields: %s", v.Table().Name(), strings.Join(paths, ", "))
}
