package feed

import (
	"cmp"
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
)

// Next names the schema or the type that the data is going to have.
type Next struct {
	// Protos is empty for the data's own schema, and Type for the type of the same name.
	Protos []string
	Type   string
}

// NextTypes loads the next schema, and returns what each type of the data becomes in it.
func (r *Reader) NextTypes(next Next) (PerType[*dynamic.Type], error) {
	if len(next.Protos) == 0 {
		return OncePerType(func(typ *dynamic.Type) (*dynamic.Type, error) {
			found, err := typ.Resolver().Type(next.Type)
			return found, console.Explained(err)
		}), nil
	}
	schema, err := r.load(load.Options{
		Protos: next.Protos, Lazy: true, Stdin: r.Schema.Stdin, Secret: r.Schema.Secret,
		ImportPaths: r.Schema.ImportPaths, OwnFilesFirst: true,
	})
	if err != nil {
		return nil, fmt.Errorf("%w\n  This is in the new schema.", err) //nolint:staticcheck,revive // advice is a sentence
	}
	return OncePerType(func(typ *dynamic.Type) (*dynamic.Type, error) {
		found, err := schema.Type(cmp.Or(next.Type, "."+typ.String()))
		if next.Type == "" && errs.LacksType(err) {
			// A new version often has a new package.
			found, err = schema.Type(string(typ.Descriptor().Name()))
		}
		if err != nil {
			return nil, fmt.Errorf("in the new schema: %w\n  --to-type names the new type", console.Explained(err))
		}
		return found, nil
	}), nil
}
