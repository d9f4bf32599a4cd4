package path

import (
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Set replaces each place that the path names.
func (p *Program) Set(a *tree.Anchor, source Source) error {
	if n, v := p.directly(a, source); n != nil {
		n.Set(p.direct[len(p.direct)-1], v)
		return nil
	}
	if p.rewrite(a, source) {
		return nil
	}
	w, err := p.plan(a, mode{})
	if err != nil {
		return err
	}
	var values reuse
	if err := w.convert(func(t *target) (tree.Value, error) {
		return values.get(source, t.value.Field, t.value.Shape == tree.Whole, t.value.Depth)
	}); err != nil {
		return err
	}
	// Only with .. can one target lie inside another, and the order matter.
	for i := range w.targets {
		if t := &w.targets[i]; p.searches == 0 && t.trail.Up != nil && t.trail.Field.Parent != nil {
			t.acts = !w.edit(t.trail.Up.Up).SetInside(t.trail.Up.Step, t.trail.Step, &t.value)
		}
	}
	w.apply(func(n *tree.Node, run []target) {
		for i := range run {
			if t := &run[i]; t.trail.Field == nil {
				n.Reset(t.value.Data)
			} else {
				n.Set(t.trail.Step, t.value)
			}
		}
	})
	return nil
}

// Clear unsets or removes each place that the path names. For a payload, that
// is the place which holds it.
func (p *Program) Clear(a *tree.Anchor) error {
	w, err := p.plan(a, mode{clearing: true})
	if err != nil {
		return err
	}
	if err := w.convert(func(t *target) (tree.Value, error) {
		if t.trail.Select == tree.Unpack {
			up := t.trail.Up
			if t.trail = (tree.Trail{}); up != nil {
				t.trail = *up
			}
		}
		return tree.Value{}, nil
	}); err != nil {
		return err
	}
	w.apply(func(n *tree.Node, run []target) {
		var indexes []int
		for i := range run {
			switch at := &run[i].trail.Step; {
			case at.Field == nil:
				n.Reset(nil)
			case at.Select == tree.Element:
				indexes = append(indexes, at.Index())
			case at.Select == tree.Entry:
				n.Delete(at.Field, at.Key)
			default:
				n.Clear(at.Field)
			}
		}
		if indexes != nil {
			n.Remove(run[0].trail.Field, indexes)
		}
	})
	return nil
}

// Add appends to each list or map that the path names. The source gives one
// new element, or several as a whole list or map.
func (p *Program) Add(a *tree.Anchor, source Source) error {
	if p.direct != nil && p.direct[len(p.direct)-1].Field.Repeated {
		if n, v := p.directly(a, source); n != nil {
			n.Append(p.direct[len(p.direct)-1].Field, v)
			return nil
		}
	}
	w, err := p.plan(a, mode{})
	if err != nil {
		return err
	}
	var values reuse
	if err := w.convert(func(t *target) (tree.Value, error) {
		if t.value.Shape != tree.Whole {
			return tree.Value{}, notA("list or a map", &t.value)
		}
		return values.get(source, t.value.Field, true, t.value.Depth)
	}); err != nil {
		return err
	}
	w.apply(func(n *tree.Node, run []target) { n.Append(run[0].trail.Field, run[0].value) })
	return nil
}

// SetAt replaces element i of each list that the path names, or with insert
// puts a new element before it.
func (p *Program) SetAt(a *tree.Anchor, i int, insert bool, source Source) error {
	w, err := p.plan(a, mode{})
	if err != nil {
		return err
	}
	var values reuse
	if err := w.convert(func(t *target) (tree.Value, error) {
		f := t.value.Field
		if t.value.Shape != tree.Whole || f.IsMap() {
			return tree.Value{}, notA("list", &t.value)
		}
		if size := t.value.Len(); i < 0 || i > size || i == size && !insert {
			return tree.Value{}, errs.New(errs.ErrNotFound, "the index %d is out of range, since the list has %d elements", i, size)
		}
		return values.get(source, f, false, t.value.Depth.In(f))
	}); err != nil {
		return err
	}
	w.apply(func(n *tree.Node, run []target) {
		if f := run[0].trail.Field; insert {
			n.Insert(f, i, run[0].value)
		} else {
			n.Set(tree.ElementStep(f, i), run[0].value)
		}
	})
	return nil
}

// Child returns an anchor for the one message that the path names, or with add
// for a new last element of the one list that it names.
func (p *Program) Child(a *tree.Anchor, add bool) (*tree.Anchor, error) {
	w, err := p.plan(a, mode{})
	switch {
	case err != nil:
		return nil, err
	case len(w.targets) == 0:
		return nil, errs.PrependPath(errs.New(errs.ErrNotFound, "nothing matches"), p.text)
	case len(w.targets) > 1:
		return nil, errs.PrependPath(errs.New(errs.ErrAmbiguous, "%d places match, and a builder is for one", len(w.targets)), p.text)
	}
	t := &w.targets[0]
	f := t.value.Field
	switch {
	case !add && !t.value.IsMessage():
		err = notA("message", &t.value)
	case add && (t.value.Shape != tree.Whole || f.IsMap() || f.Class != wire.Message):
		err = notA("list of messages", &t.value)
	case add:
		err = t.value.Depth.Below().Err()
	}
	if err != nil {
		return nil, errs.PrependPath(err, t.trail.String())
	}
	p.report.matched(1)
	var few [4]tree.Step
	steps := t.trail.Steps(few[:0])
	if add {
		size := t.value.Len()
		w.edit(t.trail.Up).Insert(f, size, tree.Value{})
		steps[len(steps)-1] = tree.ElementStep(f, size)
	}
	for _, at := range steps {
		a = a.Child(at)
	}
	return a, nil
}

func notA(want string, v *tree.Value) error {
	return errs.New(errs.ErrPath, "expected a %s, but this is of type %s", want, v.TypeName())
}
