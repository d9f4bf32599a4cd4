package jq

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/itchyny/gojq"
)

// This file changes an expression so that arithmetic.go takes over wherever gojq would round a
// large integer. A look at the result cannot do that, since the rounded number may by then be a
// remainder, a date or a string. A refusal is a halt_error, which no try can hide.

// arithmetic gives gojq the functions that a changed expression calls.
var arithmetic = []gojq.CompilerOption{
	gojq.WithFunction("(loses_digits)", 3, 3, func(_ any, args []any) any { return losesDigits(args[0].(string), args[1], args[2]) }),
	gojq.WithFunction("(compute)", 3, 3, func(_ any, args []any) any { return compute(args[0].(string), args[1], args[2]) }),
	gojq.WithFunction("(rounded)", 1, 1, func(value any, args []any) any { return rounded(args[0].(string), value) }),
	gojq.WithFunction("(is_large)", 0, 0, func(value any, _ []any) any { return isLarge(value) }),
}

// floatFunctions have results that would pass for exact, but work in floating point. Each has its number of arguments.
var floatFunctions = map[string]int{
	"fabs": 0, "modf": 0, "fma": 3,
	"copysign": 2, "drem": 2, "fdim": 2, "fmax": 2, "fmin": 2, "fmod": 2, "ldexp": 2, "remainder": 2, "scalb": 2, "scalbln": 2,
}

// definitions returns the functions that take the place of gojq's own in an expression.
func definitions(expression string) []*gojq.FuncDef {
	var text strings.Builder
	text.WriteString(`
		def _exactly(operator; left; right): _compute(operator; left; right) | if type == "string" then halt_error end;
		def _small(name): if _is_large then "\(name) works in floating point, which is not exact for \(.)" | halt_error end;`)
	for name := range roundings {
		if strings.Contains(expression, name) {
			fmt.Fprintf(&text, `def %s: _rounded(%[1]q);`, name)
		}
	}
	for name, arguments := range floatFunctions {
		switch parameters := []string{"a", "b", "c"}[:arguments]; {
		case !strings.Contains(expression, name):
		case arguments == 0:
			fmt.Fprintf(&text, `def _own: %s; def %[1]s: _small(%[1]q) | _own;`, name)
		default:
			check := fmt.Sprintf("| _small(%q)", name)
			fmt.Fprintf(&text, `def _own(%[2]s): %[1]s(%[2]s); def %[1]s(%[2]s): _own(%[3]s);`,
				name, strings.Join(parameters, ";"), strings.Join(parameters, check+";")+check)
		}
	}
	return template(text.String() + ".").FuncDefs
}

// template parses an expression from this file. It turns each function's name _f into (f), which a user cannot spell.
func template(text string) *gojq.Query {
	hide := func(name *string) {
		if rest, ok := strings.CutPrefix(*name, "_"); ok {
			*name = "(" + rest + ")"
		}
	}
	q, _ := gojq.Parse(text) // the tests run each of them
	eachNode(reflect.ValueOf(q), func(node any) {
		switch node := node.(type) {
		case *gojq.Func:
			hide(&node.Name)
		case *gojq.FuncDef:
			hide(&node.Name)
		}
	})
	return q
}

// eachNode visits a syntax tree, children first.
func eachNode(node reflect.Value, visit func(any)) {
	switch {
	case node.Kind() == reflect.Slice:
		for i := range node.Len() {
			eachNode(node.Index(i), visit)
		}
	case node.Kind() == reflect.Pointer && !node.IsNil():
		for i := range node.Elem().NumField() {
			eachNode(node.Elem().Field(i), visit)
		}
		visit(node.Interface())
	}
}

// guardOperators changes the operators +, -, *, / and % in a syntax tree.
func guardOperators(tree *gojq.Query) {
	count := 0
	eachNode(reflect.ValueOf(tree), func(node any) {
		if q, ok := node.(*gojq.Query); ok && mayLoseDigits(q) {
			count++
			*q = gojq.Query{FuncDefs: q.FuncDefs, Term: inParentheses(guarded(q, count)).Term}
		}
	})
}

// mayLoseDigits reports whether q is arithmetic for which losesDigits may be true.
func mayLoseDigits(q *gojq.Query) bool {
	switch q.Op {
	case gojq.OpDiv, gojq.OpMod, gojq.OpUpdateDiv, gojq.OpUpdateMod:
		return true
	case gojq.OpAdd, gojq.OpSub, gojq.OpMul, gojq.OpUpdateAdd, gojq.OpUpdateSub, gojq.OpUpdateMul:
		return !isHarmless(q.Left) && !isHarmless(q.Right)
	}
	return false
}

// isHarmless reports whether q is written as a small integer, a string, an array or an object.
func isHarmless(q *gojq.Query) bool {
	if q.Term == nil || len(q.Term.SuffixList) > 0 {
		return false
	}
	switch t := q.Term; t.Type {
	case gojq.TermTypeQuery:
		return isHarmless(t.Query)
	case gojq.TermTypeNumber:
		return len(t.Number) <= safeDigits && !strings.ContainsAny(t.Number, ".eE")
	case gojq.TermTypeString, gojq.TermTypeArray, gojq.TermTypeObject:
		return true
	}
	return false
}

// guarded returns what stands for one operation. id sets its variables apart from those of others. As in jq,
// the right side runs first.
func guarded(q *gojq.Query, id int) *gojq.Query {
	const operation = `if _loses_digits("%[1]s"; %[2]s; $_right%[3]d) then _exactly("%[1]s"; %[2]s; $_right%[3]d) else %[2]s %[1]s $_right%[3]d end`
	outer := template(fmt.Sprintf(`. as $_right%d | .`, id))
	if operator, isUpdate := operatorOf[q.Op]; isUpdate {
		outer.Right = template(fmt.Sprintf(". |= "+operation, operator, ".", id))
	} else {
		outer.Right = template(fmt.Sprintf(". as %[2]s | "+operation, q.Op, fmt.Sprint("$_left", id), id))
	}
	outer.Left, outer.Right.Left = q.Right, q.Left
	return outer
}
