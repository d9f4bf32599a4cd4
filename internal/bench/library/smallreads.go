package library

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
)

// fieldsOf returns the fields that are set in m, by number.
func fieldsOf(m protoreflect.Message) (fields []protoreflect.FieldDescriptor) {
	for field := range m.Range {
		fields = append(fields, field)
	}
	slices.SortFunc(fields, func(a, b protoreflect.FieldDescriptor) int { return int(a.Number() - b.Number()) })
	return fields
}

// scalarsOf returns the ways to the strings and integers of m. With nested set, those of
// its singular messages are among them.
func scalarsOf(m protoreflect.Message, nested bool) (routes []route) {
	for _, field := range fieldsOf(m) {
		switch kind := field.Kind(); {
		case field.Cardinality() == protoreflect.Repeated:
		case kind == protoreflect.StringKind || kind == protoreflect.Int32Kind || kind == protoreflect.Int64Kind || kind == protoreflect.Uint64Kind:
			routes = append(routes, route{field})
		case nested && isMessage(kind):
			for _, inner := range scalarsOf(m.Get(field).Message(), false) {
				routes = append(routes, append(route{field}, inner...))
			}
		}
	}
	return routes
}

// readScalars reads each of the held message's scalars, which dynpb is given by name.
func (p *pair) readScalars(ours dynamic.MessageOrBuilder, nested bool, name func(route) (any, error)) (_ contest, err error) {
	theirs := p.theirs
	routes := scalarsOf(theirs, nested)
	names, kinds := make([]any, len(routes)), make([]protoreflect.Kind, len(routes))
	for i, r := range routes {
		kinds[i] = r[len(r)-1].Kind()
		names[i], err = name(r)
		if err != nil {
			return contest{}, err
		}
	}
	ourSide := func(a *answer) error {
		for i, name := range names {
			if kinds[i] == protoreflect.StringKind {
				s, err := dynamic.Get[string](ours, name)
				if err != nil {
					return err
				}
				a.text(s)
				continue
			}
			n, err := dynamic.Get[int64](ours, name)
			if err != nil {
				return err
			}
			a.number(uint64(n))
		}
		return nil
	}
	theirSide := func(a *answer) error {
		for i, r := range routes {
			v := theirs.Get(r[0])
			if len(r) > 1 {
				v = v.Message().Get(r[1])
			}
			a.theirs(kinds[i], v)
		}
		return nil
	}
	return contest{ourSide, []side{theirSide}, sameValues}, nil
}

func getByName(p *pair) (contest, error) {
	return p.readScalars(p.message, false, func(r route) (any, error) { return r.path(every), nil })
}

func getByNumber(p *pair) (contest, error) {
	return p.readScalars(p.message, false, func(r route) (any, error) { return int(r[0].Number()), nil })
}

func getFromBuilder(p *pair) (contest, error) {
	p.setNumber(NewNumber)
	return p.readScalars(p.builder, false, func(r route) (any, error) { return r.path(every), nil })
}

// reflectGet runs the peer's side of getByDescriptor on the builder.
func reflectGet(p *pair) (contest, error) {
	theirs, err := getByDescriptor(p)
	p.theirs = p.builder.ProtoReflect()
	ours, ourErr := getByDescriptor(p)
	return contest{ours.theirs[0], theirs.theirs, sameValues}, errors.Join(err, ourErr)
}

func getByDescriptor(p *pair) (contest, error) {
	return p.readScalars(p.message, false, func(r route) (any, error) { return r[0], nil })
}

func getByPath(p *pair) (contest, error) {
	return p.readScalars(p.message, true, func(r route) (any, error) { return p.typ.Path(r.path(every)) })
}

// getByKey looks up keys that the held message's map has, and keys that it lacks.
func getByKey(in *input) (contest, error) {
	const fallback = "none"
	p, err := in.hold()
	if err != nil {
		return contest{}, err
	}
	ours, theirs := p.message, p.theirs
	keys, field, name := slices.Concat(presentKeys, missingKeys), newRoute(in.typ.Descriptor(), in.field)[0], any(in.field)
	ourSide := func(a *answer) error {
		for _, key := range keys {
			value, err := dynamic.GetOr(ours, dynamic.At(name, key), fallback)
			if err != nil {
				return err
			}
			a.text(value)
		}
		return nil
	}
	theirSide := func(a *answer) error {
		for _, key := range keys {
			if value := theirs.Get(field).Map().Get(protoreflect.ValueOfString(key).MapKey()); value.IsValid() {
				a.text(value.String())
			} else {
				a.text(fallback)
			}
		}
		return nil
	}
	return contest{ourSide, []side{theirSide}, sameValues}, nil
}
