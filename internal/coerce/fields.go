package coerce

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// A Go map can stand for an Any, in the same form as in JSON. TypeKey holds the type URL, and the other keys are
// the fields of the payload. If the payload is of a well-known type, PayloadKey holds it instead.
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
		return c.belowMap().named(t, depth, values)
	}
	f := t.Fields[0]
	members, err := c.Whole(f, depth, values)
	if err != nil {
		return nil, errs.PrependPath(err, f.Step())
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
	all := make([]Assignment, 0, len(values))
	claims, names := make([]claim, 0, 16), make([]string, 0, 16)
	for name := range values {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		f, unknown := lookup(t, name)
		if unknown != nil {
			return nil, unknown
		}
		var err error
		if claims, err = addClaim(claims, f, name); err != nil {
			return nil, err
		}
		v, err := c.field(f, depth, values[name])
		if err != nil {
			return nil, err
		}
		all = append(all, Assignment{tree.Step{Field: f}, v})
	}
	return all, nil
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
	// A merge replaces an Any whole, so the zeros in it mean nothing.
	plain := Converter{Unwrap: c.Unwrap, inMap: c.inMap}
	data, err := plain.Message(inner, depth.Below(), payload)
	if err != nil {
		return nil, errs.PrependPath(err, inner.Self.Step())
	}
	return []Assignment{
		{tree.Step{Field: t.Fields[0]}, tree.Value{Data: []byte(url)}},
		{tree.Step{Field: t.Fields[1]}, tree.Value{Data: data}},
	}, nil
}

// claim is a field, or the first of its oneof, and the name that has set it.
type claim struct {
	field *wire.Field
	name  string
}

// addClaim fails if another name has set f or its oneof.
func addClaim(claims []claim, f *wire.Field, name string) ([]claim, error) {
	if f.Oneof != nil {
		f = f.Oneof.Fields[0]
	}
	for _, other := range claims {
		if other.field == f {
			return nil, errs.New(errs.ErrValue, "%s and %s cannot both be set", other.name, name)
		}
	}
	return append(claims, claim{f, name}), nil
}

// field converts the whole value of a field, in a message at the depth.
func (c *Converter) field(f *wire.Field, depth wire.Depth, value any) (v tree.Value, err error) {
	if f.Repeated {
		v, err = c.Whole(f, depth, value)
	} else {
		v, err = c.Single(f, depth.In(f), value)
	}
	if err != nil {
		return v, errs.PrependPath(err, f.Step())
	}
	return v, nil
}

// write appends the records of a field whose whole value has been converted.
func (c *Converter) write(w *wire.Buffer, f *wire.Field, v *tree.Value) {
	switch {
	case f.Repeated:
		w.Add(v.Data)
	case c.keepZeros || !f.Omits(v.Bits, v.Data):
		w.Field(f, v.Bits, v.Data)
	}
}

// fromMap returns the message that has the fields with those names.
func (c *Converter) fromMap(t *wire.Table, depth wire.Depth, values map[string]any) ([]byte, error) {
	fields, err := c.named(t, depth, values)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(fields, func(a, b Assignment) int { return cmp.Compare(a.At.Field.Number, b.At.Field.Number) })
	w := wire.NewBuffer()
	defer w.Release()
	for i := range fields {
		c.write(w, fields[i].At.Field, &fields[i].Value)
	}
	return finish(w)
}

// finish returns a copy of the message in w.
func finish(w *wire.Buffer) ([]byte, error) {
	if err := wire.CheckSize(w.Len()); err != nil {
		return nil, err
	}
	return w.Copy(), nil
}
