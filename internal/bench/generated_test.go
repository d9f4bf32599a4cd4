package bench_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dynpb/dynpb/dynamic"
)

// into fills a generated message from one of ours.
func into[M proto.Message](t *testing.T, generated M, m *dynamic.Message) M {
	t.Helper()
	if err := proto.Unmarshal(ok(m.Encode(dynamic.Binary))(t), generated); err != nil {
		t.Fatal(err)
	}
	return generated
}

func TestGeneratedMessageComesBackTheSame(t *testing.T) {
	reg := load(t, rpcSource)
	for _, generated := range []proto.Message{
		protodesc.ToFileDescriptorProto(descriptorpb.File_google_protobuf_descriptor_proto),
		ok(structpb.NewStruct(map[string]any{"a": []any{1.5, "η", nil, true}, "b": map[string]any{"c": math.Inf(-1)}}))(t),
		&errdetails.RetryInfo{RetryDelay: durationpb.New(-1500 * time.Millisecond)},
		ok(anypb.New(&errdetails.ErrorInfo{Reason: "FULL"}))(t),
	} {
		name := string(proto.MessageName(generated))
		t.Run(name, func(t *testing.T) {
			msg := ok(ok(reg.Type(name))(t).From(generated))(t)
			sameProto(t, into(t, generated.ProtoReflect().New().Interface(), msg), generated)
			sameProto(t, msg.Proto(), generated)
		})
	}
}

func TestEditKeepsWhatOnlyTheGeneratedTypeKnows(t *testing.T) {
	original := &errdetails.ErrorInfo{Reason: "FULL", Domain: "yard", Metadata: map[string]string{"bay": "4"}}
	msg := ok(ok(load(t, rpcSource).Type("ErrorInfo"))(t).From(original))(t)
	original.Metadata["bay"] = "changed after the copy"

	edited := ok(msg.ToBuilder().SetField("reason", "CLOSED").SetField(`metadata["until"]`, "May").Build())(t)
	sameProto(t, into(t, new(errdetails.ErrorInfo), edited),
		&errdetails.ErrorInfo{Reason: "CLOSED", Domain: "yard", Metadata: map[string]string{"bay": "4", "until": "May"}})
}

func TestGeneratedValuesGoIntoFields(t *testing.T) {
	report := ok(load(t, rpcSource).Type("Report"))(t)
	cause := &errdetails.ErrorInfo{Reason: "FULL"}
	retry := &errdetails.RetryInfo{RetryDelay: durationpb.New(time.Minute)}
	msg := ok(report.NewBuilder().
		SetField("cause", cause).
		AddRepeatedField("details", retry, ok(anypb.New(cause))(t)).
		SetField("time", timestamppb.New(time.Unix(86400, 0))).
		SetField("kind", descriptorpb.FieldDescriptorProto_TYPE_BYTES).
		Build())(t)

	want := dynamicpb.NewMessage(report.Descriptor())
	err := protojson.UnmarshalOptions{Resolver: report.Resolver()}.Unmarshal([]byte(`{
		"cause": {"reason": "FULL"},
		"details": [
			{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "60s"},
			{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "FULL"}
		],
		"time": "1970-01-02T00:00:00Z",
		"kind": "TYPE_BYTES"
	}`), want)
	if err != nil {
		t.Fatal(err)
	}
	sameProto(t, msg.Proto(), want)

	packed := into(t, new(anypb.Any), ok(dynamic.Get[*dynamic.Message](msg, "details[0]"))(t))
	sameProto(t, ok(packed.UnmarshalNew())(t), retry)
}

func TestTypeFromAGeneratedDescriptor(t *testing.T) {
	desc := new(errdetails.BadRequest).ProtoReflect().Descriptor()
	typ := ok(dynamic.NewResolver(desc.ParentFile()).TypeOf(desc))(t)
	b := typ.NewBuilder()
	b.AddFieldBuilder(desc.Fields().ByName("field_violations")).SetField("field", "weight")

	// The descriptors are the same, so package proto can copy without going through bytes.
	got := new(errdetails.BadRequest)
	proto.Merge(got, ok(b.Build())(t).Proto())
	sameProto(t, got, &errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{{Field: "weight"}}})
}

func TestGeneratedMessageOfAnotherTypeIsRefused(t *testing.T) {
	report, other := ok(load(t, rpcSource).Type("Report"))(t), new(errdetails.RetryInfo)
	_, fromErr := report.From(other)
	for what, err := range map[string]error{
		"From":      fromErr,
		"SetField":  report.NewBuilder().SetField("cause", other).Err(),
		"MergeFrom": report.NewBuilder().MergeFrom(other).Err(),
	} {
		if !errors.Is(err, dynamic.ErrValue) {
			t.Errorf("%s gave %v, want ErrValue", what, err)
		}
	}
}
