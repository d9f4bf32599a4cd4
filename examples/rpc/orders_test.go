package rpc

import (
	"context"
	"errors"
	"sync"
	"testing"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var orders = sync.OnceValue(func() *registry.Registry {
	imports := &descriptorpb.FileDescriptorSet{File: []*descriptorpb.FileDescriptorProto{
		protodesc.ToFileDescriptorProto(validate.File_buf_validate_validate_proto),
		protodesc.ToFileDescriptorProto(annotations.File_google_api_annotations_proto),
		protodesc.ToFileDescriptorProto(annotations.File_google_api_http_proto),
	}}
	return must(registry.New(context.Background(), &schema.Loader{Paths: []string{"testdata/orders.proto"}, Descriptors: imports}))
})

func orderType() *dynamic.Type { return must(orders().Type("shop.Order")) }

// twins returns one order as a builder, and as dynamicpb has it with no help from dynpb.
func twins(text string) (*dynamic.Builder, *dynamicpb.Message) {
	b, reference := orderType().NewBuilder(), dynamicpb.NewMessage(orderType().Descriptor())
	must(0, prototext.Unmarshal([]byte(text), reference))
	must(0, proto.Unmarshal(must(proto.Marshal(reference)), b))
	return b, reference
}

const validOrder = `
id: "o1" buyer { name: "Cy" email: "cy@example.com" } state: STATE_PAID card: "1" blob: "hi"
items { sku: "a" count: 2 price: 0.5 tags: ["x", "y"] } items { sku: "b" count: 9007199254740993 }
stock { key: "pear" value: 2 } placed { seconds: 1709164800 } wait { seconds: 30 } floor { value: 0 }
extra { fields { key: "n" value { list_value { values { number_value: 1 } values { null_value: NULL_VALUE } } } } }
detail { [type.googleapis.com/google.protobuf.Duration] { seconds: 90 } }
stops { seconds: 5 } delays { key: 1 value { seconds: 2 } }`

func TestProtovalidate(t *testing.T) {
	for text, violations := range map[string]int{
		validOrder:          0,
		`state: STATE_PAID`: 3,
		`id: "o" card: "" state: 7 buyer { email: "x" } items { sku: "A" tags: ["x", "x"] } stock { key: "fig" value: -1 }
		placed {} wait { seconds: 61 } floor { value: 10 } blob: "abc"`: 10,
	} {
		b, reference := twins(text)
		var found [2]*validate.Violations
		for i, m := range []proto.Message{b, reference} {
			err := protovalidate.Validate(m)
			invalid, ok := errors.AsType[*protovalidate.ValidationError](err)
			switch {
			case ok:
				found[i] = invalid.ToProto()
			case err != nil:
				t.Fatal(err)
			}
		}
		if !proto.Equal(found[0], found[1]) || len(found[0].GetViolations()) != violations {
			t.Errorf("got %v\nwant these %d: %v", found[0], violations, found[1])
		}
	}
}

func TestGetOptionGivesGeneratedTypes(t *testing.T) {
	types, methods := orders().Resolver(), orderType().Descriptor().ParentFile().Services().Get(0).Methods()
	for _, option := range []any{annotations.E_Http, "google.api.http"} {
		rule := must(dynamic.GetOption[*annotations.HttpRule](types, methods.ByName("Get"), option))
		none := must(dynamic.GetOption[*annotations.HttpRule](types, methods.ByName("Trade"), option))
		if rule.GetGet() != "/v1/orders/{id}" || none != nil {
			t.Errorf("got %v and %v", rule, none)
		}
	}
	// A generated extension needs no load that defines it.
	rules := must(dynamic.GetOption[*validate.FieldRules](nil, orderType().Descriptor().Fields().ByName("blob"), validate.E_Field))
	if rules.GetBytes().GetMaxLen() != 2 {
		t.Errorf("got %v", rules)
	}
}
