package feed

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// Path is a path as the command runs it: a missing element or key is no match.
type Path struct {
	*dynamic.Path
	// Prototype is an unset value of the type that the path matches. It is not valid if that varies.
	Prototype dynamic.Value
	// MayBeWhole is whether a match may be a whole list or map.
	MayBeWhole bool

	// strict compiles the path so that what is missing is an error.
	strict func() (*dynamic.Path, error)
}

// pathOptions returns the arguments for a path or a filter: what the flags ask for, and more.
func (r *Reader) pathOptions(more ...any) []any {
	options := append([]any{dynamic.Hex(r.Hex...), dynamic.LooseEnums()}, more...)
	if r.KeepUnknown {
		options = append(options, dynamic.KeepUnknown())
	}
	return options
}

// Compile checks a path against the type. options are as for dynamic.Type.Path.
func (r *Reader) Compile(typ *dynamic.Type, expr string, options ...any) (*Path, error) {
	compiled, err := typ.Path(expr, append(r.pathOptions(options...), dynamic.AllowMissing())...)
	if err != nil {
		return nil, err
	}
	before, _, searches := strs.CutPath(expr, "..")
	if searches && r.IsUntyped(typ) && !strings.Contains(before, "as(") {
		return nil, &dynamic.Error{Err: errors.New(`".." finds nothing without a schema. Name each step by its number, or make a schema with dynpb infer`)}
	}
	p := &Path{Path: compiled}
	p.strict = func() (*dynamic.Path, error) { return typ.Path(expr, r.pathOptions()...) }
	all := p.Defaults()
	p.MayBeWhole = slices.ContainsFunc(all, dynamic.Value.IsWhole)
	if len(all) == 1 {
		p.Prototype = all[0]
	}
	return p, nil
}

// compileWhere returns nil and no error for a version of a type that cannot match.
func (r *Reader) compileWhere(typ *dynamic.Type) (filters []*dynamic.Filter, _ error) {
	for _, where := range r.Where {
		filter, err := typ.Filter(where, r.pathOptions()...)
		err = r.InPath(typ, "--where ", where, err)
		switch {
		case r.VersionLacks(typ, where, err):
		case err != nil:
			return nil, err
		default:
			filters = append(filters, filter)
		}
	}
	if len(filters) < len(r.Where) {
		return nil, nil
	}
	return filters, nil
}

// WhyNot says what is missing, if p names one place that the message lacks.
func (p *Path) WhyNot(from dynamic.MessageOrBuilder) error {
	if !p.IsSingular() {
		return nil
	}
	strict, _ := p.strict() // it has compiled before
	if v, _ := dynamic.GetOr(from, strict, dynamic.Value{}); v.IsValid() {
		return nil
	}
	if _, err := dynamic.Get[dynamic.Value](from, strict); errors.Is(err, dynamic.ErrNotFound) {
		return err
	}
	return &dynamic.Error{Offset: -1, Err: errs.New(errs.ErrNotFound, "%s is not set", p)}
}

// InPath is console.InPath, with advice if the fault may be the want of a schema for typ.
func (r *Reader) InPath(typ *dynamic.Type, lead, expr string, err error) error {
	if errors.Is(err, dynamic.ErrName) && r.IsUntyped(typ) && r.Schema.Type == "" {
		return fmt.Errorf("%w\n  %w", console.InPath(lead, expr, err), load.ErrNoSchema)
	}
	if r.Schema.Reflect != "" && errs.LacksType(err) {
		return fmt.Errorf("%w\n  %s", console.InPath(lead, expr, err), load.FullNameAdvice)
	}
	return console.InPath(lead, expr, err)
}

// Default returns the default of the one place that p names, as --emit-defaults prints it.
func (p *Path) Default(from *dynamic.Message) (v dynamic.Value, ok bool) {
	if !p.IsSingular() {
		return v, false
	}
	v, err := from.GetField(p.Path)
	return v, err == nil
}
