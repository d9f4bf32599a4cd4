package tree

import (
	"slices"
	"strings"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// walker visits a message and those inside it, outermost first.
type walker struct {
	steps []Step
	// incomplete leaves out the messages that are known to lack no required field.
	incomplete bool
	// visit returns false to stop.
	visit func(*Value) bool
}

func (w *walker) walk(v *Value) bool {
	if w.incomplete && v.isComplete() {
		return true
	}
	if !w.visit(v) {
		return false
	}
	for value := range v.Fields {
		if t := value.Field.Element().Message; t == nil || w.incomplete && !t.HasRequired {
			continue
		}
		if w.incomplete && v.Node != nil && v.Node.complete && v.Node.cell(value.Field) == nil {
			continue
		}
		for step, inner := range value.Items {
			if !w.below(step, &inner) {
				return false
			}
		}
	}
	return true
}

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
	case c.node != nil:
		return c.node.itemsAreComplete(f)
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

func (w *walker) below(step Step, v *Value) bool {
	w.steps = append(w.steps, step)
	more := w.walk(v)
	w.steps = w.steps[:len(w.steps)-1]
	return more
}

// MissingRequired is Missing with the steps written as a path.
func (v *Value) MissingRequired(yield func(string) bool) {
	v.Missing(func(steps []Step) bool { return yield(PathOf(steps)) })
}

// Missing yields the way to each required field that is not set in the message v.
// It does not look inside an Any.
func (v *Value) Missing(yield func([]Step) bool) {
	if !v.Table().HasRequired {
		return
	}
	w := walker{incomplete: true}
	w.visit = func(m *Value) bool {
		for _, f := range m.Table().Fields {
			if !f.Required {
				continue
			}
			if _, set := m.Get(f); !set && !yield(append(slices.Clip(w.steps), Step{Field: f})) {
				return false
			}
		}
		return true
	}
	w.walk(v)
}

// Finding is a message whose content the schema does not fully explain.
type Finding struct {
	// Steps leads to the message. The slice is reused.
	Steps []Step
	Table *wire.Table
	// Unknown is the message's unknown fields, if Err is nil.
	Unknown []byte
	// Err says why an Any cannot be opened, and has the full path. URL is what
	// that Any claims to hold.
	Err error
	URL string
}

// Audit yields each message in v that has unknown fields, and each Any that
// cannot be opened. It looks inside those that can.
func (v *Value) Audit(yield func(Finding) bool) {
	var w walker
	w.visit = func(m *Value) bool {
		if unknown := m.Unknown(); len(unknown) > 0 && !yield(Finding{Steps: w.steps, Table: m.Table(), Unknown: unknown}) {
			return false
		}
		if m.Table().WellKnown != wire.Any {
			return w.strays(m, yield)
		}
		inner, err := m.Unpack()
		if err != nil {
			url, _ := m.Any()
			return yield(Finding{Steps: w.steps, Table: m.Table(), Err: errs.PrependPath(err, PathOf(w.steps)), URL: url})
		}
		return inner.Field == nil || w.below(UnpackStep(m.Table(), inner.Table()), &inner)
	}
	w.walk(v)
}

// strays yields, for each map of m, the first entry that has unknown fields.
func (w *walker) strays(m *Value, yield func(Finding) bool) bool {
	for _, f := range m.Table().Fields {
		if !f.IsMap() {
			continue
		}
		whole, _ := m.Get(f)
		if entry := whole.Stray(); entry != nil {
			steps := append(slices.Clip(w.steps), EntryStep(f, f.ReadKey(entry)))
			if !yield(Finding{Steps: steps, Table: f.Message, Unknown: f.Message.AppendUnknown(nil, entry)}) {
				return false
			}
		}
	}
	return true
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
	for path := range v.MissingRequired {
		if len(paths) == most {
			paths = append(paths, "and more")
			break
		}
		paths = append(paths, path)
	}
	if paths == nil {
		return nil
	}
	return errs.New(errs.ErrRequired, "%s lacks required fields: %s", v.Table().Name(), strings.Join(paths, ", "))
}
