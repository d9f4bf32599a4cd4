// Package testserver starts gRPC servers on loopback, for tests of server reflection.
package testserver

import (
	"context"
	"embed"
	"net"
	"slices"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/reflection"
	v1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/schema"
)

//go:embed testdata
var sources embed.FS

// A Config says how a server departs from one that reflects the service
// yard.Yard of testdata, in both versions, to anybody, without TLS.
type Config struct {
	NoV1, NoAlpha bool
	Hang          bool   // answer no call
	EndOnMiss     bool   // end the stream with the status of a failed request, as tonic does
	Token         string // the authorization header to insist on
	Withhold      string // a file that the server lacks
	Options       []grpc.ServerOption
	// OnMiss gives what to send in place of the answer to a failed request, or the error to end the stream with.
	OnMiss func() (*v1.ServerReflectionResponse, error)
}

// Start runs a server until the test ends, and returns its address.
func Start(t testing.TB, config Config) string {
	t.Helper()
	options, err := describe(t.Context(), config.Withhold)
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(append(config.Options, grpc.StreamInterceptor(config.intercept))...)
	server.RegisterService(&grpc.ServiceDesc{ServiceName: "yard.Yard"}, nil)
	options.Services = server
	if !config.NoV1 {
		v1.RegisterServerReflectionServer(server, reflection.NewServerV1(options))
	}
	if !config.NoAlpha {
		grpc_reflection_v1alpha.RegisterServerReflectionServer(server, reflection.NewServer(options))
	}
	listener := listen(t)
	go server.Serve(listener) //nolint:errcheck // it ends with Stop
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

// Mute returns an address that takes connections and says nothing.
func Mute(t testing.TB) string { return listen(t).Addr().String() }

// Down returns an address that refuses connections. It is the near end of an open
// connection, so no other server can be given its port while the test runs.
func Down(t testing.TB) string {
	t.Helper()
	conn, err := net.Dial("tcp", Mute(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn.LocalAddr().String()
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func (c Config) intercept(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	ctx := stream.Context()
	if c.Hang {
		<-ctx.Done()
		return ctx.Err()
	}
	if c.Token != "" && !slices.Contains(metadata.ValueFromIncomingContext(ctx, "authorization"), c.Token) {
		return status.Error(codes.Unauthenticated, "who are you?")
	}
	return handle(server, missingStream{stream, c})
}

// A missingStream changes the answers to failed requests.
type missingStream struct {
	grpc.ServerStream
	Config
}

func (s missingStream) SendMsg(m any) (err error) {
	reply, _ := m.(*v1.ServerReflectionResponse)
	switch refusal := reply.GetErrorResponse(); {
	case refusal != nil && s.EndOnMiss:
		return status.Error(codes.Code(refusal.GetErrorCode()), refusal.GetErrorMessage())
	case refusal != nil && s.OnMiss != nil:
		if m, err = s.OnMiss(); err != nil {
			return err
		}
	}
	return s.ServerStream.SendMsg(m)
}

func describe(ctx context.Context, withhold string) (reflection.ServerOptions, error) {
	set, err := (&schema.Loader{FS: sources, Paths: []string{"testdata"}}).Load(ctx)
	if err != nil {
		return reflection.ServerOptions{}, err
	}
	protos := set.Descriptors()
	protos.File = slices.DeleteFunc(protos.File, func(file *descriptorpb.FileDescriptorProto) bool { return file.GetName() == withhold })
	files, err := protodesc.FileOptions{AllowUnresolvable: true}.NewFiles(protos)
	extensions := new(protoregistry.Types)
	files.RangeFiles(func(file protoreflect.FileDescriptor) bool {
		for i := 0; i < file.Extensions().Len() && err == nil; i++ {
			err = extensions.RegisterExtension(dynamicpb.NewExtensionType(file.Extensions().Get(i)))
		}
		return err == nil
	})
	return reflection.ServerOptions{DescriptorResolver: files, ExtensionResolver: extensions}, err
}
