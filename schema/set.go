// Package schema loads .proto sources and descriptor sets into an immutable [Set].
//
// It reads proto2, proto3 and editions 2023 and 2024, has the files of
// google/protobuf built in, and works out import roots from the import lines.
// [Load] serves most needs; a [Loader] has the options.
package schema

import (
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/strs"
)

// A Set is the linked files of one load. It never changes, and is safe for
// concurrent use. A nil Set is empty.
type Set struct {
	files    []protoreflect.FileDescriptor
	named    []protoreflect.FileDescriptor
	protos   []*descriptorpb.FileDescriptorProto // one for each of files
	warnings []*Error
	skipped  []*skipped
}

func (s *Set) orEmpty() *Set {
	if s == nil {
		return new(Set)
	}
	return s
}

// skipped is a file that a lenient load left out.
type skipped struct {
	messages []string // the full names that it declares
	errs     []*Error
	imports  []*skipped
}

// Files returns every file, each after the files it imports. No two have the
// same path, but two that do not import each other may define the same name.
//
// Custom options are parsed with the Set's own definitions: read one with
// proto.GetExtension and the dynamicpb extension type of its descriptor.
func (s *Set) Files() []protoreflect.FileDescriptor { return slices.Clone(s.orEmpty().files) }

// Requested returns the files that were asked for, in that order, without those
// that were only imported. Of a descriptor set, they are the files that none
// of its others imports.
func (s *Set) Requested() []protoreflect.FileDescriptor { return slices.Clone(s.orEmpty().named) }

// Descriptors returns a new descriptor set of [Set.Files], as
// `protoc --include_imports --include_source_info` writes one.
func (s *Set) Descriptors() *descriptorpb.FileDescriptorSet {
	return proto.CloneOf(&descriptorpb.FileDescriptorSet{File: s.orEmpty().protos})
}

// Warnings returns the faults that a lenient load passed over, file by file.
func (s *Set) Warnings() []*Error { return cloneErrors(s.orEmpty().warnings) }

// WhyMissing explains why the Set lacks a message type, given its full name or
// the end of it. If a lenient load left out a file that declares such a type,
// the result wraps every [*Error] that was to blame. Otherwise it is nil.
func (s *Set) WhyMissing(name string) error {
	matches := func(full string) bool { return strs.IsNameSuffix(name, full) }
	var errs []*Error
	seen := map[*skipped]bool{}
	var blame func(*skipped)
	blame = func(file *skipped) {
		if !seen[file] {
			seen[file] = true
			errs = append(errs, file.errs...)
			for _, imported := range file.imports {
				blame(imported)
			}
		}
	}
	for _, file := range s.orEmpty().skipped {
		if slices.ContainsFunc(file.messages, matches) {
			blame(file)
		}
	}
	return joinErrors(rootCauses(errs))
}
