// Package grpcsource loads a schema from a gRPC server's reflection service.
package grpcsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	reflection "google.golang.org/grpc/reflection/grpc_reflection_v1"
	alpha "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/grpc/status"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/schema"
)

const defaultTimeout = 10 * time.Second

// A Source is a registry.Source that asks a server for the files of its
// services, their imports, and the files that extend their messages. It speaks
// reflection v1, or v1alpha to a server without it, and repairs the files that
// Node's server sends. It is safe for concurrent use while its fields do not change.
type Source struct {
	// Conn is the connection to the server, with its TLS and credentials. The caller closes it.
	Conn grpc.ClientConnInterface

	// Header is sent besides the context's own outgoing metadata.
	Header metadata.MD

	// Timeout bounds each Load. Zero means 10 seconds.
	Timeout time.Duration

	// Symbols are the full names of further types to ask for, such as Any
	// payloads, to which no service refers. One that the server lacks is ignored.
	Symbols []string

	// Lazy makes the schema ask the server for a missing type when it is first needed,
	// by its full name or for an Any. Conn must then stay open while the schema
	// is in use, and a read may wait for as long as Timeout.
	Lazy bool

	// Lenient is as for a [schema.Loader]. Many servers need it, as they cannot
	// supply the imports that define their options.
	Lenient bool
}

// Load fetches the schema. An error from the server keeps its gRPC status, and
// one for the timeout matches context.DeadlineExceeded.
func (s *Source) Load(ctx context.Context) (*schema.Set, error) {
	if s == nil || errs.IsNil(s.Conn) || ctx == nil {
		return nil, errors.New("server reflection needs a connection and a context, not nil")
	}
	deadline := time.Now().Add(s.timeout())
	call, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	method := reflection.ServerReflection_ServerReflectionInfo_FullMethodName
	files, err := s.fetchAll(call, method)
	if err != nil && time.Now().Before(deadline) && mayLackMethod(err) {
		// The two versions differ only in name, so the same messages work for both.
		method = alpha.ServerReflection_ServerReflectionInfo_FullMethodName
		older, olderErr := s.fetchAll(call, method)
		if olderErr == nil || status.Code(err) == codes.Unimplemented {
			files, err = older, olderErr
		}
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, s.explain(err, deadline)
	}
	loader := &schema.Loader{Descriptors: files, Lenient: s.Lenient}
	if s.Lazy {
		outgoing, _ := metadata.FromOutgoingContext(ctx)
		loader.FetchSymbol = server{source: *s, method: method, outgoing: outgoing}.fetchSymbol
	}
	return loader.Load(ctx)
}

func (s *Source) timeout() time.Duration { return cmp.Or(s.Timeout, defaultTimeout) }

func (s *Source) explain(err error, deadline time.Time) error {
	switch {
	case !time.Now().Before(deadline):
		return fmt.Errorf("the server did not answer within %v: %w", s.timeout(), context.DeadlineExceeded)
	case status.Code(err) == codes.Unimplemented:
		return &statusError{"the server has no reflection service, neither v1 nor v1alpha", err}
	case status.Code(err) == codes.Unavailable:
		return &statusError{"cannot reach the server", err}
	}
	return &statusError{"server reflection failed", err}
}

// mayLackMethod reports whether err is what a server, or a proxy in front of it, says of an unknown method.
func mayLackMethod(err error) bool {
	return status.Code(err) == codes.Unimplemented || status.Code(err) == codes.Unavailable
}

// A statusError puts a gRPC error into plain words.
type statusError struct {
	summary string
	err     error
}

func (e *statusError) Error() string {
	s := status.Convert(e.err)
	return fmt.Sprintf("%s (%v: %s)", e.summary, s.Code(), s.Message())
}

func (e *statusError) Unwrap() error { return e.err }
