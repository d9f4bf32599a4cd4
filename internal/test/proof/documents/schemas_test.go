package documents

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
	"github.com/dynpb/dynpb/internal/test/testenv"
)

func TestMain(m *testing.M) {
	// By default a fuzz test spends a minute on shrinking each input that reaches new code.
	// These inputs are short already.
	_ = flag.Set("test.fuzzminimizetime", "0") // package testing defines it
	m.Run()
}

const descriptorFile = "testdata/schemas.binpb"

var descriptors = sync.OnceValue(func() *descriptorpb.FileDescriptorSet {
	set := new(descriptorpb.FileDescriptorSet)
	return must(set, proto.Unmarshal(must(os.ReadFile(descriptorFile)), set))
})

func TestDescriptorsAreCurrent(t *testing.T) {
	fresh := filepath.Join(t.TempDir(), "set")
	protoc := exec.CommandContext(t.Context(), testenv.Program(t, "protoc-35"),
		"--include_imports", "-I../testdata", "proto2.proto", "proto3.proto", "edition.proto", "-o", fresh)
	check(t, protoc.Run())
	if !bytes.Equal(must(os.ReadFile(fresh)), must(os.ReadFile(descriptorFile))) {
		t.Errorf("run %s, with %s as the output", protoc, descriptorFile)
	}
}

var resolver = sync.OnceValue(func() *dynamic.Resolver {
	var files []protoreflect.FileDescriptor
	for file := range must(protodesc.NewFiles(descriptors())).RangeFiles {
		files = append(files, file)
	}
	return dynamic.NewResolver(files...)
})

// typeNames has the three All, which have random specimens, and then the well-known types.
var typeNames = []string{"proof.proto2.All", "proof.proto3.All", "proof.edition.All", "proof.edition.Known"}

const wellKnown = 3

func typeAt(which uint8) *dynamic.Type {
	return must(resolver().Type(typeNames[int(which)%len(typeNames)]))
}

// forSeeds checks a property for n seeds on each All, or for as many times more as
// $DYNPB_PROOF_SCALE says.
func forSeeds(t *testing.T, n int, property func(*sample.Maker, *dynamic.Type) error) {
	t.Parallel()
	n *= must(strconv.Atoi(cmp.Or(os.Getenv("DYNPB_PROOF_SCALE"), "1")))
	for i := range wellKnown * n {
		typ, seed := typeAt(uint8(i%wellKnown)), i/wellKnown
		if err := property(sample.Seeded(seed), typ); err != nil {
			t.Fatalf("%s, seed %d: %v", typ, seed, err)
		}
	}
}

// randomMessage has at most depth levels of filled messages below it.
func randomMessage(maker *sample.Maker, typ *dynamic.Type, depth int) *dynamic.Message {
	return WithoutUnknown(decode(typ, maker.Message(typ.Descriptor(), depth).Encode()))
}

func decode(typ *dynamic.Type, data []byte) *dynamic.Message {
	return must(typ.Decode(dynamic.Binary, data, dynamic.AllowPartial()))
}

func encode(m *dynamic.Message) []byte { return must(m.Encode(dynamic.Binary, dynamic.AllowPartial())) }

func snapshot(b *dynamic.Builder) *dynamic.Message { return must(b.BuildPartial()) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tidy reports an error that is not a *dynamic.Error.
func tidy(err error) error {
	if _, ok := errors.AsType[*dynamic.Error](err); err == nil || ok {
		return nil
	}
	return fmt.Errorf("%w is a %[1]T", err)
}
