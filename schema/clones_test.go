package schema_test

import (
	"bytes"
	"compress/gzip"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

func TestTreesAsTheyAreCloned(t *testing.T) {
	const (
		trip  = `package f; message Trip {}`
		order = `package s; import "c/m.proto"; message Order { Money m = 1; }`
		money = `package s; message Money {}`
		rival = `package s; message Order { int32 old = 1; }`
		list  = string(filepath.ListSeparator)
	)
	day := func(name string) string { return `package f; import "` + name + `"; message Day { Trip t = 1; }` }
	for name, test := range map[string]struct {
		tree           tree
		paths, imports string
		want           string // the files, or a part of the error
	}{
		"a module's path": {
			tree:  tree{"clone/plan/day.proto": day("x.io/api/base/trip.proto"), "clone/base/trip.proto": trip},
			paths: "clone/plan/day.proto", want: "day.proto x.io/api/base/trip.proto",
		},
		"a module's path to the top of the clone": {
			tree:  tree{"clone/plan/day.proto": day("x.io/api/trip.proto"), "clone/trip.proto": trip},
			paths: "clone", want: "plan/day.proto x.io/api/trip.proto",
		},
		"two files fit": {
			tree:  tree{"c/day.proto": day("x.io/api/base/trip.proto"), "a/base/trip.proto": trip, "b/base/trip.proto": trip + " message More {}"},
			paths: "a b c", want: "is ambiguous: it fits a/base/trip.proto and b/base/trip.proto",
		},
		"only the file's name fits, and it has a type that is used": {
			tree:  tree{"clone/plan/day.proto": day("x.io/api/base/trip.proto"), "clone/plan/trip.proto": trip},
			paths: "clone", want: "plan/day.proto x.io/api/base/trip.proto",
		},
		"a version and a file's name fit, in another package": {
			tree:  tree{"plan/v1/day.proto": day("base/v1/trip.proto"), "plan/v1/trip.proto": `package g; message Trip {}`},
			paths: "plan", want: "was not found",
		},
		"a common import is not taken for another of that ending": {
			tree:  tree{"a.proto": `import "buf/validate/validate.proto";`, "validate/validate.proto": `package validate; message Rules {}`},
			paths: ".", want: "a.proto buf/validate/validate.proto google/protobuf/descriptor.proto google/protobuf/duration.proto " +
				"google/protobuf/field_mask.proto google/protobuf/timestamp.proto validate/validate.proto",
		},
		"a file of that name at the top declares nothing that is used": {
			tree:  tree{"clone/day.proto": day("x.io/api/trip.proto"), "clone/trip.proto": money},
			paths: "clone", want: "was not found",
		},
		"a path with no host": {
			tree:  tree{"day.proto": day("other/base/trip.proto"), "base/trip.proto": trip},
			paths: ".", want: "day.proto other/base/trip.proto",
		},
		"a prefix and a list": {
			tree:  tree{"a/day.proto": day("api/trip.proto"), "b/trip.proto": trip},
			paths: "day.proto", imports: "a" + list + list + "api=b", want: "api/trip.proto day.proto",
		},
		"a folder with = in its name": {
			tree:  tree{"a/day.proto": day("trip.proto"), "v=1/trip.proto": trip},
			paths: "a", imports: "v=1", want: "day.proto trip.proto",
		},
		"buf v2": {
			tree: tree{
				"buf.yaml":      "\ufeffversion: v2\r\nmodules:\r\n  - path: api\r\n    excludes: [api/old]\r\n  - path: third\r\n",
				"api/s/o.proto": order, "api/old/o.proto": rival, "third/c/m.proto": money, "backup/o.proto": rival, "tools/t.proto": trip,
			},
			paths: ".", want: "c/m.proto s/o.proto tools/t.proto",
		},
		"buf v1, from one file": {
			tree: tree{
				"buf.work.yaml": "version: v1\ndirectories: [api, third]", "api/buf.yaml": "version: v1",
				"api/s/o.proto": order, "third/c/m.proto": money,
			},
			paths: "api/s/o.proto", want: "c/m.proto s/o.proto",
		},
		"buf v1's excludes": {
			tree:  tree{"api/buf.yaml": "version: v1\nbuild: {excludes: [old]}", "api/m.proto": money, "api/old/o.proto": rival},
			paths: ".", want: "m.proto",
		},
		"an excluded folder that is named": {
			tree:  tree{"buf.yaml": "version: v1\nbuild: {excludes: [old]}", "old/o.proto": rival},
			paths: "old", want: "o.proto",
		},
		"a broken buf.yaml": {tree: tree{"buf.yaml": "modules: [", "m.proto": money}, paths: ".", want: "buf.yaml: yaml: line"},
		"two imports missing": {
			tree:  tree{"a.proto": `import "checks/rule.proto"; import "base/trip.proto"; message A { f.Trip t = 1; }`},
			paths: ".", want: `"base/trip.proto" was not found, so f.Trip (line 1) is not defined`,
		},
		"two imports missing, and no clue": {
			tree:  tree{"a.proto": `import "x.proto"; import "y.proto"; message A { Trip t = 1; }`},
			paths: ".", want: `"y.proto" was not found, which may be why Trip`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			loader := &schema.Loader{FS: test.tree.fs(), Paths: strings.Fields(test.paths), ImportPaths: strings.Fields(test.imports)}
			set, err := loader.Load(t.Context())
			if err != nil {
				wantError(t, err, test.want)
				if strings.Count(err.Error(), ", so ") > 1 {
					t.Errorf("two imports are blamed: %v", err)
				}
				return
			}
			equal(t, "files", strings.Join(sorted(paths(set.Files())), " "), test.want)
		})
	}
}

