package jq

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/itchyny/gojq"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file finds names that an expression reads from a message which has no such field. To jq
// that is null, so a select( ) would quietly drop everything. The check follows the expression
// for as long as it knows what the input is, and lets all else pass.

// shape is what is known of a value: that it is one of some messages, or a list or a map of
// them. The zero shape says nothing.
type shape struct {
	messages   []protoreflect.MessageDescriptor
	collection bool
	// optional is the field, if the value is a scalar that equals its zero in a filter while it is unset.
	optional protoreflect.FieldDescriptor
}

func (s shape) element() shape {
	if !s.collection {
		return shape{}
	}
	return shape{messages: s.messages}
}

func (s shape) collected() shape {
	if s.collection {
		return shape{}
	}
	return shape{messages: s.messages, collection: true}
}

func shapeOf(field protoreflect.FieldDescriptor, collection bool) shape {
	hasPresenceUnasked := field.Syntax() != protoreflect.Proto3 && field.HasPresence() && field.ContainingOneof() == nil
	if hasPresenceUnasked && field.Message() == nil && !field.HasDefault() && field.Cardinality() != protoreflect.Required {
		return shape{optional: field}
	}
	if field.IsMap() {
		field = field.MapValue()
	}
	if field.Message() == nil || strs.HasOwnJSON(field.Message()) {
		return shape{}
	}
	return shape{messages: []protoreflect.MessageDescriptor{field.Message()}, collection: collection}
}

// CheckNames refuses an expression that reads, from a value like one of those given, a name that
// its JSON does not have. With slurp, the input is an array of such values.
func (p *Program) CheckNames(values []dynamic.Value, protoNames, slurp bool) error {
	var input shape
	for i, v := range values {
		var one shape
		if typ := v.Message().Type(); typ != nil && !strs.HasOwnJSON(typ.Descriptor()) && typ.Descriptor().Fields().Len() > 0 {
			one.messages = []protoreflect.MessageDescriptor{typ.Descriptor()}
		} else if v.IsWhole() && v.Descriptor() != nil {
			one = shapeOf(v.Descriptor(), true)
		}
		if one.messages == nil || i > 0 && one.collection != input.collection {
			return nil
		}
		input = shape{messages: append(input.messages, one.messages...), collection: one.collection}
	}
	if slurp {
		input = input.collected()
	}
	c := nameChecker{protoNames: protoNames}
	c.query(p.query, input)
	return c.err
}

type nameChecker struct {
	protoNames bool
	err        error // the first
}

// query checks q, which may be nil, and returns the shape of its results.
func (c *nameChecker) query(q *gojq.Query, in shape) shape {
	switch {
	case q == nil || in.messages == nil || len(q.FuncDefs) > 0:
	case q.Term != nil:
		return c.term(q.Term, in)
	case q.Op == gojq.OpPipe && len(q.Patterns) > 0:
		c.query(q.Left, in)
		return c.query(q.Right, in)
	case q.Op == gojq.OpPipe:
		return c.query(q.Right, c.query(q.Left, in))
	case q.Op == gojq.OpAssign:
		c.query(q.Right, in)
		// The left side may make a member of its own, and the result is then no message.
		target := nameChecker{protoNames: c.protoNames}
		if target.query(q.Left, in); target.err == nil {
			return in
		}
	case q.Op == gojq.OpModify:
		c.query(q.Right, c.query(q.Left, in))
	case q.Op == gojq.OpEq || q.Op == gojq.OpNe:
		c.comparison(c.query(q.Left, in), q.Left, q.Right)
		c.comparison(c.query(q.Right, in), q.Right, q.Left)
	default:
		c.query(q.Left, in)
		c.query(q.Right, in)
	}
	return shape{}
}

