package path

import (
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

// After "..", the steps inside a Struct, a ListValue or a Value mean what they would in JSON. A name is a member.
// Brackets choose among the elements of a list or the members of an object, as they do in a list or a map. But a filter
// that names members tests the object itself, as it does a message, and a filter on a scalar tests that.

// jsonStart is a term, by its offset and its name, and the type that it is applied to.
type jsonStart struct {
	at   int
	name string
	from wire.WellKnown
}

type compiled struct {
	step *step
	err  *errs.Error
}

// inJSON is steps from one value of f, which HoldsJSON. Only the data says which kind of value that is, so the step
// has a choice for each kind. The choices share the rest of the path.
func (c *compiler) inJSON(terms []term, f *wire.Field) (*step, *errs.Error) {
	start := jsonStart{terms[0].at, terms[0].name, f.Message.WellKnown}
	result, known := c.jsonSteps[start]
	if known {
		return result.step, result.err
	}
	// A path may also name the fields of these types.
	if t := &terms[0]; t.kind != termFilter || usesOf(t.filter, f).field {
		result.step, result.err = c.typedSteps(terms, place{field: f})
	}
	if result.step == nil {
		either := &step{op: opEither}
		for _, way := range waysInJSON(terms, f) {
			if choice, err := c.typedWay(way, place{field: f}); err == nil {
				either.choices = append(either.choices, choice)
			} else if result.err == nil {
				result.err = err
			}
		}
		if len(either.choices) > 0 {
			result = compiled{step: either}
		}
	}
	c.jsonSteps[start] = result
	return result.step, result.err
}

// A jsonWay is some fields that lead into a value, and the terms that follow them.
type jsonWay struct {
	fields []string
	terms  []term
}

// waysInJSON returns what the terms may mean for a value of f. No value fits more than one.
func waysInJSON(terms []term, f *wire.Field) (ways []jsonWay) {
	t, kind := terms[0], f.Message.WellKnown
	add := func(own wire.WellKnown, fields []string, terms []term) {
		switch kind {
		case own:
			ways = append(ways, jsonWay{fields[1:], terms})
		case wire.JSONValue:
			ways = append(ways, jsonWay{fields, terms})
		}
	}
	elements, members := []string{"list_value", "values"}, []string{"struct_value", "fields"}
	if t.kind == termName {
		add(wire.Struct, members, append([]term{{kind: termIndex, at: t.at, literal: stringLiteral(t.name)}}, terms[1:]...))
	}
	if !t.isBrackets() {
		return ways
	}
	add(wire.ListValue, elements, terms)
	var uses uses
	if t.kind == termFilter {
		uses = usesOf(t.filter, f)
	}
	if !uses.member || uses.key {
		add(wire.Struct, members, terms)
	}
	if t.kind == termFilter && (kind == wire.JSONValue || kind == wire.Struct && uses.member) {
		ways = append(ways, jsonWay{terms: onlyFitting(terms, f, true)})
	}
	return ways
}

func (c *compiler) typedWay(way jsonWay, from place) (*step, *errs.Error) {
	if len(way.fields) == 0 {
		return c.typedSteps(way.terms, from)
	}
	s := c.fieldStep(from.field.Message.Named(way.fields[0]))
	var err *errs.Error
	s.next, err = c.typedWay(jsonWay{way.fields[1:], way.terms}, s.place)
	return s, err
}

// uses says what a filter on a value of JSON looks at.
type uses struct {
	// key is for @key and @index, field for a field of the type itself, and member for any other path.
	key, field, member bool
	// compares is set if the value itself is compared.
	compares bool
}

func usesOf(e *expression, f *wire.Field) (u uses) {
	for all := []*expression{e}; len(all) > 0; all = append(all[1:], all[0].parts...) {
		e := all[0]
		for _, o := range []*operandSyntax{&e.left, &e.right} {
			switch {
			case o.key || o.index:
				u.key = true
			case len(o.terms) == 0:
				u.compares = u.compares || e.kind == exprCompare
			case o.which || o.terms[0].kind == termName && f.Message.Named(o.terms[0].name) != nil:
				u.field = true
			default:
				u.member = true
			}
		}
	}
	return u
}

// onlyFitting returns terms that start with a filter on a Value, with that filter kept to the kind of value that it
// is about: an object if it names members, and otherwise a scalar. Unless always is set, a filter that is about any
// kind stays as it is.
func onlyFitting(terms []term, f *wire.Field, always bool) []term {
	has := func(name string) *expression {
		return &expression{kind: exprHas, left: operandSyntax{terms: []term{{name: name}}}}
	}
	var guard *expression
	switch uses := usesOf(terms[0].filter, f); {
	case f.Message.WellKnown != wire.JSONValue, !always && (uses.key || uses.field || !uses.member && !uses.compares):
		return terms
	case uses.member:
		guard = has("struct_value")
	default:
		guard = &expression{kind: exprNot, parts: []*expression{{kind: exprOr, parts: []*expression{has("struct_value"), has("list_value")}}}}
	}
	terms = slices.Clone(terms)
	terms[0].filter = &expression{kind: exprAnd, parts: []*expression{guard, terms[0].filter}}
	return terms
}
