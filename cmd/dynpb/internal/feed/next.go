package feed

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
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
	flags := load.Options{Protos: next.Protos, Lazy: true, Stdin: r.Schema.Stdin}
	// The import paths serve both schemas, but must not bring the old version of a file into the new one.
	if shared := r.Schema.ImportPaths; len(shared) > 0 {
		for _, path := range next.Protos {
			flags.ImportPaths = append(flags.ImportPaths, ownRoots(path, shared)...)
		}
		flags.ImportPaths = slices.Concat(flags.ImportPaths, shared)
	}
	schema, err := r.load(flags)
	if err != nil {
		return nil, err
	}
	types := schema.Resolver
	if r.Schema.Secret != "" {
		// A schema that lacks the option has no field with it.
		if wider, err := types.WithSecrets(r.Schema.Secret); err == nil {
			types = wider
		} else if !errors.Is(err, dynamic.ErrName) {
			return nil, console.InPath("--secret ", r.Schema.Secret, err)
		}
	}
	return OncePerType(func(typ *dynamic.Type) (*dynamic.Type, error) {
		found, err := schema.Type(cmp.Or(next.Type, "."+typ.String()))
		if next.Type == "" && load.LacksType(err) {
			// A new version often has a new package.
			found, err = schema.Type(string(typ.Descriptor().Name()))
		}
		if err != nil {
			return nil, fmt.Errorf("in the new schema: %w\n  --to-type names the new type", console.Explained(err))
		}
		return types.Type("." + found.String())
	}), nil
}

// ownRoots returns the folders from which the imports of the sources at path may start: their own,
// and each above it whose folder on the way has a namesake in one of the shared import paths.
func ownRoots(path string, shared []string) (roots []string) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		if filepath.Ext(path) != ".proto" {
			return nil
		}
		path = filepath.Dir(path)
	}
	roots = []string{path}
	for dir, _ := filepath.Abs(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		path = filepath.Join(path, "..")
		own, _ := os.Stat(dir)
		for _, root := range filepath.SplitList(strings.Join(shared, string(filepath.ListSeparator))) {
			if old, err := os.Stat(filepath.Join(root, filepath.Base(dir))); err == nil && old.IsDir() && !os.SameFile(old, own) {
				roots = append(roots, path)
				break
			}
		}
	}
	return roots
}
