package dynamic

import (
	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/option"
	"github.com/dynpb/dynpb/internal/path"
)

// Path is a path that was checked against one [Type]. A path given as a string
// is compiled once and remembered, so a Path is needed only for placeholders,
// options and reports, or to find a mistake early.
//
// A Path outlasts a reload: on a type of the same name from another load it is
// compiled again, and fails only if that does.
type Path pathContent

type pathContent = opaque.Path

func pathOf(p *path.Program) *Path { return (*Path)(opaque.PathOf(p)) }

func (p *Path) program() *path.Program { return (*opaque.Path)(p).Program() }

// Path compiles a path. Each ? in it stands for the next of args, as an index,
// a key or a side of a comparison. An argument is a number, a bool, a string,
// bytes, a time.Time or a time.Duration, and is never read as syntax.
//
// An [Option] among args stands for no ?. [AllowMissing], [KeepUnknown], [KeepOneofs] and [LooseEnums]
// apply, and so does [Hex], under which a filter compares those fields with strings of hex digits.
func (t *Type) Path(expr string, args ...any) (*Path, error) {
	if t.table() == nil {
		return nil, failed("Path", errNil("Type"))
	}
	dialect, args, err := dialectOf(args, option.OfPath, "a path")
	if err != nil {
		return nil, failed("Path", err)
	}
	p, err := dialect.Compile(t.table(), expr, args)
	if err != nil {
		return nil, failed("Path", err)
	}
	return pathOf(p), nil
}

// dialectOf takes the options out of a path's arguments.
func dialectOf(args []any, applying option.Flag, operation string) (dialect path.Dialect, values []any, err error) {
	var options []Option
	for _, arg := range args {
		if o, ok := arg.(Option); ok {
			options = append(options, o)
		} else {
			values = append(values, arg)
		}
	}
	s := option.Sum(options)
	dialect = path.Dialect{
		Hex: s.Hex, AllowMissing: s.Has(option.AllowMissing), KeepUnknown: s.Has(option.KeepUnknown), KeepOneofs: s.Has(option.KeepOneofs),
		LooseEnums: s.Has(option.LooseEnums),
	}
	return dialect, values, s.Only(applying, operation)
}

// IsSingular reports whether the path names exactly one place, as one does that has
// no [*], slice, filter or "..".
func (p *Path) IsSingular() bool { return p != nil && !p.program().Many() }

// Defaults returns an unset value for each field or type that the path can match,
// which tells what a match will be before there is a message. Only a path with ".."
// has more than one.
func (p *Path) Defaults() []Value {
	var values []Value
	if p.String() != "" {
		for v := range p.program().Results {
			values = append(values, valueOf(&v))
		}
	}
	return values
}

// String returns the path as it was written.
func (p *Path) String() string { return p.program().String() }

// Filter is a condition on a whole message of one [Type]. Like a [Path], it outlasts
// a reload.
type Filter pathContent

func (f *Filter) program() *path.Program { return (*Path)(f).program() }

// Filter compiles a condition, such as `op_type == "Conv" && has(name)`. It has
// the syntax of a filter in a path, without the brackets, and takes args as
// [Type.Path] does.
func (t *Type) Filter(expr string, args ...any) (*Filter, error) {
	if t.table() == nil {
		return nil, failed("Filter", errNil("Type"))
	}
	dialect, args, err := dialectOf(args, option.OfPath&^option.KeepOneofs, "a filter")
	if err != nil {
		return nil, failed("Filter", err)
	}
	f, err := dialect.CompileFilter(t.table(), expr, args)
	if err != nil {
		return nil, failed("Filter", err)
	}
	return (*Filter)(pathOf(f)), nil
}

// Match reports whether m meets the condition.
func (f *Filter) Match(m *Message) (bool, error) {
	v := m.valueToSearch()
	if f == nil || v == nil {
		return false, failed("Match", errNil("Filter or the Message"))
	}
	p, err := f.program().For(v.Table())
	if err != nil {
		return false, failed("Match", err)
	}
	ok, err := p.Holds(v)
	return ok, failed("Match", concealed(v, err))
}

// String returns the condition as it was written.
func (f *Filter) String() string { return f.program().String() }
