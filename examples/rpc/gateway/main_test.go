package main

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// yard serves testdata/yard.proto.
func yard(reg *registry.Registry) grpc.StreamHandler {
	crate, overload := must(reg.Type("Crate")), must(reg.Type("Overload"))
	return func(_ any, stream grpc.ServerStream) error {
		method, _ := grpc.MethodFromServerStream(stream)
		total := int64(0)
		for request := crate.NewBuilder(); ; {
			if err := stream.RecvMsg(request); errors.Is(err, io.EOF) {
				return stream.SendMsg(crate.NewBuilder().SetField("mass", total))
			} else if err != nil {
				return err
			}
			switch path.Base(method) {
			case "Weigh":
				total += must(dynamic.Get[int64](request, "mass"))
			case "Echo":
				return stream.SendMsg(request)
			case "Refuse":
				return must(status.New(codes.InvalidArgument, "too heavy").WithDetails(overload.NewBuilder().SetField("limit", 9))).Err()
			case "Split":
				for _, tag := range must(dynamic.Get[[]string](request, "tags")) {
					if tag == "" {
						return status.Error(codes.Aborted, "no label")
					}
					if err := stream.SendMsg(crate.NewBuilder().SetField("label", tag)); err != nil {
						return err
					}
				}
				return nil
			}
		}
	}
}

// start returns the URL of a gateway to a server that has the yard and grpc-go's own health service.
func start(t *testing.T) (string, *health.Server) {
	reg, checker := must(registry.Load(t.Context(), "testdata")), health.NewServer()
	server := grpc.NewServer(grpc.UnknownServiceHandler(yard(reg)))
	server.RegisterService(&grpc.ServiceDesc{ServiceName: "yard.Yard"}, nil)
	grpc_health_v1.RegisterHealthServer(server, checker)
	files := new(protoregistry.Files)
	for _, file := range append(reg.Schema().Files(), grpc_health_v1.File_grpc_health_v1_health_proto, grpc_reflection_v1.File_grpc_reflection_v1_reflection_proto) {
		must(0, files.RegisterFile(file))
	}
	grpc_reflection_v1.RegisterServerReflectionServer(server, reflection.NewServerV1(reflection.ServerOptions{Services: server, DescriptorResolver: files}))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go server.Serve(listener) //nolint:errcheck // a server that failed fails the calls
	t.Cleanup(server.Stop)

	conn := must(grpc.NewClient("passthrough:///"+listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy()))
	t.Cleanup(func() { _ = conn.Close() })
	gateway := httptest.NewServer(must(newGateway(t.Context(), conn)))
	t.Cleanup(gateway.Close)
	return gateway.URL, checker
}

func TestGateway(t *testing.T) {
	url, _ := start(t)
	for _, c := range []struct {
		path, body string
		status     int
		want       string // without spaces, which protojson puts in at random
	}{
		{"/grpc.health.v1.Health/Check", "", 200, `{"status":"SERVING"}`},
		{"/grpc.health.v1.Health/Check?service=gone", "", 404, `{"error":{"code":5,"message":"unknownservice"}}`},
		{"/yard.Yard/Echo?mass=9007199254740993&tags=b&tags=%22c%22&lid.nails=4&keeps=90s", `{"label":"pears","tags":["a"]}`, 200,
			`{"label":"pears","mass":"9007199254740993","tags":["a","b","\"c\""],"lid":{"nails":4},"keeps":"90s"}`},
		{"/yard.Yard/Split?tags=a&tags=b", "", 200, `{"label":"a"}{"label":"b"}`},
		{"/yard.Yard/Split?tags=a&tags=", "", 200, `{"label":"a"}{"error":{"code":10,"message":"nolabel"}}`},
		{"/yard.Yard/Weigh", `{"mass":2} {"mass":3}`, 200, `{"mass":"5"}`},
		{"/yard.Yard/Refuse", "", 400, `{"error":{"code":3,"message":"tooheavy","details":[{"@type":"type.googleapis.com/yard.Overload","limit":"9"}]}}`},
		{"/yard.Yard/Echo?mass=heavy", "", 400, `expectedint64`},
		{"/yard.Yard/Echo?msas=1", "", 400, `Didyoumean\"mass\"?`},
		{"/yard.Yard/Echo", `{"mass":`, 400, `unexpectedEOF`},
		{"/yard.Yard/Ehco", "", 501, `Echo`},
	} {
		response, err := http.Post(url+c.path, "application/json", strings.NewReader(c.body))
		if err != nil {
			t.Fatal(err)
		}
		got := strings.Join(strings.Fields(string(must(io.ReadAll(response.Body)))), "")
		must(0, response.Body.Close())
		if whole := strings.HasPrefix(c.want, "{"); response.StatusCode != c.status || !strings.Contains(got, c.want) || whole && got != c.want {
			t.Errorf("%s gives %d %s, want %d %s", c.path, response.StatusCode, got, c.status, c.want)
		}
	}
}

func TestResponsesComeAsTheyAreSent(t *testing.T) {
	url, checker := start(t)
	response, err := http.Post(url+"/grpc.health.v1.Health/Watch", "", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	lines := bufio.NewReader(response.Body)
	for _, want := range []string{"SERVING", "NOT_SERVING"} {
		if got := must(lines.ReadString('\n')); got != `{"status":"`+want+`"}`+"\n" {
			t.Errorf("got %s, want %s", got, want)
		}
		checker.Shutdown()
	}
}
