package schema_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

// wantPrintedBack has protoc compile some files of a root, and then what Source prints of
// them. Source is given the files as sources, and as protoc's own set, which has no positions.
func wantPrintedBack(t *testing.T, compiler, root string, names ...string) {
	t.Helper()
	compile := func(root string) string {
		return compileWith(t, compiler, append([]string{"-I", root, "--retain_options", "--include_imports"}, names...)...)
	}
	original := compile(root)
	for way, loader := range map[string]*schema.Loader{
		"sources": {Paths: names, ImportPaths: []string{root}},
		"a set":   {Paths: []string{original}},
	} {
		set, printed := load(t, loader), t.TempDir()
		for _, file := range set.Files() {
			if strings.HasPrefix(file.Path(), "google/protobuf/") {
				continue // protoc has its own
			}
			text, err := set.Source(file)
			check(t, err)
			at := filepath.Join(printed, file.Path())
			check(t, os.MkdirAll(filepath.Dir(at), 0o777))
			check(t, os.WriteFile(at, []byte(text), 0o666))
		}
		want, err := os.ReadFile(original)
		check(t, err)
		got, err := os.ReadFile(compile(printed))
		check(t, err)
		t.Run(way, func(t *testing.T) { wantSameFiles(t, set, got, want) })
	}
}

func TestSourceOfTheLanguage(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/language.txtar")
	check(t, err)
	archive.Files = append(archive.Files, txtar.File{Name: "message-set-option.proto", Data: []byte(messageSetOption)})
	dir := t.TempDir()
	check(t, txtar.Write(archive, dir))
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) { wantPrintedBack(t, protoc, dir, file.Name) })
	}
	wantPrintedBack(t, "protoc-36", tree{"tide.proto": tide}.write(t), "tide.proto")
}

const messageSetOption = `syntax = "proto2"; import "google/protobuf/descriptor.proto";
	message Bag { option message_set_wire_format = true; extensions 4 to max; }
	message Tag { extend Bag { optional Tag tag = 77; } optional string text = 1; }
	extend google.protobuf.MessageOptions { optional Bag bag = 50001; }
	message Row { option (bag) = { [Tag.tag] { text: "a" } }; }`

func TestSourceOfTheCorpus(t *testing.T) {
	t.Parallel()
	roots, err := filepath.Glob(testenv.Corpus(t, "*", "proto*"))
	check(t, err)
	for _, root := range roots {
		t.Run(filepath.Base(filepath.Dir(root))+"/"+filepath.Base(root), func(t *testing.T) {
			wantPrintedBack(t, protoc, root, paths(load(t, &schema.Loader{Paths: []string{root}}).Requested())...)
		})
	}
}

// Every schema of the repository that is whole by itself is tried.
func TestSourceOfTheRepository(t *testing.T) {
	t.Parallel()
	testenv.Program(t, protoc)
	tried := 0
	check(t, filepath.WalkDir(testenv.Repo(), func(at string, _ os.DirEntry, err error) error {
		if err != nil || filepath.Ext(at) != ".proto" || strings.Contains(filepath.ToSlash(at), "/google/protobuf/") {
			return err
		}
		set, err := schema.Load(t.Context(), at)
		if err != nil {
			return nil //nolint:nilerr // many are broken on purpose
		}
		name := set.Requested()[0].Path()
		root := strings.TrimSuffix(at, filepath.FromSlash(name))
		if protocTakes(t, root, name) {
			tried++
			t.Run(name, func(t *testing.T) { wantPrintedBack(t, protoc, root, name) })
		}
		return nil
	}))
	if tried < 50 {
		t.Errorf("only %d schemas were tried", tried)
	}
}

func TestSourceKeepsTheLayout(t *testing.T) {
	const text = `// Of no declaration.

syntax = "proto2";

package shop;

// The state of a payment.
message Status {
  optional int32 code = 1 [default = 7]; // as in HTTP
}

message Order {
  // Not to be used again.
  reserved 3, 5 to 9;

  message Status {
    required string note = 1;
  }

  optional .shop.Status payment = 1;
  map<string, Status> packing = 2;
  extensions 100 to max;
}

// What the till adds.
extend Order {
  optional int32 till = 100;
}
`
	set := load(t, &schema.Loader{Sources: map[string]string{"shop.proto": text}})
	got, err := set.Source(set.File("shop.proto"))
	check(t, err)
	equal(t, "the file", got, text)
	got, err = set.Source(message(t, set, "Order").Messages().Get(0))
	check(t, err)
	equal(t, "a nested message", got, "message Status {\n  required string note = 1;\n}\n")

	_, err = set.Source(message(t, set, "Order").Fields().Get(0))
	wantError(t, err, "shop.Order.payment is only a part")
	_, err = set.Source(descriptorpb.File_google_protobuf_descriptor_proto)
	wantError(t, err, "not a file of this schema")
}

func TestSourceSaysWhatItLeavesOut(t *testing.T) {
	whole := load(t, &schema.Loader{Sources: tree{
		"note.proto": `import "google/protobuf/descriptor.proto"; extend google.protobuf.FieldOptions { optional int32 note = 5000; }`,
		"a.proto":    `import "note.proto"; message A { optional int32 n = 1 [(note) = 1]; }`,
	}}).Descriptors()
	last := proto.CloneOf(whole.File[len(whole.File)-1])
	set := load(t, &schema.Loader{Descriptors: &descriptorpb.FileDescriptorSet{File: []*descriptorpb.FileDescriptorProto{last}}, Lenient: true})
	got, err := set.Source(message(t, set, "A"))
	check(t, err)
	equal(t, "A", got, "message A {\n  optional int32 n = 1 /* option 5000 is left out, as no import defines it */;\n}\n")
}
