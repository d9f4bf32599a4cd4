package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/dynpb/dynpb/internal/test/testserver"
)

// TestServers runs testdata/servers, whose scripts have a schema registry at
// $REGISTRY and a gRPC server at $SERVER.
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
		import "google/protobuf/any.proto"; message Crate { string label = 1; map<string, google.protobuf.Any> contents = 3; }`})
	server := testserver.Start(t, testserver.Config{EndOnMiss: true})
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/servers",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REGISTRY", registry.URL())
			env.Setenv("SERVER", server)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": cmdStatus, "unhex": cmdUnhex, "cmphex": cmdCmphex},
	})
}
