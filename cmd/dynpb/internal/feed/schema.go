package feed

import (
	"slices"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
)

// LoadSchema loads, once, the schema of the flags or else the files of a text header.
func (r *Reader) LoadSchema(headerFiles ...string) (*load.Schema, error) {
	flags := r.Schema.WithHeader(headerFiles)
	key := strings.Join(flags.Protos, "\n")
	if schema := r.schemas[key]; schema != nil {
		return schema, nil
	}
	// If the header adds no file to the environment's schema, its input shares that load with the others.
	given := r.schemas[""]
	isAdded := func(file string) bool {
		return slices.Contains(flags.Protos, file) && !input.IsAmong(file, given.Set.Inputs())
	}
	if given != nil && !slices.ContainsFunc(headerFiles, isAdded) {
		r.schemas[key] = given
		return given, nil
	}
	schema, err := r.load(flags)
	if err == nil {
		err = r.checkHex(schema.Resolver)
	}
	if err != nil {
		return nil, err
	}
	r.schemas[key] = schema
	return schema, nil
}

// load loads a schema, and notes what that has read.
func (r *Reader) load(flags load.Options) (*load.Schema, error) {
	if flags.ReadsStdin() {
		if err := r.claim(input.Stdin); err != nil {
			return nil, err
		}
	}
	schema, err := flags.Load(r.ctx, r.Console.Warn)
	if err == nil {
		r.loaded = append(r.loaded, schema.Set)
	}
	return schema, err
}

// typeOfFlags loads what the flags say of the named input's schema, and returns the type of -t or nil.
func (r *Reader) typeOfFlags(name string) (typ *dynamic.Type, err error) {
	mayNameSchema := r.hasVersions() || r.Input.Format.Or(form.EndingOf(name).Format) == form.Text
	switch {
	case r.Schema.Given() && r.Schema.Type != "":
		return r.NamedType()
	case r.Schema.Type != "":
		return r.builtIn(r.Schema.Type), nil
	case r.Schema.Given(), r.RanksTypes && !mayNameSchema:
		_, err = r.LoadSchema()
	}
	return nil, err
}

// NamedType returns the type of -t, for a command that has no input to go by.
func (r *Reader) NamedType() (*dynamic.Type, error) {
	if typ := r.builtIn(r.Schema.Type); typ != nil {
		return typ, nil
	}
	schema, err := r.LoadSchema()
	if err != nil {
		return nil, err
	}
	return schema.Type(r.Schema.Type)
}

// builtIn returns the well-known type of the name if no schema is given, or nil.
func (r *Reader) builtIn(name string) *dynamic.Type {
	if r.Schema.Given() {
		return nil
	}
	typ, _ := dynamic.NewResolver().Type(name)
	return typ
}

// checkHex finds a misspelt --hex at once, as reading any JSON would.
func (r *Reader) checkHex(types *dynamic.Resolver) error {
	if len(r.Hex) == 0 {
		return nil
	}
	empty, err := types.Type(".google.protobuf.Empty")
	if err == nil {
		_, err = empty.Decode(dynamic.JSON, []byte("{}"), dynamic.Hex(r.Hex...))
	}
	return err
}
