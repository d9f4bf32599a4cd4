package path

import (
	"strconv"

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
	// searches counts the path's .. steps, and hasAll and hasFilter tell of its
	// brackets. None counts what lies inside a filter.
	searches          int
	hasAll, hasFilter bool
	// searched holds the types that a path with .. can match, since those take long to find.
	searched []place
	// direct holds the steps of a path that has only fields. Such a path cannot
	// fail to match, so reads and writes can follow it without the executor.
	direct []tree.Step
	hooks  *Hooks
}

// Hooks let the command watch a path at work. Any may be nil. What they are
// given is good only during the call.
type Hooks struct {
	// Written is called once for a write that matches any place.
	Written func()
	// Unknown is called when .. passes a message that has unknown fields.
	Unknown func(at *tree.Trail)
	// Unopened is called when a read through .. passes an Any of unknown type.
	Unopened func(at *tree.Trail, url string)
	// Keyed is called when .. passes an entry of a map whose key is the name that
	// it looks for. In JSON, such an entry looks like a field.
	Keyed func(at *tree.Trail)
	// Defaulted is called when a filter holds because an unset message, or an unset
	// member of a oneof, has been read as its default.
	Defaulted func(unset *tree.Trail)
	// Lenient makes a missing element or key, or an Any of another type, no
	// match where it would be an error.
	Lenient bool
}

// Dialect is what the command's flags change about the meaning of a path.
type Dialect struct {
	// Hex names the bytes fields that are compared with strings of hex digits.
	Hex []string
	// Compares, unless it is nil, hears of each literal that a field is compared with.
	Compares func(f *wire.Field, text string)
}

// IsHex reports whether f is one of the fields that Hex names.
func (d Dialect) IsHex(f *wire.Field) bool { return f.IsHex(d.Hex) }

// Compile checks the path against t. Each ? in it takes the next of args.
func Compile(t *wire.Table, text string, args []any) (*Program, error) {
	return Dialect{}.Compile(t, text, args)
}

// Compile is the package's Compile in the dialect.
func (d Dialect) Compile(t *wire.Table, text string, args []any) (*Program, error) {
	cached := len(args) == 0 && len(d.Hex) == 0
	if cached {
		if p, ok := t.Cache.Load(text).(*Program); ok {
			return p, nil
		}
	}
	parser := parser{text: text, args: args}
	terms, err := parser.path()
	if err == nil {
		err = parser.finish(". or [")
	}
	if err != nil {
		return nil, err
	}
	p := &Program{text: text, table: t}
	if p.first, err = newCompiler(d, text, t).steps(terms, place{field: t.Self}); err != nil {
		return nil, err
	}
	for _, term := range terms {
		switch term.kind {
		case termAnywhere:
			p.searches++
		case termAll:
			p.hasAll = true
		case termFilter:
			p.hasFilter = true
		}
	}
	if p.searches > 0 {
		p.searched = p.first.ends()
	}
	var direct []tree.Step
	s := p.first
	for ; s.op == opField; s = s.next {
		direct = append(direct, tree.Step{Field: s.field})
	}
	if s.op == opEnd {
		p.direct = direct
	}
	if cached {
		t.Cache.Store(text, p)
	}
	return p, nil
}

// Numbered returns the path of one step, to the field of t with the number.
func Numbered(t *wire.Table, number int64) (*Program, error) {
	if f := t.Field(protoreflect.FieldNumber(number)); f != nil && int64(f.Number) == number {
		return Compile(t, f.Name, nil)
	}
	err := errs.New(errs.ErrName, "%s has no field numbered %d", t.Name(), number)
	return nil, errs.PrependPath(err, strconv.FormatInt(number, 10))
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
	if f != nil && declaration(f.Desc) == declaration(desc) {
		return Compile(t, f.Name, nil)
	}
	err := errs.New(errs.ErrPath, "the descriptor %s is not a field of %s", desc.FullName(), t.Name())
	if desc.ContainingMessage().FullName() == t.Desc.FullName() {
		err.Text = "the descriptor " + string(desc.FullName()) + " is from another load of " + t.Name() + ". Name the field by name or number instead"
	}
	return nil, errs.PrependPath(err, string(desc.Name()))
}

// Fits returns an error unless the path was compiled for t.
func (p *Program) Fits(t *wire.Table) error { return fits(p.text, p.table, t) }

func fits(text string, compiled, t *wire.Table) error {
	switch {
	case compiled == t:
		return nil
	case compiled == nil:
		return errs.New(errs.ErrPath, "the path was never compiled")
	case compiled.Name() == t.Name():
		return errs.PrependPath(errs.New(errs.ErrPath, "the path was compiled for another load of %s. Compile it again", t.Name()), text)
	}
	return errs.PrependPath(errs.New(errs.ErrPath, "the path was compiled for %s, not %s", compiled.Name(), t.Name()), text)
}

// String returns the path as it was written.
func (p *Program) String() string { return p.text }

// Many reports whether the path may name other than exactly one place.
func (p *Program) Many() bool { return p.searches > 0 || p.hasAll || p.hasFilter }

// HasAll reports whether one of the path's steps is [*].
func (p *Program) HasAll() bool { return p.hasAll }

// Eventful reports whether a read through the path may call any hook.
func (p *Program) Eventful() bool { return p.searches > 0 || p.hasFilter }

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

// Results is Result for each type that the path can match.
func (p *Program) Results(yield func(f *wire.Field, whole bool) bool) {
	for _, end := range p.ends() {
		if !yield(end.field, end.whole) {
			return
		}
	}
}

// With returns the path with hooks.
func (p *Program) With(hooks Hooks) *Program {
	hooked := *p
	hooked.hooks, hooked.direct = &hooks, nil
	return &hooked
}

// Filter is a condition on a whole message.
type Filter struct {
	text      string
	table     *wire.Table
	condition *condition
}

// CompileFilter checks a condition against t, as if it stood in the brackets
// of a list of t.
func (d Dialect) CompileFilter(t *wire.Table, text string, args []any) (*Filter, error) {
	parser := parser{text: text, args: args}
	e, err := parser.nested()
	if err == nil {
		err = parser.finish("&& or ||")
	}
	if err != nil {
		return nil, err
	}
	f := &Filter{text: text, table: t}
	if f.condition, err = newCompiler(d, text, t).condition(e, subject{element: t.Self}); err != nil {
		return nil, err
	}
	return f, nil
}

// String returns the condition as it was written.
func (f *Filter) String() string { return f.text }

// Match reports whether the message v meets the condition. If it does, unset is what
// Hooks.Defaulted would be given, or nil.
func (f *Filter) Match(v *tree.Value) (ok bool, unset *tree.Trail, err error) {
	if err := fits(f.text, f.table, v.Table()); err != nil {
		return false, nil, err
	}
	r := newRunner(v, mode{}, nil)
	defer r.release()
	return r.holds(f.condition, v, wire.Key{})
}
