package schema_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

func places(list []*schema.Error) []string {
	var out []string
	for _, e := range list {
		out = append(out, fmt.Sprintf("%s:%d:%d", e.File, e.Line, e.Column))
	}
	return out
}

func TestReportsEveryErrorWithItsPlace(t *testing.T) {
	fsys := tree{
		"a.proto": "\nmessage A {\n  Gone gone = 1;\n  int32 b = 2;\n  int32 c = 2;\n}\n",
		"b.proto": "\nmessage B {\n  int32 b 1;\n}\n",
		"c.proto": "\nimport \"a.proto\";\nmessage C { A a = 1; }\n",
		"d.proto": "\nimport \"a.proto\";\nmessage D { A a = 1; int32 b = 0; }\n",
	}.fs()
	_, err := (&schema.Loader{FS: fsys, Paths: []string{"."}}).Load(t.Context())
	list := faults(t, err)
	equal(t, "places", places(list), []string{"a.proto:3:3", "a.proto:5:13", "b.proto:3:11", "d.proto:3:32"})
	equal(t, "the first", list[0].Error(), "a.proto:3:3: cannot find `Gone` in this scope\n"+
		" 3 |   Gone gone = 1;\n"+
		"   |   ^^^^ not found in this scope\n"+
		"   = help: the full name of this scope is `A`")
	wantError(t, list[1], "int32 b = 2;", "int32 c = 2;")
}

func TestOneErrorForAMissingImport(t *testing.T) {
	fsys := tree{"a.proto": `import "gone.proto";
		message A { X x = 1; repeated Y y = 2 [(o) = 1]; map<string, Z> z = 3; } service S { rpc R(X) returns (Y); }`}.fs()
	_, err := (&schema.Loader{FS: fsys, Paths: []string{"."}}).Load(t.Context())
	equal(t, "places", places(faults(t, err)), []string{"a.proto:1:27"})
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v is not fs.ErrNotExist", err)
	}
}

func TestImportCycle(t *testing.T) {
	for want, files := range map[string]tree{
		"a.proto -> b.proto -> a.proto": {"a.proto": `import "b.proto";`, "b.proto": `import "a.proto";`},
		"a.proto -> a.proto":            {"a.proto": `import "a.proto";`},
	} {
		_, err := (&schema.Loader{FS: files.fs(), Paths: []string{"."}}).Load(t.Context())
		wantError(t, err, "cycle: "+want)
	}
}

func TestLocalTypesStayLocal(t *testing.T) {
	fsys := tree{"a.proto": `edition = "2024"; local message A {}`, "b.proto": `import "a.proto"; message B { A a = 1; }`}.fs()
	_, err := (&schema.Loader{FS: fsys, Paths: []string{"."}}).Load(t.Context())
	wantError(t, err, "b.proto:1:", "unexported")
}

