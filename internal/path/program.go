package path

import (
	"reflect"
	"slices"
	"strconv"
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Program is a path that was checked against a type. It never changes.
type Program struct {
	text  string
	table *wire.Table
	first *step
	// searches counts the path's .. steps. hasAll is set if it has [*] or a slice, and hasFilter if it has a
	// filter. None of the three counts what lies inside a filter.
	searches          int
	hasAll, hasFilter bool
	// searched caches the types that a path with .. can match, since they are slow to find.
	searched []place
	// doublesBack is set if the executor may come back to a message that it has left.
	doublesBack bool
	// direct holds the steps of a direct path. A direct path that was built at run time has no text.
	direct []tree.Step
	// written is the Place of any other path.
	written errs.Place
	// sweep is set if the path needs no executor to read a message that has not been written.
	sweep *wholeSweep
	// condition is set for a Program from CompileFilter, which has no steps.
	condition *condition
	// above is set for a Program from After. It leads to the message that the steps start from.
	above *tree.Trail

	// self is the Program on the heap, so that For need not let its receiver escape.
	self   *Program
	recipe *recipe
	report *Report // or nil
}

// recipe is what a Program was compiled from, so that it can be compiled again for a later load. latest is the most
// recent Program that was compiled again in that way.
type recipe struct {
	Dialect
	args   []any
	latest atomic.Pointer[Program]
}

// Dialect is what the options of package dynamic change about the meaning of a path.
type Dialect struct {
	// Hex names the bytes fields that are compared with strings of hex digits.
	Hex []string
	// AllowMissing makes a missing element or key, or an Any of another type, no
	// match where it would be an error.
	AllowMissing bool
	// KeepUnknown lets a .. pass over what it cannot read.
	KeepUnknown bool
	// KeepOneofs makes a write to one place treat a oneof as a write to many does.
	KeepOneofs bool
	// LooseEnums lets a filter name an enum's value as people spell it.
	LooseEnums bool
}

// isPlain reports whether the dialect changes nothing.
func (d Dialect) isPlain() bool {
	return len(d.Hex) == 0 && !d.AllowMissing && !d.KeepUnknown && !d.KeepOneofs && !d.LooseEnums
}

// IsHex reports whether f is one of the fields that Hex names.
func (d Dialect) IsHex(f *wire.Field) bool { return f.IsHex(d.Hex) }

// Compile checks the path against t. Each ? in it takes the next of args.
func Compile(t *wire.Table, text string, args []any) (*Program, error) {
	if p := Cached(t, text); p != nil && len(args) == 0 {
		return p, nil
	}
	return Dialect{}.Compile(t, text, args)
}

// Cached returns the cached result of Compile for a text without arguments, or nil.
func Cached(t *wire.Table, text string) *Program {
	p, _ := t.Cache.Load(text).(*Program)
	return p
}

// Compile is the package's Compile in the dialect.
func (d Dialect) Compile(t *wire.Table, text string, args []any) (*Program, error) {
	cached := len(args) == 0 && d.isPlain()
	if p := Cached(t, text); p != nil && cached {
		return p, nil
	}
	parser := parser{text: text, args: args}
	terms, err := parser.path()
	if err == nil {
		err = parser.finish(". or [")
	}
	if err != nil {
		return nil, err
	}
	c := newCompiler(d, text, t)
	p, err := (&recipe{Dialect: d, args: snapshot(args)}).compileTerms(c, t, terms)
	if err != nil {
		return nil, err
	}
	if p.direct == nil {
		p.written = writtenPlace(terms, c.meetsSecret)
	}
	if cached {
		t.Cache.Store(text, p)
	}
	return p, nil
}

// compileTerms is Compile for a text that has been parsed.
func (r *recipe) compileTerms(c *compiler, t *wire.Table, terms []term) (*Program, *errs.Error) {
	first, err := c.steps(terms, place{field: t.Self})
	if err != nil {
		return nil, err
	}
	p := &Program{text: c.text, table: t, first: first, recipe: r}
	for i, term := range terms {
		// In JSON, brackets go down into a value too, except right after "..*".
		goesDown := !term.isBrackets() || c.meetsJSON && terms[max(i-1, 0)].name != "*"
		p.doublesBack = p.doublesBack || p.searches > 0 && goesDown
		switch term.kind {
		case termAnywhere:
			p.searches++
		case termAll, termSlice:
			p.hasAll = true
		case termFilter:
			p.hasFilter = true
		}
	}
	if p.searches > 0 {
		p.searched = p.first.ends()
	}
	p.self, p.direct = p, first.directSteps()
	p.sweep = wholeSweepOf(first)
	return p, nil
}

// Numbered returns the path of one step, to the field of t with the number.
func Numbered(t *wire.Table, number int64) (*Program, error) {
	if f := t.Field(protoreflect.FieldNumber(number)); f != nil && int64(f.Number) == number {
		return Compile(t, f.Name, nil)
	}
	err := errs.New(errs.ErrName, "%s has no field numbered %d", t.Name(), number)
	return nil, errs.PrependPath(err, errs.Name(strconv.FormatInt(number, 10), nil))
}

// Described returns the path of one step, to the field of t that desc is.
func Described(t *wire.Table, desc protoreflect.FieldDescriptor) (*Program, error) {
	declaration := func(desc protoreflect.FieldDescriptor) protoreflect.FieldDescriptor {
		if x, ok := desc.(protoreflect.ExtensionTypeDescriptor); ok {
			return x.Descriptor()
		}
		return desc
	}
	f := t.Field(desc.Number())
	if f != nil && (f.Desc == desc || declaration(f.Desc) == declaration(desc)) {
		return Compile(t, f.Name, nil)
	}
	err := errs.New(errs.ErrPath, "the descriptor %s is not a field of %s", desc.FullName(), t.Name())
	if desc.ContainingMessage().FullName() == t.Desc.FullName() {
		err.Text = "the descriptor " + string(desc.FullName()) + " is from another load of " + t.Name() + ". Name the field by name or number instead"
	}
	return nil, errs.PrependPath(err, errs.Name(string(desc.Name()), nil))
}

// snapshot copies arguments, so that the caller may go on to change them.
func snapshot(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		if errs.IsBytes(reflect.TypeOf(arg)) {
			args[i] = []byte(literalOf(arg).text)
		}
	}
	return args
}

