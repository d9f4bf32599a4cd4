package schema_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if text, err := exec.Command(testenv.Program(t, program), args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, text)
	}
}

// wantFiles checks that set has each of the files. Generated code leaves out comments and the usual JSON names.
func wantFiles(t *testing.T, set *schema.Set, want ...protoreflect.FileDescriptor) {
	t.Helper()
	got := map[string]*descriptorpb.FileDescriptorProto{}
	for _, file := range set.Files() {
		got[file.Path()] = protodesc.ToFileDescriptorProto(file)
	}
	for _, file := range want {
		if diff := cmp.Diff(protodesc.ToFileDescriptorProto(file), got[file.Path()], protocmp.Transform(),
			protocmp.IgnoreFields(new(descriptorpb.FileDescriptorProto), "source_code_info"),
			protocmp.IgnoreFields(new(descriptorpb.FieldDescriptorProto), "json_name")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", file.Path(), diff)
		}
	}
}

func TestGeneratedFromTensorFlow(t *testing.T) {
	t.Parallel()
	const entry = "tensorflow/core/framework/graph.proto"
	root := testenv.Corpus(t, "tensorflow", "proto")
	files := load(t, &schema.Loader{Paths: []string{compileWith(t, "protoc", "-I", root, entry, "--include_imports")}}).Files()
	for _, generator := range []string{"protoc", protoc} {
		out := t.TempDir()
		run(t, generator, append(paths(files), "-I", root, "--python_out", out)...)
		for _, path := range []string{out, filepath.Join(out, "tensorflow/core/framework/graph_pb2.py")} {
			wantFiles(t, load(t, &schema.Loader{Paths: []string{path}}), files...)
		}
	}
}

func TestJava(t *testing.T) {
	t.Parallel()
	runtime := testenv.Env(t, "DYNPB_PROTOBUF_JAR")
	// Its descriptor takes three constants, and has bytes of every kind.
	long := `syntax = "proto2"; import "b.proto"; message Long { optional Brief b = 1; optional string s = 2 [default = "é\0` + padding(40000)[:40000] + `"]; }`
	dir := tree{"a.proto": long, "b.proto": `message Brief { int64 n = 1; }`, "c.proto": `package lite; message Slim {}`}.write(t)
	sources, classes, lite := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "lite")
	run(t, "protoc", "a.proto", "b.proto", "-I", dir, "--java_out", sources)
	run(t, "protoc", "c.proto", "-I", dir, "--java_out", "lite:"+sources)
	run(t, "javac", filepath.Join(sources, "A.java"), filepath.Join(sources, "B.java"), filepath.Join(sources, "lite", "C.java"),
		"-nowarn", "-proc:none", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-cp", runtime, "-d", classes)
	check(t, os.Rename(filepath.Join(classes, "lite"), lite))
	jar := filepath.Join(t.TempDir(), "yard.jar")
	run(t, "jar", "cf", jar, "-C", classes, ".")

	want := load(t, &schema.Loader{Paths: []string{compileWith(t, "protoc", "-I", dir, "a.proto", "--include_imports")}}).Files()
	for _, paths := range [][]string{{classes}, {jar}, {filepath.Join(classes, "A.class"), filepath.Join(classes, "B.class")}} {
		wantFiles(t, load(t, &schema.Loader{Paths: paths}), want...)
	}
	_, err := schema.Load(t.Context(), filepath.Join(classes, "A.class"))
	wantError(t, err, `import "b.proto" was not found`, "Name the code")
	_, err = schema.Load(t.Context(), filepath.Join(classes, "B$Brief.class"))
	wantError(t, err, "outer class")
	_, err = schema.Load(t.Context(), lite)
	wantError(t, err, "lite runtime")
}

func TestGoProgram(t *testing.T) {
	t.Parallel()
	program, err := os.Executable()
	check(t, err)
	wantFiles(t, load(t, &schema.Loader{Paths: []string{program}, Lenient: true}), structpb.File_google_protobuf_struct_proto)
}

func TestCppLibrary(t *testing.T) {
	t.Parallel()
	compiler, err := filepath.EvalSymlinks(testenv.Program(t, protoc))
	check(t, err)
	lib := filepath.Join(filepath.Dir(compiler), "..", "lib")
	set := load(t, &schema.Loader{Paths: []string{filepath.Join(lib, "libprotobuf.so")}})
	wantFiles(t, set, structpb.File_google_protobuf_struct_proto)
	_, err = schema.Load(t.Context(), filepath.Join(lib, "libprotobuf-lite.so"))
	wantError(t, err, "lite runtime")
}
