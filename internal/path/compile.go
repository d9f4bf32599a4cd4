package path

import (
	"math"
	"strconv"
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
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
	opFilter // a filter on one value
	opUndeclared
	opEither // one of several steps, by the kind of a JSON value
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

	// list is set if opEach is on all of a list, and slice if on part of one.
	list  bool
	slice *slice
	// sweep holds the rest of the path as tree steps, if this step canSweep. match is then what its matches share.
	sweep []tree.Step
	match tree.Packed
	// streams is set if a tree.Stream can follow the rest of the path from each element. below is that rest.
	streams bool
	below   []tree.Step

	// byKey is set for a branch of a .. that goes on to the entry whose key is the name.
	byKey bool

	index  int
	key    wire.Key
	filter *condition
	// search is for opAnywhere, choices for opEither, and undeclared for opUndeclared.
	search     *search
	choices    []*step
	undeclared *undeclared
}

// slice is the elements from one index up to, but not including, another. A negative index counts from the end.
type slice struct{ from, to int }

// bounds returns the indexes in a list of the length.
func (s *slice) bounds(length int) (from, to int) {
	from, to = s.from, s.to
	if from < 0 {
		from += length
	}
	if to < 0 {
		to += length
	}
	return from, to
}

// opensBytes reports whether s reads bytes as one message or string.
func (s *step) opensBytes() bool { return s.op == opOpen || s.op == opView && !s.whole }

// ends returns the types that the path from s can end at.
func (s *step) ends() []place {
	var (
		ends   []place
		seen   = map[place]bool{}
		passed = map[*step]bool{}
		follow func(*step)
	)
	follow = func(s *step) {
		for s.next != nil {
			s = s.next
		}
		switch {
		case passed[s]:
		case s.op == opAnywhere:
			passed[s] = true
			for _, branch := range s.search.fitting {
				// If the name is that of a field, the types of map entries with the same key do not count.
				if !branch.byKey || !s.search.fitsField {
					follow(branch)
				}
			}
		case s.op == opEither:
			passed[s] = true
			for _, choice := range s.choices {
				follow(choice)
			}
		case s.field.IsUntyped():
			for _, f := range untypedEnds(s.field) {
				ends = append(ends, place{field: f})
			}
		case !seen[s.place]:
			seen[s.place], ends = true, append(ends, s.place)
		}
	}
	follow(s)
	return ends
}

type compiler struct {
	Dialect
	text   string
	schema *wire.Schema
	// searches has the step for each .. term. The step is the same whatever type it starts from.
	searches map[*term]*step
	// jsonSteps has the results of inJSON.
	jsonSteps map[jsonStart]compiled
	// meetsJSON is set if a search may come to a value that HoldsJSON, also in an Any.
	meetsJSON bool
	// meetsSecret is set if a step is to a secret field.
	meetsSecret bool
	// untyped is set if there is no schema.
	untyped bool
	// mu guards the compiler once the path is in use, when a search may meet a new type.
	mu sync.Mutex
	// searching counts the .. steps that come before the one being compiled.
	searching int
}

func newCompiler(d Dialect, text string, t *wire.Table) *compiler {
	return &compiler{
		Dialect: d, text: text, schema: t.Schema, untyped: t.Name() == schemaless.TypeName,
		searches: map[*term]*step{}, jsonSteps: map[jsonStart]compiled{},
	}
}

func (c *compiler) fail(at int, format string, args ...any) *errs.Error {
	return errorAt(c.text, at, errs.New(errs.ErrPath, format, args...))
}

func (c *compiler) steps(terms []term, from place) (*step, *errs.Error) {
	if c.searching > 0 && len(terms) > 0 && !from.whole && from.field.HoldsJSON() {
		return c.inJSON(terms, from.field)
	}
	return c.typedSteps(terms, from)
}

