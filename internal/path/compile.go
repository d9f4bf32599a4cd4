package path

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

type op uint8

const (
	opEnd op = iota
	opField
	opElement
	opEntry
	opEach
	opAnywhere
	opOpen   // bytes as a message
	opUnpack // an Any as a message
	opView   // bytes as a string or as numbers
)

// place is the type of what the steps so far lead to.
type place struct {
	field *wire.Field
	// whole is set for a list, a map or a view of numbers.
	whole bool
}

func (p place) typeName() string {
	if p.whole {
		return p.field.WholeTypeName()
	}
	return p.field.TypeName()
}

// step is one compiled step, linked to the rest of the path.
type step struct {
	op op
	// place is what the step leads to.
	place
	next *step

	// list is set if opEach is on a list.
	list bool
	// sweep holds the rest of the path, if this step canSweep.
	sweep []tree.Step

	index  int
	key    wire.Key
	filter *condition
	// branches holds, for .., the fields of that name which the rest of the
	// path fits, each as an opField step, and byTable the same by their message.
	// name is the name.
	branches []*step
	byTable  map[*wire.Table][]*step
	name     string
}

// opensBytes reports whether s reads bytes as one message or string.
func (s *step) opensBytes() bool { return s.op == opOpen || s.op == opView && !s.whole }

// ends returns the types that the path from s can end at.
func (s *step) ends() []place {
	var ends []place
	seen := map[*step]bool{}
	var follow func(*step)
	follow = func(s *step) {
		for s.next != nil {
			s = s.next
		}
		if s.op == opEnd && !slices.Contains(ends, s.place) {
			ends = append(ends, s.place)
		}
		if seen[s] {
			return
		}
		seen[s] = true
		for _, branch := range s.branches {
			follow(branch)
		}
	}
	follow(s)
	return ends
}

type compiler struct {
	Dialect
	text   string
	schema *wire.Schema
	// searches remembers each .. step, which is the same wherever it starts.
	searches map[*term]compiled
	// searching counts the .. steps that come before the one being compiled.
	searching int
	// encoded is the first such literal.
	encoded encodedLiteral
}

type compiled struct {
	step *step
	err  *errs.Error
}

func newCompiler(d Dialect, text string, t *wire.Table) *compiler {
	return &compiler{Dialect: d, text: text, schema: t.Schema, searches: map[*term]compiled{}}
}

func (c *compiler) fail(at int, format string, args ...any) *errs.Error {
	return errorAt(c.text, at, errs.New(errs.ErrPath, format, args...))
}

func (c *compiler) steps(terms []term, from place) (*step, *errs.Error) {
	if len(terms) == 0 {
		return &step{op: opEnd, place: from}, nil
	}
	var (
		t   = &terms[0]
		s   *step
		err *errs.Error
	)
	switch {
	case t.kind >= termAll:
		s, err = c.brackets(t, from)
	case from.whole && from.field.IsMap() && from.field.Key.Class == wire.String && t.kind == termName:
		err = c.fail(t.at, "%s is a %s. Step into it with brackets, such as [%q]", from.field.Name, from.typeName(), t.name)
	case from.whole:
		err = c.fail(t.at, "%s is a %s. Step into it with brackets, such as [*]", from.field.Name, from.typeName())
	case t.kind == termOpen:
		s, err = c.open(t, from.field)
	case from.field.Class == wire.Bytes:
		err = c.fail(t.at, "%s is bytes and has no fields. Open it with .as(TYPE)", from.field.Name)
	case from.field.Class != wire.Message:
		err = c.fail(t.at, "%s is of type %s and has no fields", from.field.Name, from.typeName())
	case t.kind == termAnywhere:
		if _, done := c.searches[t]; !done {
			c.searching++
			s, err = c.anywhere(terms)
			c.searching--
			c.searches[t] = compiled{s, err}
		}
		return c.searches[t].step, c.searches[t].err
	default:
		s, err = c.field(t, from.field.Message)
	}
	if err != nil {
		return nil, err
	}
	if s.next, err = c.steps(terms[1:], s.place); err != nil {
		return nil, err
	}
	if s.canSweep() {
		s.sweep = s.swept()
	}
	return s, nil
}

func fieldStep(f *wire.Field) *step { return &step{op: opField, place: place{f, f.Repeated}} }

func (c *compiler) field(t *term, table *wire.Table) (*step, *errs.Error) {
	var (
		f   *wire.Field
		err *errs.Error
	)
	switch t.kind {
	case termExtension:
		f, err = table.Extension(t.name)
	case termNumber:
		number, bad := strconv.ParseInt(t.name, 10, 32)
		if f = table.Field(protoreflect.FieldNumber(number)); f == nil || bad != nil {
			err = errs.New(errs.ErrName, "%s has no field numbered %s", table.Name(), t.name)
		}
	default:
		f, err = table.Lookup(t.name)
		switch missing := table.Name() + " has no field " + strs.Brief(t.name); {
		case err == nil:
		case table.WellKnown == wire.Any:
			err.Text = missing + ". Open it with .as(TYPE)"
		case table.WellKnown == wire.Struct:
			err.Text = missing + ". Its members are a map: write fields[" + strs.Brief(t.name) + "]"
		}
	}
	if err != nil {
		return nil, errorAt(c.text, t.at, err)
	}
	return fieldStep(f), nil
}

