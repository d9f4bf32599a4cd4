package load

import (
	"errors"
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
	_ "google.golang.org/genproto/googleapis/rpc/context"
	_ "google.golang.org/genproto/googleapis/rpc/context/attribute_context"
	_ "google.golang.org/genproto/googleapis/rpc/errdetails"
	_ "google.golang.org/genproto/googleapis/rpc/http"
	_ "google.golang.org/genproto/googleapis/rpc/status"

	"github.com/dynpb/dynpb/schema"
)

// isCommon reports whether a file is one that many schemas import and few bring along.
func isCommon(path string) bool {
	folders := []string{"google/api/", "google/rpc/", "google/type/", "buf/validate/"}
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path, folder) })
}

func commonImport(path string) (protoreflect.FileDescriptor, error) {
	if !isCommon(path) {
		return nil, protoregistry.NotFound
	}
	return protoregistry.GlobalFiles.FindFileByPath(path)
}

// servedOrCommon returns a FetchSymbol that asks a server's schema, which may be nil, and then the common files.
func servedOrCommon(served *schema.Set) func(protoreflect.FullName) ([]protoreflect.FileDescriptor, error) {
	return func(name protoreflect.FullName) ([]protoreflect.FileDescriptor, error) {
		files, err := served.Find("." + string(name))
		if len(files) > 0 {
			return files, nil
		}
		if found, missing := protoregistry.GlobalFiles.FindDescriptorByName(name); missing == nil && isCommon(found.ParentFile().Path()) {
			return []protoreflect.FileDescriptor{found.ParentFile()}, nil
		}
		if fault, broken := errors.AsType[*schema.Error](served.WhyMissing("." + string(name))); broken {
			return nil, fault
		}
		return nil, err
	}
}
