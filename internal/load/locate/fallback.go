package locate

import (
	"fmt"
	"io/fs"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
)

// fallBack settles an import whose whole path fits no file.
func (f *finder) fallBack(from *File, imp *Import) {
	if f.resolve(from, imp) { // a Python module that was read in the meantime may hold the file
		return
	}
	if found := f.byEnding(from, imp.Name); found != nil {
		f.settle(imp, found)
		return
	}
	for _, find := range []func(*File, string) *File{f.siblingModule, f.byType, f.fetch} {
		if imp.File = find(from, imp.Name); imp.File != nil {
			return
		}
	}
	imp.Err = Missing(imp.Name)
	imp.Advice = f.advice(from, imp.Name)
}

// advice says how to supply a missing dep of buf or a common file. For other imports it returns "".
func (f *finder) advice(from *File, name string) string {
	switch ws := f.workspaceAround(from); {
	case ws != nil && len(ws.deps.advice) > 0:
		return strings.Join(ws.deps.advice, ". ")
	case IsCommon(name):
		return "This file is supplied only if the program imports its generated Go package. Otherwise, name its root as an import path"
	}
	return ""
}

// fetch returns the file that FetchImport has for a name, or else the common one, or nil.
func (f *finder) fetch(_ *File, name string) *File {
	file, asked := f.fetched[name]
	if asked {
		return file
	}
	linked := commonFile(name)
	if f.FetchImport != nil {
		if given, err := f.FetchImport(name); err == nil && !errs.IsNil(given) && given.Path() == name {
			linked = given
		}
	}
	if linked != nil {
		file = f.add(FromDescriptor(linked))
	}
	f.fetched[name] = file
	return file
}

// FromDescriptor returns the File for a fetched descriptor. Its imports lead nowhere yet.
func FromDescriptor(linked protoreflect.FileDescriptor) *File {
	data, err := proto.MarshalOptions{AllowPartial: true, Deterministic: true}.Marshal(protodesc.ToFileDescriptorProto(linked))
	file := new(File)
	if err == nil {
		err = file.setEncoded(data)
	}
	file.Name, file.Path, file.at, file.Origin, file.Err = linked.Path(), linked.Path(), linked.Path(), Fetched, err
	return file
}

// A missingError is an import that no file fits.
type missingError struct{ name string }

func (e *missingError) Error() string { return fmt.Sprintf("import %q was not found", e.name) }
func (*missingError) Unwrap() error   { return fs.ErrNotExist }

// Missing returns the error for an import that no file fits.
func Missing(name string) error { return &missingError{name} }
