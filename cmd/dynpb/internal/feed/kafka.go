package feed

import (
	"errors"
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/registry/confluent"
)

// This file types Kafka values, each by its Confluent header. The library reads the header.

// typeByHeader lets each value name its own type in the one file of the schema.
func (f *Feed) typeByHeader() error {
	files := f.schema.Set.Requested()
	if len(files) != 1 {
		return fmt.Errorf("a Confluent header names a message by its place in one .proto file, but the schema has %d\n"+
			"  Give only that file with -p, or the type with -t", len(files))
	}
	f.typeOf = func(rec *input.Record) (*dynamic.Type, error) {
		desc, err := record.MessageOf(files[0], &rec.Record)
		if err != nil {
			return nil, errOfHeader(rec, err)
		}
		return f.schema.Resolver.TypeOf(desc)
	}
	return nil
}

func errOfHeader(rec *input.Record, err error) error {
	e := rec.Fail(err)
	e.Advice = "Say which with -t."
	if errors.Is(err, dynamic.ErrName) {
		e.Advice = fmt.Sprintf("The value was written with schema %s of its registry. Give that file with -p, or the type with -t.", rec.SchemaName())
	}
	return e
}

// selectByHeader leaves out the values that have another type than that of -t.
func (f *Feed) selectByHeader() {
	var first []*record.Record
	for _, rec := range f.Peek(sampled) {
		first = append(first, &rec.Record)
	}
	selector := confluent.NewSelector(f.Type.Descriptor(), first...)
	f.otherType = func(rec *input.Record) string { return selector.Other(&rec.Record) }
}

// typeByRegistry gives each value the schema and the type that its header names.
func (f *Feed) typeByRegistry() (err error) {
	r := f.reader
	f.schema = &load.Schema{Resolver: dynamic.NewResolver()}
	for _, rec := range f.Peek(1) {
		if schema, err := r.schemaOf(rec); err == nil { // the error comes when the value is read
			f.schema = schema
		}
	}
	if r.RanksTypes {
		return nil
	}
	f.typeOf = r.registeredType
	if r.Schema.Type == "" {
		return nil
	}
	f.otherType = func(rec *input.Record) string {
		if typ, err := r.registeredType(rec); err == nil && !strs.IsNameSuffix(r.Schema.Type, typ.String()) {
			return typ.String()
		}
		return ""
	}
	// A -t that is in none of the first values' schemas would leave out all.
	for _, rec := range f.Peek(sampled) {
		if schema, unknown := r.schemaOf(rec); unknown == nil {
			if _, err = schema.Type(r.Schema.Type); err == nil {
				break
			}
		}
	}
	return err
}

// schemaOf returns the schema that a value's header names. It is safe for concurrent use.
func (r *Reader) schemaOf(rec *input.Record) (*load.Schema, error) {
	return r.Schema.FromRegistry(r.ctx, load.SchemaID{Number: rec.SchemaID, GUID: rec.SchemaGUID}, r.Console.Warn)
}

// registeredType returns the type that a value's header names. If the header has no indexes, -t decides.
func (r *Reader) registeredType(rec *input.Record) (*dynamic.Type, error) {
	schema, err := r.schemaOf(rec)
	if err != nil {
		return nil, rec.Fail(err)
	}
	typ, err := r.Schema.Registry.Client().TypeOfValue(r.ctx, &rec.Record)
	switch {
	case len(rec.Indexes) == 0 && r.Schema.Type != "":
		return schema.Type(r.Schema.Type)
	case err != nil:
		return nil, errOfHeader(rec, err)
	}
	return typ, nil
}

// HeaderOf returns the Confluent header for new values of a type, under the schema that id names.
// With a registry, it refuses a type that the header would not lead a consumer to.
func (r *Reader) HeaderOf(id load.SchemaID, typ *dynamic.Type) (header record.Record, err error) {
	switch {
	case r.Schema.Registry.URL != "":
	case id.Subject != "":
		return header, errors.New("--subject needs --schema-registry")
	default:
		return record.Record{SchemaID: id.Number, SchemaGUID: id.GUID, Indexes: record.IndexesOf(typ.Descriptor())}, nil
	}
	schema, err := r.Schema.FromRegistry(r.ctx, id, r.Console.Warn)
	if err != nil {
		return header, err
	}
	same, err := schema.Resolver.Type("." + typ.String())
	if err != nil {
		return header, fmt.Errorf("the values cannot be written under that id: %w", console.Explained(err))
	}
	return r.Schema.Registry.Client().HeaderOf(same)
}
