package path

import (
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file compiles a step to records whose number no schema declares, with its
// brackets and its as( ), and reads their values.

// undeclared is a step to records whose number no schema declares.
type undeclared struct {
	// choice is the brackets, as an opElement or opEach step, or nil.
	choice *step
	// readings has a stand-in field for each way in which a record may be read. Without as( ), those are all the
	// types that a guess can give. With as( ), there is the one type, and for a message also its form as a group.
	readings []*wire.Field
}

// scalarTypes are the names that as( ) takes here, besides those of messages.
var scalarTypes = func() map[string]protoreflect.Kind {
	kinds := map[string]protoreflect.Kind{"float32": protoreflect.FloatKind, "float64": protoreflect.DoubleKind}
	for kind := protoreflect.DoubleKind; kind <= protoreflect.Sint64Kind; kind++ {
		if kind != protoreflect.MessageKind && kind != protoreflect.GroupKind && kind != protoreflect.EnumKind {
			kinds[kind.String()] = kind
		}
	}
	return kinds
}()

// guessedKinds are the types that a guess can give. A write tries the types with the record's wire type in this
// order.
var guessedKinds = []protoreflect.Kind{
	protoreflect.Uint64Kind, protoreflect.Int64Kind, protoreflect.BoolKind,
	protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind, protoreflect.FloatKind,
	protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind, protoreflect.DoubleKind,
	protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind, protoreflect.GroupKind,
}

// standIns returns a field with the number for each of the kinds. A message is of type t.
func standIns(number protowire.Number, kinds []protoreflect.Kind, t *wire.Table, readAs string) []*wire.Field {
	var fields []*wire.Field
	for _, kind := range kinds {
		f := wire.Scalar(kind)
		f.Number, f.Name, f.Undeclared, f.ReadAs = number, strconv.Itoa(int(number)), true, readAs
		f.Presence, f.UTF8 = true, kind == protoreflect.StringKind
		if f.Class == wire.Message {
			f.Message = t
		}
		fields = append(fields, f)
	}
	return fields
}

// untypedEnds returns the types that a guess at f's records can give.
func untypedEnds(f *wire.Field) []*wire.Field {
	kinds := slices.DeleteFunc(slices.Clone(guessedKinds), func(kind protoreflect.Kind) bool { return kind == protoreflect.BoolKind })
	return standIns(f.Number, kinds, f.Message, "")
}

// isUndeclared reports whether the number that starts the terms names an undeclared field inside a value of from.
// With a schema, the path must also have as( ), to show that the number is not a typo.
func (c *compiler) isUndeclared(terms []term, from *wire.Field) bool {
	number, err := strconv.ParseInt(terms[0].name, 10, 32)
	switch {
	case err != nil || !protowire.Number(number).IsValid():
		return false
	case from.IsUntyped():
		return true
	case from.Message == nil || from.Message.Field(protowire.Number(number)) != nil:
		return false
	}
	return c.untyped && from.Message.Name() == schemaless.TypeName || slices.ContainsFunc(terms, func(t term) bool { return t.kind == termOpen })
}

// undeclaredField compiles the terms, which start with a number that isUndeclared.
func (c *compiler) undeclaredField(terms []term) (s *step, err *errs.Error) {
	n, _ := strconv.Atoi(terms[0].name)
	number, rest := protowire.Number(n), terms[1:]
	var brackets *term
	if len(rest) > 0 && rest[0].isBrackets() {
		brackets, rest = &rest[0], rest[1:]
	}
	name, at := "."+schemaless.TypeName, terms[0].at
	typed := len(rest) > 0 && rest[0].kind == termOpen
	if typed {
		name, at, rest = rest[0].name, rest[0].at, rest[1:]
	}
	u := new(undeclared)
	if kind, ok := scalarTypes[name]; ok {
		u.readings = standIns(number, []protoreflect.Kind{kind}, nil, name)
	} else if t, err := c.messageType(name, at, slices.Collect(maps.Keys(scalarTypes))); err != nil {
		return nil, err
	} else if typed {
		u.readings = standIns(number, []protoreflect.Kind{protoreflect.MessageKind, protoreflect.GroupKind}, t, t.Name())
	} else {
		u.readings = standIns(number, guessedKinds, t, "")
	}
	// If the type is a guess, the compiler only needs to know that it may be a message.
	s = &step{op: opUndeclared, place: place{field: u.readings[max(len(u.readings)-2, 0)]}, undeclared: u}
	if brackets != nil {
		list := *s.field
		list.Repeated = true
		u.choice, err = c.brackets(brackets, place{&list, true})
	}
	if err == nil {
		s.next, err = c.steps(rest, s.place)
	}
	return s, err
}

// reading returns the stand-in of the kind.
func (u *undeclared) reading(kind protoreflect.Kind) *wire.Field {
	return u.readings[slices.IndexFunc(u.readings, func(f *wire.Field) bool { return f.Kind == kind })]
}

// guess returns the type that a record of a message at the depth most likely has.
func guess(record *schemaless.Field, depth wire.Depth) protoreflect.Kind {
	switch kind := record.Kind(depth); {
	case kind == schemaless.Number:
		return record.NumberKind()
	case record.Type == protowire.StartGroupType:
		return protoreflect.GroupKind
	case kind == schemaless.Message:
		return protoreflect.MessageKind
	case kind == schemaless.Text && utf8.Valid(record.Data):
		return protoreflect.StringKind
	}
	return protoreflect.BytesKind
}

// anyNumber has the readings of a record whose number does not matter.
var anyNumber = undeclared{readings: standIns(1, guessedKinds, nil, "")}

// Guessed returns what a path without as( ) gives for the record at an offset of b, which is a message at the depth.
// If that is a message, it has no table.
func Guessed(b []byte, offset int, depth wire.Depth) tree.Value {
	var r wire.Record
	r.Read(b, offset)
	record := schemaless.FieldAt(b, &r)
	f := anyNumber.reading(guess(&record, depth))
	v := tree.Value{Field: f, Depth: depth.In(f)}
	v.Bits, v.Data = f.ReadValue(b, r.Value)
	return v
}

// values calls yield with each value that the records of the message b, which lies at the depth,
// have for the number. A record that as( ) does not fit is an error.
func (u *undeclared) values(b []byte, depth wire.Depth, yield func(tree.Value) bool) error {
	for r := range wire.Records(b) {
		f := u.readings[0]
		if r.Number() != f.Number {
			continue
		}
		record := schemaless.FieldAt(b, r)
		switch {
		case f.IsUntyped():
			f = u.reading(guess(&record, depth))
		case f.Message != nil && r.Type() == protowire.StartGroupType:
			f = u.reading(protoreflect.GroupKind)
		}
		if err := checkRecord(f, &record, depth); err != nil {
			return err
		}
		v := tree.Value{Field: f, Depth: depth.In(f)}
		if !f.Class.IsPackable() {
			v.Data = record.Data
			if !yield(v) {
				return nil
			}
			continue
		}
		for at := 0; at < len(record.Data); { // there are several if they are packed
			v.Bits, at = f.ReadNumber(record.Data, at)
			if !yield(v) {
				return nil
			}
		}
	}
	return nil
}

// checkRecord checks that a record of a message at the depth can be read as f.
func checkRecord(f *wire.Field, record *schemaless.Field, depth wire.Depth) error {
	switch packed := f.Class.IsPackable() && record.Type == protowire.BytesType; {
	case packed:
		for rest := record.Data; len(rest) > 0; {
			size := protowire.ConsumeFieldValue(f.Number, f.Wire, rest)
			if size < 0 {
				return errs.New(errs.ErrMalformed, "field %s holds bytes that are no packed list of %s", f.Name, f.TypeName())
			}
			rest = rest[size:]
		}
	case record.Type != f.Wire:
		return errs.New(errs.ErrMalformed, "field %s has the wire type %s, which cannot hold %s", f.Name, wireTypeNames[record.Type], f.TypeName())
	case f.IsUntyped():
	case f.UTF8 && !utf8.Valid(record.Data):
		return errs.New(errs.ErrMalformed, "field %s is not valid UTF-8. Read it with as(bytes)", f.Name)
	case f.Message != nil:
		return errs.PrependPath(f.Message.CheckPayload(record.Data, depth), f.Step())
	}
	for rest := record.Data; f.IsNarrow() && !f.IsUntyped() && len(rest) > 0; {
		varint, size := protowire.ConsumeVarint(rest)
		if rest = rest[size:]; !f.Keeps(varint) {
			return errs.New(errs.ErrMalformed, "field %s has a number that is out of range for %s. Read it with a wider type", f.Name, f.TypeName())
		}
	}
	return nil
}

var wireTypeNames = map[protowire.Type]string{
	protowire.VarintType: "VARINT", protowire.Fixed32Type: "I32", protowire.Fixed64Type: "I64", protowire.BytesType: "LEN", protowire.StartGroupType: "SGROUP",
}
