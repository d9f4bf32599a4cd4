package registry

// This file gives a Registry the methods by which other libraries look for descriptors.

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/load/declare"
	"github.com/dynpb/dynpb/schema"
)

var (
	_ protodesc.Resolver                  = (*Registry)(nil)
	_ protoregistry.ExtensionTypeResolver = (*Registry)(nil)
)

// FindFileByPath returns the current version's file with a path, or [protoregistry.NotFound].
func (r *Registry) FindFileByPath(path string) (protoreflect.FileDescriptor, error) {
	if file := r.Schema().File(path); file != nil {
		return file, nil
	}
	return nil, protoregistry.NotFound
}

// FindDescriptorByName returns what the current version declares under a full name: a message,
// an enum, a service or an extension, or a field, a oneof, a value or a method of one. If there
// is no such name the error is [protoregistry.NotFound], and if several files define it the error
// matches [dynamic.ErrAmbiguous].
func (r *Registry) FindDescriptorByName(name protoreflect.FullName) (protoreflect.Descriptor, error) {
	return r.version().descriptor(name)
}

func (v *version) descriptor(name protoreflect.FullName) (protoreflect.Descriptor, error) {
	if known, ok := v.descriptors.Load(name); ok {
		return known.(protoreflect.Descriptor), nil
	}
	found, paths := declaredIn(v.filesOf(name), name)
	var err error
	if found == nil { // a server may have it
		var files []protoreflect.FileDescriptor
		files, err = v.set.Find("." + string(name))
		found, paths = declaredIn(files, name)
	}
	switch {
	case len(paths) > 1:
		return nil, rivals(found, paths)
	case found != nil:
		v.descriptors.Store(found.FullName(), found)
		return found, nil
	case err != nil:
		return nil, err
	}
	return nil, protoregistry.NotFound
}

func rivals(d protoreflect.Descriptor, paths []string) error {
	slices.Sort(paths)
	return errs.New(errs.ErrAmbiguous, "%s is defined in several files: %s. Load only one of them", d.FullName(), strings.Join(paths, ", "))
}

// declaredIn returns a declaration with a name, and the paths of the files that have one.
func declaredIn(files []protoreflect.FileDescriptor, name protoreflect.FullName) (found protoreflect.Descriptor, paths []string) {
	for _, file := range files {
		for d := range declare.All(file) {
			if d != file && d.FullName() == name {
				found, paths = d, append(paths, file.Path())
			}
		}
	}
	return found, slices.Compact(paths)
}

// filesOf returns the files that may declare a name.
func (v *version) filesOf(name protoreflect.FullName) []protoreflect.FileDescriptor {
	// A Set has no symbols for fields, methods or enum values, so this looks for their parents.
	// The full name of an enum value is a sibling of its enum's name, not a child.
	var paths []string
	for symbol := range v.set.Symbols() {
		isHolder := symbol.Name == name || strings.HasPrefix(string(name), string(symbol.Name)+".")
		mayHaveValue := symbol.Kind == schema.EnumSymbol && symbol.Name.Parent() == name.Parent()
		if isHolder || mayHaveValue {
			paths = append(paths, symbol.File)
		}
	}
	var files []protoreflect.FileDescriptor
	for _, path := range slices.Compact(paths) {
		if file := v.set.File(path); file != nil {
			files = append(files, file)
		}
	}
	return files
}

// FindExtensionByName implements [protoregistry.ExtensionTypeResolver] for the current version.
func (r *Registry) FindExtensionByName(name protoreflect.FullName) (protoreflect.ExtensionType, error) {
	return r.Resolver().FindExtensionByName(name)
}

// FindExtensionByNumber implements [protoregistry.ExtensionTypeResolver] for the current version.
func (r *Registry) FindExtensionByNumber(message protoreflect.FullName, number protoreflect.FieldNumber) (protoreflect.ExtensionType, error) {
	return r.Resolver().FindExtensionByNumber(message, number)
}

// RangeExtensionsByMessage calls visit for each extension of a message, until it returns false.
func (r *Registry) RangeExtensionsByMessage(message protoreflect.FullName, visit func(protoreflect.ExtensionType) bool) {
	v := r.version()
	files, _ := v.set.Find("." + string(message)) // a message that cannot be had has no extensions
	for _, file := range files {
		for d := range declare.All(file) {
			field, ok := d.(protoreflect.FieldDescriptor)
			if !ok || !field.IsExtension() || field.ContainingMessage().FullName() != message {
				continue
			}
			if extension, err := v.resolver.FindExtensionByName(field.FullName()); err == nil && !visit(extension) {
				return
			}
		}
	}
}
