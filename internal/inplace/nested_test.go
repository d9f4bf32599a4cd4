package inplace_test

import (
	"bytes"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

// A dynamicpb message can hold a Builder, which keeps shadowed records that protoreflect does not show.
func TestARedactionReachesTheShadowedRecordsOfANestedBuilder(t *testing.T) {
	typ := fixture.Type("Order")
	for _, path := range []string{"..email", "buyer..email", "buyer.email"} {
		buyer := must(fixture.Type("Person").Decode(dynamic.Binary, []byte("\x12\x06SECRET\x12\x00"))).ToBuilder()
		m := dynamicpb.NewMessage(typ.Descriptor())
		m.Set(typ.Descriptor().Fields().ByName("buyer"), protoreflect.ValueOfMessage(buyer.ProtoReflect()))
		if err := typ.Edit(m).ClearField(path).Err(); err == nil && bytes.Contains(must(proto.Marshal(m)), []byte("SECRET")) {
			t.Errorf("ClearField(%q) succeeds, and proto.Marshal still writes the secret", path)
		}
	}
}
