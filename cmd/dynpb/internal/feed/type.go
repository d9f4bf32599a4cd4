package feed

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// loadType loads the schema, with a text file's header for defaults, and chooses the type.
func (f *Feed) loadType() (err error) {
	r, header := f.reader, f.Header()
	f.Single = f.IsSingle()
	switch {
	case r.hasVersions():
		return f.typeByRegistry()
	case !r.Schema.HasSource() && len(header.Files) == 0:
		return f.useNoSchema()
	}
	for i, file := range header.Files {
		header.Files[i] = load.Beside(f.Path, file)
	}
	f.schema, err = r.LoadSchema(header.Files...)
	if err != nil || r.RanksTypes {
		return err
	}
	if r.Schema.Type == "" && header.Message != "" && len(header.Files) > 0 {
		return f.typeByName(f.schema.InPackageOf(header.Files[0], header.Message))
	}
	if name := cmp.Or(r.Schema.Type, header.Message); name != "" {
		return f.typeByName(name)
	}
	return f.typeByData()
}

// typeByName takes the type that -t or a text header names, unless the first records speak against it.
func (f *Feed) typeByName(name string) (err error) {
	f.Type, err = f.schema.Type(name)
	if err != nil {
		return err
	}
	if f.Framing == record.Confluent {
		f.selectByHeader()
	}
	return f.checkFit()
}

// typeByData lets the records choose among the types of the schema.
func (f *Feed) typeByData() error {
	switch err := f.schema.CheckWhole(); {
	case err != nil:
		return err
	case f.Framing == record.Confluent:
		return f.typeByHeader()
	case f.namesKind():
		return f.typeByKind()
	}
	return f.typeByGuess()
}

// useNoSchema gives a feed the well-known type of -t. Without -t it gives messages whose fields
// are all unknown, so that they are checked, salvaged and explained like any others.
func (f *Feed) useNoSchema() error {
	switch r := f.reader; {
	case r.Schema.Secret != "":
		return fmt.Errorf("--secret goes by the options of a schema's fields\n  %w", load.ErrNoSchema)
	case r.Schema.Type != "" || r.RanksTypes:
		f.Type = r.builtIn(r.Schema.Type)
	case f.Format != form.Binary:
		if len(f.Peek(1)) == 0 { // so its header, if it has one, has not been read
			if _, err := f.Next(); errors.Is(err, dynamic.ErrLimit) {
				return err
			}
		}
		return fmt.Errorf("%s: only binary can be read without a schema, and this is %v\n  %w", f.Name, f.Format, load.ErrNoSchema)
	case r.DiscardUnknown && r.DiscardOnRead:
		return console.Usagef("with no schema every field is unknown, so --discard-unknown would leave nothing")
	default:
		f.Type = untyped()
	}
	if f.Type == nil {
		return load.ErrNoSchema
	}
	return nil
}

// untyped returns the type of the messages that no schema describes.
var untyped = sync.OnceValue(func() *dynamic.Type {
	empty, _ := dynamic.NewResolver().Type(".google.protobuf.Empty") // it is built in
	return empty
})
