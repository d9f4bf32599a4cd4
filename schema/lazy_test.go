package schema_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

// padding makes a schema too large to be compiled at once.
func padding(size int) string { return "// " + strings.Repeat("-", size) + "\n" }

func find(t *testing.T, set *schema.Set, name string) []string {
	t.Helper()
	files, err := set.Find(name)
	check(t, err)
	return sorted(paths(files))
}

func TestLazyCompilesWhatIsAskedFor(t *testing.T) {
	fsys := tree{
		"crate.proto":  `syntax = "proto2"; package yard; message Crate { extensions 9; message Lid {} }`,
		"row.proto":    `syntax = "proto2"; package yard.ext; import "crate.proto"; extend Crate { optional int32 row = 9; }`,
		"v1/bin.proto": `package yard; message Bin { int32 a = 1; }`,
		"v2/bin.proto": `package yard; message Bin { int32 b = 1; }`,
		"other.proto":  `package shop; message Crate {} enum Grade { A = 0; } service Till {}`,
		"broken.proto": `package yard; message Keg { int32 = }`,
		"large.proto":  padding(40 << 10),
	}.fs()
	set := load(t, &schema.Loader{FS: fsys, Paths: []string{"."}, Lazy: true})
	for name, want := range map[string][]string{
		".yard.Crate":  {"crate.proto", "row.proto"},
		"Crate":        {"crate.proto", "other.proto", "row.proto"},
		"Crate.Lid":    {"crate.proto"},
		"yard.Bin":     {"v1/bin.proto", "v2/bin.proto"},
		"yard.ext.row": {"row.proto"},
		"Grade":        {"other.proto"},
		".shop.Till":   {"other.proto"},
		".Till":        nil,
		"rate":         nil,
		"":             nil,
	} {
		equal(t, name, find(t, set, name), want)
	}
	equal(t, "warnings before the broken file is wanted", len(set.Warnings()), 0)
	equal(t, "Keg", find(t, set, "Keg"), nil)
	wantError(t, set.WhyMissing("Keg"), "broken.proto:1:")
	equal(t, "the file warned of", set.Warnings()[0].File, "broken.proto")
}

func TestLazyCompilesAFileAsItWasLoaded(t *testing.T) {
	fsys := largeTree(tree{"z.proto": "message Z { int32 old = 1; }"})
	loader := &schema.Loader{FS: fsys, Paths: []string{"."}, Lazy: true}
	set := load(t, loader)
	fsys["z.proto"].Data = []byte(`syntax = "proto3"; message Z { int32 new = 1; }`)
	equal(t, "the field", message(t, set, "Z").Fields().Get(0).Name(), "old")
	equal(t, "after another load", message(t, load(t, loader), "Z").Fields().Get(0).Name(), "new")
}

// largeTree has 16 MiB of sources, which are read before the files that it is given.
func largeTree(files tree) fstest.MapFS {
	for i := range 64 {
		files[fmt.Sprintf("%d.proto", i)] = padding(256 << 10)
	}
	return files.fs()
}

func TestRereadKeepsLittleText(t *testing.T) {
	fsys := largeTree(tree{
		"y.proto":          `import "old/v1/types.proto"; message Y { optional Z z = 1; }`,
		"z/v1/types.proto": "message Z {}",
	})
	for i := range 64 { // to resolve an import must not take the text of its file
		fsys[fmt.Sprintf("user%d.proto", i)] = &fstest.MapFile{Data: fmt.Appendf(nil, `import "%d.proto";`, i)}
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	set := load(t, &schema.Loader{FS: fsys, Paths: []string{"."}, Lazy: true, Reread: true})
	runtime.ReadMemStats(&after)
	limit := uint64(6<<20 + runtime.GOMAXPROCS(0)*(5<<18)) // each core has a buffer, and may keep one file more
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > limit {
		t.Errorf("the load allocated %d bytes", allocated)
	}
	// The import fits only by its ending, so the text of y.proto has to show that it uses Z.
	equal(t, "the type of the field", message(t, set, "Y").Fields().Get(0).Message().Name(), "Z")
}

func TestRereadRefusesAFileThatHasChanged(t *testing.T) {
	fsys := largeTree(tree{"z.proto": "message Z { optional int32 old = 1; }"})
	loader := &schema.Loader{FS: fsys, Paths: []string{"."}, Lazy: true, Reread: true}
	set := load(t, loader)
	fsys["z.proto"].Data = []byte("message Z { optional int32 new = 1; }")
	wantError(t, set.WhyMissing("Z"), "has changed")
	equal(t, "after another load", message(t, load(t, loader), "Z").Fields().Get(0).Name(), "new")
	fsys["z.proto"].Data = []byte("message Z { optional")
	wantError(t, load(t, loader).DamageSince(set), "z.proto:1:")
}

func TestLazyEqualsEager(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"tensorflow", "onnx", "otlp"} {
		sources := []string{testenv.Corpus(t, folder, "proto")}
		eager := load(t, &schema.Loader{Paths: sources, Lenient: true, DiscardComments: true})
		declared := compiledSymbols(eager)
		for way, loader := range map[string]*schema.Loader{
			"sources": {Paths: sources, Lazy: true, DiscardComments: true},
			"set":     {Descriptors: eager.Descriptors(), Lazy: true},
		} {
			lazy := load(t, loader)
			var (
				outlined []string
				finders  sync.WaitGroup
			)
			for i, symbol := range slices.Backward(slices.Collect(lazy.Symbols())) {
				outlined = append(outlined, fmt.Sprint(symbol.Kind, symbol.Name, symbol.File))
				if i%7 == 0 {
					finders.Go(func() {
						equal(t, string(symbol.Name), find(t, lazy, string(symbol.Name)), find(t, eager, string(symbol.Name)))
					})
				}
			}
			finders.Wait()
			equal(t, folder+"'s symbols from "+way, sorted(outlined), sorted(declared))
			equal(t, folder+"'s files from "+way, sorted(paths(lazy.Files())), sorted(paths(eager.Files())))
			if way == "sources" && !proto.Equal(lazy.Descriptors(), eager.Descriptors()) {
				t.Errorf("%s has other descriptors when it is lazy", folder)
			}
		}
	}
}

