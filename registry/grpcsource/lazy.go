package grpcsource

import (
	"context"
	"time"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/dynpb/dynpb/schema"
)

// A server is the Fallback of a lazy Source's schema. Its files are none, since the
// load has asked for every import, and it finds names by Find.
type server struct {
	protoregistry.Files
	source   Source
	method   string
	outgoing metadata.MD // of the context that the schema was loaded in
}

// Find returns the file of a symbol, its imports and the files that extend their messages.
func (s *server) Find(name string) ([]protoreflect.FileDescriptor, error) {
	deadline := time.Now().Add(s.source.timeout())
	ctx, cancel := context.WithDeadline(metadata.NewOutgoingContext(context.Background(), s.outgoing), deadline)
	defer cancel()
	files, err := s.source.newSession(ctx, s.method).fetch([]string{name})
	if err != nil {
		return nil, s.source.explain(err, deadline)
	}
	if len(files.File) == 0 {
		return nil, nil
	}
	set, err := (&schema.Loader{Descriptors: files, Lenient: s.source.Lenient}).Load(ctx)
	if err == nil {
		err = set.WhyMissing(name)
	}
	if err != nil {
		return nil, err
	}
	return set.Files(), nil
}
