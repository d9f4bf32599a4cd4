package library

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/dynamic/table"
)

// readsBeside is the contest of two ways to read, of which the peer's cannot fail.
func readsBeside(ours side, theirs func(*answer)) (contest, error) {
	return contest{ours, []side{func(a *answer) error { theirs(a); return nil }}, sameValues}, nil
}

// listOf returns the list of the sample's elements in m.
func (p *pair) listOf(m protoreflect.Message) protoreflect.List {
	last := len(p.element) - 2
	for _, field := range p.element[:last] {
		m = m.Get(field).Message()
	}
	return m.Get(p.element[last]).List()
}

// elements returns the path of the sample's list, and the name of the field that is read in each element.
func (p *pair) elements() (list, field any) {
	last := len(p.element) - 1
	return p.middle(p.element[:last]), string(p.element[last].Name())
}

func hasAndLen(p *pair) (contest, error) {
	name, field := p.middle(p.number), p.number[0]
	list, _ := p.elements()
	return readsBeside(func(a *answer) error {
		has, hasErr := p.message.HasField(name)
		size, err := p.message.Len(list)
		a.truth(has)
		a.number(uint64(size))
		if hasErr != nil {
			return hasErr
		}
		return err
	}, func(a *answer) {
		a.truth(p.theirs.Has(field))
		a.number(uint64(p.listOf(p.theirs).Len()))
	})
}

func whichOneof(p *pair) (contest, error) {
	oneof := p.nested[0].ContainingOneof()
	name := string(oneof.Name())
	return readsBeside(func(a *answer) error {
		field, err := p.message.WhichOneof(name)
		if err == nil {
			a.number(uint64(field.Number()))
		}
		return err
	}, func(a *answer) { a.number(uint64(p.theirs.WhichOneof(oneof).Number())) })
}

func loopFields(p *pair) (contest, error) {
	return readsBeside(func(a *answer) error {
		for field := range p.message.Fields() {
			a.number(uint64(field.Number()))
		}
		return nil
	}, func(a *answer) {
		for field := range p.theirs.Range {
			a.number(uint64(field.Number()))
		}
	})
}

// loopOver is the peer's side of the loops.
func (p *pair) loopOver(m protoreflect.Message) func(*answer) {
	field := p.element[len(p.element)-1]
	return func(a *answer) {
		list := p.listOf(m)
		for i := range list.Len() {
			a.text(list.Get(i).Message().Get(field).String())
		}
	}
}

func loopSelect(p *pair) (contest, error) {
	path := any(p.element.path(every))
	return readsBeside(func(a *answer) error {
		for match, err := range p.message.Select(path) {
			if err != nil {
				return err
			}
			text, err := dynamic.As[string](match.Value)
			if err != nil {
				return err
			}
			a.text(text)
		}
		return nil
	}, p.loopOver(p.theirs))
}

func matchPaths(p *pair) (contest, error) {
	path := p.element.path(every)
	format := strings.Replace(path, "*", "%d", 1)
	return readsBeside(func(a *answer) error {
		for match, err := range p.message.Select(path) {
			if err != nil {
				return err
			}
			a.text(match.Path())
		}
		return nil
	}, func(a *answer) {
		list, field := p.listOf(p.theirs), p.element[len(p.element)-1]
		for i := range list.Len() {
			if list.Get(i).Message().Has(field) {
				a.text(fmt.Sprintf(format, i))
			}
		}
	})
}

func loopAll(p *pair) (contest, error) {
	path, name := p.elements()
	return readsBeside(func(a *answer) error {
		list, err := p.message.GetField(path)
		for _, element := range list.All() {
			text, err := dynamic.Get[string](element, name)
			if err != nil {
				return err
			}
			a.text(text)
		}
		return err
	}, p.loopOver(p.theirs))
}

func loopAt(p *pair) (contest, error) {
	path, name := p.elements()
	return readsBeside(func(a *answer) error {
		size, err := p.message.Len(path)
		for i := range size {
			text, err := dynamic.Get[string](p.message, dynamic.At(dynamic.At(path, i), name))
			if err != nil {
				return err
			}
			a.text(text)
		}
		return err
	}, p.loopOver(p.theirs))
}

