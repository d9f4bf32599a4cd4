package locate

import (
	"io/fs"
	"strings"
)

// DescriptorProto is the name of the file that defines options.
const DescriptorProto = "google/protobuf/descriptor.proto"

func (f *finder) isWellKnown(name string) bool {
	if !strings.HasPrefix(name, "google/protobuf/") {
		return false
	}
	info, err := fs.Stat(f.Builtin, name)
	return err == nil && !info.IsDir()
}

// wellKnownName returns the built-in file that a path is a copy of.
func (f *finder) wellKnownName(at string) (string, bool) {
	i := strings.LastIndex("/"+at, "/google/protobuf/")
	if i < 0 {
		return "", false
	}
	return at[i:], f.isWellKnown(at[i:])
}

// wellKnownFile returns the one file that stands for a well-known name throughout
// the schema: the first vendored copy found, or else the built-in one.
// descriptor.proto is always built in, because the compiler and the Go runtime
// both depend on what it declares.
func (f *finder) wellKnownFile(name string, vendored func() *File) *File {
	file := f.wellKnown[name]
	if file == nil && name != DescriptorProto {
		file = vendored()
	}
	if file == nil {
		file = f.add(&File{Path: name, Origin: BuiltIn, at: name, disk: virtual{f.Builtin}})
		f.unread = append(f.unread, file)
	}
	file.Name, file.imported, f.wellKnown[name] = name, true, file
	return file
}
