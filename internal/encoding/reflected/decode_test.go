package reflected_test

import (
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/test/fixture"
	"github.com/dynpb/dynpb/internal/wire"
)

// MergeInto carries checked bytes into a message of protobuf-go, and Marshal carries them back.
func TestMergeIntoAndMarshalAgreeWithProtobufGo(t *testing.T) {
	desc := fixture.Type("Order").Descriptor()
	table := wire.NewSchema([]protoreflect.FileDescriptor{desc.ParentFile()}).Of(desc)
	for name, hex := range map[string]string{
		"the last scalar wins":       "0a0161 0a0162",
		"a split message is joined":  "3203 0a0161 3203 120162",
		"a oneof changes its member": "4203 0a0161 3a0163",
		"a list is packed and not":   "2a020102 2803",
		"the last entry wins":        "1a05 0a0161 1001 1a05 0a0161 1002",
		"an unknown field stays":     "f80601",
	} {
		data := fixture.Unhex(hex)
		got, want, back := dynamicpb.NewMessage(desc), dynamicpb.NewMessage(desc), dynamicpb.NewMessage(desc)
		must(0, proto.Unmarshal(data, want))
		reflected.MergeInto(got, table, data, false)
		must(0, proto.Unmarshal(must(reflected.Marshal(table, want, wire.Top)), back))
		if !proto.Equal(got, want) || !proto.Equal(back, want) {
			t.Errorf("%s: MergeInto gives %v and Marshal %v, want %v", name, got, back, want)
		}
	}
}
