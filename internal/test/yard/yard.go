// Package yard gives the tests of inspect and of its machinery their schemas and messages.
package yard

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/registry"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func loader(path string) func() *registry.Registry {
	return sync.OnceValue(func() *registry.Registry { return must(registry.Load(context.Background(), path)) })
}

var (
	// Registry returns the load of yard.proto.
	Registry = loader(testenv.Repo("dynamic", "inspect", "testdata", "yard.proto"))
	// Everything returns a schema that has a field of each kind, in each syntax.
	Everything = loader(testenv.Repo("internal", "test", "proof", "testdata"))
)

// Type returns the type yard.Load.
func Type() *dynamic.Type { return must(Registry().Type("Load")) }

// Text decodes a yard.Load from text format.
func Text(source string) *dynamic.Message {
	return must(Type().Decode(dynamic.Text, []byte(source)))
}

// Binary decodes a yard.Load from its bytes.
func Binary(data string) *dynamic.Message {
	return must(Type().Decode(dynamic.Binary, []byte(data)))
}

// Shown returns what inspect.Show writes.
func Shown(t testing.TB, m *dynamic.Message, options ...inspect.Option) string {
	t.Helper()
	var out strings.Builder
	if err := inspect.Show(&out, m, options...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
