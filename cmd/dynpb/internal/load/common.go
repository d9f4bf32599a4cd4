package load

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	// These register the common files. Package confluent brings google/type.
	_ "buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	_ "google.golang.org/genproto/googleapis/api"
	_ "google.golang.org/genproto/googleapis/api/annotations"
	_ "google.golang.org/genproto/googleapis/api/distribution"
	_ "google.golang.org/genproto/googleapis/api/httpbody"
	_ "google.golang.org/genproto/googleapis/api/label"
	_ "google.golang.org/genproto/googleapis/api/metric"
	_ "google.golang.org/genproto/googleapis/api/monitoredres"
	_ "google.golang.org/genproto/googleapis/api/visibility"
	_ "google.golang.org/genproto/googleapis/rpc/code"
	_ "google.golang.org/genproto/googleapis/rpc/errdetails"
	_ "google.golang.org/genproto/googleapis/rpc/status"

	"github.com/dynpb/dynpb/schema"
)

// common has the files that many schemas import and few bring along.
type common struct{}

func isCommon(path string) bool {
	folders := []string{"google/api/", "google/rpc/", "google/type/", "buf/validate/"}
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path, folder) })
}

func (common) FindFileByPath(path string) (protoreflect.FileDescriptor, error) {
	if !isCommon(path) {
		return nil, protoregistry.NotFound
	}
	return protoregistry.GlobalFiles.FindFileByPath(path)
}

func (common) FindDescriptorByName(name protoreflect.FullName) (protoreflect.Descriptor, error) {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(name)
	if err != nil || !isCommon(found.ParentFile().Path()) {
		return nil, protoregistry.NotFound
	}
	return found, nil
}

// commonOrServed asks a server for a type, before it turns to the common files.
type commonOrServed struct {
	common
	served *schema.Set
}

func (c commonOrServed) Find(name string) ([]protoreflect.FileDescriptor, error) {
	files, err := c.served.Find(name)
	if found, missing := c.FindDescriptorByName(protoreflect.FullName(strings.TrimPrefix(name, "."))); len(files) == 0 && missing == nil {
		return []protoreflect.FileDescriptor{found.ParentFile()}, nil
	}
	return files, err
}
