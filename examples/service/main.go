// Service turns posted protobuf into JSON, and picks up edits to its .proto
// files without a restart.
//
//	go run ./examples/service -protos examples/service/protos
//	printf '\x0a\x05pears' | curl --data-binary @- localhost:8080/Crate
package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
)

const maxBody = 4 << 20

func main() {
	protos := flag.String("protos", "examples/service/protos", "the folder of .proto files")
	address := flag.String("listen", "localhost:8080", "the address to listen on")
	flag.Parse()

	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err = serve(ctx, listener, *protos, time.Second)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// serve answers requests until ctx ends, and looks at the schema at every interval.
func serve(ctx context.Context, listener net.Listener, protos string, interval time.Duration) error {
	reg, err := registry.Load(ctx, protos)
	if err != nil {
		return err
	}
	go reg.Watch(ctx, interval, func(err error) { //nolint:errcheck // it ends only with ctx
		if err != nil {
			log.Printf("keeping the last good schema: %v", err)
		} else {
			log.Print("the schema is up to date")
		}
	})

	mux := http.NewServeMux()
	mux.Handle("POST /{type}", toJSON(reg))
	server := &http.Server{Handler: mux, ReadTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	log.Printf("listening on %s", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func toJSON(reg *registry.Registry) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// Looked up for each request, the type is current, and a reload cannot change it midway.
		typ, err := reg.Type(r.PathValue("type"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		if err != nil {
			status := http.StatusBadRequest
			if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
				status = http.StatusRequestEntityTooLarge
			}
			http.Error(w, err.Error(), status)
			return
		}
		msg, err := typ.Decode(dynamic.Binary, body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		// This refuses a field that the schema does not have yet, rather than drop it.
		text, err := msg.Encode(dynamic.JSON)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(text, '\n'))
	}
}
