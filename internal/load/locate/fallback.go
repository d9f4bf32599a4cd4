package locate

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
)

// fallBack settles an import that no file has the name of.
func (f *finder) fallBack(from *File, imp *Import) {
	switch found := f.withoutModulePath(from, imp.Name); len(found) {
	case 0:
	case 1:
		f.bind(imp, found[0])
		return
	default:
		imp.Err = f.ambiguous(imp, found)
		return
	}
	imp.File = f.siblingModule(from, imp.Name)
	if imp.File == nil {
		imp.File = f.fetch(imp.Name)
	}
	if imp.File == nil {
		imp.Err = Missing(imp.Name)
	}
}

// withoutModulePath returns the files that an import such as
// "k8s.io/api/core/v1/generated.proto" may mean in a clone, which lacks the
// folders of its module's path. The longest ending that fits any file decides.
func (f *finder) withoutModulePath(from *File, name string) []candidate {
	host, rest, more := strings.Cut(name, "/")
	if !strings.Contains(host, ".") {
		return nil
	}
	for ; more; _, rest, more = strings.Cut(rest, "/") {
		found := slices.DeleteFunc(f.candidates(from, rest), func(c candidate) bool {
			if c.inSet != nil {
				return true
			}
			// A file that other imports know by another name lies in another module, and
			// a bare file name fits by chance unless the file is at the top of a named folder, and is used.
			file := f.byReal[f.probe(c.at)]
			return file == from || file != nil && file.imported && file.Name != name && file.Name != rest ||
				!strings.Contains(rest, "/") && ((file == nil || file.root != c.root) && c.root != from.root || !f.mayUse(from, c.at))
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// mayUse reports whether a file has the name of anything that the source at a path declares.
func (f *finder) mayUse(from *File, at string) bool {
	if !from.isSource() {
		return true
	}
	user, userErr := readSource(from.disk, from.at, nil)
	used, usedErr := readSource(f.disk, at, nil)
	if userErr != nil || usedErr != nil {
		return true // loading it reports that
	}
	names := slices.Concat(used.Messages, used.Enums, used.Extensions)
	return len(names) == 0 || slices.ContainsFunc(names, func(name string) bool {
		return strings.Contains(user.Text, name[strings.LastIndexByte(name, '.')+1:])
	})
}

// fetch returns the file that FetchImport has for a name, or nil.
func (f *finder) fetch(name string) *File {
	file, asked := f.fetched[name]
	if asked || f.FetchImport == nil {
		return file
	}
	if linked, err := f.FetchImport(name); err == nil && !errs.IsNil(linked) && linked.Path() == name {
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
