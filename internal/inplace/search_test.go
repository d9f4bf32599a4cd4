package inplace_test

import (
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/apipb"
	"google.golang.org/protobuf/types/known/typepb"

	"github.com/dynpb/dynpb/internal/inplace"
	"github.com/dynpb/dynpb/internal/path"
)

// ClearEverywhere is the fast path of ClearField("..name"). Where it meets something that only the executor
// can judge, it must change nothing, so that the write can start again on a shadow.
func TestClearEverywhereDoesAllOrNothing(t *testing.T) {
	withUnknown := &apipb.Method{Name: "m"}
	withUnknown.ProtoReflect().SetUnknown([]byte{0xf8, 0x06, 0x01})
	for _, c := range []struct {
		name    string
		m, want proto.Message // want is nil if the fast path declines
	}{
		{"ordinary messages", &apipb.Api{Name: "a", Version: "1", Methods: methods("m")}, &apipb.Api{Version: "1", Methods: methods("")}},
		{"an unknown field", &apipb.Api{Name: "a", Methods: []*apipb.Method{withUnknown}}, nil},
		{"an Any", &apipb.Api{Name: "a", Options: []*typepb.Option{{Value: new(anypb.Any)}}}, nil},
		{"a number that a closed enum lacks", &descriptorpb.FieldDescriptorProto{Name: new("f"), Type: new(descriptorpb.FieldDescriptorProto_Type(99))}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			table, before := inplace.TableOf(c.m.ProtoReflect().Descriptor()), proto.Clone(c.m)
			host := new(inplace.Family).Begin(c.m.ProtoReflect(), table)
			done := host.ClearEverywhere(must(path.Compile(table, "..name", nil)).Anywhere(table))
			if done != (c.want != nil) {
				t.Fatalf("ClearEverywhere returns %v", done)
			}
			if done {
				wantProto(t, c.m, c.want)
			} else {
				wantProto(t, c.m, before)
			}
		})
	}
}
