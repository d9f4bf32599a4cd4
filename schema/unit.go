package schema

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/locate"
)

// A unit is one file on its way into a Set. Each unit is compiled and linked by itself, so a
// fault, or a name that another file also defines, affects only the files that import it.
type unit struct {
	*locate.File
	imports []edge
	order   int  // its place among the located files
	wave    int  // one more than the highest wave of its imports; a wave compiles in parallel
	inChain bool // schedule is visiting its imports, so an import of this unit is a cycle
	begun   bool // a run has taken it up; between runs, this means that it is done

	syntax   syntax
	proto    *descriptorpb.FileDescriptorProto
	linked   protoreflect.FileDescriptor // nil until linked, and for good if the unit failed
	original *unit                       // an identical file that was linked first, and is used in its place

	present  map[string]*unit // the linked imports, by their paths in the import statements
	absent   []edge           // the imports that are missing or broken
	partial  bool             // it has absent imports, or one of its imports is partial
	needs    missingType      // the first type it cannot find, when absent imports may be why
	misfits  []int            // the offsets of its faults in custom options, which a lenient load ignores
	warnings []*Error         // faults that leave it usable

	errs []*Error // its faults, and one for each absent import
}

// An edge is an import. It leads to a unit, or else has an error.
type edge struct {
	locate.Import
	to *unit
}

// target returns the linked unit that an import gives, or nil if it gives none.
func (e edge) target() *unit {
	if e.to == nil || e.to.linked == nil {
		return nil
	}
	return e.to.canonical()
}

func (u *unit) canonical() *unit {
	if u.original != nil {
		return u.original
	}
	return u
}

func (u *unit) fail(err error) { u.errs = append(u.errs, &Error{File: u.Path, Err: err}) }

// guard turns a panic into a fault of the file. Odd input can make protocompile or protodesc panic.
func (u *unit) guard(step func()) {
	defer func() {
		if p := recover(); p != nil {
			u.proto, u.linked = nil, nil
			u.fail(fmt.Errorf("the file cannot be compiled: %v", p))
		}
	}()
	step()
}

// renamed returns u's descriptor with the names that it and its imports have in
// this load, and without the imports that are absent.
func (u *unit) renamed() *descriptorpb.FileDescriptorProto {
	old := u.Descriptor
	file := proto.CloneOf(old)
	file.Name = &u.Name
	file.Dependency, file.PublicDependency, file.WeakDependency, file.OptionDependency = nil, nil, nil, nil
	for i, name := range old.Dependency {
		to := u.present[name]
		if to == nil {
			continue
		}
		index := int32(len(file.Dependency))
		file.Dependency = append(file.Dependency, to.Name)
		if slices.Contains(old.PublicDependency, int32(i)) {
			file.PublicDependency = append(file.PublicDependency, index)
		}
		if slices.Contains(old.WeakDependency, int32(i)) {
			file.WeakDependency = append(file.WeakDependency, index)
		}
	}
	for _, name := range old.OptionDependency {
		if to := u.present[name]; to != nil {
			file.OptionDependency = append(file.OptionDependency, to.Name)
		}
	}
	return file
}
