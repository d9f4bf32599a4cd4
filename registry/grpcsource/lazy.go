package grpcsource

import (
	"context"
	"time"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/schema"
)

// A server fetches missing types for the schema of a lazy Source.
type server struct {
	source   Source
	method   string
	outgoing metadata.MD // of the context that the schema was loaded in
}

// fetchSymbol returns the file of a symbol, its imports and the files that extend their messages.
func (s server) fetchSymbol(name protoreflect.FullName) ([]protoreflect.FileDescriptor, error) {
	deadline := time.Now().Add(s.source.timeout())
	ctx, cancel := context.WithDeadline(metadata.NewOutgoingContext(context.Background(), s.outgoing), deadline)
	defer cancel()
	files, err := s.source.newCollector(ctx, s.method).fetch([]string{string(name)})
	if err != nil {
		return nil, s.source.explain(err, deadline)
	}
	if len(files.File) == 0 {
		return nil, nil
	}
	set, err := (&schema.Loader{Descriptors: files, Lenient: s.source.Lenient}).Load(ctx)
	if err == nil {
		err = set.WhyMissing("." + string(name))
	}
	if err != nil {
		return nil, err
	}
	return set.Files(), nil
}
