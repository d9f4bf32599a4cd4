package tree

import (
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Selector says which part of a field a Step names.
type Selector uint8

const (
	// Field names the whole field.
	Field Selector = iota
	// Element names an element of a list.
	Element
	// Entry names the value of a map's entry.
	Entry
	// Unpack names the payload of an Any.
	Unpack
)

// Step names one place in a message.
type Step struct {
	Field  *wire.Field
	Select Selector
	// Key is an entry's key, or in Bits an element's index.
	Key wire.Key
	// As is set if the place holds bytes, and the step opens them as this type.
	As *wire.Table
}

// ElementStep names element i of the list f.
func ElementStep(f *wire.Field, i int) Step {
	return Step{Field: f, Select: Element, Key: wire.Key{Bits: uint64(i)}}
}

// EntryStep names the value for a key of the map f.
func EntryStep(f *wire.Field, key wire.Key) Step { return Step{Field: f, Select: Entry, Key: key} }

// ItemStep names the value of f that wire.Run.Items yields with the key.
func ItemStep(f *wire.Field, key wire.Key) Step {
	switch {
	case f.IsMap():
		return EntryStep(f, key)
	case f.Repeated:
		return ElementStep(f, int(key.Bits))
	}
	return Step{Field: f}
}

// UnpackStep names the payload, of type inner, in an Any of type outer.
func UnpackStep(outer, inner *wire.Table) Step {
	return Step{Field: outer.Fields[1], Select: Unpack, As: inner}
}

// Index returns an element's index.
func (s *Step) Index() int { return int(s.Key.Bits) }

func (s *Step) equals(other *Step) bool {
	return s.Field == other.Field && s.Key.Bits == other.Key.Bits && s.Select == other.Select && s.As == other.As &&
		(s.Select != Entry || s.Key.Text == other.Key.Text)
}

// Table returns the type of the message that the step leads to.
func (s *Step) Table() *wire.Table {
	if s.As != nil {
		return s.As
	}
	return s.Field.Element().Message
}

// Depth returns the depth of what the step leads to, from a message at d.
func (s *Step) Depth(d wire.Depth) wire.Depth {
	d = d.In(s.Field)
	if s.As != nil && s.Select != Unpack {
		d = d.Opening(s.Field)
	}
	if s.As != nil {
		return d.Below()
	}
	return d
}

// DepthAt returns the depth that a Value has at the end of some steps from a message at d. None of them
// opens a payload.
func DepthAt(d wire.Depth, steps []Step) wire.Depth {
	for i := range steps {
		if at := &steps[i]; at.Select != Field || !at.Field.Repeated {
			d = d.In(at.Field)
		}
	}
	return d
}

// String writes the step as a path does.
func (s Step) String() string { return PathOf([]Step{s}) }

// Place returns the step as the way to a place.
func (s Step) Place() errs.Place { return s.AppendTo(nil) }

// AppendTo appends the step to a place.
func (s *Step) AppendTo(place errs.Place) errs.Place {
	if s.Select != Unpack {
		place = append(place, s.Field.Step())
	}
	if s.Select == Element || s.Select == Entry {
		place = append(place, s.Subscript())
	}
	if s.Field.Undeclared && s.Field.ReadAs != "" {
		place = append(place, errs.Name("as("+s.Field.ReadAs+")", nil))
	}
	if s.As != nil {
		place = append(place, s.As.Self.Step())
	}
	return place
}

// Subscript returns the index or the key alone, which is the way from the step's list or map.
func (s *Step) Subscript() errs.Step {
	if s.Select == Entry {
		return s.Field.KeyStep(s.Key)
	}
	return errs.Index(s.Index())
}

// Step returns the value at a step from v, and whether it is set. v is a message, or the list or
// map that the step goes into. It does not open a payload.
func (v *Value) Step(at Step) (Value, bool) {
	value, set := *v, true
	if v.Shape == Single {
		set = value.Enter(at.Field)
	}
	switch at.Select {
	case Element:
		return value.At(at.Index())
	case Entry:
		return value.Lookup(at.Key)
	}
	return value, set
}

// Trail is the steps to a place, last first. The zero Trail, and a nil one,
// lead to the message itself.
type Trail struct {
	Up *Trail
	Step
}

// Steps appends the steps to out, first first.
func (t *Trail) Steps(out []Step) []Step {
	from := len(out)
	out = slices.Grow(out, t.Len())
	for ; t != nil && t.Field != nil; t = t.Up {
		out = append(out, t.Step)
	}
	slices.Reverse(out[from:])
	return out
}

// Len returns the number of steps.
func (t *Trail) Len() (n int) {
	for ; t != nil && t.Field != nil; t = t.Up {
		n++
	}
	return n
}

// Place returns the trail as the way to a place.
func (t *Trail) Place() errs.Place { return PlaceOf(t.Steps(nil)) }

// PlaceOf returns the place that steps lead to.
func PlaceOf(steps []Step) errs.Place { return AppendPlace(make(errs.Place, 0, 2*len(steps)), steps) }

// AppendPlace appends PlaceOf(steps) to a place.
func AppendPlace(place errs.Place, steps []Step) errs.Place {
	for i := range steps {
		place = steps[i].AppendTo(place)
	}
	return place
}

// PathOf writes steps as a path.
func PathOf(steps []Step) string {
	var few [8]errs.Step
	return AppendPlace(few[:0], steps).String()
}
