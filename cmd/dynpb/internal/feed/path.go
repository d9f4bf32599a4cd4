package feed

import (
	"errors"
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
)

// Path is a path as the command runs it: a missing element or key is no match.
type Path struct {
	*dynamic.Path
	// Prototype is an unset value of the type that the path matches. It is not valid if that varies.
	Prototype dynamic.Value

	strict *dynamic.Path
}

// Compile checks a path against the type.
func (r *Reader) Compile(typ *dynamic.Type, expr string) (*Path, error) {
	strict, err := typ.Path(expr, dynamic.Hex(r.Hex...))
	if err != nil {
		return nil, err
	}
	p := &Path{strict: strict}
	p.Path, err = typ.Path(expr, dynamic.Hex(r.Hex...), dynamic.AllowMissing())
	if all := p.Prototypes(); len(all) == 1 {
		p.Prototype = all[0]
	}
	var report dynamic.Report
	p.WithReport(&report)
	r.WarnIfEncoded(report.Encoded, report.EncodedField)
	return p, err
}

func (r *Reader) compileWhere(typ *dynamic.Type) (*dynamic.Filter, error) {
	filter, err := typ.Filter(r.Where, dynamic.Hex(r.Hex...))
	var report dynamic.Report
	filter.WithReport(&report)
	r.WarnIfEncoded(report.Encoded, report.EncodedField)
	return filter, console.InPath("--where ", r.Where, err)
}

// WhyNot says what is missing, if p names one place that the message lacks.
func (p *Path) WhyNot(from dynamic.MessageOrBuilder) error {
	if !p.IsSingular() {
		return nil
	}
	if _, err := dynamic.Get[dynamic.Value](from, p.strict); errors.Is(err, dynamic.ErrNotFound) {
		return err
	}
	return nil
}

// InPath is console.InPath, with advice if the fault may be the want of a schema.
func (r *Reader) InPath(lead, expr string, err error) error {
	if errors.Is(err, dynamic.ErrName) && !r.Schema.Given() && r.Schema.Type == "" && r.Schema.Registry.URL == "" {
		return fmt.Errorf("%w\n  %w", console.InPath(lead, expr, err), load.ErrNoSchema)
	}
	return console.InPath(lead, expr, err)
}
