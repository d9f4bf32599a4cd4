package errs

import (
	"slices"
	"strconv"
	"strings"
)

// Place is the way to a place in a message, first step first. The empty Place is the message itself.
type Place []Step

// Step is a name or a subscript.
type Step struct {
	// Field is what the name stands for. It is nil for a subscript, and for a name that no schema has.
	Field Field
	// text is the name, or what stands in the brackets unless that is an index.
	text  string
	index int
	kind  stepKind
}

// Field is a *wire.Field.
type Field interface{ IsSecret() bool }

type stepKind uint8

const (
	nameStep stepKind = iota
	indexStep
	keyStep
)

// Name returns a step that a path writes as text. f may be nil.
func Name(text string, f Field) Step { return Step{Field: f, text: text} }

// Index returns the step to an element of a list.
func Index(i int) Step { return Step{index: i, kind: indexStep} }

// Key returns the step to an entry of a map, or to an element that its content names. text is what a path has
// between the brackets.
func Key(text string) Step { return Step{text: text, kind: keyStep} }

// Every stands for any element or entry.
func Every() Step { return Key("*") }

// String writes the place as a path, which is "." for the message itself.
func (p Place) String() string {
	if len(p) == 0 {
		return "."
	}
	out := make([]byte, 0, 128) // on the stack
	for i := range p {
		switch step := &p[i]; step.kind {
		case indexStep:
			out = append(strconv.AppendInt(append(out, '['), int64(step.index), 10), ']')
		case keyStep:
			out = append(append(append(out, '['), step.text...), ']')
		default:
			if i > 0 && !strings.HasPrefix(step.text, ".") {
				out = append(out, '.')
			}
			out = append(out, step.text...)
		}
	}
	return string(out)
}

// Starred returns the place with [*] for each index and key, which is the same for all the values of a field.
func (p Place) Starred() Place {
	p = slices.Clone(p)
	for i := range p {
		if p[i].kind != nameStep {
			p[i] = Every()
		}
	}
	return p
}

// FirstSecret returns the position of the first step to a secret field, or -1.
func (p Place) FirstSecret() int {
	return slices.IndexFunc(p, func(step Step) bool { return step.Field != nil && step.Field.IsSecret() })
}

// Masked returns the place with [*] for each key in and below a secret field, since keys are values too.
// inSecret says that the place starts inside such a field. secret reports whether it ends in one.
func (p Place) Masked(inSecret bool) (_ Place, secret bool) {
	from := 0
	if !inSecret {
		from = p.FirstSecret()
	}
	if from < 0 {
		return p, false
	}
	return p.MaskedFrom(from), true
}

// MaskedFrom returns the place with [*] for each key from a position on.
func (p Place) MaskedFrom(position int) Place {
	p = slices.Clone(p)
	for i := position; i < len(p); i++ {
		if p[i].kind == keyStep {
			p[i] = Every()
		}
	}
	return p
}

// JoinPath appends one printed path to another. Either may be empty or ".".
func JoinPath(outer, inner string) string {
	switch {
	case outer == "" || outer == ".":
		return inner
	case inner == "" || inner == ".":
		return outer
	case strings.HasPrefix(inner, "[") || strings.HasPrefix(inner, "."):
		return outer + inner
	}
	return outer + "." + inner
}
