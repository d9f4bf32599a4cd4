package project

import (
	"slices"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/internal/test/testenv"
)

const module = "github.com/dynpb/dynpb/"

// public lists each public package, and the others that it may import.
var public = map[string][]string{
	"schema":              nil,
	"dynamic":             nil,
	"dynamic/record":      nil,
	"dynamic/table":       {"dynamic"},
	"dynamic/inspect":     {"dynamic"},
	"registry":            {"schema", "dynamic"},
	"registry/confluent":  {"schema", "dynamic", "dynamic/record", "registry"},
	"registry/grpcsource": {"schema", "registry"},
}

// confined lists the folders that alone may import a library.
var confined = map[string][]string{
	"github.com/bufbuild/protocompile": {"schema"},
	"google.golang.org/grpc":           {"registry/grpcsource", "cmd", "internal/test/testserver"},
	"github.com/twmb/franz-go":         {"registry/confluent", "cmd"},
	"github.com/itchyny/gojq":          {"cmd/dynpb/internal/jq"},
	"go.yaml.in/yaml/v4":               {"cmd/dynpb/internal/yaml", "internal/load/locate"},
	"github.com/spf13":                 {"cmd/dynpb/internal/cli"},
	"unsafe":                           {"internal/strs"},
	"C":                                nil,
}

// users are the folders that use or test the product, and so may import any of it.
var users = []string{"cmd", "examples", "internal/test/conformance", "internal/test/fixture", "internal/test/proof", "internal/test/testserver", "internal/test/yard"}

func below(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") })
}

func TestImportsRunOneWay(t *testing.T) {
	for line := range strings.Lines(testenv.Go(t, "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		words := strings.Fields(line)
		from := strings.TrimPrefix(words[0], module)
		if _, known := public[from]; !known && !below(from, "internal") && !below(from, users...) {
			t.Errorf("%s is a new public package", from)
		}
		for _, path := range words[1:] {
			to := strings.TrimPrefix(path, module)
			if _, isPublic := public[to]; isPublic && !below(from, users...) && !slices.Contains(public[from], to) {
				t.Errorf("%s imports %s", from, to)
			}
			if below(from, "cmd") && below(to, "internal") && strings.HasPrefix(path, module) && !below(to, "internal/errs", "internal/strs", "internal/compress") {
				t.Errorf("%s imports %s, where it should use what any program can", from, to)
			}
			for library, folders := range confined {
				if below(path, library) && !below(from, folders...) {
					t.Errorf("%s imports %s", from, path)
				}
			}
		}
	}
}

// layers lists packages from the top down. One may import only
// those on a later line.
var layers = map[string][]string{
	"cmd/dynpb/internal/": {
		"cli", "complete convert edit get check view", "jq", "output", "feed", "advise load", "input", "layer", "console form safefile spool", "yaml",
	},
	"internal/": {
		"inspect/check inspect/infer inspect/diff inspect/sizes inspect/guess inspect/example inspect/jsonschema inspect/stats inspect/against", "inspect/show", "opaque", "path inplace convert", "inspect/schemaless", "coerce",
		"encoding/layout option", "encoding/json encoding/text", "encoding/reflected", "encoding mask", "tree", "load/printer", "wire",
		"load/locate", "load/compiled", "load/protofile load/declare", "errs strs align compress",
	},
}

func TestLayers(t *testing.T) {
	for folder, lines := range layers {
		layer := func(path string) int {
			return slices.IndexFunc(lines, func(line string) bool {
				return slices.Contains(strings.Fields(line), strings.TrimPrefix(path, module+folder))
			})
		}
		for line := range strings.Lines(testenv.Go(t, "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./cmd/dynpb")) {
			paths := slices.DeleteFunc(strings.Fields(line), func(path string) bool { return !strings.HasPrefix(path, module+folder) })
			if !strings.HasPrefix(line, module+folder) {
				continue
			}
			if layer(paths[0]) < 0 {
				t.Errorf("%s has no layer", paths[0])
			}
			for _, path := range paths[1:] {
				if layer(path) <= layer(paths[0]) {
					t.Errorf("%s imports %s, which is not below it", paths[0], path)
				}
			}
		}
	}
}

func TestTheLibraryLinksNoCommandOrServer(t *testing.T) {
	for path := range strings.FieldsSeq(testenv.Go(t, "list", "-deps", "./schema", "./dynamic/...", "./registry")) {
		if below(path, "github.com/spf13", "github.com/itchyny", "google.golang.org/grpc", "net/http") {
			t.Errorf("the library links %s", path)
		}
	}
}