func TestLenient(t *testing.T) {
	const good = "message Good { int32 n = 1; }"
	tests := []struct {
		name    string
		tree    tree
		files   string   // what is left besides good.proto
		warning string   // a part of some warning
		skipped []string // the parts of the reason why p.Wanted is missing
	}{
		{
			name:    "a broken neighbour",
			tree:    tree{"a.proto": "package p; message Wanted { int32 = }"},
			warning: "a.proto:1:", skipped: []string{"a.proto:1:"},
		},
		{
			name: "a missing import of options",
			tree: tree{"a.proto": `import "gone.proto"; option (x).y = 1; option (z) = { a: [1] b { c: "}" } };
				message A { option (m) = 1; repeated int32 n = 1 [(r).max = 3, packed = false, (s) = {}]; oneof o { option (q) = 1; int32 b = 2; } }
				enum E { option (e) = 1; X = 0 [(v) = 1]; } service S { rpc R(A) returns (A) { option (http) = { get: "/" }; } }`},
			files: "a.proto", warning: `import "gone.proto" was not found; no type needs it`,
		},
		{
			name: "options through a public import of a missing file",
			tree: tree{
				"a.proto":    `import "stub.proto"; message A { int32 n = 1 [(r) = 3]; }`,
				"stub.proto": `import public "gone.proto";`,
			},
			files: "a.proto stub.proto", warning: "stub.proto:1:",
		},
		{
			name:  "a broken import of options",
			tree:  tree{"a.proto": `import "b.proto"; message A { int32 n = 1 [(r) = 3]; }`, "b.proto": "extend {"},
			files: "a.proto", warning: `import "b.proto" has errors; no type needs it`,
		},
		{
			name:    "a missing import of a field's type",
			tree:    tree{"a.proto": `package p; import "gone.proto"; message Wanted { Gone g = 1 [(r) = 3]; }`},
			warning: "was not found", skipped: []string{`import "gone.proto" was not found, so Gone (line 1) is not defined`},
		},
		{
			name: "a type two imports away",
			tree: tree{
				"a.proto": `package p; import "b.proto"; message Wanted { B b = 1; }`,
				"b.proto": `import "c.proto"; message B { C c = 1; }`, "c.proto": "message C { int32 n = 0; }",
			},
			warning: `import "b.proto" has errors, so B`, skipped: []string{"c.proto:1:42: field number out of range"},
		},
		{
			name:  "an unknown option with no import to blame",
			tree:  tree{"a.proto": `message A { int32 n = 1 [(r) = 3]; }`},
			files: "a.proto", warning: "cannot find `r` in this scope; the option is left out",
		},
		{
			name: "options that do not fit their types",
			tree: tree{"a.proto": `import "google/protobuf/descriptor.proto"; message R { int32 max = 1; repeated string tags = 2; }
				extend google.protobuf.FieldOptions { R r = 5000; bool b = 5001; }
				message A { int32 a = 1 [(r) = {max: "x", new: 1, tags: [1]}]; int32 c = 2 [(b) = "yes", (r) = 1]; int32 d = 3 [(r).max = 1, (r).max = 2]; }`},
			files: "a.proto google/protobuf/descriptor.proto", warning: "the option is left out",
		},
		{
			name:    "a misspelt standard option after a custom one",
			tree:    tree{"a.proto": `package p; message Wanted { repeated int32 n = 1 [(r) = 3, pakced = false]; }`},
			warning: "pakced", skipped: []string{"pakced"},
		},
		{
			name:    "a misspelt standard option beside a missing import",
			tree:    tree{"a.proto": `package p; import "gone.proto"; message Wanted { repeated int32 n = 1 [pakced = false]; }`},
			warning: "pakced", skipped: []string{"pakced"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			test.tree["good.proto"] = good
			loader := &schema.Loader{FS: test.tree.fs(), Paths: []string{"."}}
			if _, err := loader.Load(t.Context()); err == nil {
				t.Error("the strict load gave no error")
			}
			loader.Lenient = true
			set := load(t, loader)
			equal(t, "files", sorted(paths(set.Files())), sorted(strings.Fields("good.proto "+test.files)))
			wantError(t, fmt.Errorf("%v", set.Warnings()), test.warning)
			if test.skipped != nil {
				for _, name := range []string{"Wanted", "p.Wanted", ".p.Wanted", ""} {
					wantError(t, set.WhyMissing(name), test.skipped...)
				}
			}
			for _, name := range []string{"Good", "anted", ".Wanted"} {
				check(t, set.WhyMissing(name))
			}
		})
	}
}

func TestStandardOptionsSurviveAMissingImport(t *testing.T) {
	fsys := tree{"a.proto": `import "gone.proto"; message A { repeated int32 n = 1 [(r) = 3, packed = false, json_name = "N"]; }`}.fs()
	field := message(t, load(t, &schema.Loader{FS: fsys, Paths: []string{"."}, Lenient: true}), "A").Fields().Get(0)
	equal(t, "packed", field.IsPacked(), false)
	equal(t, "JSON name", field.JSONName(), "N")
}

func TestLenientFailsWithNothingLeft(t *testing.T) {
	fsys := tree{"a.proto": `import "b.proto"; message {`, "b.proto": "message B {}"}.fs()
	_, err := (&schema.Loader{FS: fsys, Paths: []string{"a.proto"}, Lenient: true}).Load(t.Context())
	wantError(t, err, "a.proto:1:")
}

