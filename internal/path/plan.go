package path

import (
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// A write is all or nothing because it has three stages, of which only the last
// changes anything, and that one cannot fail: find the places, convert the new
// value for each, and apply.

// Source converts the new value for a place: a whole list or map of the field
// f, or else one value. The depth is that which a tree.Value there would have.
type Source func(f *wire.Field, whole bool, depth wire.Depth) (tree.Value, error)

// target is a place to write.
type target struct {
	trail tree.Trail
	// value is what the place holds, and after conversion what it will hold.
	value tree.Value
	// matched is set if the place counts as a match, and acts if writing to it
	// changes anything.
	matched, acts bool
}

// target adds the current place.
func (r *runner) target(v *tree.Value, matched, acts bool) {
	if len(r.targets) == cap(r.targets) {
		// Doubling copies less than append's own steps would.
		r.targets = slices.Grow(r.targets, len(r.targets))
	}
	r.targets = append(r.targets, target{r.trail(), *v, matched, acts})
}

// plan is the places that one write goes to.
type plan struct {
	program  *Program
	anchor   *tree.Anchor
	targets  []target
	shadowed []shadowedRecord
}

func (p *Program) plan(a *tree.Anchor, m mode) (plan, error) {
	v, err := a.Value()
	if err != nil {
		return plan{}, err
	}
	m.writing = true
	r := p.runner(&v, m)
	defer r.release()
	err = r.run(p.first, v, true)
	return plan{p, a, r.targets, r.shadowed}, err
}

// convert gives each target its new value. The write can then no longer fail.
func (w *plan) convert(convert func(t *target) (tree.Value, error)) error {
	matched := 0
	for i := range w.targets {
		t := &w.targets[i]
		value, err := convert(t)
		if err != nil {
			return errs.PrependPath(err, t.trail.String())
		}
		t.value = value
		if t.matched {
			matched++
		}
	}
	w.program.report.matched(matched)
	return nil
}

// reuse converts only once for a run of places that are alike.
type reuse struct {
	field *wire.Field
	whole bool
	depth wire.Depth
	value tree.Value
}

func (r *reuse) get(source Source, f *wire.Field, whole bool, depth wire.Depth) (v tree.Value, err error) {
	if r.field != f || r.whole != whole || r.depth != depth {
		r.field, r.whole, r.depth = f, whole, depth
		r.value, err = source(f, whole, depth)
	}
	return r.value, err
}

// apply calls write with each run of targets that lie in one field, and with
// the message that has the field.
func (w *plan) apply(write func(n *tree.Node, run []target)) {
	for i := range w.shadowed {
		record := &w.shadowed[i]
		w.edit(&record.trail).Drop(record.field, record.start)
	}
	targets := slices.DeleteFunc(w.targets, func(t target) bool { return !t.acts })
	for i := range targets {
		// A string inside bytes is written as those bytes.
		if t := &targets[i].trail; t.Field != nil && t.Field.Parent == nil {
			*t = *t.Up
		}
	}
	if w.program.searches > 0 {
		// One match may lie inside another, and has to be written first.
		slices.SortStableFunc(targets, func(a, b target) int { return b.trail.Len() - a.trail.Len() })
	}
	for len(targets) > 0 {
		first, size := &targets[0].trail, 1
		for size < len(targets) && targets[size].trail.Up == first.Up && targets[size].trail.Field == first.Field {
			size++
		}
		write(w.edit(first.Up), targets[:size])
		targets = targets[size:]
	}
}

// edit returns the message at a trail, for writing.
func (w *plan) edit(t *tree.Trail) *tree.Node {
	if t == nil || t.Field == nil {
		return w.anchor.Edit()
	}
	return w.edit(t.Up).Edit(t.Step)
}

// directly prepares a write through a direct path, which has no place to find.
// It returns the message that has the last field, or nil if the path is another
// kind or anything is amiss. The general way then gives the error.
func (p *Program) directly(a *tree.Anchor, source Source) (*tree.Node, tree.Value) {
	if p.direct == nil || p.report != nil && slices.ContainsFunc(p.direct, inOneof) {
		return nil, tree.Value{}
	}
	last := len(p.direct) - 1
	f, depth := p.direct[last].Field, a.Depth
	if _, err := a.Value(); err != nil || int(depth.Level)+len(p.direct) > int(depth.Limit) {
		return nil, tree.Value{}
	}
	if depth.Level += int16(last); !f.Repeated {
		depth = depth.In(f)
	}
	v, err := source(f, f.Repeated, depth)
	if err != nil {
		return nil, v
	}
	p.report.matched(1)
	n := a.Edit()
	for _, at := range p.direct[:last] {
		n = n.Edit(at)
	}
	return n, v
}

func inOneof(at tree.Step) bool { return at.Field.Oneof != nil }
