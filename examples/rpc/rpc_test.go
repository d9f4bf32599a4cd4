package rpc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"connectrpc.com/connect"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/dynamic"
)

const get, trade = "/shop.Orders/Get", "/shop.Orders/Trade"

// Both servers answer an order with the same order, paid. This one has an unknown field,
// fields out of order and a padded varint, which must all come back.
var unpaid, paid = []byte("\xf8\x07\x01\x28\x02\x0a\x82\x00o1"), []byte("\xf8\x07\x01\x28\x01\x0a\x82\x00o1")

func pay(order *dynamic.Builder) *dynamic.Builder { return order.SetField("state", "STATE_PAID") }

func request() *dynamic.Builder { return must(orderType().Decode(dynamic.Binary, unpaid)).ToBuilder() }

func wantPaid(t *testing.T, response *dynamic.Builder, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if got := must(proto.Marshal(response)); !bytes.Equal(got, paid) {
		t.Errorf("got %x, want %x", got, paid)
	}
}

func TestGRPC(t *testing.T) {
	healthTypes := dynamic.NewResolver(grpc_health_v1.File_grpc_health_v1_health_proto)
	trades := grpc.StreamDesc{StreamName: "Trade", ClientStreams: true, ServerStreams: true, Handler: func(_ any, stream grpc.ServerStream) error {
		for order := orderType().NewBuilder(); stream.RecvMsg(order) == nil; {
			if err := stream.SendMsg(pay(order)); err != nil {
				return err
			}
		}
		return nil
	}}
	server := grpc.NewServer()
	server.RegisterService(&grpc.ServiceDesc{ServiceName: "shop.Orders", Streams: []grpc.StreamDesc{trades}, Methods: []grpc.MethodDesc{{
		MethodName: "Get",
		Handler: func(_ any, _ context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
			order := orderType().NewBuilder()
			err := decode(order)
			return pay(order), err
		},
	}}}, nil)
	server.RegisterService(&grpc.ServiceDesc{ServiceName: "grpc.health.v1.Health", Methods: []grpc.MethodDesc{{
		MethodName: "Check",
		Handler: func(any, context.Context, func(any) error, grpc.UnaryServerInterceptor) (any, error) {
			return must(healthTypes.Type("HealthCheckResponse")).NewBuilder().SetField("status", "NOT_SERVING"), nil
		},
	}}}, nil)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go server.Serve(listener) //nolint:errcheck // a server that failed fails the calls
	defer server.Stop()
	conn := must(grpc.NewClient("passthrough:///"+listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy()))
	defer conn.Close() //nolint:errcheck // the calls are over

	response := orderType().NewBuilder()
	wantPaid(t, response, conn.Invoke(t.Context(), get, request(), response))
	stream := must(conn.NewStream(t.Context(), &trades, trade))
	for range 3 {
		must(0, stream.SendMsg(request()))
		wantPaid(t, response, stream.RecvMsg(response))
	}
	if err := errors.Join(stream.CloseSend(), stream.RecvMsg(response)); !errors.Is(err, io.EOF) {
		t.Errorf("the stream ends in %v", err)
	}
	if got := must(grpc_health_v1.NewHealthClient(conn).Check(t.Context(), nil)); got.GetStatus() != grpc_health_v1.HealthCheckResponse_NOT_SERVING {
		t.Errorf("a generated client reads %v", got)
	}
	if err := conn.Invoke(t.Context(), get, request().SetField("state", "LOST"), response); err == nil {
		t.Error("a builder that has failed was sent")
	}
}

func TestConnect(t *testing.T) {
	// connect-go makes each message as a zero value, and asks for its type as it does for dynamicpb.
	initialize := func(_ connect.Spec, message any) error {
		*message.(*dynamic.Builder) = *orderType().NewBuilder()
		return nil
	}
	mux := http.NewServeMux()
	mux.Handle(get, connect.NewUnaryHandlerSimple(get, func(_ context.Context, order *dynamic.Builder) (*dynamic.Builder, error) {
		return pay(order), nil
	}, connect.WithRequestInitializer(initialize)))
	mux.Handle(trade, connect.NewBidiStreamHandler(trade, func(_ context.Context, stream *connect.BidiStream[dynamic.Builder, dynamic.Builder]) error {
		for {
			order, err := stream.Receive()
			if err == nil {
				err = stream.Send(pay(order))
			}
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
	}, connect.WithRequestInitializer(initialize)))
	server := httptest.NewUnstartedServer(mux)
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	client := func(method string, option connect.ClientOption) *connect.Client[dynamic.Builder, dynamic.Builder] {
		return connect.NewClient[dynamic.Builder, dynamic.Builder](server.Client(), server.URL+method, option, connect.WithResponseInitializer(initialize))
	}

	for _, protocol := range []connect.ClientOption{connect.WithClientOptions(), connect.WithGRPC(), connect.WithGRPCWeb()} {
		wantPaid(t, must(client(get, protocol).CallUnary(t.Context(), connect.NewRequest(request()))).Msg, nil)
		stream := client(trade, protocol).CallBidiStream(t.Context())
		for range 3 {
			must(0, stream.Send(request()))
			wantPaid(t, must(stream.Receive()), nil)
		}
		must(0, errors.Join(stream.CloseRequest(), stream.CloseResponse()))
	}
	order, want := twins(validOrder)
	if got := must(client(get, connect.WithProtoJSON()).CallUnary(t.Context(), connect.NewRequest(order))).Msg; !proto.Equal(got, want) {
		t.Errorf("through JSON comes %v", got)
	}
}
