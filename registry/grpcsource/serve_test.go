package grpcsource_test

import (
	"net"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/reflection"
	v1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/registry/grpcsource"
	"github.com/dynpb/dynpb/schema"
)

// serve runs grpc-go's reflection server, and returns a source that asks it.
func serve(t *testing.T, options reflection.ServerOptions) *grpcsource.Source {
	server, listener := grpc.NewServer(), must(net.Listen("tcp", "127.0.0.1:0"))
	v1.RegisterServerReflectionServer(server, reflection.NewServerV1(options))
	go server.Serve(listener) //nolint:errcheck // it ends with Stop
	t.Cleanup(server.Stop)
	return &grpcsource.Source{Conn: dial(t, listener.Addr().String())}
}

func ferry(t *testing.T) *registry.Registry {
	return must(registry.New(t.Context(), &schema.Loader{Sources: map[string]string{
		"ferry.proto":    `import "geo/spot.proto"; message Q { optional geo.Spot spot = 1; } service Desk { rpc Ask(Q) returns (Q); }`,
		"geo/spot.proto": `package geo; message Spot { extensions 9; }`,
		"tide.proto":     `import "geo/spot.proto"; extend geo.Spot { optional int32 tide = 9; }`,
		"unused.proto":   `message Unused {}`,
	}}))
}

func TestServerOptions(t *testing.T) {
	load(t, serve(t, grpcsource.ServerOptions(ferry(t))), "ferry.proto", "geo/spot.proto", "tide.proto")
}

func TestServerImportsByAWrongPath(t *testing.T) {
	reg := ferry(t)
	files := new(descriptorpb.FileDescriptorSet)
	for _, name := range []string{"ferry.proto", "geo/spot.proto", "tide.proto"} {
		files.File = append(files.File, protodesc.ToFileDescriptorProto(reg.Schema().File(name)))
	}
	files.File[0].Dependency[0] = "protos/geo/spot.proto"
	// Generated code links an import that is not registered as a placeholder.
	linked := new(protoregistry.Files)
	for _, file := range files.File {
		if err := linked.RegisterFile(must(protodesc.FileOptions{AllowUnresolvable: true}.New(file, linked))); err != nil {
			t.Fatal(err)
		}
	}
	options := grpcsource.ServerOptions(reg)
	options.DescriptorResolver = linked
	load(t, serve(t, options), "ferry.proto", "geo/spot.proto", "tide.proto")
}
