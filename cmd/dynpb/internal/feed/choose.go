package feed

import (
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
)

// findType loads the schema, with a text file's header for defaults, and chooses the type.
func (f *Feed) findType() (err error) {
	r, header := f.reader, f.Header()
	f.Single = f.IsSingle()
	for i, file := range header.Files {
		header.Files[i] = load.Beside(f.Path, file)
	}
	name := r.Schema.Type
	if name == "" && (len(header.Files) > 0 || r.Schema.Given()) {
		name = header.Message
	}
	if !r.Schema.Given() && len(header.Files) == 0 {
		if name == "" && r.SchemaOptional && r.Where == "" {
			return nil
		}
		if f.Type = r.builtIn(name); f.Type != nil {
			return nil
		}
	}
	if f.schema, err = r.load(header.Files); err != nil {
		return err
	}
	return f.chooseType(name)
}

// chooseType is the one place where a feed with a schema gets its type. name is
// from -t or a text header, and may be empty; f.Peek shows the first records.
func (f *Feed) chooseType(name string) (err error) {
	switch {
	case f.reader.Untyped:
		return nil
	case name == "" && f.Framing == record.Confluent:
		return f.typeByHeader()
	case name == "":
		return f.typeByGuess()
	}
	if f.Type, err = f.schema.Type(name); err != nil {
		return err
	}
	f.checkAgainstHeader()
	f.checkFit()
	return nil
}

// typeByHeader lets each Confluent value name its own type.
func (f *Feed) typeByHeader() error {
	files := f.schema.Set.Requested()
	if len(files) != 1 {
		return fmt.Errorf("a Confluent header names a message by its place in one .proto file, but the schema has %d\n"+
			"  Give only that file with -p, or the type with -t", len(files))
	}
	f.typeOf = func(rec *input.Record) (*dynamic.Type, error) {
		desc, err := rec.ConfluentType(files[0])
		if err != nil {
			return nil, err
		}
		return f.schema.Resolver.TypeOf(desc)
	}
	return nil
}

// checkAgainstHeader warns if the first Confluent value names another type of the same file.
func (f *Feed) checkAgainstHeader() {
	if f.Framing != record.Confluent {
		return
	}
	chosen := f.Type.Descriptor()
	for _, rec := range f.Peek(1) {
		if named, err := rec.ConfluentType(chosen.ParentFile()); err == nil && named != chosen {
			f.reader.Console.Warnf("%v: the Confluent header names %s, but -t says %s", rec, named.FullName(), chosen.FullName())
		}
	}
}

// OrUntyped lets a feed that has no schema give messages whose fields are all
// unknown, so that they are checked, salvaged and explained like any others.
func (f *Feed) OrUntyped() (err error) {
	if f.Type != nil || f.schema != nil {
		return nil
	}
	if f.Format != dynamic.Binary {
		return fmt.Errorf("%s: only binary can be read without a schema, and this is %v\n  Name its .proto files with -p", f.Name, f.Format)
	}
	f.Type, err = dynamic.NewResolver().Type(schemaless.TypeName)
	return err
}
