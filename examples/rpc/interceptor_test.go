package rpc

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/schema"
)

func TestGuard(t *testing.T) {
	desc := must(dynamic.NewResolver(must(schema.Load(t.Context(), "member.proto")).Files()...).Type("Member")).Descriptor()
	member := func(text string) proto.Message {
		m := dynamicpb.NewMessage(desc)
		return must(m, prototext.Unmarshal([]byte(text), m))
	}
	var log strings.Builder
	guard := Guard(slog.New(slog.NewTextHandler(&log, nil)), func(context.Context) string { return "acme" })
	echo := func(_ context.Context, in any) (any, error) { return in, nil }

	for request, want := range map[proto.Message]proto.Message{
		member(`name: "Ann" password: "hunter2" tenant: "other"`): member(`name: "Ann" tenant: "acme"`),
		&grpc_health_v1.HealthCheckRequest{Service: "club"}:       &grpc_health_v1.HealthCheckRequest{Service: "club"},
	} {
		got, err := guard(t.Context(), request, &grpc.UnaryServerInfo{FullMethod: "/club.Members/Put"}, echo)
		if err != nil || !proto.Equal(got.(proto.Message), want) {
			t.Errorf("got %v, %v, want %v", got, err, want)
		}
	}
	empty := func(context.Context, any) (any, error) { return (*grpc_health_v1.HealthCheckResponse)(nil), nil }
	if _, err := guard(t.Context(), member(""), &grpc.UnaryServerInfo{}, empty); err != nil {
		t.Errorf("a nil response, which gRPC sends as an empty one, gives %v", err)
	}
	if text := log.String(); strings.Contains(text, "hunter2") || !strings.Contains(text, "request.password=[REDACTED] request.tenant=acme") {
		t.Errorf("the log has %s", text)
	}
}
