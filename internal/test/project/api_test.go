package project

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dynpb/dynpb/internal/test/testenv"
)

var update = flag.Bool("update", false, "rewrite api.txt")

// TestAPI compares the exports with their listing in api.txt, so that a review sees each change to them.
func TestAPI(t *testing.T) {
	file, current := testenv.Repo("api.txt"), strings.Join(exports(t), "\n")+"\n"
	if *update {
		if err := os.WriteFile(file, []byte(current), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	listed, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(listed), current); diff != "" {
		t.Errorf("the exports differ from api.txt. If that is meant, run go test ./internal/test/project -run API -update\n%s", diff)
	}
}

// exports lists the public packages' exports as the compiler sees them.
func exports(t *testing.T) []string {
	compiled := map[string]string{}
	for line := range strings.Lines(testenv.Go(t, "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./schema", "./dynamic/...", "./registry/...")) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		compiled[path] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(public)) {
		pkg, err := packages.Import(module + path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				for _, line := range describe(object) {
					lines = append(lines, path+": "+line)
				}
			}
		}
	}
	return lines
}

// parameterName matches a name in a signature. To change one breaks nobody.
var parameterName = regexp.MustCompile(`(\(|, )[a-z#]\w* ([^,)])`)

func describe(object types.Object) []string {
	show := func(t types.Type) string {
		return parameterName.ReplaceAllString(types.TypeString(t, (*types.Package).Name), "$1$2")
	}
	name := object.Name()
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", name, show(object.Type()), object.Val())}
	case *types.Var:
		return []string{"var " + name + " " + show(object.Type())}
	case *types.Func:
		return []string{"func " + name + strings.TrimPrefix(show(object.Type()), "func")}
	}
	var lines []string
	switch shape := object.Type().Underlying().(type) {
	case *types.Struct:
		lines = append(lines, "type "+name+" struct")
		for field := range shape.Fields() {
			if field.Exported() {
				lines = append(lines, "field "+name+"."+field.Name()+" "+show(field.Type()))
			}
		}
	case *types.Interface:
		// Users cannot implement an interface that has hidden methods.
		if slices.ContainsFunc(slices.Collect(shape.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			return []string{"type " + name + " sealed interface"}
		}
		return []string{"type " + name + " " + show(shape)}
	default:
		lines = append(lines, "type "+name+" "+show(shape))
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if m := method.Obj(); m.Exported() {
			receiver := "(*" + name + ")"
			if types.NewMethodSet(object.Type()).Lookup(m.Pkg(), m.Name()) != nil {
				receiver = name
			}
			lines = append(lines, "method "+receiver+"."+m.Name()+strings.TrimPrefix(show(m.Type()), "func"))
		}
	}
	return lines
}

// TestGoDocShowsNoInternalName looks for the name of an internal package before a dot.
func TestGoDocShowsNoInternalName(t *testing.T) {
	names := strings.Fields(testenv.Go(t, "list", "-f", "{{.Name}}", "./internal/..."))
	// These are also the names of packages that users know.
	names = slices.DeleteFunc(names, func(name string) bool { return name == "json" || name == "encoding" })
	internal := regexp.MustCompile(`\b(` + strings.Join(names, "|") + `)\.[A-Z]\w*`)
	for path := range public {
		if found := internal.FindAllString(testenv.Go(t, "doc", "-all", "./"+path), -1); found != nil {
			t.Errorf("go doc of %s shows %s", path, found)
		}
	}
}
