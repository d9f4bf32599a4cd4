package jq

import (
	"os"
	"slices"

	"github.com/itchyny/gojq"
)

// This file makes a run on one small value cheap, since a program may run on millions.

// machine is a run of gojq that goes on from one input to the next. To start a run anew, and
// grow its stacks, would cost as much as a short expression does.
type machine struct {
	input   any
	results gojq.Iter
}

// endOfResults is what a machine gives after the results for an input.
type endOfResults struct{}

// Next makes the machine an endless gojq.Iter of whatever its input is at the time.
func (m *machine) Next() (any, bool) { return m.input, true }

// compileLoop compiles "inputs | (expression, end)", which takes a *machine for its own input.
func compileLoop(expression string) (*gojq.Code, error) {
	query, err := gojq.Parse(expression) // a tree of its own, to be changed
	if err != nil {
		return nil, err
	}
	query = plainAssignments(query)
	guardOperators(query)
	// No expression can spell these names.
	const inputs, end = "(inputs)", "(end)"
	call := func(name string) *gojq.Query {
		return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name}}}
	}
	body := &gojq.Query{Op: gojq.OpComma, Left: inParentheses(query), Right: call(end)}
	loop := &gojq.Query{Imports: query.Imports, FuncDefs: definitions(expression), Op: gojq.OpPipe, Left: call(inputs), Right: body}
	return gojq.Compile(loop, append(slices.Clip(arithmetic),
		gojq.WithEnvironLoader(os.Environ),
		gojq.WithIterFunction(inputs, 0, 0, func(m any, _ []any) gojq.Iter { return m.(*machine) }),
		gojq.WithFunction(end, 0, 0, func(any, []any) any { return endOfResults{} }))...)
}

func inParentheses(q *gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeQuery, Query: q}}
}

var operatorOf = map[gojq.Operator]gojq.Operator{
	gojq.OpUpdateAdd: gojq.OpAdd, gojq.OpUpdateSub: gojq.OpSub, gojq.OpUpdateMul: gojq.OpMul, gojq.OpUpdateDiv: gojq.OpDiv, gojq.OpUpdateMod: gojq.OpMod,
}

// plainAssignments returns q with ".a += x" written as ".a = .a + x" in each step of its pipe.
// The two mean the same, and gojq runs the second several times as fast.
func plainAssignments(q *gojq.Query) *gojq.Query {
	plain := *q
	switch operator, isUpdate := operatorOf[q.Op]; {
	case q.Op == gojq.OpPipe:
		plain.Left, plain.Right = plainAssignments(q.Left), plainAssignments(q.Right)
	case isUpdate && isOneName(q.Left):
		plain.Op, plain.Right = gojq.OpAssign, &gojq.Query{Op: operator, Left: q.Left, Right: inParentheses(q.Right)}
	}
	return &plain
}

func isOneName(q *gojq.Query) bool {
	return q.Term != nil && q.Term.Type == gojq.TermTypeIndex && q.Term.Index.Name != "" && len(q.Term.SuffixList) == 0
}
