package path

import "github.com/dynpb/dynpb/internal/tree"

// This file tells a builder from Edit how little of its message it has to copy for a path. The builder follows the
// path's Lead by itself, and runs the steps After those on a copy of their Scope.

// Lead returns the direct steps at the start of the path, as far as they lead to a message from which the rest can
// run alone. p may be nil.
func (p *Program) Lead(writing bool) []tree.Step {
	if p == nil || p.first == nil || p.searches > 0 {
		return nil
	}
	steps, rest := p.first.leadingSteps()
	// To clear a payload is to clear the place that holds its Any, so a write must go on into the payload.
	goesOn := rest.op == opUndeclared || rest.op == opUnpack && (!writing || rest.next.op == opField)
	if last := len(steps) - 1; last >= 0 && (!goesOn || !HoldsChild(&steps[last], false)) {
		return steps[:last]
	}
	return steps
}

// After returns the rest of the path from the end of way, which is a start of its Lead with every index counted from
// the start. The matches and errors of the result still have their whole paths.
func (p *Program) After(way []tree.Step) *Program {
	if len(way) == 0 {
		return p
	}
	rest := *p
	rest.text, rest.table, rest.above = p.String(), way[len(way)-1].Table(), LocationOf(way).trail
	rest.self, rest.written, rest.direct, rest.sweep = &rest, p.Place(), nil, nil
	for _, at := range way {
		if rest.first = rest.first.next; at.Select != tree.Field {
			rest.first = rest.first.next
		}
	}
	return &rest
}

// Scope returns the one field or map entry that the path looks at, or the zero Step if it may look at any. p may be
// nil.
func (p *Program) Scope() tree.Step {
	switch {
	case p == nil || p.first == nil || p.first.op != opField:
		return tree.Step{}
	case p.first.next.op == opEntry:
		return tree.EntryStep(p.first.field, p.first.next.key)
	}
	return tree.Step{Field: p.first.field}
}
