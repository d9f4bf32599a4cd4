package feed

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// loadType loads the schema, with a text file's header for defaults, and chooses the type.
func (f *Feed) loadType() (err error) {
	r, header := f.reader, f.Header()
	f.Single = f.IsSingle()
	if r.hasVersions() {
		return f.typeByRegistry()
	}
	if r.Schema.Registry.URL != "" {
		if f.schema, err = r.LoadSchema(); err != nil {
			return err
		}
		return f.chooseType(cmp.Or(r.Schema.Type, header.Message))
	}
	for i, file := range header.Files {
		header.Files[i] = load.Beside(f.Path, file)
	}
	name := r.Schema.Type
	if name == "" && (len(header.Files) > 0 || r.Schema.Given()) {
		name = header.Message
	}
	if !r.Schema.Given() && len(header.Files) == 0 {
		if name == "" && !r.RanksTypes {
			return f.useNoSchema()
		}
		f.Type = r.builtIn(name)
		if f.Type != nil {
			return nil
		}
	}
	f.schema, err = r.LoadSchema(header.Files...)
	if err != nil {
		return err
	}
	if r.Schema.Type == "" && name != "" && len(header.Files) > 0 {
		name = f.schema.InPackageOf(header.Files[0], name)
	}
	return f.chooseType(name)
}

// chooseType is the one place where a feed with a schema gets its type. name is
// from -t or a text header, and may be empty; f.Peek shows the first records.
func (f *Feed) chooseType(name string) (err error) {
	if f.reader.RanksTypes {
		return nil
	}
	if name == "" {
		if err := f.schema.CheckWhole(); err != nil {
			return err
		}
	}
	switch {
	case name == "" && f.Framing == record.Confluent:
		return f.typeByHeader()
	case name == "" && f.namesKind():
		return f.typeByKind()
	case name == "":
		return f.typeByGuess()
	}
	f.Type, err = f.schema.Type(name)
	if err != nil {
		return err
	}
	if f.Framing == record.Confluent {
		f.selectByHeader()
	}
	return f.checkFit()
}

// useNoSchema gives a feed messages whose fields are all unknown, so that they are
// checked, salvaged and explained like any others.
func (f *Feed) useNoSchema() error {
	if f.Format != form.Binary {
		return fmt.Errorf("%s: only binary can be read without a schema, and this is %v\n  %w", f.Name, f.Format, load.ErrNoSchema)
	}
	f.Type = untyped()
	return nil
}

// untyped returns the type of the messages that no schema describes.
var untyped = sync.OnceValue(func() *dynamic.Type {
	empty, _ := dynamic.NewResolver().Type(".google.protobuf.Empty") // it is built in
	return empty
})
