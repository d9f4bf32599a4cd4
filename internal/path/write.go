package path

import (
	"slices"

	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
)

// Set gives a value to each place that the path names.
func (p *Program) Set(a *tree.Anchor, c *coerce.Converter, value any) error {
	if last, depth := p.lastStep(a); last != nil {
		v, err := convert(c, placeOf(last), depth, value)
		if err == nil && (!a.IsFollowed() || !(&tree.Edit{At: *last}).Concerns()) {
			p.report.matched(1)
			a.Edit().SetAlong(p.direct, &v)
			return nil
		}
	}
	_, err := p.write(a, request{verb: verbSet, converter: c, value: value})
	return err
}

// Clear unsets or removes each place that the path names. For a payload, that
// is the place which holds it.
func (p *Program) Clear(a *tree.Anchor) error {
	_, err := p.write(a, request{verb: verbClear})
	return err
}

// Add appends values to each list or map that the path names.
func (p *Program) Add(a *tree.Anchor, c *coerce.Converter, values []any) error {
	if last, depth := p.lastStep(a); last != nil && last.Select == tree.Field && last.Field.Repeated {
		if v, err := c.Elements(last.Field, depth, values); err == nil {
			p.report.matched(1)
			a.Edit().EditAlong(p.direct[:len(p.direct)-1]).Append(last.Field, v)
			return nil
		}
	}
	_, err := p.write(a, request{verb: verbAdd, converter: c, values: slices.Clone(values)})
	return err
}

// SetAt replaces element i of each list that the path names.
func (p *Program) SetAt(a *tree.Anchor, i int, c *coerce.Converter, value any) error {
	_, err := p.write(a, request{verb: verbSetAt, index: i, converter: c, value: value})
	return err
}

// Insert puts a new element before element i of each list that the path names.
func (p *Program) Insert(a *tree.Anchor, i int, c *coerce.Converter, value any) error {
	_, err := p.write(a, request{verb: verbInsert, index: i, converter: c, value: value})
	return err
}

// Outcome is what an Updater may return in place of a value.
type Outcome uint8

// The outcomes.
const (
	Keep Outcome = iota + 1
	Remove
)

// Updater returns the new value for a match, or an Outcome. Its error is passed on as it is.
type Updater func(*Match) (any, error)

// Update asks about each match, and makes all the changes at once.
func (p *Program) Update(a *tree.Anchor, c *coerce.Converter, update Updater) error {
	_, err := p.write(a, request{verb: verbUpdate, converter: c, update: update})
	return err
}

// Child returns an anchor for the one message that the path names, or with add for a new
// last element of the one list that it names. That is a itself, or else the zero anchor child.
func (p *Program) Child(a, child *tree.Anchor, add bool) (*tree.Anchor, error) {
	way := p.direct
	if last, depth := p.lastStep(a); last != nil && holdsChild(last, add) && depth.Level < depth.Limit {
		p.report.matched(1)
	} else if found, err := p.findChild(a, add); err == nil {
		way = found
	} else {
		return nil, err
	}
	if len(way) == 0 {
		return a, nil
	}
	for _, at := range way[:len(way)-1] {
		between := new(tree.Anchor)
		a.Child(between, at)
		a = between
	}
	if last := way[len(way)-1]; add {
		a.AddChild(child, last.Field)
	} else {
		a.Child(child, last)
	}
	return child, nil
}

// holdsChild reports whether a step of a direct path is to a message, or with add to a list of them.
func holdsChild(at *tree.Step, add bool) bool {
	if add {
		return at.Select == tree.Field && at.Field.IsList() && at.Field.Message != nil
	}
	return at.Table() != nil && (at.Select != tree.Field || !at.Field.Repeated)
}

// findChild returns the way to the place for Child.
func (p *Program) findChild(a *tree.Anchor, add bool) ([]tree.Step, error) {
	found, err := p.write(a, request{verb: verbFind})
	switch {
	case err != nil:
		return nil, err
	case found.count == 0:
		return nil, errs.PrependPath(errs.New(errs.ErrNotFound, "nothing matches"), p.String())
	case found.count > 1:
		return nil, errs.PrependPath(errs.New(errs.ErrAmbiguous, "%d places match, and a builder is for one", found.count), p.String())
	}
	v, way := &found.first, found.trail.Steps(nil)
	switch {
	case !add && !v.IsMessage():
		err = notA("message", v)
	case add && (v.Shape != tree.Whole || !holdsChild(&found.trail.Step, add)):
		err = notA("list of messages", v)
	case slices.ContainsFunc(way, isUndeclared):
		err = errs.New(errs.ErrPath, "a field that no schema declares has no builder. Write through its path")
	case add:
		err = v.Depth.Below().Err()
	}
	return way, errs.PrependPath(err, found.trail.String())
}

func isUndeclared(at tree.Step) bool { return at.Field != nil && at.Field.Undeclared }

func notA(want string, v *tree.Value) error {
	return errs.New(errs.ErrPath, "expected a %s, but this is of type %s", want, v.TypeName())
}
