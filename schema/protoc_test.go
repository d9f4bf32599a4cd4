package schema_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/load/declare"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

// protoc is one that knows edition 2024, which Debian's does not.
const protoc = "protoc-35"

// compileWith runs a compiler that writes a descriptor set to the path after its arguments.
func compileWith(t *testing.T, program string, args ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "set.binpb")
	if text, err := exec.Command(testenv.Program(t, program), append(args, "-o", out)...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, text)
	}
	return out
}

// wantAsProtoc compares the named files of set, comments included, with what protoc makes of them.
func wantAsProtoc(t *testing.T, set *schema.Set, root string) {
	t.Helper()
	out := compileWith(t, protoc, append(paths(set.Requested()), "-I", root, "--include_source_info", "--retain_options")...)
	theirs, err := os.ReadFile(out)
	check(t, err)
	ours, err := proto.Marshal(set.Descriptors())
	check(t, err)
	wantSameFiles(t, set, ours, theirs)
}

// protocTakes reports whether protoc compiles a file.
func protocTakes(t *testing.T, root, name string) bool {
	return exec.Command(testenv.Program(t, protoc), "-I", root, name, "-o", os.DevNull).Run() == nil
}

// wantSameFiles compares two encoded descriptor sets, whose custom options set defines.
func wantSameFiles(t *testing.T, set *schema.Set, ours, theirs []byte) {
	t.Helper()
	got := normalized(t, set, ours)
	for name, want := range normalized(t, set, theirs) {
		if proto.Equal(want, got[name]) {
			continue
		}
		if diff := cmp.Diff(want, got[name], protocmp.Transform()); diff != "" {
			t.Errorf("%s (-protoc +ours):\n%s", name, diff)
		}
	}
}

// normalized parses a descriptor set down to its custom options, and removes
// what has no meaning: positions, and comments on no declaration.
func normalized(t *testing.T, set *schema.Set, data []byte) map[string]*descriptorpb.FileDescriptorProto {
	extensions := new(protoregistry.Types)
	for _, file := range set.Files() {
		for d := range declare.All(file) {
			if field, ok := d.(protoreflect.FieldDescriptor); ok && field.IsExtension() {
				check(t, extensions.RegisterExtension(dynamicpb.NewExtensionType(field)))
			}
		}
	}
	parsed := new(descriptorpb.FileDescriptorSet)
	check(t, proto.UnmarshalOptions{Resolver: extensions}.Unmarshal(data, parsed))

	files := map[string]*descriptorpb.FileDescriptorProto{}
	for _, file := range parsed.File {
		files[file.GetName()] = file
		type location = descriptorpb.SourceCodeInfo_Location
		commented := slices.DeleteFunc(file.GetSourceCodeInfo().GetLocation(), func(l *location) bool {
			l.Span, l.LeadingDetachedComments = nil, nil
			l.TrailingComments = new(strings.TrimSuffix(l.GetTrailingComments(), "\n"))
			return l.GetLeadingComments()+l.GetTrailingComments() == "" || len(l.Path)%2 == 1
		})
		slices.SortStableFunc(commented, func(a, b *location) int { return slices.Compare(a.Path, b.Path) })
		file.SourceCodeInfo = &descriptorpb.SourceCodeInfo{Location: commented}
	}
	return files
}

func TestLanguageAsProtoc(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/language.txtar")
	check(t, err)
	dir := t.TempDir()
	check(t, txtar.Write(archive, dir))
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			wantAsProtoc(t, load(t, &schema.Loader{Paths: []string{filepath.Join(dir, file.Name)}}), dir)
		})
	}
}

func TestCorpusAsProtoc(t *testing.T) {
	t.Parallel()
	roots, err := filepath.Glob(testenv.Corpus(t, "*", "proto*"))
	check(t, err)
	if len(roots) == 0 {
		t.Fatal("the corpus has no schemas")
	}
	for _, root := range roots {
		t.Run(filepath.Base(filepath.Dir(root))+"/"+filepath.Base(root), func(t *testing.T) {
			t.Parallel()
			wantAsProtoc(t, load(t, &schema.Loader{Paths: []string{root}}), root)
		})
	}
}

func TestFolderBelowTensorFlowsRoot(t *testing.T) {
	t.Parallel()
	root := testenv.Corpus(t, "tensorflow", "proto")
	set := load(t, &schema.Loader{Paths: []string{filepath.Join(root, "tensorflow", "core", "protobuf")}})
	equal(t, "the file of GraphDef", message(t, set, "GraphDef").ParentFile().Path(), "tensorflow/core/framework/graph.proto")
	wantAsProtoc(t, set, root)
}

func TestSetsOfOtherCompilers(t *testing.T) {
	t.Parallel()
	files := maps.Clone(depot)
	files["base/shelf.proto"] = `edition = "2023"; package base; message Shelf { enum Side { SIDE_LEFT = 0; } }`
	dir := files.write(t)
	for name, compile := range map[string]func(*testing.T) string{
		"protoc": func(t *testing.T) string { return compileWith(t, protoc, "-I", dir, "load.proto", "--include_imports") },
		"buf":    func(t *testing.T) string { return compileWith(t, "buf", "build", dir) },
	} {
		t.Run(name, func(t *testing.T) {
			out := compile(t)
			want := sorted(paths(load(t, &schema.Loader{Paths: []string{dir}}).Files()))
			equal(t, "files", sorted(paths(load(t, &schema.Loader{Paths: []string{out}}).Files())), want)
			equal(t, "files beside their sources", sorted(paths(load(t, &schema.Loader{Paths: []string{dir, out}}).Files())), want)
		})
	}
}
