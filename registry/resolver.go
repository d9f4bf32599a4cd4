package registry

import (
	"errors"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/wire"
	"github.com/dynpb/dynpb/schema"
)

// newResolver returns a resolver that asks a Set for each type when it is first wanted.
func newResolver(set *schema.Set) *dynamic.Resolver {
	return (*dynamic.Resolver)(opaque.ResolverOf(wire.NewSchemaFrom(setSource{set})))
}

// setSource makes a [wire.Source] of a Set.
type setSource struct{ *schema.Set }

func (s setSource) Find(name string) ([]protoreflect.FileDescriptor, error) {
	files, err := s.Set.Find(name)
	if len(files) > 0 || err != nil {
		return files, err
	}
	return nil, s.Broken(name)
}

func (s setSource) Broken(name string) error {
	if fault, ok := errors.AsType[*schema.Error](s.WhyMissing(name)); ok {
		fault.Excerpt = ""
		return fault
	}
	return nil
}

func (s setSource) MessageNames() []string { return symbolNames(s.Set, schema.MessageSymbol) }

func (s setSource) SuppliedFiles() map[string]bool {
	paths := map[string]bool{}
	for symbol := range s.Symbols() {
		// A well-known type that a file imports counts as one of the schema's own.
		if symbol.Supplied && !strings.HasPrefix(symbol.File, "google/protobuf/") {
			paths[symbol.File] = true
		}
	}
	return paths
}

func symbolNames(set *schema.Set, kind schema.SymbolKind) (names []string) {
	for symbol := range set.Symbols() {
		if symbol.Kind == kind {
			names = append(names, string(symbol.Name))
		}
	}
	return names
}
