package inspect

import (
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/jsonschema"
	"github.com/dynpb/dynpb/internal/option"
)

// JSONSchema returns a JSON Schema (2020-12) for the JSON that [dynamic.Message.Encode] writes for
// the type with the same options, such as [dynamic.ProtoNames]. It rejects an unknown name, a
// value of the wrong type, a missing required field and two members of one oneof. It does not
// look into the payload of an Any.
//
// The type itself is at the top, and the types that it uses are in "$defs" under their full
// names. Comments become descriptions, if the schema was loaded with them.
func JSONSchema(t *dynamic.Type, options ...dynamic.Option) ([]byte, error) {
	const op = "JSONSchema"
	table := tableOf(t)
	if table == nil {
		return nil, failed(op, errs.New(dynamic.ErrValue, "the Type is nil or a zero value"))
	}
	s := option.Sum(options)
	if err := s.Only(option.OfJSON&^option.Pretty, "a JSON Schema"); err != nil {
		return nil, failed(op, err)
	}
	text, err := jsonschema.Of(table, s.Printing())
	if err != nil {
		return nil, failed(op, err)
	}
	return text, nil
}
