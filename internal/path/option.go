package path

import (
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// optionFilter is the condition of ..option( ).
type optionFilter struct {
	program Program
	// verdicts leads from a *wire.Field to whether its options meet the condition.
	verdicts sync.Map
}

func (c *compiler) optionFilter(t *term) (*optionFilter, *errs.Error) {
	options, err := c.schema.Options("google.protobuf.FieldOptions")
	if err == nil {
		err = nameOptions(t.filter, options)
	}
	if err != nil {
		return nil, errorAt(c.text, t.at, err)
	}
	condition, err := c.condition(t.filter, subject{element: options.Self, anyAlone: true})
	return &optionFilter{program: Program{table: options, condition: condition, recipe: new(recipe)}}, err
}

// nameOptions lets the paths in e begin with a custom option as people speak of it, acme.pii,
// where any other path has (acme.pii).
func nameOptions(e *expression, options *wire.Table) *errs.Error {
	for _, part := range e.parts {
		if err := nameOptions(part, options); err != nil {
			return err
		}
	}
	for _, o := range []*operandSyntax{&e.left, &e.right} {
		var names []string
		for i := 0; i < len(o.terms) && o.terms[i].kind == termName; i++ {
			names = append(names, o.terms[i].name)
		}
		if len(names) == 0 || options.Named(names[0]) != nil {
			continue
		}
		n, err := optionPrefix(options, names)
		switch {
		case err == nil:
			extension := term{kind: termExtension, at: o.at, name: strings.Join(names[:n], ".")}
			o.terms, o.word = append([]term{extension}, o.terms[n:]...), ""
		case o.word == "" || e.kind != exprCompare || o == &e.left && e.right.word != "": // else it may be an enum's value
			return err
		}
	}
	return nil
}

// optionPrefix returns how many of the names make up that of a custom option.
func optionPrefix(options *wire.Table, names []string) (int, *errs.Error) {
	for n := len(names); n > 0; n-- {
		if _, err := options.Extension(strings.Join(names[:n], ".")); err == nil || !err.Is(errs.ErrName) {
			return n, err
		}
	}
	var known []string
	for _, f := range options.Fields {
		known = append(known, strings.Trim(f.Name, "()"))
	}
	name := strings.Join(names, ".")
	return 0, errs.New(errs.ErrName, "the schema has no field option %s%s", strs.Brief(name), strs.DidYouMean(name, known))
}

// holds reports whether f's options meet the condition. Options that cannot be read do, so
// that a redaction errs on the safe side.
func (o *optionFilter) holds(f *wire.Field) bool {
	if verdict, known := o.verdicts.Load(f); known {
		return verdict.(bool)
	}
	data, err := proto.MarshalOptions{AllowPartial: true}.Marshal(f.Desc.Options())
	if err == nil {
		_, err = o.program.table.Check(data, wire.Top)
	}
	verdict := true
	if err == nil {
		options := tree.Root(o.program.table, data, wire.Top)
		verdict, err = o.program.Holds(&options)
	}
	o.verdicts.Store(f, verdict || err != nil)
	return verdict || err != nil
}
