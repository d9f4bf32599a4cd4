package mask

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
)

// Edit is one change to a message. All are planned before any is made, so that an
// update happens whole or not at all.
type Edit struct {
	at    tree.Step
	verb  verb
	value tree.Value
	below []Edit
}

type verb uint8

const (
	set verb = iota
	unset
	// open makes the changes below in the message at the step, which it creates if need be.
	open
	// reset makes the message itself the value.
	reset
)

// Apply makes the changes.
func Apply(n *tree.Node, edits []Edit) {
	for _, e := range edits {
		switch {
		case e.verb == set:
			n.Set(e.at, e.value)
		case e.verb == open:
			Apply(n.Edit(e.at), e.below)
		case e.verb == reset:
			n.Reset(e.value.Data)
		case e.at.Select == tree.Entry:
			n.Delete(e.at.Field, e.at.Key)
		default:
			n.Clear(e.at.Field)
		}
	}
}

// Plan returns the changes that give the message old what the mask names in source. A
// nil mask names what is set in source.
func (m Mask) Plan(old, source *tree.Value) ([]Edit, error) {
	p := planner{outputOnly{}}
	if m.IsWhole() {
		return []Edit{{verb: reset, value: tree.Value{Data: p.keep(old, source)}}}, nil
	}
	return p.message(m, old, source)
}

type planner struct{ outputOnly }

// place is a value, and whether it is set. An empty list or map is not.
type place struct {
	tree.Value
	set bool
}

func placeAt(message *tree.Value, at tree.Step) place {
	v, set := message.Step(at)
	return place{v, set && (v.Shape == tree.Single || v.Len() > 0)}
}

func (p planner) message(m Mask, old, source *tree.Value) ([]Edit, error) {
	// What source lacks is dealt with first, or to open one member of a oneof could undo
	// the setting of another.
	var lacking, given []Edit
	for _, f := range old.Table().Fields {
		below, at := m.at(fieldKey(f)), tree.Step{Field: f}
		if m != nil && below == nil || p.has(f) {
			continue
		}
		to, from := placeAt(old, at), placeAt(source, at)
		var (
			edits []Edit
			err   error
		)
		switch {
		case m == nil && !from.set:
		case m == nil && !isTraversed(f):
			edits = p.replace(at, &to, &from)
		case f.Repeated && !below.IsWhole():
			edits, err = p.items(below, &to.Value, &from.Value)
		default:
			edits, err = p.value(at, below, &to, &from)
		}
		switch {
		case err != nil:
			return nil, err
		case from.set:
			given = append(given, edits...)
		default:
			lacking = append(lacking, edits...)
		}
	}
	return append(lacking, given...), nil
}

func (p planner) replace(at tree.Step, to, from *place) []Edit {
	switch {
	case from.set:
		value := p.replacement(&to.Value, &from.Value)
		if to.set && to.Bits == value.Bits && bytes.Equal(to.Copied().Data, value.Data) {
			return nil // and its bytes stay as they are
		}
		return []Edit{{at: at, verb: set, value: value}}
	case to.set:
		return []Edit{{at: at, verb: unset}}
	}
	return nil
}

// value plans the changes to a place that the mask names whole, or to a message on the
// way to what it names.
func (p planner) value(at tree.Step, m Mask, to, from *place) ([]Edit, error) {
	if m.IsWhole() || !to.set && !from.set {
		return p.replace(at, to, from), nil
	}
	below, err := p.message(m, &to.Value, &from.Value)
	if err != nil || to.set && len(below) == 0 {
		return nil, errs.PrependPath(err, at.String())
	}
	return []Edit{{at: at, verb: open, below: below}}, nil
}

// items plans the changes to the elements or entries that a mask names parts of.
func (p planner) items(m Mask, old, source *tree.Value) (all []Edit, err error) {
	f := old.Field
	if f.IsList() && old.Len() != source.Len() {
		err := errs.New(errs.ErrValue, "the mask names fields of each element, but the list has %d and the update %d", old.Len(), source.Len())
		return nil, errs.PrependPath(err, f.Name)
	}
	to, from := byStep(old), byStep(source)
	steps := slices.Concat(slices.Collect(maps.Keys(to)), slices.Collect(maps.Keys(from)))
	slices.SortFunc(steps, func(a, b tree.Step) int {
		return cmp.Or(cmp.Compare(a.Key.Bits, b.Key.Bits), cmp.Compare(a.Key.Text, b.Key.Text))
	})
	absent := place{Value: tree.Value{Field: f.Element(), Depth: old.Depth.In(f)}}
	for _, at := range slices.Compact(steps) {
		if below := m.at(at.Key); below != nil {
			edits, err := p.value(at, below, cmp.Or(to[at], &absent), cmp.Or(from[at], &absent))
			if err != nil {
				return nil, err
			}
			all = append(all, edits...)
		}
	}
	return all, nil
}

func byStep(whole *tree.Value) map[tree.Step]*place {
	places := map[tree.Step]*place{}
	for at, item := range whole.Items {
		places[at] = &place{item, true}
	}
	return places
}
