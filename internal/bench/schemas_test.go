package bench_test

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

// rpcSource declares types that errdetails has generated code for. Its ErrorInfo is
// from an older version, which has no domain.
const rpcSource = `
edition = "2023";
package google.rpc;
import "google/protobuf/any.proto";
import "google/protobuf/descriptor.proto";
import "google/protobuf/duration.proto";
import "google/protobuf/struct.proto";
import "google/protobuf/timestamp.proto";

message ErrorInfo {
  string reason = 1;
  map<string, string> metadata = 3;
}
message RetryInfo { google.protobuf.Duration retry_delay = 1; }
message Report {
  ErrorInfo cause = 1;
  repeated google.protobuf.Any details = 2;
  google.protobuf.Timestamp time = 3;
  google.protobuf.FieldDescriptorProto.Type kind = 4;
}`

// load compiles one .proto source.
func load(t *testing.T, source string) *registry.Registry {
	t.Helper()
	files := fstest.MapFS{"test.proto": {Data: []byte(source)}}
	return ok(registry.New(t.Context(), &schema.Loader{FS: files, Paths: []string{"test.proto"}}))(t)
}

// example decodes a file of examples/data.
func example(t *testing.T, typ, file string) (*registry.Registry, *dynamic.Message) {
	t.Helper()
	reg := ok(registry.Load(t.Context(), "../../examples/protos"))(t)
	return reg, ok(ok(reg.Type(typ))(t).Decode(dynamic.Binary, ok(os.ReadFile("../../examples/data/"+file))(t)))(t)
}
