package feed

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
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
	flags := load.Options{Protos: next.Protos, Lazy: true}
	// The import paths serve both schemas, but must not bring the old version of a file into the new one.
	if len(r.Schema.ImportPaths) > 0 {
		for _, path := range next.Protos {
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				flags.ImportPaths = append(flags.ImportPaths, path)
			} else if filepath.Ext(path) == ".proto" {
				flags.ImportPaths = append(flags.ImportPaths, filepath.Dir(path))
			}
		}
		flags.ImportPaths = slices.Concat(flags.ImportPaths, r.Schema.ImportPaths)
	}
	if flags.ReadsStdin() {
		if err := r.claim(input.Stdin); err != nil {
			return nil, err
		}
		flags.Stdin = r.Schema.Stdin
	}
	schema, err := flags.Load(r.ctx, r.Console.Warn)
	if err != nil {
		return nil, err
	}
	r.schemas["\nnext"] = schema // so that no output overwrites it
	var mu sync.Mutex            // a load.Schema is for one goroutine at a time
	return OncePerType(func(typ *dynamic.Type) (*dynamic.Type, error) {
		mu.Lock()
		defer mu.Unlock()
		found, err := schema.Type(cmp.Or(next.Type, "."+typ.String()))
		if next.Type == "" && load.LacksType(err) {
			// A new version often has a new package.
			found, err = schema.Type(string(typ.Descriptor().Name()))
		}
		if err != nil {
			return nil, fmt.Errorf("in the new schema: %w\n  --to-type names the new type", console.Explained(err))
		}
		return found, nil
	}), nil
}
