package schema_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

func TestFindsFiles(t *testing.T) {
	const (
		user  = `import "lib/dep.proto"; message User { Dep dep = 1; }`
		right = `message Dep { int32 right = 1; }`
		wrong = `message Dep { int32 wrong = 1; }`
		stamp = `package google.protobuf; message Timestamp { int64 seconds = 1; int32 nanos = 2; }`
	)
	tests := []struct {
		name           string
		tree           tree
		paths, imports string
		files          string   // the set's files, sorted; User.dep must then be the right Dep
		err            []string // or the parts of the error
	}{
		{
			name: "file deep in a tree", paths: "r/app/v1/user.proto",
			tree:  tree{"r/app/v1/user.proto": user, "r/lib/dep.proto": right, "r/lib/other.proto": "broken"},
			files: "app/v1/user.proto lib/dep.proto",
		},
		{
			name: "folder below the root", paths: "r/app",
			tree:  tree{"r/app/v1/user.proto": user, "r/app/alone.proto": "", "r/lib/dep.proto": right},
			files: "app/alone.proto app/v1/user.proto lib/dep.proto",
		},
		{
			name: "several roots", paths: ".",
			tree:  tree{"api/user.proto": user, "third_party/x/lib/dep.proto": right},
			files: "api/user.proto lib/dep.proto",
		},
		{
			name: "root above another named file", paths: "api/user.proto vendor/lib/other.proto",
			tree:  tree{"api/user.proto": user, "vendor/lib/other.proto": "", "vendor/lib/dep.proto": right},
			files: "lib/dep.proto lib/other.proto user.proto",
		},
		{
			name: "no search beyond what was named", paths: "api",
			tree: tree{"api/user.proto": user, "vendor/lib/dep.proto": right},
			err:  []string{`api/user.proto:1:27: import "lib/dep.proto" was not found, so Dep (line 1) is not defined`, "as an import path"},
		},
		{
			name: "two roots fit", paths: ".",
			tree: tree{"api/user.proto": user, "a/lib/dep.proto": right, "b/lib/dep.proto": wrong},
			err:  []string{"ambiguous", "a/lib/dep.proto and b/lib/dep.proto"},
		},
		{
			name: "two folders above fit", paths: "r/app/user.proto",
			tree: tree{"r/app/user.proto": user, "r/app/lib/dep.proto": right, "r/lib/dep.proto": wrong},
			err:  []string{"ambiguous", "r/app/lib/dep.proto and r/lib/dep.proto"},
		},
		{
			name: "a named file beats one of the importer's own tree", paths: "api vendor",
			tree:  tree{"api/user.proto": user, "lib/dep.proto": wrong, "vendor/lib/dep.proto": right},
			files: "lib/dep.proto user.proto",
		},
		{
			name: "an import path decides", paths: "r/app/user.proto", imports: "r r/app",
			tree:  tree{"r/app/user.proto": user, "r/app/lib/dep.proto": wrong, "r/lib/dep.proto": right},
			files: "app/user.proto lib/dep.proto",
		},
		{
			name: "a misspelt import path", paths: "r/app/user.proto", imports: "rr",
			tree: tree{"r/app/user.proto": user, "r/lib/dep.proto": right},
			err:  []string{"rr: the import path cannot be used"},
		},
		{
			name: "a clone under another name", paths: "lib-2.0",
			tree:  tree{"lib-2.0/user.proto": user, "lib-2.0/dep.proto": right},
			files: "lib/dep.proto user.proto",
		},
		{
			name: "a clone beside one that nobody named", paths: "lib-2.0",
			tree:  tree{"lib-2.0/user.proto": user, "lib-2.0/dep.proto": right, "lib/user.proto": user, "lib/dep.proto": wrong},
			files: "lib/dep.proto user.proto",
		},
		{
			name: "one file of such a clone", paths: "lib-2.0/user.proto",
			tree: tree{"lib-2.0/user.proto": user, "lib-2.0/dep.proto": right, "lib/dep.proto": wrong},
			err:  []string{"ambiguous", "lib-2.0/dep.proto and lib/dep.proto", "an import path, such as lib=lib-2.0"},
		},
		{
			name: "both clones named", paths: ".",
			tree: tree{"lib-2.0/user.proto": user, "lib-2.0/dep.proto": right, "lib/dep.proto": wrong},
			err:  []string{"ambiguous", "lib-2.0/dep.proto and lib/dep.proto"},
		},
		{
			name: "a namesake that declares other things is no version", paths: "app",
			tree:  tree{"app/user.proto": user, "app/dep.proto": "message Other {}", "lib/dep.proto": right},
			files: "app/dep.proto app/user.proto lib/dep.proto",
		},
		{
			name: "a named file beats a stray one", paths: "r",
			tree:  tree{"r/user.proto": user, "r/lib/dep.proto": right, "lib/dep.proto": wrong},
			files: "lib/dep.proto user.proto",
		},
		{
			name: "each tree keeps to itself", paths: ".",
			tree: tree{
				"v1/old.proto": `import "lib/dep.proto"; message Old { Dep dep = 1; }`, "v1/lib/dep.proto": wrong,
				"v2/user.proto": user, "v2/lib/dep.proto": right,
			},
			files: "v1/lib/dep.proto v1/old.proto v2/lib/dep.proto v2/user.proto",
		},
		{
			name: "copies are one file", paths: ".",
			tree:  tree{"api/user.proto": user, "a/lib/dep.proto": right, "b/lib/dep.proto": right},
			files: "api/user.proto lib/dep.proto",
		},
		{
			name: "an import of its own name means another file", paths: "r/a/dep.proto",
			tree:  tree{"r/a/dep.proto": `import "dep.proto"; message User { Dep dep = 1; }`, "r/dep.proto": right},
			files: "a/dep.proto dep.proto",
		},
		{
			name: "a path below an import path", paths: "app/user.proto", imports: "r",
			tree:  tree{"r/app/user.proto": user, "r/lib/dep.proto": right},
			files: "app/user.proto lib/dep.proto",
		},
		{
			name: "import paths need not be complete", paths: "r", imports: "third_party",
			tree:  tree{"r/user.proto": user + `import "x.proto";`, "r/lib/dep.proto": right, "third_party/x.proto": ""},
			files: "lib/dep.proto user.proto x.proto",
		},
		{
			name: "repeated and overlapping paths", paths: "r r/lib ./r/ r/user.proto r/lib/../user.proto", imports: "r r/lib r",
			tree:  tree{"r/user.proto": user, "r/lib/dep.proto": right},
			files: "lib/dep.proto user.proto",
		},
		{
			name: "one file imported by two names", paths: "r",
			tree: tree{
				"r/a.proto":     `import "lib/dep.proto"; import "lib/b.proto"; message User { Dep dep = 1; B b = 2; }`,
				"r/lib/b.proto": `import "dep.proto"; message B { Dep dep = 1; }`, "r/lib/dep.proto": right,
			},
			files: "a.proto lib/b.proto lib/dep.proto",
		},
		{
			name: "links and loops", paths: "r",
			tree: tree{
				"r/user.proto": user, "r/lib/dep.proto": right, "r/z.proto": "-> lib/dep.proto",
				"r/alias": "-> lib", "r/lib/loop": "-> ..", "r/dangling": "-> gone",
			},
			files: "lib/dep.proto user.proto",
		},
		{
			name: "a link into a tree", paths: "user.proto",
			tree:  tree{"user.proto": "-> r/app/user.proto", "r/app/user.proto": user, "r/lib/dep.proto": right},
			files: "lib/dep.proto user.proto",
		},
		{
			name: "hidden files and folders", paths: "r",
			tree: tree{
				"r/user.proto": user, "r/lib/dep.proto": right, "r/.git/x.proto": "broken",
				"r/._user.proto": "\x00\x05", "r/.#user.proto": "-> me@host", "r/notes.txt": "broken",
			},
			files: "lib/dep.proto user.proto",
		},
		{
			name: "a Kubernetes volume", paths: "r",
			tree: tree{
				"r/..2026/user.proto": user, "r/..2026/lib/dep.proto": right, "r/..2025/user.proto": "broken",
				"r/..data": "-> ..2026", "r/user.proto": "-> ..data/user.proto", "r/lib": "-> ..data/lib",
			},
			files: "lib/dep.proto user.proto",
		},
		{
			name: "a hidden folder that is named", paths: ".cache",
			tree:  tree{".cache/user.proto": user, ".cache/lib/dep.proto": right},
			files: "lib/dep.proto user.proto",
		},
		{
			name: "vendored google/protobuf", paths: ".",
			tree: tree{
				"user.proto": user + `import "google/protobuf/timestamp.proto"; import "google/protobuf/descriptor.proto";
					extend google.protobuf.FileOptions { google.protobuf.Timestamp made = 5000; } option (made).seconds = 1;`,
				"lib/dep.proto":                      right,
				"a/google/protobuf/timestamp.proto":  stamp,
				"b/google/protobuf/timestamp.proto":  "// A later copy.\n" + stamp + "message More {}",
				"a/google/protobuf/descriptor.proto": `syntax = "proto2"; package google.protobuf; message FileOptions { extensions 1000 to max; }`,
			},
			files: "google/protobuf/descriptor.proto google/protobuf/timestamp.proto lib/dep.proto user.proto",
		},
		{
			name: "a built-in file needs no copy", paths: "r/user.proto google/protobuf/any.proto r/google/protobuf/empty.proto",
			tree:  tree{"r/user.proto": user, "r/lib/dep.proto": right},
			files: "google/protobuf/any.proto google/protobuf/empty.proto lib/dep.proto user.proto",
		},
		{
			name: "an import cannot leave its root", paths: "r",
			tree: tree{"r/user.proto": `import "../dep.proto"; message User { Dep dep = 1; }`, "dep.proto": right},
			err:  []string{"r/user.proto:1:27", `no ".", ".." or backslash`},
		},
		{
			name: "only .proto files are inferred", paths: "r",
			tree: tree{"r/user.proto": `import "notes.txt";`, "notes.txt": "private"},
			err:  []string{`import "notes.txt" was not found`},
		},
		{name: "a missing path", paths: "gone.proto", tree: tree{"a.proto": ""}, err: []string{"gone.proto: "}},
		{name: "an empty folder", paths: "r", tree: tree{"r/a.txt": ""}, err: []string{"r: the folder holds no .proto files"}},
		{name: "a broken link", paths: "r", tree: tree{"r/a.proto": "-> gone"}, err: []string{"r/a.proto: "}},
		{name: "no schema at all", paths: "a.json", tree: tree{"a.json": `{"a": 1}`}, err: []string{"a.json: this is not a schema"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			test.tree.eachDisk(t, func(t *testing.T, fsys fs.FS) {
				loader := &schema.Loader{FS: fsys, Paths: strings.Fields(test.paths), ImportPaths: strings.Fields(test.imports)}
				set, err := loader.Load(t.Context())
				if test.err != nil {
					wantError(t, err, test.err...)
					return
				}
				check(t, err)
				equal(t, "files", sorted(paths(set.Files())), strings.Fields(test.files))
				equal(t, "the field of Dep", message(t, set, "User").Fields().Get(0).Message().Fields().Get(0).Name(), "right")
			})
		})
	}
}

