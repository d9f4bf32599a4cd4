// Update serves one Update method, in the Connect and gRPC-Web protocols, with no
// generated code. handler.go is the method itself.
//
//	go run ./update
//	curl localhost:8080/acme.Users/UpdateUser -H 'X-Goog-FieldMask: address,revision' \
//	  --json '{"user": {"name": "users/ann", "address": {"town": "Uig"}}, "updateMask": "address.town"}'
package main

import (
	"context"
	"embed"
	"flag"
	"log"
	"log/slog"
	"net/http"
	"time"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"connectrpc.com/connect"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

const method = "/acme.Users/UpdateUser"

//go:embed users.proto
var protos embed.FS

func main() {
	listen := flag.String("listen", "localhost:8080", "the address to listen on")
	flag.Parse()
	handler, err := newHandler(context.Background(), slog.Default())
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal((&http.Server{Addr: *listen, Handler: handler, ReadTimeout: time.Minute}).ListenAndServe())
}

func newHandler(ctx context.Context, logger *slog.Logger) (http.Handler, error) {
	// The files that define the options come with their Go packages.
	imports := &descriptorpb.FileDescriptorSet{File: []*descriptorpb.FileDescriptorProto{
		protodesc.ToFileDescriptorProto(validate.File_buf_validate_validate_proto),
		protodesc.ToFileDescriptorProto(annotations.File_google_api_field_behavior_proto),
	}}
	reg, err := registry.New(ctx, &schema.Loader{FS: protos, Paths: []string{"users.proto"}, Descriptors: imports})
	if err != nil {
		return nil, err
	}
	requestType, userType, err := reg.Method(method)
	if err != nil {
		return nil, err
	}
	ann, err := userType.Decode(dynamic.Text, []byte(
		`name: "users/ann" email: "ann@example.com" password: "first secret" address { street: "Shore St" town: "Oban" } revision: 1`))
	if err != nil {
		return nil, err
	}
	s := &users{log: logger, byName: map[string]*dynamic.Message{"users/ann": ann}}
	mux := http.NewServeMux()
	mux.Handle(method, connect.NewUnaryHandler(method, s.update, connect.WithReadMaxBytes(1<<20),
		connect.WithRequestInitializer(func(_ connect.Spec, request any) error {
			*request.(*dynamic.Builder) = *requestType.NewBuilder()
			return nil
		})))
	return mux, nil
}
