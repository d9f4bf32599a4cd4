package coerce

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// A map stands for an Any as a JSON object does: TypeKey has the URL, beside the fields
// of the payload, or beside PayloadKey if that is of a well-known type.
const (
	TypeKey    = "@type"
	PayloadKey = "value"
)

// Assignment is a converted value, and its place in a message.
type Assignment struct {
	At    tree.Step
	Value tree.Value
}

// Fields converts the fields of a message by name, or the members of a Struct. An
// extension's name is in parentheses, as in a path.
func (c *Converter) Fields(t *wire.Table, depth wire.Depth, values map[string]any) ([]Assignment, error) {
	if t.WellKnown != wire.Struct {
		return c.named(t, depth, values)
	}
	f := t.Fields[0]
	members, err := c.Whole(f, depth, values)
	if err != nil {
		return nil, errs.PrependPath(err, f.Name)
	}
	var all []Assignment
	for _, e := range f.Elements(members.Data).Entries(nil) {
		all = append(all, Assignment{tree.EntryStep(f, e.Key), tree.Value{Data: e.Data}})
	}
	return all, nil
}

func (c *Converter) named(t *wire.Table, depth wire.Depth, values map[string]any) ([]Assignment, error) {
	if _, typed := values[TypeKey]; typed && t.WellKnown == wire.Any {
		return c.payload(t, depth, values)
	}
	fields := fieldSet{Converter: c, depth: depth}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		f, unknown := lookup(t, name)
		if unknown != nil {
			return nil, unknown
		}
		if err := fields.add(f, name, values[name]); err != nil {
			return nil, err
		}
	}
	return fields.all, nil
}

func lookup(t *wire.Table, name string) (*wire.Field, *errs.Error) {
	if inner, ok := strings.CutPrefix(name, "("); ok && strings.HasSuffix(inner, ")") {
		return t.Extension(strings.TrimSuffix(inner, ")"))
	}
	return t.Lookup(name)
}

// payload converts a map that has TypeKey to the two fields of the Any t.
func (c *Converter) payload(t *wire.Table, depth wire.Depth, values map[string]any) ([]Assignment, error) {
	url, ok := values[TypeKey].(string)
	if !ok || !utf8.ValidString(url) {
		return nil, expected("a type URL for "+TypeKey, values[TypeKey])
	}
	inner, unresolved := t.Schema.ByURL(url)
	if unresolved != nil {
		return nil, unresolved
	}
	fields := maps.Clone(values)
	delete(fields, TypeKey)
	var payload any = fields
	if inner.WellKnown != wire.Ordinary {
		value, ok := fields[PayloadKey]
		if !ok || len(fields) > 1 {
			return nil, errs.New(errs.ErrValue, "an Any that holds a %s has the keys %q and %q alone", inner.Name(), TypeKey, PayloadKey)
		}
		payload = value
	}
	data, err := c.Message(inner, depth.Below(), payload)
	if err != nil {
		return nil, errs.PrependPath(err, inner.Self.Name)
	}
	return []Assignment{
		{tree.Step{Field: t.Fields[0]}, tree.Value{Data: []byte(url)}},
		{tree.Step{Field: t.Fields[1]}, tree.Value{Data: data}},
	}, nil
}

// fieldSet collects the fields of a message at a depth.
type fieldSet struct {
	*Converter
	depth wire.Depth
	all   []Assignment
	// names leads from a field, or the first of its oneof, to the name that has set it.
	names map[*wire.Field]string
}

func (s *fieldSet) add(f *wire.Field, name string, value any) (err error) {
	claim := f
	if f.Oneof != nil {
		claim = f.Oneof.Fields[0]
	}
	if other, taken := s.names[claim]; taken {
		return errs.New(errs.ErrValue, "%s and %s cannot both be set", other, name)
	}
	if s.names == nil {
		s.names = map[*wire.Field]string{}
	}
	s.names[claim] = name
	var v tree.Value
	if f.Repeated {
		v, err = s.Whole(f, s.depth, value)
	} else {
		v, err = s.Single(f, s.depth.In(f), value)
	}
	s.all = append(s.all, Assignment{tree.Step{Field: f}, v})
	return errs.PrependPath(err, f.Name)
}

// fromMap returns the message that has the fields with those names.
func (c *Converter) fromMap(t *wire.Table, depth wire.Depth, values map[string]any) ([]byte, error) {
	fields, err := c.named(t, depth, values)
	if err != nil {
		return nil, err
	}
	return assemble(t, depth, fields)
}

func assemble(t *wire.Table, depth wire.Depth, fields []Assignment) ([]byte, error) {
	draft := tree.Draft(new(tree.Root(t, nil, depth)))
	for _, a := range fields {
		draft.Edit().Set(a.At, a.Value)
	}
	v, err := draft.Value()
	return v.Bytes(), err
}
