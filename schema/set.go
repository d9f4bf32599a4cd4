// Package schema loads .proto sources and descriptor sets into an immutable [Set].
//
// It reads proto2, proto3 and editions 2023, 2024 and 2026, has the files of
// google/protobuf built in, and works out import roots from the import lines.
// [Load] serves most needs; a [Loader] has the options.
package schema

import (
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// A Set is the files of one load. It is safe for concurrent use, and what it
// defines never changes. A nil Set is empty.
//
// The Set of a lazy [Loader] compiles its files on demand. [Set.Find], [Set.File] and
// [Set.WhyMissing] compile only the files that they need. [Set.Files], [Set.Requested] and
// [Set.Descriptors] compile every file.
type Set struct {
	inputs  []string
	rereads bool // see Loader.Reread
	fetcher fetcher

	mu     sync.Mutex
	build  *build
	byName map[string][]*unit // see [Set.mentioning]
}

func (s *Set) isEmpty() bool { return s == nil || s.build == nil }

func (s *Set) contents() *contents {
	if s.isEmpty() {
		return new(contents)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.build.finishNow()
	return s.build.whole
}

// Files returns every file, each after the files it imports. No two have the
// same path, but two that do not import each other may define the same name.
//
// Custom options are parsed with the Set's own definitions: read one with
// proto.GetExtension and the dynamicpb extension type of its descriptor.
func (s *Set) Files() []protoreflect.FileDescriptor { return slices.Clone(s.contents().files) }

// File returns the file with a path in the schema, or nil if there is none or it has errors.
func (s *Set) File(path string) protoreflect.FileDescriptor {
	if s.isEmpty() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if u := s.unitAt(path); u != nil {
		return u.linked
	}
	return nil
}

// unitAt compiles and returns the unit with a path in the schema. It returns nil if there is none.
func (s *Set) unitAt(path string) *unit {
	for _, units := range [][]*unit{s.build.units, s.build.fetched} {
		if i := slices.IndexFunc(units, func(u *unit) bool { return u.Name == path }); i >= 0 {
			s.build.runNow(units[i])
			return units[i]
		}
	}
	return nil
}

// Paths returns the paths of the files, as [Set.File] takes them. Like [Set.Symbols], it compiles nothing.
func (s *Set) Paths() (paths []string) {
	for _, u := range s.candidates() {
		paths = append(paths, u.Name)
	}
	return paths
}

// Requested returns the files that were asked for, in that order, without those
// that were only imported. In a descriptor set, the requested files are those that no other
// file of the set imports.
func (s *Set) Requested() []protoreflect.FileDescriptor { return slices.Clone(s.contents().named) }

// Descriptors returns a new descriptor set of [Set.Files], as
// `protoc --include_imports --include_source_info` writes one. If a lenient load has
// dropped an option of a field, an unknown field in its options says so to the next load.
func (s *Set) Descriptors() *descriptorpb.FileDescriptorSet {
	set := new(descriptorpb.FileDescriptorSet)
	for _, u := range s.contents().units {
		set.File = append(set.File, u.withLostOptions())
	}
	return proto.CloneOf(set)
}

// Inputs returns the paths of the sources, descriptor sets and compiled code that the load has read.
func (s *Set) Inputs() []string {
	if s == nil {
		return nil
	}
	return slices.Clone(s.inputs)
}

// Warnings returns the faults that a lenient load passed over, file by file.
// A lazy Set knows only the faults of the files that it has compiled so far.
func (s *Set) Warnings() []*Error {
	if s.isEmpty() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return cloneErrors(s.build.faults())
}

// WhyMissing explains why the Set lacks a message type, given its full name or
// the end of it. If a lenient load left out a file that declares such a type,
// the result wraps every [*Error] that was to blame. Otherwise it is nil.
// The empty name stands for any type, and has a lazy Set compile all of its files.
func (s *Set) WhyMissing(name string) error {
	if s.isEmpty() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var errs []*Error
	seen := map[*unit]bool{}
	var blame func(*unit)
	blame = func(u *unit) {
		if u != nil && u.linked == nil && !seen[u] {
			seen[u] = true
			errs = append(errs, u.errs...)
			for _, imp := range u.absent {
				blame(imp.to)
			}
		}
	}
	units := s.compile(name, func(u *unit) bool { return hasMatch(name, u.Outline.Messages) })
	if name == "" {
		units = slices.DeleteFunc(slices.Clone(s.build.units), func(u *unit) bool { return len(u.Outline.Messages) == 0 && u.Err == nil })
		s.build.finishNow()
	}
	for _, u := range units {
		blame(u)
	}
	return joinErrors(rootCauses(errs))
}
