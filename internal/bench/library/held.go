package library

import (
	"errors"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
)

// A pair is a sample as each side holds it between operations.
type pair struct {
	*input
	message *dynamic.Message
	builder *dynamic.Builder
	theirs  protoreflect.Message
	// These are the fields of Sample.uses.
	number, nested, element, values route
}

func (in *input) hold() (*pair, error) {
	desc := in.typ.Descriptor()
	message, ourErr := in.typ.Decode(dynamic.Binary, in.data)
	theirs, theirErr := in.unmarshal(desc, in.data)
	return &pair{
		in, message, message.ToBuilder(), theirs,
		newRoute(desc, in.uses.number), newRoute(desc, in.uses.nested), newRoute(desc, in.uses.element), newRoute(desc, in.uses.values),
	}, errors.Join(ourErr, theirErr)
}

// middle returns the path of a route through the middle of each list on the way, as an any, which is
// how a string constant is passed.
func (p *pair) middle(r route) any {
	path, last := "", len(r)-1
	indexes := map[protoreflect.FieldDescriptor]int{}
	r.descend(p.theirs, func(list protoreflect.FieldDescriptor, index int) { indexes[list] = index })
	for _, field := range r[:last] {
		if path += string(field.Name()); field.IsList() {
			path += "[" + strconv.Itoa(indexes[field]) + "]"
		}
		path += "."
	}
	return path + string(r[last].Name())
}

// valueOf returns n or a text, whichever the field takes.
func valueOf(field protoreflect.FieldDescriptor, n int64, text string) protoreflect.Value {
	switch field.Kind() {
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(text)
	case protoreflect.Int32Kind:
		return protoreflect.ValueOfInt32(int32(n))
	case protoreflect.Uint64Kind:
		return protoreflect.ValueOfUint64(uint64(n))
	}
	return protoreflect.ValueOfInt64(n)
}

// setNumber writes the sample's number on both sides.
func (p *pair) setNumber(n int64) {
	p.builder.SetField(p.number[0], n)
	p.theirs.Set(p.number[0], valueOf(p.number[0], n, ""))
}

// writes is the contest of two ways to write to the held message. Each is given a number that changes.
func (p *pair) writes(ours, theirs func(n int64)) (contest, error) {
	const first = 1000 // Go boxes smaller numbers without allocating
	var ourTurns, theirTurns int64
	ourSide := func(a *answer) error {
		ours(first + ourTurns%first)
		if ourTurns++; a.thorough {
			return encode(p.builder, a)
		}
		return nil
	}
	theirSide := func(a *answer) (err error) {
		theirs(first + theirTurns%first)
		if theirTurns++; a.thorough {
			a.output, err = proto.Marshal(p.theirs.Interface())
		}
		return err
	}
	return contest{ourSide, []side{theirSide}, p.sameMessage(p.typ.Descriptor(), p.data)}, nil
}

// setter returns the peer's way to set a field to a number, which is chosen beforehand as a program's is.
func setter(field protoreflect.FieldDescriptor) func(m protoreflect.Message, n int64) {
	switch field.Kind() {
	case protoreflect.Int32Kind:
		return func(m protoreflect.Message, n int64) { m.Set(field, protoreflect.ValueOfInt32(int32(n))) }
	case protoreflect.Int64Kind:
		return func(m protoreflect.Message, n int64) { m.Set(field, protoreflect.ValueOfInt64(n)) }
	}
	return func(m protoreflect.Message, n int64) { m.Set(field, valueOf(field, n, NewText)) }
}

func setField(p *pair) (contest, error) {
	name, set := p.middle(p.number), setter(p.number[0])
	return p.writes(func(n int64) { p.builder.SetField(name, n) }, func(n int64) { set(p.theirs, n) })
}

func setBoxed(p *pair) (contest, error) {
	field := p.number[0]
	name, value := p.middle(p.number), valueOf(field, 1234, "")
	boxed := value.Interface()
	return p.writes(func(int64) { p.builder.SetField(name, boxed) }, func(int64) { p.theirs.Set(field, value) })
}

func clearField(p *pair) (contest, error) {
	field := p.number[0]
	name, value := p.middle(p.number), valueOf(field, NewNumber, "")
	ours := func(int64) { p.builder.SetField(name, NewNumber).ClearField(name) }
	return p.writes(ours, func(int64) {
		p.theirs.Set(field, value)
		p.theirs.Clear(field)
	})
}

func clearOneof(p *pair) (contest, error) {
	member, oneof := p.nested[0], p.nested[0].ContainingOneof()
	path, name, set := p.middle(p.nested), string(oneof.Name()), setter(p.nested[1])
	return p.writes(func(n int64) { p.builder.SetField(path, n).ClearOneof(name) }, func(n int64) {
		set(p.theirs.Mutable(member).Message(), n)
		p.theirs.Clear(p.theirs.WhichOneof(oneof))
	})
}

// setAlong sets the end of a route to a constant, on dynpb's side by calling set.
func (p *pair) setAlong(r route, set func(value any)) (contest, error) {
	value := valueOf(r[len(r)-1], 1234, NewText)
	boxed := value.Interface()
	return p.writes(func(int64) { set(boxed) }, func(int64) {
		holder, field := r.holder(p.theirs)
		holder.Set(field, value)
	})
}

func setNested(p *pair) (contest, error) {
	path := p.middle(p.nested)
	return p.setAlong(p.nested, func(value any) { p.builder.SetField(path, value) })
}

func setElement(p *pair) (contest, error) {
	path := p.middle(p.element)
	return p.setAlong(p.element, func(value any) { p.builder.SetField(path, value) })
}

