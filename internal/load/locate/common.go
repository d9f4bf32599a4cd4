package locate

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// IsCommon reports whether a file is one that many schemas import and few bring along.
func IsCommon(name string) bool {
	folders := []string{"google/api/", "google/rpc/", "google/type/", "buf/validate/"}
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name, folder) })
}

// commonFile returns a common file from the program's generated code, or nil.
func commonFile(name string) protoreflect.FileDescriptor {
	if !IsCommon(name) {
		return nil
	}
	file, _ := protoregistry.GlobalFiles.FindFileByPath(name) // nil if it is not linked
	return file
}

// CommonFileOf returns the common file that declares a name, from the program's generated code, or nil.
func CommonFileOf(name protoreflect.FullName) protoreflect.FileDescriptor {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(name)
	if err != nil || !IsCommon(found.ParentFile().Path()) {
		return nil
	}
	return found.ParentFile()
}