func (c *compiler) brackets(t *term, from place) (s *step, err *errs.Error) {
	f := from.field
	if !from.whole && t.kind == termFilter {
		return nil, c.fail(t.at, "a filter needs a list or a map, but this is one %s. Put the condition on the list before it, with the path from there", from.typeName())
	} else if !from.whole {
		return nil, c.fail(t.at, "brackets need a list or a map, but this is one %s", from.typeName())
	}
	s = &step{op: opEach, place: place{field: f.Element()}, list: f.IsList()}
	switch {
	case t.kind == termFilter:
		s.filter, err = c.condition(t.filter, subject{element: f.Element(), key: f.Key})
	case t.kind == termAll:
	case f.IsMap():
		var ok bool
		if s.key, ok = t.literal.key(f.Key); !ok {
			err = c.fail(t.at+1, "the keys of %s are of type %s", f.Name, f.Key.TypeName())
		}
		s.op = opEntry
	case t.literal.isInteger():
		// No list is longer than this, so an index beyond it stays missing.
		s.op, s.index = opElement, int(max(min(t.literal.wide, math.MaxInt32), math.MinInt32))
	default:
		err = c.fail(t.at+1, "%s is a list, so its index is a whole number", f.Name)
	}
	return s, err
}

// views are the types that as( ) reads bytes as, besides messages.
var views = map[string]struct {
	kind  protoreflect.Kind
	width int
}{
	"string": {protoreflect.StringKind, 0},
	"int8":   {protoreflect.Int32Kind, 1}, "int16": {protoreflect.Int32Kind, 2},
	"int32": {protoreflect.Int32Kind, 4}, "int64": {protoreflect.Int64Kind, 8},
	"uint8": {protoreflect.Uint32Kind, 1}, "uint16": {protoreflect.Uint32Kind, 2},
	"uint32": {protoreflect.Uint32Kind, 4}, "uint64": {protoreflect.Uint64Kind, 8},
	"float32": {protoreflect.FloatKind, 4}, "float64": {protoreflect.DoubleKind, 8},
}

// Opens reports whether as( ) may follow one value of f.
func Opens(f *wire.Field) bool {
	return f.Class == wire.Bytes || f.Message != nil && f.Message.WellKnown == wire.Any
}

func (c *compiler) open(t *term, f *wire.Field) (*step, *errs.Error) {
	isAny := f.Class == wire.Message
	if !Opens(f) {
		return nil, c.fail(t.at, "as( ) opens bytes or an Any, but this is of type %s", f.TypeName())
	}
	if view, ok := views[t.name]; ok && !isAny {
		as := wire.Scalar(view.kind)
		as.Name, as.Desc, as.Width = "as("+t.name+")", f.Desc, view.width
		as.Repeated, as.UTF8 = view.width > 0, view.width == 0
		return &step{op: opView, place: place{as, as.Repeated}}, nil
	}
	// A .. opens each Any too, and one payload must not be written in two ways.
	if c.searching > 0 && f.Parent != nil && f.Parent.WellKnown == wire.Any {
		return nil, c.fail(t.at, "after .., open the Any itself and not its value")
	}
	table, err := c.schema.Lookup(t.name)
	if err != nil {
		if hint := strs.DidYouMean(t.name, slices.Collect(maps.Keys(views))); hint != "" && !isAny && err.Is(errs.ErrName) {
			err.Text = "the schema has no message type " + strs.Brief(t.name) + hint
		}
		return nil, errorAt(c.text, t.at, err)
	}
	if isAny {
		return &step{op: opUnpack, place: place{field: table.Self}}, nil
	}
	return &step{op: opOpen, place: place{field: table.Self}}, nil
}

// anywhere compiles the rest of the path once for each field of the name. The
// fields that it does not fit are left out, and it is an error if none is left.
func (c *compiler) anywhere(terms []term) (*step, *errs.Error) {
	t := &terms[0]
	s := &step{op: opAnywhere, name: t.name, byTable: map[*wire.Table][]*step{}}
	var (
		names []string
		best  *errs.Error
	)
	for f := range c.schema.Fields {
		if f.Parent.WellKnown == wire.Any {
			continue
		}
		if !s.names(f) {
			names = append(names, string(f.Desc.Name()))
			continue
		}
		branch := fieldStep(f)
		next, err := c.steps(terms[1:], branch.place)
		if err == nil {
			branch.next, s.branches, s.byTable[f.Parent] = next, append(s.branches, branch), append(s.byTable[f.Parent], branch)
		} else if best == nil || err.Column > best.Column {
			best = err
		}
	}
	switch {
	case len(s.branches) > 0:
		return s, nil
	case best != nil:
		return nil, best
	}
	slices.Sort(names)
	hint := cmp.Or(strs.DidYouMean(t.name, slices.Compact(names)), ". If it is a key, name its map too, as in ..labels["+strs.Brief(t.name)+"]")
	err := errs.New(errs.ErrName, "no message in the schema has a field %s%s", strs.Brief(t.name), hint)
	return nil, errorAt(c.text, t.at, err)
}

// names reports whether f is a field that the .. step looks for.
func (s *step) names(f *wire.Field) bool {
	if f.Desc.IsExtension() {
		return string(f.Desc.Name()) == s.name
	}
	return f.Parent.Named(s.name) == f && f.Parent.WellKnown != wire.Any && !f.Parent.Desc.IsMapEntry()
}
