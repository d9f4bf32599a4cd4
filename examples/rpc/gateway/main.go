// Gateway offers any gRPC server's methods as JSON over HTTP. It knows the server only
// by reflection.
//
//	go run ./gateway -server localhost:50051
//	curl -X POST 'localhost:8080/grpc.health.v1.Health/Check?service=crane'
//
// The body has a JSON value for each request, or is empty for one. Query parameters set
// fields in each. The answer has a line for each response, and then one for any error.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/registry/grpcsource"
)

func main() {
	server := flag.String("server", "localhost:50051", "the address of the gRPC server")
	listen := flag.String("listen", "localhost:8080", "the address to listen on")
	flag.Parse()
	conn, err := grpc.NewClient(*server, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	handler, err := newGateway(context.Background(), conn)
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal((&http.Server{Addr: *listen, Handler: handler, ReadHeaderTimeout: time.Minute}).ListenAndServe())
}

var httpStatus = map[codes.Code]int{
	codes.InvalidArgument: http.StatusBadRequest, codes.NotFound: http.StatusNotFound, codes.Unimplemented: http.StatusNotImplemented,
	codes.PermissionDenied: http.StatusForbidden, codes.Unauthenticated: http.StatusUnauthorized, codes.Unavailable: http.StatusServiceUnavailable,
}

func newGateway(ctx context.Context, conn *grpc.ClientConn) (http.Handler, error) {
	// Lazy asks the server for the types of error details, which no method refers to.
	reg, err := registry.New(ctx, &grpcsource.Source{Conn: conn, Lenient: true, Lazy: true})
	if err != nil {
		return nil, err
	}
	go reg.Watch(ctx, time.Minute, nil) //nolint:errcheck // it ends only with ctx
	mux := http.NewServeMux()
	mux.HandleFunc("POST /{service}/{method}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/jsonl")
		answered, err := call(w, r, conn, reg)
		if err == nil {
			return
		}
		failure := status.Convert(err)
		text, err := protojson.MarshalOptions{Resolver: reg.Resolver()}.Marshal(failure.Proto())
		if err != nil { // the server cannot say what a detail is
			text, _ = protojson.Marshal(status.New(failure.Code(), failure.Message()).Proto())
		}
		if !answered {
			w.WriteHeader(cmp.Or(httpStatus[failure.Code()], http.StatusBadGateway))
		}
		fmt.Fprintf(w, "{\"error\":%s}\n", text)
	})
	return http.MaxBytesHandler(mux, 4<<20), nil
}

// call passes on one call. On the wire, every kind of method is a stream in each direction.
func call(w http.ResponseWriter, r *http.Request, conn *grpc.ClientConn, reg *registry.Registry) (answered bool, err error) {
	requestType, responseType, err := reg.Method(r.URL.Path)
	if err != nil {
		return false, status.Error(codes.Unimplemented, err.Error())
	}
	requests, err := readRequests(requestType, r.Body, r.URL.Query())
	if err != nil {
		return false, status.Error(codes.InvalidArgument, err.Error())
	}
	stream, err := conn.NewStream(r.Context(), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, r.URL.Path)
	if err != nil {
		return false, err
	}
	go func() { // RecvMsg reports what goes wrong here
		for _, request := range requests {
			_ = stream.SendMsg(request)
		}
		_ = stream.CloseSend()
	}()
	for response := responseType.NewBuilder(); ; answered = true {
		if err := stream.RecvMsg(response); errors.Is(err, io.EOF) {
			return answered, nil
		} else if err != nil {
			return answered, err
		}
		if err := json.NewEncoder(w).Encode(response); err != nil {
			return answered, err
		}
		_ = http.NewResponseController(w).Flush() // a client that has gone ends the stream
	}
}

func readRequests(typ *dynamic.Type, body io.Reader, query url.Values) (requests []*dynamic.Builder, err error) {
	for values := json.NewDecoder(body); ; {
		request := typ.NewBuilder()
		if err := values.Decode(request); errors.Is(err, io.EOF) && len(requests) > 0 {
			return requests, nil
		} else if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		for name, texts := range query {
			field, _ := request.GetField(name) // a wrong name is the builder's error below
			for _, text := range texts {
				value := dynamic.Literal(text)
				if field.Kind() == protoreflect.StringKind {
					value = text // quotes and all
				}
				if field.IsList() {
					request.AddRepeatedField(name, value)
				} else {
					request.SetField(name, value)
				}
			}
		}
		if _, err := request.Build(); err != nil {
			return nil, err
		}
		requests = append(requests, request)
	}
}