func TestKubernetesClones(t *testing.T) {
	set := load(t, &schema.Loader{Paths: []string{testenv.Corpus(t, "kubernetes", "api"), testenv.Corpus(t, "kubernetes", "apimachinery")}})
	equal(t, "the file of ObjectMeta", message(t, set, "ObjectMeta").ParentFile().Path(), "k8s.io/apimachinery/pkg/apis/meta/v1/generated.proto")
}

func TestFormsOfASet(t *testing.T) {
	t.Parallel()
	files := maps.Clone(depot)
	files["base/shelf.proto"] = `edition = "2023"; package base; message Shelf { enum Side { SIDE_LEFT = 0; } }` // as buf knows no later
	dir := files.write(t)
	option := func(set *schema.Set) string {
		var text []string
		message(t, set, "Crate").Fields().Get(0).Options().ProtoReflect().Range(func(f protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
			text = append(text, string(f.FullName()))
			return true
		})
		return strings.Join(sorted(text), " ")
	}
	want := option(load(t, &schema.Loader{Paths: []string{dir}}))
	if want == "" {
		t.Fatal("the field has no custom option to compare")
	}
	for _, name := range []string{"set.json", "set.json.gz", "set.txtpb", "set.binpb.gz", "set.binpb.zst", "set.json.zst"} {
		out := filepath.Join(t.TempDir(), name)
		run(t, "buf", "build", dir, "-o", out)
		equal(t, "the option from "+name, option(load(t, &schema.Loader{Paths: []string{out}})), want)
		data, err := os.ReadFile(out)
		check(t, err)
		equal(t, "the option from memory", option(load(t, &schema.Loader{Paths: []string{"-"}, Sources: map[string]string{"-": string(data)}})), want)
	}

	_, err := schema.Load(t.Context(), compileWith(t, protoc, "-I", dir, "load.proto"))
	wantError(t, err, "with its imports included")
}

