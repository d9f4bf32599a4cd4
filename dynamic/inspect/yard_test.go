package inspect_test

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
	yard = loader("testdata/yard.proto")
	// everything has a field of each kind, in each syntax.
	everything = loader(testenv.Repo("internal", "test", "proof", "testdata"))
)

func loadType() *dynamic.Type { return must(yard().Type("Load")) }

func text(source string) *dynamic.Message {
	return must(loadType().Decode(dynamic.Text, []byte(source)))
}

func binary(data string) *dynamic.Message {
	return must(loadType().Decode(dynamic.Binary, []byte(data)))
}

func shown(t testing.TB, m *dynamic.Message, options ...inspect.Option) string {
	t.Helper()
	var out strings.Builder
	if err := inspect.Show(&out, m, options...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
