package mask

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Edit is one change to a message. All the edits of an update are planned before any is made, so that the update
// happens whole or not at all.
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
	// open applies the edits in below, of which there are some, to the message at the step, and creates that message if it is unset.
	open
	// reset replaces the whole message with the value.
	reset
)

// Apply makes the changes.
func Apply(n *tree.Node, edits []Edit) {
	for _, e := range edits {
		switch e.verb {
		case open:
			n.Tell(nil, &tree.Edit{At: e.at, Verb: tree.Patch})
			Apply(n.Edit(&e.at), e.below)
		case unset:
			n.Write(nil, &tree.Edit{At: e.at, Verb: tree.Clear})
		default:
			n.Write(nil, &tree.Edit{At: e.at, Value: e.value})
		}
	}
}

// Plan returns the edits that copy the fields which the mask names from source into the message old. A nil mask
// names the fields that are set in source.
func (m Mask) Plan(old, source *tree.Value) ([]Edit, error) {
	if m.IsWhole() {
		data, err := keep(old, source)
		if err != nil {
			return nil, err
		}
		return []Edit{{verb: reset, value: tree.Value{Data: data}}}, nil
	}
	return planMessage(m, old, source)
}

// place is a value, and whether it is set. An empty list or map counts as unset.
type place struct {
	tree.Value
	set bool
	// misread is set for a field whose data has a value that it cannot hold. It is then neither unset nor its Value.
	misread bool
}

func placeAt(message *tree.Value, f *wire.Field) place {
	v, set := message.Get(f)
	misread := message.Misread(f) || f.IsMap() && v.MisreadsEntry(nil)
	return place{v, set && (v.Shape == tree.Single || v.Len() > 0), misread}
}

func errMisread(f *wire.Field) error { return errs.PrependPath(tree.MisreadError(f), f.Step()) }

// equals reports whether the place is set, and its value is equal to v. v is in the form that a write takes.
func (p *place) equals(v *tree.Value) bool {
	switch f := p.Field; {
	case !p.set || p.misread:
		return false
	case p.Shape == tree.Whole:
		return f.Parent.Equal(p.Copied().Data, v.Data)
	case f.Class == wire.Message:
		return f.Message.Equal(p.Bytes(), v.Data)
	}
	return p.Bits == v.Bits && bytes.Equal(p.Bytes(), v.Data)
}

// retypesSecret reports whether old is an Any that would get another type and keep its payload, which may hold a secret.
func (m Mask) retypesSecret(old, source *tree.Value) bool {
	t := old.Table()
	if t.WellKnown != wire.Any || m.at(fieldKey(t.Fields[0])) == nil || m.at(fieldKey(t.Fields[1])) != nil {
		return false
	}
	was, _ := old.Any()
	is, _ := source.Any()
	return wire.URLName(is) != wire.URLName(was) && (old.HasSecret() || old.CheckPayloadTypes() != nil)
}

func planMessage(m Mask, old, source *tree.Value) ([]Edit, error) {
	// The edits for the fields that source lacks come first. Otherwise, opening one member of a oneof to clear
	// something inside it could unset another member that the update has just set.
	var lacking, given []Edit
	if m.retypesSecret(old, source) {
		return nil, errs.New(errs.ErrValue, "the payload may hold secrets, which another type_url would show. Name the Any as a whole")
	}
	behaviors := behaviorsOf(old.Table())
	for _, f := range m.fields(old.Table()) {
		below, at := m.at(fieldKey(f)), tree.Step{Field: f}
		if m != nil && below == nil || behaviors[f] == outputOnly {
			continue
		}
		to, from := placeAt(old, f), placeAt(source, f)
		var (
			edits []Edit
			err   error
		)
		switch {
		case from.misread, to.misread && f.Repeated && m != nil && !below.IsWhole():
			err = errMisread(f)
		case m == nil && !from.set:
		case m == nil && !isTraversed(f):
			edits, err = planWhole(at, &to, &from)
		case f.Repeated && !below.IsWhole():
			edits, err = planItems(below, &to.Value, &from.Value)
		default:
			edits, err = planValue(at, below, &to, &from)
		}
		if err == nil && len(edits) > 0 && len(behaviors) > 0 {
			err = checkMutable(f, old)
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

// checkMutable fails if a change to f would change an immutable field of old: f itself, or
// the member of its oneof that is set.
func checkMutable(f *wire.Field, old *tree.Value) error {
	changed := []*wire.Field{f}
	if f.Oneof != nil {
		changed = append(changed, old.WhichOneof(f.Oneof))
	}
	for _, f := range changed {
		if behaviorsOf(old.Table())[f] == immutable && !isNew(old) {
			return errImmutable(f)
		}
	}
	return nil
}

// planWhole plans the replacement of a place. If the value does not change, there is no edit, so its bytes stay as
// they are.
func planWhole(at tree.Step, to, from *place) ([]Edit, error) {
	switch value, isSet, err := replacement(at, to, from); {
	case err != nil:
		return nil, err
	case isSet && !to.equals(&value):
		return []Edit{{at: at, verb: set, value: value}}, nil
	case !isSet && (to.set || to.misread):
		return []Edit{{at: at, verb: unset}}, nil
	}
	return nil, nil
}

// planValue plans the edits to a place. The mask names either the whole place, or fields inside the message there.
func planValue(at tree.Step, m Mask, to, from *place) ([]Edit, error) {
	if m.IsWhole() || !to.set && !from.set {
		return planWhole(at, to, from)
	}
	below, err := planMessage(m, &to.Value, &from.Value)
	if err != nil || to.set && len(below) == 0 {
		return nil, errs.PrependPath(err, at.Place()...)
	}
	if len(below) == 0 {
		return []Edit{{at: at, verb: set}}, nil
	}
	return []Edit{{at: at, verb: open, below: below}}, nil
}

// planItems plans the changes to the elements or entries that a mask names parts of.
func planItems(m Mask, old, source *tree.Value) (all []Edit, err error) {
	f := old.Field
	if f.IsList() && old.Len() != source.Len() {
		err := errs.New(errs.ErrValue, "the mask names fields of each element, but the list has %d and the update %d", old.Len(), source.Len())
		return nil, errs.PrependPath(err, f.Step())
	}
	to, from := byStep(old), byStep(source)
	steps := slices.Concat(slices.Collect(maps.Keys(to)), slices.Collect(maps.Keys(from)))
	slices.SortFunc(steps, func(a, b tree.Step) int {
		return cmp.Or(cmp.Compare(a.Key.Bits, b.Key.Bits), cmp.Compare(a.Key.Text, b.Key.Text))
	})
	absent := place{Value: tree.Value{Field: f.Element(), Depth: old.Depth.In(f)}}
	for _, at := range slices.Compact(steps) {
		if below := m.at(at.Key); below != nil {
			edits, err := planValue(at, below, cmp.Or(to[at], &absent), cmp.Or(from[at], &absent))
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
		places[at] = &place{Value: item, set: true}
	}
	return places
}
