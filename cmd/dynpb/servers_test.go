package main

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"
	"google.golang.org/grpc"
	"google.golang.org/grpc/reflection"
	v1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/test/testserver"
)

// TestServers runs testdata/servers, whose scripts have a schema registry at
// $REGISTRY and gRPC servers at $SERVER and, lacking a file, at $BROKEN.
func TestServers(t *testing.T) {
	registry := srfake.New(srfake.WithAuth("Bearer sesame"))
	t.Cleanup(registry.Close)
	for i, source := range []string{
		`message Crate { string label = 1; }`,
		`message Crate { string label = 1; int32 mass = 2; } message Shelf { int32 height = 1; }`,
	} {
		registry.SeedSchema("crates-value", i+1, i+1, sr.Schema{Type: sr.TypeProtobuf, Schema: `syntax = "proto3"; ` + source})
	}
	registry.SeedSchema("avro-value", 1, 3, sr.Schema{Schema: `"string"`})
	registry.SeedSchema("boxes-value", 1, 4, sr.Schema{Type: sr.TypeProtobuf, Schema: `syntax = "proto3";
		import "google/protobuf/any.proto"; message Crate { string label = 1; map<int32, google.protobuf.Any> contents = 3; }`})
	registry.SeedSchema("trips-value", 1, 5, sr.Schema{Type: sr.TypeProtobuf, Schema: `syntax = "proto3"; message Trip { repeated .Trip.NotesEntry notes = 1;
		message NotesEntry { option map_entry = true; string key = 1; string value = 2; } message Stop { string town = 1; } }`})
	registry.SeedSchema("pooled-value", 1, 6, sr.Schema{Type: sr.TypeProtobuf, Schema: `message Pooled {}`})
	registry.SeedSchema("logins-value", 1, 7, sr.Schema{Type: sr.TypeProtobuf, Schema: `syntax = "proto3"; import "google/protobuf/descriptor.proto";
		message Login { string word = 1 [(pii) = true]; } extend google.protobuf.FieldOptions { bool pii = 50000; }`})
	registry.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		refuses := strings.Contains(r.URL.Path, "pooled") && r.Header.Get("Confluent-Identity-Pool-Id") != "pool-1"
		if refuses {
			w.WriteHeader(http.StatusForbidden)
		}
		return refuses
	})
	second, _ := registry.GetSchema("crates-value", 2)
	server := testserver.Start(t, testserver.Config{EndOnMiss: true})
	broken := startBroken(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/servers",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REGISTRY", registry.URL())
			env.Setenv("GUID", second.GUID)
			env.Setenv("SERVER", server)
			env.Setenv("BROKEN", broken)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": cmdStatus, "unhex": cmdUnhex, "cmphex": cmdCmphex},
	})
}

// startBroken returns the address of a server whose services' files need imports that it lacks, for a type and for an option.
func startBroken(t *testing.T) string {
	set := new(descriptorpb.FileDescriptorSet)
	must(t, prototext.Unmarshal([]byte(`file {
		name: "yard.proto" package: "yard" dependency: "crate.proto" service { name: "Yard" }
		message_type { name: "Pallet" field { name: "crate" number: 1 label: LABEL_OPTIONAL type: TYPE_MESSAGE type_name: ".yard.Crate" } }
	} file {
		name: "gate.proto" package: "yard" dependency: "level.proto" service { name: "Gate" }
		message_type { name: "Pass" field { name: "word" number: 1 label: LABEL_OPTIONAL type: TYPE_STRING options {} } }
	}`), set))
	set.File[1].MessageType[0].Field[0].Options.ProtoReflect().SetUnknown([]byte("\x80\xb5\x18\x01")) // the option 50000, set to 1
	set.File = append(set.File, protodesc.ToFileDescriptorProto(v1.File_grpc_reflection_v1_reflection_proto))
	files, err := protodesc.FileOptions{AllowUnresolvable: true}.NewFiles(set)
	must(t, err)
	server := grpc.NewServer()
	server.RegisterService(&grpc.ServiceDesc{ServiceName: "yard.Yard"}, nil)
	server.RegisterService(&grpc.ServiceDesc{ServiceName: "yard.Gate"}, nil)
	v1.RegisterServerReflectionServer(server, reflection.NewServerV1(reflection.ServerOptions{Services: server, DescriptorResolver: files}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	go server.Serve(listener) //nolint:errcheck // it ends with Stop
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}
