package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/load/printer"
)

// Source returns a file of the Set as .proto source, which protoc compiles to the same
// descriptor. Given a message, an enum, a service, a method or an extension, it returns that
// part of the file.
//
// The source has the comments that the load has kept. Where a descriptor holds an option that
// none of its imports defines, a comment stands in its place.
func (s *Set) Source(d protoreflect.Descriptor) (string, error) {
	if s.isEmpty() || errs.IsNil(d) || d.ParentFile() == nil {
		return "", errors.New("printing source needs a Set and one of its descriptors")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	u := s.unitAt(d.ParentFile().Path())
	if u == nil || u.linked != d.ParentFile() {
		return "", fmt.Errorf("%s is not a file of this schema", d.ParentFile().Path())
	}
	if _, isFile := d.(protoreflect.FileDescriptor); isFile {
		return u.printer().File(), nil
	}
	if text := u.printer().Declaration(d.FullName()); text != "" {
		return text, nil
	}
	return "", fmt.Errorf("%s is only a part of a declaration. Print the one that holds it", d.FullName())
}

// printer returns a printer of a linked unit.
func (u *unit) printer() *printer.Printer {
	imports := newScope(nil, u).files
	visible := []protoreflect.FileDescriptor{u.linked}
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		visible = append(visible, imports[name])
	}
	return printer.New(u.proto, visible)
}
