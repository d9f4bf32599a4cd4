package grpcsource

import (
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

func checkUnchanged(t *testing.T, files []*fileProto) {
	t.Helper()
	want := map[string]*fileProto{}
	for _, file := range files {
		want[file.GetName()] = proto.CloneOf(file)
	}
	repaired := repair(files)
	for _, file := range repaired {
		if !proto.Equal(file, want[file.GetName()]) {
			t.Errorf("%s has changed, and imports %q", file.GetName(), file.Dependency)
		}
	}
	if len(repaired) != len(want) {
		t.Errorf("%d files have become %d", len(want), len(repaired))
	}
}

func TestRepairLeavesGeneratedFilesAlone(t *testing.T) {
	var files []*fileProto
	for file := range protoregistry.GlobalFiles.RangeFiles {
		files = append(files, protodesc.ToFileDescriptorProto(file))
	}
	checkUnchanged(t, files)
}

func TestRepairLeavesTheCorpusAlone(t *testing.T) {
	seen := map[string]bool{}
	for _, file := range testenv.Manifest(t) {
		if len(file.Entries) == 0 || seen[file.Entries[0]] {
			continue
		}
		seen[file.Entries[0]] = true
		set, err := (&schema.Loader{Paths: file.Entries, ImportPaths: []string{file.Root}}).Load(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		checkUnchanged(t, set.Descriptors().File)
	}
}
