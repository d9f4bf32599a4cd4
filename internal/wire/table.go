// Package wire implements protobuf's binary format. It compiles descriptors into tables, checks bytes against a
// table, and reads bytes that have been checked. The rules for reading repeated, split and shadowed records are in
// layout.go and cursor.go. A fast path elsewhere only detects such records, and then falls back to those rules.
//
// Only Check and Salvage accept unchecked bytes.
package wire

import (
	"cmp"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// Table is a compiled message type. It never changes, apart from the caches that it holds for other packages.
type Table struct {
	Desc   protoreflect.MessageDescriptor
	Schema *Schema
	// Fields holds the fields and the schema's extensions, by number.
	Fields []*Field
	// Maps and ClosedLists are the fields whose own records can hide unknown ones: maps, and lists of a closed enum.
	Maps, ClosedLists []*Field
	Oneofs            []*Oneof
	// Self describes a whole message of this type that no field holds.
	Self      *Field
	WellKnown WellKnown
	// HasRequired is set if this type, or any message type that it can hold, has a required field.
	HasRequired bool
	// RequiredFields counts the required fields of this type itself.
	RequiredFields int
	// Empty is an empty dynamicpb message of the type, only ever read.
	Empty protoreflect.Message
	// Public keeps the one *dynamic.Type that stands for this table.
	Public atomic.Value
	// Cache keeps the paths compiled for this type.
	Cache Cache
	// Room is where package tree records how much memory the builders of this type have needed. It has SpareRoom
	// counters, and then one for each field.
	Room []atomic.Uint32
	// Names keeps what package encoding has compiled for this type.
	Names atomic.Value

	dense    []*Field
	sparse   map[protowire.Number]*Field
	required uint64
	// quick is by tag, and quickMessages by number.
	quick         [128]quickOp
	quickMessages [16]*Table

	byName, byStep, byDescriptor fieldTable

	canHoldSecret, shallow bool
}

// Name returns the type's full name.
func (t *Table) Name() string { return string(t.Desc.FullName()) }

// Field returns the field or extension with the number, or nil.
func (t *Table) Field(number protowire.Number) *Field {
	if uint(number) < uint(len(t.dense)) {
		return t.dense[number]
	}
	return t.sparse[number]
}

// SpareRoom is explained at Table.Room.
const SpareRoom = 4

// Named returns the field with the proto name, else the JSON name, or nil.
func (t *Table) Named(name string) *Field { return t.byName.named(name) }

// Step returns the field that a path names, if the whole path is a single name. Otherwise it returns nil.
func (t *Table) Step(path string) *Field { return t.byStep.named(path) }

// Lookup is Named with an error that suggests what was meant.
func (t *Table) Lookup(name string) (*Field, *errs.Error) {
	if f := t.Named(name); f != nil {
		return f, nil
	}
	var names []string
	for _, f := range t.Fields {
		names = append(names, f.Name)
		if f.Desc.IsExtension() && string(f.Desc.Name()) == name {
			return nil, errs.New(errs.ErrName, "%s is an extension of %s. Write %s", name, t.Name(), f.Name)
		}
	}
	if err := t.dispute(name); err != nil {
		return nil, err
	}
	for _, o := range t.Oneofs {
		if o.Name == name && len(o.Fields) > 0 {
			return nil, errs.New(errs.ErrName, "%s has no field %s, which is a oneof. Name one of its members, such as %s", t.Name(), strs.Brief(name), o.Fields[0].Name)
		}
	}
	return nil, errs.New(errs.ErrName, "%s has no field %s%s", t.Name(), strs.Brief(name), strs.DidYouMean(name, names))
}

// Extension returns the extension with the full name or unique suffix.
func (t *Table) Extension(name string) (*Field, *errs.Error) {
	var (
		fields []*Field
		names  []string
	)
	for _, f := range t.Fields {
		if f.Desc.IsExtension() {
			fields, names = append(fields, f), append(names, string(f.Desc.FullName()))
		}
	}
	i, err := pick(name, names, t.Name()+" has no extension")
	if err != nil {
		return nil, cmp.Or(t.dispute(name), err)
	}
	return fields[i], nil
}

// Oneof returns the oneof with the name.
func (t *Table) Oneof(name string) (*Oneof, error) {
	var names []string
	for _, o := range t.Oneofs {
		if o.Name == name {
			return o, nil
		}
		names = append(names, o.Name)
	}
	return nil, errs.New(errs.ErrName, "%s has no oneof %s%s", t.Name(), strs.Brief(name), strs.DidYouMean(name, names))
}

// Oneof is a set of fields of which at most one is set.
type Oneof struct {
	Name   string
	Fields []*Field
	// First and Last are the least and the greatest Index of a member.
	First, Last int32
}

// Has reports whether f is a member of the oneof. A proto3 optional field is the only member of its synthetic
// oneof.
func (o *Oneof) Has(f *Field) bool { return f.Oneof == o || len(o.Fields) == 1 && o.Fields[0] == f }
