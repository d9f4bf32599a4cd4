package bench_test

import (
	"context"
	"net"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/registry/grpcsource"
)

// healthSource declares the messages of the health service, for which grpc-go has a
// generated client and server.
const healthSource = `
syntax = "proto3";
package grpc.health.v1;

message HealthCheckRequest { string service = 1; }
message HealthCheckResponse {
  enum ServingStatus {
    UNKNOWN = 0;
    SERVING = 1;
    NOT_SERVING = 2;
  }
  ServingStatus status = 1;
}`

// serve runs a server on loopback until the test ends, and connects to it.
func serve(t *testing.T, server *grpc.Server) *grpc.ClientConn {
	t.Helper()
	listener := ok(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	go server.Serve(listener) //nolint:errcheck // a server that failed fails the calls
	t.Cleanup(server.Stop)
	conn := ok(grpc.NewClient("passthrough:///"+listener.Addr().String(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy()))(t)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestDynamicClientCallsGeneratedServer(t *testing.T) {
	server, checker := grpc.NewServer(), health.NewServer()
	checker.SetServingStatus("crane", grpc_health_v1.HealthCheckResponse_SERVING)
	checker.SetServingStatus("gate", grpc_health_v1.HealthCheckResponse_NOT_SERVING)
	grpc_health_v1.RegisterHealthServer(server, checker)
	reflection.Register(server)
	conn := serve(t, server)

	for origin, reg := range map[string]*registry.Registry{
		"source":     load(t, healthSource),
		"reflection": ok(registry.New(t.Context(), &grpcsource.Source{Conn: conn}))(t),
	} {
		requestType, responseType := ok(reg.Type("HealthCheckRequest"))(t), ok(reg.Type("HealthCheckResponse"))(t)
		for service, want := range map[string]string{"crane": "SERVING", "gate": "NOT_SERVING"} {
			request := ok(requestType.NewBuilder().SetField("service", service).Build())(t)
			reply := responseType.Default().Proto()
			if err := conn.Invoke(t.Context(), "/grpc.health.v1.Health/Check", request.Proto(), reply); err != nil {
				t.Fatal(err)
			}
			if got := ok(dynamic.Get[string](ok(responseType.From(reply))(t), "status"))(t); got != want {
				t.Errorf("with the schema from %s, %s is %s, want %s", origin, service, got, want)
			}
		}
	}
}

func TestGeneratedClientCallsDynamicServer(t *testing.T) {
	reg := load(t, healthSource)
	requestType, responseType := ok(reg.Type("HealthCheckRequest"))(t), ok(reg.Type("HealthCheckResponse"))(t)
	statuses := map[string]string{"crane": "SERVING", "gate": "NOT_SERVING"}
	check := func(_ any, _ context.Context, receive func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		received := requestType.Default().Proto()
		if err := receive(received); err != nil {
			return nil, err
		}
		request, err := requestType.From(received)
		if err != nil {
			return nil, err
		}
		service, err := dynamic.Get[string](request, "service")
		if err != nil {
			return nil, err
		}
		response, err := responseType.NewBuilder().SetField("status", statuses[service]).Build()
		return response.Proto(), err
	}
	server := grpc.NewServer()
	server.RegisterService(&grpc.ServiceDesc{
		ServiceName: "grpc.health.v1.Health",
		Methods:     []grpc.MethodDesc{{MethodName: "Check", Handler: check}},
	}, nil)

	client := grpc_health_v1.NewHealthClient(serve(t, server))
	for service, want := range statuses {
		response := ok(client.Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: service}))(t)
		if got := response.GetStatus().String(); got != want {
			t.Errorf("%s is %s, want %s", service, got, want)
		}
	}
}
