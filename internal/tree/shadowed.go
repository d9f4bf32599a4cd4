package tree

import (
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file finds what a message's source holds that no read shows.

// Mentions reports whether the message holds f in any form: as a value, or as a
// shadowed or unknown record with its number.
func (v *Value) Mentions(f *wire.Field) bool { return v.Node.edited() || v.sourceMentions(f) }

func (v *Value) sourceMentions(f *wire.Field) bool {
	for r := range wire.Records(v.source()) {
		if r.Number() == f.Number {
			return true
		}
	}
	return false
}

// Misread reports whether the message has a value with the number of f that f cannot hold,
// and that is therefore an unknown field.
func (v *Value) Misread(f *wire.Field) bool {
	n := v.Node
	if !n.edited() {
		return v.sourceMisread(f)
	}
	return !n.purges(f) && v.sourceMisread(f) || n.more != nil && f.Misread(n.more.unknown)
}

// MisreadError is the error of an operation that needs the value of a field which is Misread.
func MisreadError(f *wire.Field) error {
	return errs.New(errs.ErrUnknownField, "the data has a value here that cannot be read as %s. It may be of another version of the schema", f.WholeTypeName())
}

func (v *Value) sourceMisread(f *wire.Field) bool {
	if x := v.Node.index(); x != nil && !x.layout.Unknown {
		return false
	}
	return f.Misread(v.source())
}

// Hidden says what a message's source holds that no read shows.
type Hidden struct {
	// Unknown is set if the message has unknown fields, also inside the entries of its maps.
	// Strays is set if those entries have any.
	Unknown, Strays bool
	// Shadowed has the values of the records that later ones override. For an entry of a map, that
	// is the entry as a message.
	Shadowed []Value
}

// Hidden looks through the message v, but not through the messages inside it.
func (v *Value) Hidden() (h Hidden) {
	var scratch [8]wire.Run
	layout := v.sourceLayout(v.Table(), scratch[:])
	mayShadow, hasMaps := layout.Shadowed, v.Edited()
	for i := range layout.Runs {
		if run := &layout.Runs[i]; run.Field.IsMap() {
			mayShadow, hasMaps = mayShadow || run.Several, true
		}
	}
	if mayShadow {
		h.Shadowed = v.shadowed(&layout)
	}
	h.Strays = hasMaps && v.hasStrays()
	h.Unknown = h.Strays || (layout.Unknown || v.Edited()) && len(v.Unknown()) > 0
	return h
}

func (v *Value) hasStrays() bool {
	for _, f := range v.Table().Maps {
		if whole, _ := v.Get(f); whole.Stray() != nil {
			return true
		}
	}
	return false
}

func (v *Value) shadowed(layout *wire.Layout) (values []Value) {
	t, src := v.Table(), v.source()
	var scratch [4]wire.Entry
	shadows, live := map[*wire.Field]bool{}, map[int]bool{}
	for _, run := range layout.Runs {
		if !run.Field.IsMap() || !run.Several {
			continue
		}
		if entries := v.sourceEntries(run.Field, scratch[:]); len(entries) < run.Elements(src).Count() {
			shadows[run.Field] = true
			for _, e := range entries {
				live[e.Offset] = true
			}
		}
	}
	if !layout.Shadowed && len(shadows) == 0 {
		return nil
	}
	for r := range wire.Records(src) {
		f := t.FieldOf(src, r)
		if f == nil || f.IsList() {
			continue
		}
		if run := layout.Run(f); run.Holds(r) && (!shadows[f] || live[r.Value]) {
			continue
		}
		bits, data := f.ReadValue(src, r.Value)
		values = append(values, Value{Field: f, Bits: bits, Data: data, Depth: v.Depth.Below()})
	}
	return values
}

// HasUnknown reports whether the message has unknown fields.
func (v *Value) HasUnknown() bool {
	var scratch [8]wire.Run
	if v.Edited() {
		return len(v.Unknown()) > 0
	}
	return v.sourceLayout(v.Table(), scratch[:]).Unknown
}
