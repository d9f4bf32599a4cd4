package mask_test

import (
	"bytes"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/mask"
	"github.com/dynpb/dynpb/internal/test/fixture"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// The message, the mask and the projection are the example in google/protobuf/field_mask.proto.
func TestTheExampleOfTheSpecification(t *testing.T) {
	typ := must(fixture.Compile(`syntax = "proto3";
		message B { int32 d = 1; int32 x = 2; }
		message F { int32 a = 1; B b = 2; int32 y = 3; }
		message Root { F f = 1; int32 z = 2; }`).Type("Root"))
	table := wire.NewSchema([]protoreflect.FileDescriptor{typ.Descriptor().ParentFile()}).Of(typ.Descriptor())
	encode := func(text string) []byte {
		return must(proto.MarshalOptions{Deterministic: true}.Marshal(fixture.Reference(typ, text)))
	}
	whole, want := encode(`f { a: 22 b { d: 1 x: 2 } y: 13 } z: 8`), encode(`f { a: 22 b { d: 1 } }`)

	var got wire.Buffer
	must(0, must(mask.Parse(table, []string{"f.a", "f.b.d"})).Project(&got, new(tree.Root(table, whole, wire.Top))))
	if !bytes.Equal(got.Bytes(), want) {
		t.Errorf("the projection is %x, want %x", got.Bytes(), want)
	}
	if left := mask.Changed(table, whole, want); !slices.Equal(left, []string{"f.b.x", "f.y", "z"}) {
		t.Errorf("the projection differs from the whole in %q", left)
	}
}
