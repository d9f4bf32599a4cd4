package jq

import (
	"slices"

	"github.com/itchyny/gojq"
)

// This file finds the fields that an expression can reach. Most name one or two, and to give jq
// only those is many times faster than to give it a whole message.

// reach gathers the members that an expression names on its input.
type reach struct{ names []string }

// namedFields returns the members of its input that the expression reads or writes, or nil if it may depend
// on the others. follows is reach.passes if its results are the input with changes, and otherwise reach.reads.
func (p *Program) namedFields(follows func(*reach, *gojq.Query) bool) []string {
	r := &reach{names: []string{}}
	if !follows(r, p.query) {
		return nil
	}
	slices.Sort(r.names)
	return slices.Compact(r.names)
}

// reads reports whether q uses its input only by naming members of it.
func (r *reach) reads(q *gojq.Query) bool {
	switch {
	case len(q.FuncDefs) > 0 || len(q.Patterns) > 0:
		return false
	case q.Op == gojq.OpPipe:
		return r.reads(q.Left)
	case q.Term == nil:
		return !isAssignment(q.Op) && r.reads(q.Left) && r.reads(q.Right)
	case slices.ContainsFunc(q.Term.SuffixList, r.usesInput):
		return false
	}
	switch t := q.Term; t.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
		return true
	case gojq.TermTypeString:
		return len(t.Str.Queries) == 0
	case gojq.TermTypeQuery:
		return r.reads(t.Query)
	case gojq.TermTypeIndex:
		r.names = append(r.names, t.Index.Name)
		return t.Index.Name != ""
	}
	return false
}

// usesInput reports whether a suffix may use more of the input, as the index in .a[length] does.
func (r *reach) usesInput(suffix *gojq.Suffix) bool {
	index := suffix.Index
	switch {
	case index == nil || index.Name != "":
		return false
	case index.Str != nil:
		return len(index.Str.Queries) > 0
	}
	return index.IsSlice || !r.reads(index.Start)
}

// passes reports whether each result of q is its input, with changes only to members that it names.
func (r *reach) passes(q *gojq.Query) bool {
	switch {
	case len(q.FuncDefs) > 0 || len(q.Patterns) > 0:
		return false
	case q.Op == gojq.OpPipe:
		return r.passes(q.Left) && r.passes(q.Right)
	case isAssignment(q.Op):
		return r.isMember(q.Left) && (q.Op == gojq.OpModify || r.reads(q.Right))
	case q.Term == nil || q.Term.Type != gojq.TermTypeFunc || len(q.Term.Func.Args) != 1 || len(q.Term.SuffixList) > 0:
		return false
	}
	call := q.Term.Func
	return call.Name == "select" && r.reads(call.Args[0]) || call.Name == "del" && r.isMember(call.Args[0])
}

// isMember reports whether q is a path that starts with a member's name.
func (r *reach) isMember(q *gojq.Query) bool {
	return q.Term != nil && q.Term.Type == gojq.TermTypeIndex && r.reads(q)
}

func isAssignment(op gojq.Operator) bool {
	switch op {
	case gojq.OpAssign, gojq.OpModify, gojq.OpUpdateAdd, gojq.OpUpdateSub, gojq.OpUpdateMul, gojq.OpUpdateDiv, gojq.OpUpdateMod, gojq.OpUpdateAlt:
		return true
	}
	return false
}
