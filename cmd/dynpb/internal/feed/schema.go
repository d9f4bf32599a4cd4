package feed

import (
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
)

// load loads, once, the schema of the flags or else the files of a text header.
func (r *Reader) load(headerFiles []string) (*load.Schema, error) {
	flags := r.Schema
	if flags.Given() {
		headerFiles = nil
	} else {
		flags.Protos = headerFiles
	}
	key := strings.Join(headerFiles, "\n")
	if schema := r.schemas[key]; schema != nil {
		return schema, nil
	}
	schema, err := flags.Load(r.ctx, func(warning string) { r.Console.Warnf("%s", warning) })
	if err == nil {
		err = r.checkHex(schema.Resolver)
	}
	if err != nil {
		return nil, err
	}
	if r.schemas == nil {
		r.schemas = map[string]*load.Schema{}
	}
	r.schemas[key] = schema
	return schema, nil
}

// NamedType returns the type of -t, for a command that has no input to go by.
func (r *Reader) NamedType() (*dynamic.Type, error) {
	if typ := r.builtIn(r.Schema.Type); typ != nil {
		return typ, nil
	}
	schema, err := r.load(nil)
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