func TestOptionsImportMissingCase(t *testing.T) {
	loader := &schema.Loader{Paths: []string{testenv.Repo("testdata/cases/options-import-missing/proto")}, Lenient: true}
	set := load(t, loader)
	equal(t, "fields", message(t, set, "Crate").Fields().Len(), 2)
	equal(t, "warnings", len(set.Warnings()), 1)

	loader.ImportPaths = []string{testenv.Repo("testdata/cases/options-import-missing/withheld")}
	equal(t, "warnings with the import", len(load(t, loader).Warnings()), 0)
}

func TestRivalsLoadSideBySide(t *testing.T) {
	files := tree{"a.proto": "package p; message M { int32 a = 1; }", "b.proto": "package p; message M { int32 b = 1; }"}
	set := load(t, &schema.Loader{FS: files.fs(), Paths: []string{"."}})
	equal(t, "files", paths(set.Files()), []string{"a.proto", "b.proto"})

	files["both.proto"] = `import "a.proto"; import "b.proto"; message Both { p.M m = 1; }`
	_, err := (&schema.Loader{FS: files.fs(), Paths: []string{"."}}).Load(t.Context())
	wantError(t, err, "a.proto", "b.proto", "`M` declared multiple times")
}

func TestLimits(t *testing.T) {
	nest := func(open, closing string, n int) string { return strings.Repeat(open, n) + strings.Repeat(closing, n) }
	const many = 200_000
	for name, test := range map[string]struct{ text, want string }{
		"size":            {"//" + strings.Repeat("x", 16<<20), "limit of 16 MiB"},
		"messages":        {nest("message A {", "}", 101), "nesting is deeper than the limit of 100"},
		"unclosed":        {strings.Repeat("message A {", many), "limit of 100"},
		"option values":   {"option (o) = " + nest("{a:", "}", many), "limit of 100"},
		"angle brackets":  {"option (o) = {" + nest("a<", ">", many), "limit of 100"},
		"lists":           {"option (o) = {a:" + nest("[", "]", many), "limit of 100"},
		"parentheses":     {"option " + nest("(", ")", many), "limit of 100"},
		"wrong closers":   {strings.Repeat("message A {>", many), "limit of 100"},
		"dotted names":    {"package " + strings.Repeat("a.", many) + "a;", "limit of 100"},
		"option names":    {"option " + strings.Repeat("(a).", many) + "a = 1;", "limit of 100"},
		"signs":           {"option o = " + strings.Repeat("-", many) + "1;", "limit of 100"},
		"chains":          {"option o = " + strings.Repeat("a: ", many), "limit of 10000 tokens"},
		"chains of dicts": {"option o = " + strings.Repeat("{,}: ", many), "limit of 10000 tokens"},
		"digits":          {"option o = " + strings.Repeat("9", many) + ";", "limit of 1000 characters"},
		"exponents":       {"option o = 1.5e-999999999;", "limit of 4 digits"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := (&schema.Loader{FS: tree{"a.proto": test.text}.fs(), Paths: []string{"a.proto"}}).Load(t.Context())
			wantError(t, err, "a.proto:", test.want)
			if len(err.Error()) > 5000 {
				t.Errorf("the error has %d bytes", len(err.Error()))
			}
		})
	}
}

func TestWithinLimits(t *testing.T) {
	var wide strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&wide, "message M%d {}\n", i)
	}
	braces := strings.Repeat("{", 200)
	for name, text := range map[string]string{
		"depth":                 strings.Repeat("message A {", 99) + "message B { int32 n = 1; }" + strings.Repeat("}", 99),
		"width":                 wide.String(),
		"brackets that are not": "// " + braces + "\n/* " + braces + ` */ option java_package = "\"` + braces + `";`,
	} {
		t.Run(name, func(t *testing.T) {
			set := load(t, &schema.Loader{FS: tree{"a.proto": text}.fs(), Paths: []string{"a.proto"}})
			load(t, &schema.Loader{Descriptors: set.Descriptors()})
		})
	}
}

func TestErrorsOfOneFileAreCapped(t *testing.T) {
	fsys := tree{"a.proto": "message A {\n" + strings.Repeat("int32 a = 0;\n", 300) + "}"}.fs()
	_, err := (&schema.Loader{FS: fsys, Paths: []string{"."}}).Load(t.Context())
	equal(t, "errors", len(faults(t, err)), 101)
	wantError(t, err, "more errors than these 100")
}

