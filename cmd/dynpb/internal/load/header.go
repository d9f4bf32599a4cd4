package load

// This file follows the header of a text file:
// https://protobuf.dev/reference/protobuf/textformat-spec/#header

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/schema"
)

// Beside finds the schema that a text file's header names, by a path from the file's folder
// or one above it. A path that starts with // is from a workspace's root, so the outermost
// folder that has it counts. Failing that, Beside returns proto as it is.
func Beside(textFile, proto string) string {
	name, fromRoot := strings.CutPrefix(proto, "//")
	abs, err := filepath.Abs(textFile)
	if err != nil || name == "" || filepath.IsAbs(name) {
		return proto
	}
	found := proto
	for dir := filepath.Dir(textFile); abs != filepath.Dir(abs); dir, abs = filepath.Join(dir, ".."), filepath.Dir(abs) {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			continue
		}
		found = filepath.Join(dir, name)
		if !fromRoot || isWorkspace(dir) {
			break
		}
	}
	return found
}

// WithHeader returns the options for a text file whose header names the files. A flag counts for more
// than the header. The environment does not know of this file, so it only adds to the files that exist.
func (o *Options) WithHeader(files []string) Options {
	with := *o
	switch {
	case len(files) == 0 || o.hasFlag() || o.ReadsStdin():
	case o.Given():
		with.Protos = slices.Concat(slices.DeleteFunc(slices.Clone(files), func(file string) bool {
			_, err := os.Stat(file)
			return err != nil
		}), o.paths())
	default:
		with.Protos = files
	}
	return with
}

// isWorkspace reports whether a folder is the root of a repository, by the marks of git and Bazel.
func isWorkspace(dir string) bool {
	for _, mark := range []string{".git", "MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"} {
		if _, err := os.Stat(filepath.Join(dir, mark)); err == nil {
			return true
		}
	}
	return false
}

// InPackageOf returns the name that a header's proto-message means, given its proto-file: the
// message of that file's package if there is one, and otherwise the name as it is.
func (s *Schema) InPackageOf(protoFile, message string) string {
	if strings.HasPrefix(message, ".") {
		return message
	}
	protoFile = "/" + filepath.ToSlash(protoFile)
	for symbol := range s.Set.Symbols() {
		if symbol.Kind != schema.MessageSymbol || !strings.HasSuffix(string(symbol.Name), "."+message) {
			continue
		}
		// The schema may know the file by a longer path than the header does, or a shorter.
		if file := "/" + symbol.File; !strings.HasSuffix(protoFile, file) && !strings.HasSuffix(file, protoFile) {
			continue
		}
		if typ, err := s.Type("." + string(symbol.Name)); err == nil && symbol.Name == inPackage(typ.Descriptor(), message) {
			return "." + string(symbol.Name)
		}
	}
	return message
}

func inPackage(of protoreflect.Descriptor, name string) protoreflect.FullName {
	return of.ParentFile().Package().Append(protoreflect.Name(name))
}
