package grpcsource

import (
	"context"
	"errors"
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
	c := s.source.newCollector(ctx, s.method)
	files, err := c.fetch([]string{string(name)})
	if err != nil {
		return nil, s.source.explain(err, deadline)
	}
	if len(files.File) == 0 {
		if c.notFound {
			return nil, nil
		}
		return nil, errNoAnswer(name)
	}
	set, err := (&schema.Loader{Descriptors: files, Lenient: s.source.Lenient}).Load(ctx)
	if err == nil {
		err = set.WhyMissing("." + string(name))
	}
	if err != nil {
		return nil, err
	}
	if found, _ := set.Find("." + string(name)); len(found) == 0 { // a set with no FetchSymbol gives no error
		return nil, errNoAnswer(name)
	}
	return set.Files(), nil
}

// errNoAnswer is for a name that the server has neither supplied nor denied. That is not a missing type, whose payloads
// a caller may drop. It is a schema.Error so that the server is not asked again for each record.
func errNoAnswer(name protoreflect.FullName) error {
	return &schema.Error{File: string(name), Err: errors.New("the server neither sent its file nor said that it lacks it")}
}