func TestMisuse(t *testing.T) {
	_, err := schema.Load(t.Context())
	wantError(t, err, "no schema to load")
	_, err = schema.Load(t.Context(), "")
	wantError(t, err, "empty")
	_, err = (*schema.Loader)(nil).Load(t.Context())
	wantError(t, err, "no schema to load")
	_, err = schema.Load(nil, ".") //nolint:staticcheck // the mistake under test
	wantError(t, err, "context")
	_, err = (&schema.Loader{FS: os.DirFS("."), Paths: []string{"../x"}}).Load(t.Context())
	wantError(t, err, "../x: ", "stay inside")

	var none *schema.Set
	if len(none.Files())+len(none.Requested())+len(none.Warnings())+len(none.Descriptors().File) > 0 || none.WhyMissing("A") != nil {
		t.Error("a nil Set is not empty")
	}
}

func TestCancel(t *testing.T) {
	loader := &schema.Loader{FS: tree{"a.proto": ""}.fs(), Paths: []string{"."}}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := loader.Load(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
	load(t, loader)
}

func TestHarmlessOddities(t *testing.T) {
	fsys := tree{"a.proto": `option php_generic_services = true; option javanano_use_deprecated_package = true;
		message A { reserved 19000 to 19999; } message B { reserved 2, 10 to 19000, 19500 to 20000; }`}.fs()
	message(t, load(t, &schema.Loader{FS: fsys, Paths: []string{"."}}), "A")
}

func TestFieldNumber19000IsRefused(t *testing.T) {
	fsys := tree{"a.proto": "message reserved {} message A { int32 a = 19000; reserved b = 19001; }"}.fs()
	_, err := (&schema.Loader{FS: fsys, Paths: []string{"."}}).Load(t.Context())
	wantError(t, err, "a.proto:1:62: field number out of range")
}

func TestChainOfImportsIsLimited(t *testing.T) {
	chain := func(length int) *schema.Loader {
		sources := map[string]string{"0.proto": ""}
		for i := range length {
			sources[fmt.Sprint(i+1, ".proto")] = fmt.Sprintf(`import "%d.proto";`, i)
		}
		return &schema.Loader{Sources: sources}
	}
	equal(t, "files", len(load(t, chain(500)).Files()), 501)
	_, err := chain(600).Load(t.Context())
	equal(t, "faults", len(faults(t, err)), 1)
	wantError(t, err, "501.proto: its imports are nested deeper than the limit of 500")
}

func TestManyImportersOfAWideFileAreLimited(t *testing.T) {
	const importers = 2600
	withImporters := func(sources map[string]string) map[string]string {
		for i := range importers {
			sources[fmt.Sprintf("user%d.proto", i)] = fmt.Sprintf(`import "wide.proto"; message User%d {}`, i)
		}
		return sources
	}
	var imports, values strings.Builder
	hub := map[string]string{}
	for i := range 2000 {
		hub[fmt.Sprint(i, ".proto")] = ""
		fmt.Fprintf(&imports, `import "%d.proto";`, i)
	}
	hub["wide.proto"] = imports.String()
	for i := range 40_000 {
		fmt.Fprintf(&values, "V%d = %d;\n", i, i)
	}
	for limit, sources := range map[string]map[string]string{
		"limit of 5 million files":   withImporters(hub),
		"limit of 100 million names": withImporters(map[string]string{"wide.proto": "enum Code {" + values.String() + "}"}),
	} {
		_, err := (&schema.Loader{Sources: sources, DiscardComments: true}).Load(t.Context())
		equal(t, "faults", len(faults(t, err)), 1)
		wantError(t, err, limit)

		lazy := load(t, &schema.Loader{Sources: sources, DiscardComments: true, Lazy: true})
		equal(t, "one type of a lazy load", find(t, lazy, "User7"), []string{"user7.proto"})
		wantError(t, lazy.WhyMissing(""), limit)
		equal(t, "warnings", len(lazy.Warnings()), 1)
	}
}
