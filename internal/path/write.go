package path

import (
	"slices"

	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
)

// Set gives a value to each place that the path names.
func (p *Program) Set(n *tree.Node, c *coerce.Converter, value any) error {
	_, err := p.write(n, request{verb: verbSet, converter: c, value: value})
	return err
}

// Clear unsets or removes each place that the path names. For a payload, that
// is the place which holds it.
func (p *Program) Clear(n *tree.Node) error {
	_, err := p.write(n, request{verb: verbClear})
	return err
}

// Add appends values to each list or map that the path names.
func (p *Program) Add(n *tree.Node, c *coerce.Converter, values []any) error {
	_, err := p.write(n, request{verb: verbAdd, converter: c, values: slices.Clone(values)})
	return err
}

// SetAt replaces element i of each list that the path names.
func (p *Program) SetAt(n *tree.Node, i int, c *coerce.Converter, value any) error {
	_, err := p.write(n, request{verb: verbSetAt, index: i, converter: c, value: value})
	return err
}

// Insert puts a new element before element i of each list that the path names.
func (p *Program) Insert(n *tree.Node, i int, c *coerce.Converter, value any) error {
	_, err := p.write(n, request{verb: verbInsert, index: i, converter: c, value: value})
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
type Updater func(v tree.Packed, at Location) (any, error)

// Update calls update for each match, and makes all the changes at once.
func (p *Program) Update(n *tree.Node, c *coerce.Converter, update Updater) error {
	_, err := p.write(n, request{verb: verbUpdate, converter: c, update: update})
	return err
}

// Child returns the node of the one message that the path names, or with add of a new
// last element of the one list that it names.
func (p *Program) Child(n *tree.Node, add bool) (*tree.Node, error) {
	way, err := p.FindChild(n, add)
	if err != nil {
		return nil, err
	}
	return openChild(n, way, add), nil
}

// HoldsChild reports whether a step of a direct path is to a message, or with add to a list of them.
func HoldsChild(at *tree.Step, add bool) bool {
	if add {
		return at.Select == tree.Field && at.Field.IsList() && at.Field.Message != nil
	}
	return at.Table() != nil && (at.Select != tree.Field || !at.Field.Repeated)
}

// FindChild returns the way to the place for Child.
func (p *Program) FindChild(n *tree.Node, add bool) ([]tree.Step, error) {
	found, err := p.write(n, request{verb: verbFind})
	switch {
	case err != nil:
		return nil, err
	case found.count == 0:
		return nil, errs.PrependPath(errs.New(errs.ErrNotFound, "nothing matches"), p.Place()...)
	case found.count > 1:
		return nil, errs.PrependPath(errs.New(errs.ErrAmbiguous, "%d places match, and a builder is for one", found.count), p.Place()...)
	}
	v, way := &found.first, found.trail.Steps(nil)
	switch {
	case !add && !v.IsMessage():
		err = notA("message", v)
	case add && (v.Shape != tree.Whole || !HoldsChild(&found.trail.Step, add)):
		err = notA("list of messages", v)
	case slices.ContainsFunc(way, isUndeclared):
		err = errs.New(errs.ErrPath, "a field that no schema declares has no builder. Write through its path")
	case add:
		err = v.Depth.Below().Err()
	}
	return way, errs.PrependPath(err, found.trail.Place()...)
}

func isUndeclared(at tree.Step) bool { return at.Field != nil && at.Field.Undeclared }

func notA(want string, v *tree.Value) error {
	return errs.New(errs.ErrPath, "expected a %s, but this is of type %s", want, v.TypeName())
}