// A program, like two sets that are joined, may have two files of one name.
func TestImportOfANameThatTwoDescriptorsHave(t *testing.T) {
	joined := new(descriptorpb.FileDescriptorSet)
	for _, pkg := range []string{"yard.v1", "shop.v1"} {
		joined.File = append(joined.File, load(t, &schema.Loader{Paths: []string{"."}, FS: tree{
			"types.proto":  "package " + pkg + "; message Id {}",
			pkg + ".proto": "package " + pkg + `; import "types.proto"; message Order { Id id = 1; }`,
		}.fs()}).Descriptors().File...)
	}
	set := load(t, &schema.Loader{Descriptors: joined})
	equal(t, "files", len(set.Files()), 4)
	equal(t, "the shop's order", find(t, set, "shop.v1.Order"), []string{"shop.v1.proto"})
}

func TestGzippedSetIsHeldToTheLimit(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it needs half a gigabyte")
	}
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	_, err := w.Write(make([]byte, 1<<20))
	check(t, err)
	check(t, w.Close())
	_, err = (&schema.Loader{Paths: []string{"-"}, Sources: map[string]string{"-": strings.Repeat(member.String(), 257)}}).Load(t.Context())
	wantError(t, err, "larger than the limit of 256 MiB")
}

func TestWhatProtocAccepts(t *testing.T) {
	files, err := filepath.Glob(testenv.Repo("testdata", "cases", "protoc-accepts", "*.proto"))
	if err != nil || len(files) == 0 {
		t.Fatal("no cases: ", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			wantAsProtoc(t, load(t, &schema.Loader{Paths: []string{file}}), filepath.Dir(file))
		})
	}
}

func TestWhatProtocRefusesToo(t *testing.T) {
	for source, want := range map[string]string{
		`message M { optional int32 a = 19000; }`:                                   "out of range",
		`message M { extensions 100 to 999999999; }`:                                "out of range",
		`message M { reserved 0 to 5; }`:                                            "out of range",
		`message M { optional int32 a = 1 [jstype = JS_STRING]; }`:                  "64-bit",
		`message M { optional bool a = 1 [default = 1]; }`:                          "mismatched",
		`message M { extensions 10 [declaration = {number: 10}]; }`:                 "must specify",
		`message M { reserved 100 to 19500; optional int32 a = 200; }`:              "reserved",
		`message M { extensions 100 to 19500; } extend M { optional M m = 20000; }`: "20000",
	} {
		_, err := (&schema.Loader{FS: tree{"a.proto": `syntax = "proto2"; ` + source}.fs(), Paths: []string{"."}}).Load(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", source, err, want)
		}
	}
}

const tide = `edition = "2026"; package coast;
		import option "google/protobuf/json_options.proto"; import option "google/protobuf/cpp_options.proto";
		option (pb.file.cpp).namespace = "c";
		option features.enforce_naming_style = STYLE2026;
		enum Phase { PHASE_UNSPECIFIED = 0; PHASE_EBB = 1 [(pb.enumvalue.json).string = "going out"]; }
		message Tide { option features.enforce_proto_limits = LEGACY_NO_EXPLICIT_LIMITS; Phase phase = 1; int32 height = 2; repeated int32 marks = 3; }`

func TestEdition2026(t *testing.T) {
	dir := tree{"tide.proto": tide}.write(t)
	ours := load(t, &schema.Loader{Paths: []string{dir}, DiscardComments: true})
	theirs := load(t, &schema.Loader{Paths: []string{compileWith(t, "protoc-36", "-I", dir, "tide.proto", "--include_imports")}})
	for _, set := range []*schema.Set{ours, theirs} {
		fields := message(t, set, "Tide").Fields()
		equal(t, "presence, packing and openness", []bool{fields.Get(1).HasPresence(), fields.Get(2).IsPacked(), !fields.Get(0).Enum().IsClosed()}, []bool{true, true, true})
		options, err := proto.Marshal(fields.Get(0).Enum().Values().Get(1).Options())
		check(t, err)
		equal(t, "the option", string(options), "\xb2\x3e\x0b\x0a\x09going out")
		protos := set.Descriptors().File
		equal(t, "the edition", protos[len(protos)-1].GetEdition().String(), "EDITION_2026")
	}
}
