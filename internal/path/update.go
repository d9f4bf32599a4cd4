package path

import (
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
)

// update calls the Updater for the current place, which holds v, and makes the edit that it asks for.
func (r *runner) update(v *tree.Value, set bool) error {
	w := r.writer
	// A write to many places would create such a place, but a read does not match it.
	if !set && r.skipAbsent && (r.top().step.Select != tree.Field || r.top().step.Field.Undeclared) {
		return nil
	}
	if w.changed.covers(r.frames) {
		return nil
	}
	w.count++
	old := *v
	old.Freeze()
	version := w.draft.Version()
	value, err := w.update(old.Pack().If(set), Location{trail: r.link(len(r.frames))})
	switch {
	case err != nil:
		return err
	case w.draft.Version() != version:
		return r.here(errs.New(errs.ErrValue, "the builder was written to during its own Update. Return the new value, or loop over Select"))
	case value == Keep:
		return nil
	case value == Remove && !set:
		return r.clear(false)
	}
	if r.searches > 0 && v.Field.Element().Message != nil {
		w.changed.add(r.frames)
	}
	if value == Remove {
		return r.clear(true)
	}
	var e tree.Edit
	depth := r.place(&e.At)
	e.Value, err = convert(w.converter, place{v.Field, v.Shape == tree.Whole}, v.Depth, value)
	if err != nil {
		return r.here(err)
	}
	return r.edit(depth, &e)
}

// stepSet is a set of places, stored as a trie of their steps. The last step of a place maps to nil.
type stepSet map[tree.Step]stepSet

func (set *stepSet) add(way []frame) {
	if *set == nil {
		*set = stepSet{}
	}
	at := *set
	for i := range way[:len(way)-1] {
		if at[way[i].step] == nil {
			at[way[i].step] = stepSet{}
		}
		at = at[way[i].step]
	}
	at[way[len(way)-1].step] = nil
}

// covers reports whether a place is in the set, or lies inside a place that is.
func (set stepSet) covers(way []frame) bool {
	for i := 0; i < len(way) && set != nil; i++ {
		if whole, ok := set[tree.Step{Field: way[i].step.Field}]; ok && whole == nil {
			return true
		}
		inner, ok := set[way[i].step]
		if ok && inner == nil {
			return true
		}
		set = inner
	}
	return false
}
