package feed

import (
	"cmp"

	"google.golang.org/protobuf/reflect/protoreflect"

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
		if err == nil {
			err = f.chooseType(cmp.Or(r.Schema.Type, header.Message))
		}
		if err != nil || f.Type == nil {
			return err
		}
		return r.checkSchemaID(f.Type)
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
	return r.Schema.FromRegistry(r.ctx, record.Record{SchemaID: rec.SchemaID, SchemaGUID: rec.SchemaGUID}, r.Console.Warn)
}

func (r *Reader) registeredType(rec *input.Record) (*dynamic.Type, error) {
	schema, err := r.registrySchema(rec)
	if err != nil {
		return nil, rec.Fail(err)
	}
	desc, err := r.messageIn(schema, rec)
	if err != nil {
		return nil, err
	}
	typ, err := schema.Resolver.TypeOf(desc)
	if err != nil {
		return nil, err
	}
	return typ, r.checkSchemaID(typ)
}

// messageIn returns the message that a header names in its schema. Where it may mean two, or has no indexes, -t decides.
func (r *Reader) messageIn(schema *load.Schema, rec *input.Record) (protoreflect.MessageDescriptor, error) {
	file := schema.Set.Requested()[0]
	if named, _ := rec.NamedMessage(file); named == nil && r.Schema.Type != "" {
		typ, err := schema.Type(r.Schema.Type)
		if len(rec.Indexes) == 0 || err == nil && typ.Descriptor().ParentFile() == file && mayName(rec.Indexes, typ.Descriptor()) {
			return typ.Descriptor(), err
		}
	}
	return rec.ConfluentType(file)
}

// otherRegisteredType is Feed.otherType for values that bring their own schemas.
func (r *Reader) otherRegisteredType(rec *input.Record) string {
	schema, err := r.registrySchema(rec)
	if err != nil {
		return ""
	}
	desc, err := r.messageIn(schema, rec)
	if err != nil || strs.IsNameSuffix(r.Schema.Type, string(desc.FullName())) {
		return ""
	}
	return string(desc.FullName())
}
