package path

import (
	"slices"
	"sync"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file compiles "..". search.go runs it.

// search is a compiled "..". The rest of the path is compiled once for each field that the search selects. A field
// that the rest does not fit is left out: in "..a.b", that is each field a that has no field b.
type search struct {
	// name is the name after "..". For ..option( ) it is empty, and option is the condition on a field's options.
	name   string
	option *optionFilter
	// byTable maps a *wire.Table to its branches, which are the opField steps to the fields that the search selects
	// there. An Any may hold a type that the compiler did not foresee, and that type is added when it is met.
	byTable sync.Map
	// placesByTable caches the same branches in the form that Program.Anywhere returns.
	placesByTable sync.Map

	compiler *compiler
	rest     []term
	// fitting holds all the branches. Of the errors that kept a field out, misfit is the one that lies furthest
	// along the path. Only the compiler uses these two.
	fitting []*step
	misfit  *errs.Error
	// fitsField is set if at least one branch is to a field, rather than to a map's key.
	fitsField bool
}

// anywhere compiles the terms, which begin with "..", for a message of type from. The
// same step serves wherever the term starts.
func (c *compiler) anywhere(terms []term, from *wire.Table) (_ *step, err *errs.Error) {
	t := &terms[0]
	s := c.searches[t]
	if s == nil {
		s = &step{op: opAnywhere, search: &search{name: t.name, compiler: c, rest: terms[1:]}}
		if t.filter != nil {
			s.search.option, err = c.optionFilter(t)
		}
		if err != nil {
			return nil, err
		}
		c.searches[t] = s
	}
	search := s.search
	if search.option != nil {
		if err := search.option.checkBelow(from); err != nil {
			return nil, errorAt(c.text, t.at, err)
		}
	}
	search.addBelow(from)
	fitsKey := len(search.fitting) > 0
	if search.fitsField || search.option != nil && search.misfit == nil {
		return s, nil
	}
	// No type that this message can hold has the field. That is no mistake, since an Any may hold it, or the path
	// may be meant for many types. It is a mistake only if no type in the whole schema has the name.
	var names []string
	for f := range c.schema.Fields {
		search.add(f.Parent)
		if f.Parent.WellKnown == wire.Ordinary && !f.Parent.Desc.IsMapEntry() {
			names = append(names, string(f.Desc.Name()))
		}
	}
	switch {
	case search.fitsField:
		return s, nil
	case search.misfit != nil:
		return nil, search.misfit
	}
	slices.Sort(names)
	// Any name can be a map's key. But a name that is close to a field's name is more likely to be a typo.
	hint := strs.DidYouMean(t.name, slices.Compact(names))
	if fitsKey && hint == "" {
		return s, nil
	}
	if fitsKey {
		hint += " If it is a key, name its map too, as in ..labels[" + strs.Brief(t.name) + "]"
	}
	return nil, errorAt(c.text, t.at, errs.New(errs.ErrName, "no message in the schema has a field %s%s", strs.Brief(t.name), hint))
}

// addBelow adds the branches of t and of every type that it can hold outside an Any.
func (s *search) addBelow(t *wire.Table) {
	for queue := []*wire.Table{t}; len(queue) > 0; queue = queue[1:] {
		if _, known := s.byTable.Load(queue[0]); known {
			continue
		}
		s.add(queue[0])
		for _, f := range queue[0].Fields {
			if inner := f.Element().Message; inner != nil {
				queue = append(queue, inner)
			}
		}
	}
}

// add compiles the branches of t, unless that has been done, and returns them.
func (s *search) add(t *wire.Table) (branches []*step) {
	if known, ok := s.byTable.Load(t); ok {
		return known.([]*step)
	}
	c := s.compiler
	c.meetsJSON = c.meetsJSON || t.WellKnown == wire.Any || t.WellKnown.HoldsJSON()
	c.searching++
	for _, f := range t.Fields {
		if s.selects(f) {
			branch := c.fieldStep(f)
			if s.fit(branch) {
				branches, s.fitsField = append(branches, branch), true
			}
		}
		if s.selectsKeysOf(f) {
			branch := c.fieldStep(f)
			branch.byKey, branch.next = true, &step{op: opEntry, place: place{field: f.Value}, key: wire.Key{Text: s.name}}
			if s.fit(branch.next) {
				branches = append(branches, branch)
			}
		}
	}
	c.searching--
	s.fitting = append(s.fitting, branches...)
	s.byTable.Store(t, branches)
	return branches
}

// fit compiles the rest of the path from a match, and reports whether it fits there.
func (s *search) fit(match *step) bool {
	compile, rest := s.compiler.steps, s.rest
	if f := match.field.Element(); s.name == "*" && len(rest) > 0 && rest[0].isBrackets() && f.HoldsJSON() {
		// The search itself comes to every list and object, so the brackets must not go into one.
		if compile = s.compiler.typedSteps; !match.whole && f.Parent.WellKnown == wire.JSONValue {
			return false
		}
		if rest[0].kind == termFilter {
			rest = onlyFitting(rest, f, false)
		}
	}
	next, err := compile(rest, match.place)
	if err == nil {
		match.next = next
		return true
	}
	if match.op == opField && s.explainsBetter(err) {
		s.misfit = err
	}
	return false
}

// explainsBetter reports whether err lies further along the path than s.misfit, or lies as far and is about a name.
func (s *search) explainsBetter(err *errs.Error) bool {
	if s.misfit == nil || err.Column != s.misfit.Column {
		return s.misfit == nil || err.Column > s.misfit.Column
	}
	return err.Is(errs.ErrName) && !s.misfit.Is(errs.ErrName)
}

// branches returns the branches of t. Unlike add, it is safe to call while goroutines are running the path.
func (s *search) branches(t *wire.Table) []*step {
	if known, ok := s.byTable.Load(t); ok {
		return known.([]*step)
	}
	s.compiler.mu.Lock()
	defer s.compiler.mu.Unlock()
	return s.add(t)
}

// Anywhere returns a function that gives the fields and entries that the path selects in a type. It returns nil
// unless the path is a single ".." step, was compiled for t, and has no Report. p may be nil.
func (p *Program) Anywhere(t *wire.Table) func(*wire.Table) []tree.Step {
	if p == nil || p.table != t || p.report != nil || p.first.op != opAnywhere || len(p.first.search.rest) > 0 {
		return nil
	}
	return p.first.search.places
}

func (s *search) places(t *wire.Table) (places []tree.Step) {
	if known, ok := s.placesByTable.Load(t); ok {
		return known.([]tree.Step)
	}
	for _, branch := range s.branches(t) {
		if branch.byKey {
			places = append(places, tree.EntryStep(branch.field, branch.next.key))
		} else {
			places = append(places, tree.Step{Field: branch.field})
		}
	}
	s.placesByTable.Store(t, places)
	return places
}

// selects reports whether f is a field that the search looks for.
func (s *search) selects(f *wire.Field) bool {
	t := f.Parent
	switch {
	case t.WellKnown == wire.Any || t.Desc.IsMapEntry():
		return false
	case s.option != nil:
		return s.option.holds(f)
	case s.name == "*":
		// A wrapper or a Value has already matched as the scalar that it holds, so its inner field does not match
		// again.
		return f.Message != nil || t.WellKnown != wire.Wrapper && t.WellKnown != wire.JSONValue
	case (t.WellKnown == wire.Struct || t.WellKnown == wire.ListValue) && len(s.rest) == 0:
		return false // JSON does not show the inner field, so the name means a member
	case f.Desc.IsExtension():
		return string(f.Desc.Name()) == s.name
	}
	return t.Named(s.name) == f
}

// selectsKeysOf reports whether f is a map in which the search looks for a key. In JSON, such keys
// and the members of a Struct look just like fields.
func (s *search) selectsKeysOf(f *wire.Field) bool {
	return s.option == nil && s.name != "*" && f.IsMap() && f.Key.Class == wire.String
}