// For returns the path for messages of t: p itself, or p compiled again if t is
// another load of its type.
func (p *Program) For(t *wire.Table) (*Program, error) {
	switch {
	case p.table == t:
		return p.self, nil
	case p.table == nil:
		return nil, errs.New(errs.ErrPath, "the path was never compiled")
	case p.table.Name() != t.Name():
		return nil, errs.PrependPath(errs.New(errs.ErrPath, "the path was compiled for %s, not %s", p.table.Name(), t.Name()), p.Place()...)
	}
	again := p.recipe.latest.Load()
	if again == nil || again.table != t {
		compile := p.recipe.Compile
		if p.condition != nil {
			compile = p.recipe.CompileFilter
		}
		var err error
		again, err = compile(t, p.text, p.recipe.args)
		if err != nil {
			return nil, err
		}
		p.recipe.latest.Store(again)
	}
	if p.report != nil {
		again = again.WithReport(p.report)
	}
	return again, nil
}

// String returns the path as it was written.
func (p *Program) String() string {
	if p.text == "" && p.direct != nil {
		return tree.PathOf(p.direct)
	}
	return p.text
}

// Spelling is String with one spelling for each name of a direct path. It masks nothing, so it is for comparing paths.
func (p *Program) Spelling() string {
	if p.direct != nil {
		return tree.PathOf(p.direct)
	}
	return p.text
}

// Place returns the path for an error about it.
func (p *Program) Place() errs.Place {
	switch {
	case p.direct != nil:
		return tree.PlaceOf(p.direct)
	case p.condition != nil:
		return errs.Place{errs.Name(p.text, nil)}
	}
	return p.written
}

// writtenPlace returns terms as they were written. Where they meet a secret, their brackets may quote it, and get a star.
func writtenPlace(terms []term, meetsSecret bool) errs.Place {
	place := make(errs.Place, len(terms))
	for i, t := range terms {
		switch {
		case !t.isBrackets():
			place[i] = errs.Name(t.text, nil)
		case meetsSecret:
			place[i] = errs.Every()
		default:
			place[i] = errs.Key(t.text[1 : len(t.text)-1])
		}
	}
	return place
}

// Many reports whether the path may name several places or none, because it has "..", [*], a slice or a filter.
func (p *Program) Many() bool { return p.searches > 0 || p.hasAll || p.hasFilter }

func (p *Program) ends() []place {
	if p.searches > 0 {
		return p.searched
	}
	return p.first.ends()
}

// Result returns the type of what the path matches, and whether that is a
// whole list or map. The field is nil if it varies, as it may after ..
func (p *Program) Result() (f *wire.Field, whole bool) {
	if ends := p.ends(); len(ends) == 1 {
		return ends[0].field, ends[0].whole
	}
	return nil, false
}

// Results yields an unset value of each type that the path can match.
func (p *Program) Results(yield func(tree.Value) bool) {
	depth := wire.Top
	for s := p.first; s != nil; s = s.next {
		depth.Secret = depth.Secret || s.op == opField && s.field.IsSecret()
	}
	for _, end := range p.ends() {
		v := tree.Value{Field: end.field, Depth: depth}
		switch {
		case !end.whole:
			v.Bits, v.Data = end.field.DefaultBits, end.field.DefaultBytes
		case end.field.Width > 0:
			v.Shape = tree.View
		default:
			v.Shape = tree.Whole
		}
		if !yield(v) {
			return
		}
	}
}

// CompileFilter checks a condition against t, as if it stood in the brackets
// of a list of t. The result serves only for Holds.
func (d Dialect) CompileFilter(t *wire.Table, text string, args []any) (*Program, error) {
	parser := parser{text: text, args: args}
	e, err := parser.nested()
	if err == nil {
		err = parser.finish("&& or ||")
	}
	if err != nil {
		return nil, err
	}
	c := newCompiler(d, text, t)
	condition, err := c.condition(e, subject{element: t.Self})
	if err != nil {
		return nil, err
	}
	p := &Program{text: text, table: t, condition: condition, recipe: &recipe{Dialect: d, args: snapshot(args)}}
	p.self = p
	return p, nil
}

// Holds reports whether the message v meets a filter.
func (p *Program) Holds(v *tree.Value) (bool, error) {
	if ok, decided := p.condition.holdsAtOnce(v); decided {
		return ok, nil
	}
	r := p.runner(v, mode{})
	ok, err := r.holds(p.condition, v, wire.Key{})
	r.release()
	return ok, err
}
