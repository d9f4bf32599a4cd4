package path

import (
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// optionFilter is a condition on the options of a field, as in ..option( ).
type optionFilter struct {
	program Program
	// extensions has the full names of the custom options that the condition reads.
	extensions []string
	// readsSecret is set if the condition reads debug_redact, which counts as true for every secret field.
	readsSecret bool
	// verdicts caches, for each *wire.Field, whether its options meet the condition.
	verdicts sync.Map
	// checked has each *wire.Table that checkBelow has passed.
	checked sync.Map
}

const debugRedact = "debug_redact"

// SecretRule compiles a condition, as ..option( ) takes it, that says which fields are secret.
func SecretRule(schema *wire.Schema, text string) (wire.SecretRule, error) {
	parser := parser{text: text}
	e, err := parser.nested()
	if err == nil {
		err = parser.finish("&& or ||")
	}
	if err != nil {
		return nil, err
	}
	options, err := schema.Options("google.protobuf.FieldOptions")
	if err != nil {
		return nil, err
	}
	filter, err := newCompiler(Dialect{}, text, options).optionFilter(&term{filter: e})
	if err != nil {
		return nil, err
	}
	return func(desc protoreflect.FieldDescriptor) (bool, error) { return filter.test(desc, false) }, nil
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
	filter := &optionFilter{program: Program{table: options, condition: condition, recipe: new(recipe)}}
	filter.noteNames(t.filter, options)
	return filter, err
}

// noteNames finds the options that e reads.
func (o *optionFilter) noteNames(e *expression, options *wire.Table) {
	for _, part := range e.parts {
		o.noteNames(part, options)
	}
	for _, terms := range [][]term{e.left.terms, e.right.terms} {
		switch {
		case len(terms) == 0:
		case terms[0].kind == termExtension:
			if f, err := options.Extension(terms[0].name); err == nil {
				o.extensions = append(o.extensions, string(f.Desc.FullName()))
			}
		case options.Named(terms[0].name) == options.Named(debugRedact):
			o.readsSecret = true
		}
	}
}

// nameOptions lets a path in e begin with a custom option without parentheses: acme.pii in place of (acme.pii).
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

// optionPrefix returns how many of the leading names make up the name of a custom option.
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

// holds reports whether f's options meet the condition. Options that cannot be read count as meeting it, so that a
// redaction errs on the safe side.
func (o *optionFilter) holds(f *wire.Field) bool {
	if verdict, known := o.verdicts.Load(f); known {
		return verdict.(bool)
	}
	verdict, err := o.test(f.Desc, f.IsSecret())
	o.verdicts.Store(f, verdict || err != nil)
	return verdict || err != nil
}

// checkBelow fails if the condition cannot be decided for a field of t, or of a type that t
// can hold outside an Any.
func (o *optionFilter) checkBelow(t *wire.Table) *errs.Error {
	if _, passed := o.checked.Load(t); passed {
		return nil
	}
	seen := map[*wire.Table]bool{t: true}
	for queue := []*wire.Table{t}; len(queue) > 0; queue = queue[1:] {
		for _, f := range queue[0].Fields {
			if err := o.checkLost(f.Desc, f.IsSecret() && !f.IsSurelySecret()); err != nil {
				return err
			}
			if inner := f.Element().Message; inner != nil && !seen[inner] {
				seen[inner], queue = true, append(queue, inner)
			}
		}
	}
	o.checked.Store(t, true)
	return nil
}

// checkLost fails if the field has lost an option that the condition depends on. doubtful says that the field
// counts as secret only because it has lost an option.
func (o *optionFilter) checkLost(desc protoreflect.FieldDescriptor, doubtful bool) *errs.Error {
	for _, lost := range wire.LostOptions(desc.Options()) {
		isRead := slices.ContainsFunc(o.extensions, func(full string) bool { return strs.IsNameSuffix(lost.Name, full) })
		if isRead || o.readsSecret && doubtful {
			if lost.Imports == "" {
				return errs.New(errs.ErrUnresolved, "%s has the option (%s), which does not fit its definition", desc.FullName(), lost.Name)
			}
			return errs.New(errs.ErrUnresolved, "%s has the option (%s), which was lost with the import %s. Load that file too",
				desc.FullName(), lost.Name, lost.Imports)
		}
	}
	return nil
}

// test runs the condition on a field's options. If secret is set, debug_redact counts as true.
func (o *optionFilter) test(desc protoreflect.FieldDescriptor, secret bool) (bool, error) {
	if err := o.checkLost(desc, false); err != nil {
		return false, err
	}
	t := o.program.table
	data, err := encodeOptions(desc.Options().ProtoReflect(), t)
	if err != nil {
		return false, err
	}
	if f := t.Named(debugRedact); f != nil && secret {
		data = protowire.AppendVarint(protowire.AppendTag(data, f.Number, f.Wire), 1)
	}
	if _, err := t.Check(data, wire.Top); err != nil {
		return false, err
	}
	return o.program.Holds(new(tree.Root(t, data, wire.Top)))
}

// encodeOptions encodes a field's options as the table t reads them. A custom option goes by its name, since
// the field may be of another schema, where the same number means something else.
func encodeOptions(options protoreflect.Message, t *wire.Table) ([]byte, error) {
	data := slices.Clone(options.GetUnknown())
	for desc, value := range options.Range {
		number := desc.Number()
		if desc.IsExtension() {
			own, err := t.Extension("." + string(desc.FullName()))
			if err != nil {
				continue // so no condition reads it
			}
			number = own.Number
		}
		alone := options.New()
		alone.Set(desc, value)
		encoded, err := proto.MarshalOptions{AllowPartial: true}.Marshal(alone.Interface())
		if err != nil {
			return nil, err
		}
		for r := range wire.Records(encoded) {
			data = append(protowire.AppendTag(data, number, r.Type()), encoded[r.Value:r.Stop]...)
			if r.Type() == protowire.StartGroupType {
				data = protowire.AppendTag(data, number, protowire.EndGroupType)
			}
		}
	}
	return data, nil
}