func setChild(p *pair) (contest, error) {
	outer, inner := any(string(p.nested[0].Name())), any(string(p.nested[1].Name()))
	return p.setAlong(p.nested, func(value any) { p.builder.FieldBuilder(outer).SetField(inner, value) })
}

// list returns the peer's list at the end of a route, for writing.
func (p *pair) list(r route) protoreflect.List {
	holder, field := r.holder(p.theirs)
	return holder.Mutable(field).List()
}

// withValues gives the sample's list of strings one more element on both sides, and returns its path.
func (p *pair) withValues() any {
	path := p.middle(p.values)
	p.builder.AddRepeatedField(path, "first")
	p.list(p.values).Append(protoreflect.ValueOfString("first"))
	return path
}

func setRepeated(p *pair) (contest, error) {
	path := p.withValues()
	return p.writes(
		func(int64) { p.builder.SetRepeatedField(path, 0, NewText) },
		func(int64) { p.list(p.values).Set(0, protoreflect.ValueOfString(NewText)) })
}

// insertAndRemove works at the end of the list, since protoreflect can insert nowhere else.
func insertAndRemove(p *pair) (contest, error) {
	path := p.withValues()
	size := p.list(p.values).Len()
	ours := func(int64) { p.builder.InsertRepeatedField(path, size, NewText).ClearField(dynamic.At(path, size)) }
	return p.writes(ours, func(int64) {
		p.list(p.values).Append(protoreflect.ValueOfString(NewText))
		p.list(p.values).Truncate(size)
	})
}

// insertBefore works before the last element, which the peer then has to move.
func insertBefore(p *pair) (contest, error) {
	path := p.withValues()
	last := p.list(p.values).Len() - 1
	place := dynamic.At(path, last)
	ours := func(int64) {
		for match := range p.builder.Select(place) {
			p.builder.InsertBefore(match, NewText)
		}
		p.builder.ClearField(place)
	}
	return p.writes(ours, func(int64) {
		list := p.list(p.values)
		list.Append(list.Get(last))
		list.Set(last, protoreflect.ValueOfString(NewText))
		list.Set(last, list.Get(last+1))
		list.Truncate(last + 1)
	})
}

// appends is how many elements a list is given after it has been cleared.
const appends = 100

func addRepeated(p *pair) (contest, error) {
	path := p.middle(p.values)
	ours := func(int64) {
		p.builder.ClearField(path)
		for range appends {
			p.builder.AddRepeatedField(path, NewText)
		}
	}
	return p.writes(ours, func(int64) {
		holder, field := p.values.holder(p.theirs)
		holder.Clear(field)
		for range appends {
			p.list(p.values).Append(protoreflect.ValueOfString(NewText))
		}
	})
}

func addChild(p *pair) (contest, error) {
	list, inner := p.element[:len(p.element)-1], p.element[len(p.element)-1]
	path, name := p.middle(list), any(string(inner.Name()))
	ours := func(int64) {
		p.builder.ClearField(path)
		for range appends {
			p.builder.AddFieldBuilder(path).SetField(name, NewText)
		}
	}
	return p.writes(ours, func(int64) {
		holder, field := list.holder(p.theirs)
		holder.Clear(field)
		for range appends {
			p.list(list).AppendMutable().Message().Set(inner, protoreflect.ValueOfString(NewText))
		}
	})
}

func setAndBuild(p *pair) (contest, error) {
	name, set := p.middle(p.number), setter(p.number[0])
	ours := func(n int64) { _, _ = p.builder.SetField(name, n).Build() } // the answer's own Build has any error
	return p.writes(ours, func(n int64) {
		set(p.theirs, n)
		proto.Clone(p.theirs.Interface())
	})
}

// setFields sets a field by a name that is data, so the peer looks it up too.
func setFields(p *pair) (contest, error) {
	fields, declared := map[string]any{string(p.number[0].Name()): valueOf(p.number[0], 1234, "").Interface()}, p.typ.Descriptor().Fields()
	return p.writes(func(int64) { p.builder.SetFields(fields) }, func(int64) {
		for name, value := range fields {
			p.theirs.Set(declared.ByName(protoreflect.Name(name)), protoreflect.ValueOf(value))
		}
	})
}

// patch returns a message that has only the sample's number, as each side holds it.
func (p *pair) patch() (*dynamic.Message, protoreflect.Message, error) {
	ours, err := p.typ.NewBuilder().SetField(p.number[0], 1234).BuildPartial()
	theirs := p.theirs.New()
	theirs.Set(p.number[0], valueOf(p.number[0], 1234, ""))
	return ours, theirs, err
}

func mergeOne(p *pair) (contest, error) {
	ours, theirs, err := p.patch()
	if err != nil {
		return contest{}, err
	}
	start := p.theirs.Interface()
	return p.writes(func(int64) { p.builder = p.message.ToBuilder().MergeFrom(ours) }, func(int64) {
		p.theirs = proto.Clone(start).ProtoReflect()
		proto.Merge(p.theirs.Interface(), theirs.Interface())
	})
}

// applyMask has the peer copy the fields that the mask names, with no rule of the AIPs.
func applyMask(p *pair) (contest, error) {
	ours, theirs, err := p.patch()
	if err != nil {
		return contest{}, err
	}
	paths, declared := []string{string(p.number[0].Name())}, p.typ.Descriptor().Fields()
	return p.writes(func(int64) { p.builder.ApplyMask(ours, paths) }, func(int64) {
		for _, path := range paths {
			field := declared.ByName(protoreflect.Name(path))
			p.theirs.Set(field, theirs.Get(field))
		}
	})
}

func reflectSet(p *pair) (contest, error) {
	set, ours := setter(p.number[0]), p.builder.ProtoReflect()
	return p.writes(func(n int64) { set(ours, n) }, func(n int64) { set(p.theirs, n) })
}