func TestNamedKeepsTheOrderGiven(t *testing.T) {
	fsys := tree{"b.proto": `import "c.proto";`, "a.proto": "", "c.proto": ""}.fs()
	set := load(t, &schema.Loader{FS: fsys, Paths: []string{"b.proto", "a.proto", "b.proto"}})
	equal(t, "named", paths(set.Requested()), []string{"b.proto", "a.proto"})
	equal(t, "files", paths(set.Files()), []string{"c.proto", "b.proto", "a.proto"})
}

func TestVendoredCopyIsUsed(t *testing.T) {
	fsys := tree{
		"a.proto":                     `import "google/protobuf/empty.proto"; message A { google.protobuf.Patched p = 1; }`,
		"google/protobuf/empty.proto": `package google.protobuf; message Empty {} message Patched {}`,
	}.fs()
	message(t, load(t, &schema.Loader{FS: fsys, Paths: []string{"a.proto"}}), "Patched")
}

func TestLoopOfAbsoluteLinksInAnFS(t *testing.T) {
	dir := tree{"a.proto": "message A {}", "link": "-> .", "self": "-> self"}.write(t)
	check(t, os.Symlink(dir, filepath.Join(dir, "one")))
	check(t, os.Symlink(dir, filepath.Join(dir, "two")))
	set := load(t, &schema.Loader{FS: os.DirFS(dir), Paths: []string{"."}})
	equal(t, "files", paths(set.Files()), []string{"a.proto"})
}

func TestParentOfALinkedWorkingFolder(t *testing.T) {
	dir := tree{"real/in/x": "", "real/a.proto": "message Real {}", "a.proto": "message Wrong {}", "link": "-> real/in"}.write(t)
	t.Chdir(filepath.Join(dir, "link"))
	message(t, load(t, &schema.Loader{Paths: []string{"../a.proto"}}), "Real")
}

func TestImportRootCase(t *testing.T) {
	set, err := schema.Load(t.Context(), testenv.Repo("testdata/cases/import-root/proto/depot/load/load.proto"))
	check(t, err)
	equal(t, "files", paths(set.Files()), []string{"depot/base/crate.proto", "depot/load/load.proto"})
}

func TestMissingPathIsErrNotExist(t *testing.T) {
	if _, err := schema.Load(t.Context(), filepath.Join(t.TempDir(), "gone")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want fs.ErrNotExist", err)
	}
}