func TestFetch(t *testing.T) {
	far, asked := new(protoregistry.Files), 0
	fetchSymbol := func(name protoreflect.FullName) ([]protoreflect.FileDescriptor, error) {
		asked++
		if name == "far.Down" {
			return nil, errors.New("the line is down")
		}
		found, err := far.FindDescriptorByName(name)
		if err != nil {
			return nil, err
		}
		return []protoreflect.FileDescriptor{found.ParentFile()}, nil
	}
	for _, file := range load(t, &schema.Loader{Paths: []string{"."}, FS: tree{
		"rule.proto": `package far; import "google/protobuf/descriptor.proto"; extend google.protobuf.FieldOptions { Rule rule = 5000; } message Rule { int32 max = 1; }`,
		"keg.proto":  `package far; import "rule.proto"; message Keg { Rule rule = 1; }`,
	}.fs()}).Files() {
		check(t, far.RegisterFile(file))
	}
	set := load(t, &schema.Loader{Paths: []string{"."}, FetchImport: far.FindFileByPath, FetchSymbol: fetchSymbol, Lenient: true, FS: tree{
		"a.proto": `import "rule.proto"; message A { far.Rule r = 1 [(far.rule).max = 3]; }`,
		"b.proto": `import "rule.proto"; message B { int32 n = 1 [(far.rule).newer = 3]; }`,
	}.fs()})
	message(t, set, "B")
	wantError(t, fmt.Errorf("%v", set.Warnings()), "b.proto", "newer", "the option is left out")

	for range 3 {
		equal(t, "A", find(t, set, "A"), []string{"a.proto"})
		equal(t, "Keg", find(t, set, "far.Keg"), []string{"keg.proto"})
		equal(t, "Gone", find(t, set, "far.Gone"), nil)
		_, err := set.Find("far.Down")
		wantError(t, err, "the line is down")
	}
	equal(t, "questions: one for Keg and for Gone, and each time for Down", asked, 5)
	keg, _ := set.Find("Keg")
	if keg[0].Messages().Get(0).Fields().Get(0).Message() != message(t, set, "Rule") {
		t.Error("the fetched file has a Rule of its own")
	}
}

func TestConcurrentUseOfALazySet(t *testing.T) {
	far := load(t, &schema.Loader{Paths: []string{"."}, FS: tree{"keg.proto": `package far; message Keg {}`}.fs()})
	files := tree{"base.proto": `message Base {}` + padding(40<<10)}
	for i := range 6 {
		files[fmt.Sprintf("m%d.proto", i)] = fmt.Sprintf(`import "base.proto"; message M%d { Base b = 1; }`, i)
	}
	set := load(t, &schema.Loader{Paths: []string{"."}, FS: files.fs(), Lazy: true,
		FetchSymbol: func(name protoreflect.FullName) ([]protoreflect.FileDescriptor, error) { return far.Find(string(name)) },
	})
	var users sync.WaitGroup
	for i := range 6 {
		users.Go(func() {
			equal(t, "a type of its own", find(t, set, fmt.Sprint("M", i)), []string{fmt.Sprintf("m%d.proto", i)})
			equal(t, "a fetched type", find(t, set, "far.Keg"), []string{"keg.proto"})
			equal(t, "symbols, warnings and files", []int{len(slices.Collect(set.Symbols())), len(set.Warnings()), len(set.Files())}, []int{7, 0, 7})
		})
	}
	users.Wait()
}
