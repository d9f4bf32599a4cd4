package feed

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/strs"
)

// typeByRegistry gives each Confluent value the schema and the type that its header
// names. Any other input has the schema of --schema-id.
func (f *Feed) typeByRegistry(header input.Header) (err error) {
	r := f.reader
	if f.Framing != record.Confluent {
		f.schema, err = r.LoadSchema()
		if err != nil {
			return err
		}
		return f.chooseType(cmp.Or(r.Schema.Type, header.Message))
	}

	f.schema = &load.Schema{Resolver: dynamic.NewResolver()}
	for _, rec := range f.Peek(1) {
		if schema, err := r.registrySchema(rec); err == nil { // the error comes when the value is read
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
	f.otherType = r.otherRegisteredType
	return f.checkTypeOccurs()
}

// checkTypeOccurs refuses a -t that is in none of the first values' schemas, and so would leave out all.
func (f *Feed) checkTypeOccurs() (err error) {
	for _, rec := range f.Peek(sampled) {
		schema, unknown := f.reader.registrySchema(rec)
		if unknown != nil {
			continue
		}
		_, err = schema.Type(f.reader.Schema.Type)
		if err == nil {
			break
		}
	}
	return err
}

// registrySchema returns the schema that a value's header names. It is safe for concurrent use.
func (r *Reader) registrySchema(rec *input.Record) (*load.Schema, error) {
	return r.Schema.FromRegistry(r.ctx, load.SchemaID{Number: rec.SchemaID, GUID: rec.SchemaGUID}, r.Console.Warn)
}

// registeredType returns the type that a value's header names. Where that has no indexes, -t decides.
func (r *Reader) registeredType(rec *input.Record) (*dynamic.Type, error) {
	schema, err := r.registrySchema(rec)
	if err != nil {
		return nil, rec.Fail(err)
	}
	client, header := r.Schema.Registry.Client(), record.Record{SchemaID: rec.SchemaID, SchemaGUID: rec.SchemaGUID, Indexes: rec.Indexes}
	if typ, err := client.TypeOf(r.ctx, header); err == nil && len(rec.Indexes) > 0 {
		return typ, nil
	}

	// The value has no indexes, or what was taken for them may be its first fields.
	header.Indexes = nil
	first, err := client.TypeOf(r.ctx, header)
	if err != nil {
		return nil, rec.Fail(err)
	}
	desc, err := rec.ConfluentType(first.Descriptor().ParentFile())
	switch {
	case len(rec.Indexes) == 0 && r.Schema.Type != "":
		return schema.Type(r.Schema.Type)
	case err != nil:
		return nil, err
	}
	return schema.Resolver.TypeOf(desc)
}

// otherRegisteredType is Feed.otherType for values that bring their own schemas.
func (r *Reader) otherRegisteredType(rec *input.Record) string {
	typ, err := r.registeredType(rec)
	if err != nil || strs.IsNameSuffix(r.Schema.Type, typ.String()) {
		return ""
	}
	return typ.String()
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