// typedSteps is steps whose first term means what the schema says.
func (c *compiler) typedSteps(terms []term, from place) (*step, *errs.Error) {
	if len(terms) == 0 {
		return &step{op: opEnd, place: from}, nil
	}
	var (
		t   = &terms[0]
		s   *step
		err *errs.Error
	)
	switch {
	case t.isBrackets():
		s, err = c.brackets(t, from)
	case from.whole && from.field.IsMap() && from.field.Key.Class == wire.String && t.kind == termName:
		err = c.fail(t.at, "%s is a %s. Step into it with brackets, such as [%q]", from.field.Name, from.typeName(), t.name)
	case from.whole:
		err = c.fail(t.at, "%s is a %s. Step into it with brackets, such as [*]", from.field.Name, from.typeName())
	case t.kind == termNumber && c.isUndeclared(terms, from.field):
		return c.undeclaredField(terms)
	case from.field.IsUntyped():
		err = c.fail(t.at, "no schema declares this field, so what follows it is a number, or as( ) right after its brackets")
	case t.kind == termOpen && t.name == "string" && holdsText(from.field):
		return c.steps(toText(terms, from.field), from)
	case t.kind == termOpen:
		s, err = c.open(t, from.field)
	case from.field.Class == wire.Bytes:
		err = c.fail(t.at, "%s is bytes and has no fields. Open it with .as(TYPE)", from.field.Name)
	case from.field.Class != wire.Message:
		err = c.fail(t.at, "%s is of type %s and has no fields", from.field.Name, from.typeName())
	case t.kind == termAnywhere:
		return c.anywhere(terms, from.field.Message)
	default:
		s, err = c.field(t, from.field.Message)
	}
	if err != nil {
		return nil, err
	}
	s.next, err = c.steps(terms[1:], s.place)
	if err != nil {
		return nil, err
	}
	if s.canSweep() {
		s.planSweep()
	}
	s.planStream()
	return s, nil
}

func (c *compiler) fieldStep(f *wire.Field) *step {
	c.meetsSecret = c.meetsSecret || f.IsSecret()
	return &step{op: opField, place: place{f, f.Repeated}}
}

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
		f = table.Field(protoreflect.FieldNumber(number))
		if f == nil || bad != nil {
			err = errs.New(errs.ErrName, "%s has no field numbered %s. For an unknown field, give its type: %[2]s.as(string)", table.Name(), t.name)
		}
	default:
		f, err = table.Lookup(t.name)
		switch missing := table.Name() + " has no field " + strs.Brief(t.name); {
		case err == nil:
		case c.untyped && table.Name() == schemaless.TypeName:
			err.Text = "there is no schema, so a field is named by its number, not " + strs.Brief(t.name)
		case table.WellKnown == wire.Any:
			err.Text = missing + ". Open it with .as(TYPE)"
		case table.WellKnown == wire.Struct:
			err.Text = missing + ". Its members are a map: write fields[" + strs.Brief(t.name) + "]"
		}
	}
	if err != nil {
		return nil, errorAt(c.text, t.at, err)
	}
	return c.fieldStep(f), nil
}

func (c *compiler) brackets(t *term, from place) (s *step, err *errs.Error) {
	f := from.field
	switch {
	case from.whole:
	case t.kind == termFilter:
		s = &step{op: opFilter, place: from}
		s.filter, err = c.condition(t.filter, subject{element: f})
		return s, err
	default:
		return nil, c.fail(t.at, "brackets need a list or a map, but this is one %s", from.typeName())
	}
	s = &step{op: opEach, place: place{field: f.Element()}, list: f.IsList() && t.kind != termSlice}
	switch {
	case t.kind == termFilter:
		s.filter, err = c.condition(t.filter, subject{element: f.Element(), key: f.Key, listed: f.IsList()})
	case t.kind == termAll:
	case f.IsMap() && t.kind == termSlice:
		err = c.fail(t.at, "%s is a map, and only a list has slices", f.Name)
	case f.IsMap():
		var ok bool
		s.op = opEntry
		s.key, ok = t.literal.key(f.Key)
		if !ok {
			err = c.fail(t.at+1, "the keys of %s are of type %s", f.Name, f.Key.TypeName())
		}
	case t.literal != nil && !t.literal.class.IsInteger() || t.end != nil && !t.end.class.IsInteger():
		err = c.fail(t.at+1, "%s is a list, so its index is a whole number", f.Name)
	case t.kind == termSlice:
		s.slice = &slice{t.literal.index(0), t.end.index(math.MaxInt32)}
	default:
		s.op, s.index = opElement, t.literal.index(0)
	}
	return s, err
}