// comparison refuses to compare an optional field of proto2 or editions with its zero. While it is unset it
// equals that in a filter, but in jq it is null.
func (c *nameChecker) comparison(of shape, side, other *gojq.Query) {
	if of.optional == nil || c.err != nil {
		return
	}
	zero := "0"
	switch field := of.optional; field.Kind() {
	case protoreflect.StringKind, protoreflect.BytesKind:
		zero = `""`
	case protoreflect.BoolKind:
		zero = "false"
	case protoreflect.EnumKind:
		zero = strconv.Quote(string(field.Enum().Values().Get(0).Name()))
	}
	if other.String() == zero {
		c.err = fmt.Errorf("%s may be unset, which jq sees as null and not as %s\n  To take those in, compare (%s // %[2]s). To leave them out, compare [%[3]s] with [%[2]s]",
			of.optional.Name(), zero, side)
	}
}

func (c *nameChecker) term(t *gojq.Term, in shape) (out shape) {
	switch t.Type {
	case gojq.TermTypeIdentity:
		out = in
	case gojq.TermTypeIndex:
		out = c.index(t.Index, in)
	case gojq.TermTypeQuery:
		out = c.query(t.Query, in)
	case gojq.TermTypeFunc:
		out = c.call(t.Func, in)
	case gojq.TermTypeArray:
		out = c.query(t.Array.Query, in).collected()
	case gojq.TermTypeObject:
		for _, member := range t.Object.KeyVals {
			if member.Val == nil && member.Key != "" && member.Key[0] != '$' {
				c.index(&gojq.Index{Name: member.Key}, in)
			}
			c.query(member.Val, in)
		}
	case gojq.TermTypeIf:
		for _, part := range []*gojq.Query{t.If.Cond, t.If.Then, t.If.Else} {
			c.query(part, in)
		}
		for _, branch := range t.If.Elif {
			c.query(branch.Cond, in)
			c.query(branch.Then, in)
		}
	case gojq.TermTypeString:
		for _, part := range t.Str.Queries {
			c.query(part, in)
		}
	}
	for _, suffix := range t.SuffixList {
		if suffix.Iter {
			out = out.element()
		} else if suffix.Index != nil {
			out = c.index(suffix.Index, out)
		}
	}
	return out
}

func (c *nameChecker) call(f *gojq.Func, in shape) shape {
	if len(f.Args) != 1 {
		return shape{}
	}
	switch f.Name {
	case "select", "del":
		c.query(f.Args[0], in)
		return in
	case "map", "map_values":
		return c.query(f.Args[0], in.element()).collected()
	case "sort_by", "unique_by":
		c.query(f.Args[0], in.element())
		return in
	case "group_by", "min_by", "max_by", "any", "all":
		c.query(f.Args[0], in.element())
	}
	return shape{}
}

func (c *nameChecker) index(index *gojq.Index, in shape) shape {
	switch {
	case index.IsSlice:
		return in
	case in.collection || index.Name == "" || in.messages == nil:
		return in.element()
	}
	var (
		names []string
		found []protoreflect.FieldDescriptor
		meant string
	)
	for _, message := range in.messages {
		for i := range message.Fields().Len() {
			field := message.Fields().Get(i)
			name := keyOf(field, c.protoNames)
			names = append(names, name)
			if name == index.Name {
				found = append(found, field)
			} else if keyOf(field, !c.protoNames) == index.Name {
				meant = name
			}
		}
	}
	switch {
	case len(found) == 1:
		return shapeOf(found[0], found[0].IsList() || found[0].IsMap())
	case len(found) > 0 || c.err != nil:
	case meant != "" && c.protoNames:
		c.err = fmt.Errorf("jq sees the field %s as %s\n  Write that, or leave out --proto-names", index.Name, meant)
	case meant != "":
		c.err = fmt.Errorf("jq sees the field %s as %s\n  Write that, or give --proto-names", index.Name, meant)
	default:
		slices.Sort(names)
		c.err = fmt.Errorf("jq reads .%s, but %s has no such field%s\n  To read it as null, write .[%[1]q]", index.Name, in.messages[0].FullName(), strs.DidYouMean(index.Name, names))
	}
	return shape{}
}