func loopTable(p *pair) (contest, error) {
	last := len(p.element) - 1
	columns, tableErr := table.New(string(p.element[last].Name()))
	path, err := p.typ.Path(strings.TrimSuffix(p.element.path(every), "."+string(p.element[last].Name())))
	c, _ := readsBeside(func(a *answer) error {
		for row, err := range columns.Rows(p.message, path) {
			if err == nil {
				err = a.ours(row.Cells[0].Values[0].Field)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}, p.loopOver(p.theirs))
	return c, errors.Join(tableErr, err)
}

func reflectLoop(p *pair) (contest, error) {
	ours := p.loopOver(p.builder.ProtoReflect())
	return readsBeside(func(a *answer) error { ours(a); return nil }, p.loopOver(p.theirs))
}

// changed returns the sample with one field changed in the middle element, as each side would decode it.
func (p *pair) changed() (*dynamic.Message, protoreflect.Message, error) {
	var a answer
	if err := encode(p.message.ToBuilder().SetField(p.middle(p.element), NewText), &a); err != nil {
		return nil, nil, err
	}
	ours, ourErr := p.typ.Decode(dynamic.Binary, a.output)
	theirs, theirErr := p.unmarshal(p.typ.Descriptor(), a.output)
	return ours, theirs, errors.Join(ourErr, theirErr)
}

func equalButOne(p *pair) (contest, error) {
	ours, theirs, err := p.changed()
	if err != nil {
		return contest{}, err
	}
	return readsBeside(
		func(a *answer) error { a.truth(p.message.Equal(ours)); return nil },
		func(a *answer) { a.truth(proto.Equal(p.theirs.Interface(), theirs.Interface())) })
}

func changedMask(p *pair) (contest, error) {
	ours, theirs, err := p.changed()
	if err != nil {
		return contest{}, err
	}
	return readsBeside(func(a *answer) error {
		paths, err := inspect.ChangedMask(p.message, ours)
		for _, path := range paths {
			a.text(path)
		}
		return err
	}, func(a *answer) {
		for _, path := range changedPaths(nil, "", p.theirs, theirs) {
			a.text(path)
		}
	})
}

// changedPaths is ChangedMask as one would write it on protoreflect.
func changedPaths(paths []string, prefix string, a, b protoreflect.Message) []string {
	for field, x := range a.Range {
		switch y := b.Get(field); {
		case field.Message() != nil && field.Cardinality() != protoreflect.Repeated && b.Has(field):
			paths = changedPaths(paths, prefix+string(field.Name())+".", x.Message(), y.Message())
		case !x.Equal(y):
			paths = append(paths, prefix+string(field.Name()))
		}
	}
	for field := range b.Range {
		if !a.Has(field) {
			paths = append(paths, prefix+string(field.Name()))
		}
	}
	slices.Sort(paths)
	return paths
}

func asMap(p *pair) (contest, error) {
	return readsBeside(
		func(a *answer) error { a.number(uint64(len(p.message.AsMap()))); return nil },
		func(a *answer) { a.number(uint64(len(mapOf(p.theirs)))) })
}

// mapOf is AsMap as one would write it on protoreflect.
func mapOf(m protoreflect.Message) map[string]any {
	fields := m.Descriptor().Fields()
	out := make(map[string]any, fields.Len())
	for i := range fields.Len() {
		field := fields.Get(i)
		if field.HasPresence() && !m.Has(field) {
			continue
		}
		out[string(field.Name())] = plainField(field, m.Get(field), mapOf)
	}
	return out
}

// plainField returns a field's value in Go's own types. message converts the messages in it.
func plainField(field protoreflect.FieldDescriptor, v protoreflect.Value, message func(protoreflect.Message) map[string]any) any {
	switch {
	case field.IsMap():
		entries := make(map[string]any, v.Map().Len())
		for key, value := range v.Map().Range {
			entries[key.String()] = plainOf(field.MapValue(), value, message)
		}
		return entries
	case field.IsList():
		elements := make([]any, v.List().Len())
		for i := range elements {
			elements[i] = plainOf(field, v.List().Get(i), message)
		}
		return elements
	}
	return plainOf(field, v, message)
}

func plainOf(field protoreflect.FieldDescriptor, v protoreflect.Value, message func(protoreflect.Message) map[string]any) any {
	switch {
	case isMessage(field.Kind()):
		return message(v.Message())
	case field.Enum() != nil:
		return string(field.Enum().Values().ByNumber(v.Enum()).Name())
	}
	return v.Interface()
}

func sizeAfterWrite(p *pair) (contest, error) {
	p.setNumber(1234)
	ours, err := p.builder.Build()
	if err != nil {
		return contest{}, err
	}
	return readsBeside(
		func(a *answer) error { a.number(uint64(ours.Size())); return nil },
		func(a *answer) { a.number(uint64(proto.Size(p.theirs.Interface()))) })
}
