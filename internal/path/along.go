package path

import (
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// plainRecipe is the recipe of a path without options.
var plainRecipe recipe

// Along returns the path of a match's steps. If they come from another load of t, they are followed by name.
func Along(t *wire.Table, steps []tree.Step) (*Program, error) {
	if IsDirect(t, steps) {
		return newDirect(t, &plainRecipe, nil, slices.Clone(steps)), nil
	}
	if len(steps) > 0 && steps[0].Field.Parent != nil && steps[0].Field.Parent.Name() != t.Name() {
		err := errs.New(errs.ErrPath, "the match was found in %s, not in %s", steps[0].Field.Parent.Name(), t.Name())
		return nil, errs.PrependPath(err, PlaceIn(t, steps)...)
	}
	var terms []term
	for i := range steps {
		terms = appendTerms(terms, &steps[i])
	}
	p, err := new(recipe).compileTerms(newCompiler(Dialect{}, tree.PathOf(steps), t), t, terms)
	if err != nil { // it is about the place, since nobody has typed the text
		err.MoveTo(PlaceIn(t, steps)...)
		err.Column = 0
		return nil, err
	}
	p.written = PlaceIn(t, steps)
	return p, nil
}

// PlaceIn returns the place of a match's steps, for an error about a message of the type t. The fields of another
// load cannot tell what is secret in t, so then it has no keys.
func PlaceIn(t *wire.Table, steps []tree.Step) errs.Place {
	if len(steps) > 0 && steps[0].Field.Parent != t {
		return tree.PlaceOf(steps).MaskedFrom(0)
	}
	return tree.PlaceOf(steps)
}

// appendTerms appends the terms that name a step.
func appendTerms(terms []term, at *tree.Step) []term {
	f := at.Field
	switch {
	case at.Select == tree.Unpack:
	case f.Undeclared:
		terms = append(terms, term{kind: termNumber, name: f.Name})
	case f.ReadAs != "":
		terms = append(terms, term{kind: termOpen, name: f.ReadAs})
	case f.Desc.IsExtension():
		terms = append(terms, term{kind: termExtension, name: string(f.Desc.FullName())})
	default:
		terms = append(terms, term{kind: termName, name: f.Name})
	}
	switch at.Select {
	case tree.Element:
		terms = append(terms, term{kind: termIndex, literal: signedLiteral(int64(at.Index()))})
	case tree.Entry:
		terms = append(terms, term{kind: termIndex, literal: &literal{scalar: scalar{class: f.Key.Class, bits: at.Key.Bits, text: at.Key.Text}}})
	}
	if f.Undeclared && f.ReadAs != "" {
		terms = append(terms, term{kind: termOpen, name: f.ReadAs})
	}
	if at.As != nil {
		terms = append(terms, term{kind: termOpen, name: at.As.Name()})
	}
	return terms
}
