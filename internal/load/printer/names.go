package printer

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/load/declare"
)

// symbols holds the names and the extensions that a file can refer to.
type symbols struct {
	pkg        protoreflect.FullName // of the file itself
	names      map[protoreflect.FullName]bool
	extensions *protoregistry.Types
}

func newSymbols(pkg protoreflect.FullName, files []protoreflect.FileDescriptor) *symbols {
	s := &symbols{pkg: pkg, names: map[protoreflect.FullName]bool{}, extensions: new(protoregistry.Types)}
	for _, file := range files {
		for name := file.Package(); name != ""; name = name.Parent() {
			s.names[name] = true
		}
		for d := range declare.All(file) {
			s.names[d.FullName()] = true
			if field, ok := d.(protoreflect.FieldDescriptor); ok && field.IsExtension() {
				_ = s.extensions.RegisterExtension(dynamicpb.NewExtensionType(field)) // if two extensions clash, the first is kept
			}
		}
	}
	return s
}

// keywords cannot start the name of a type, since the parser would take them as keywords.
var keywords = strings.Fields(`bool bytes double fixed32 fixed64 float int32 int64 sfixed32 sfixed64 sint32 sint64 string uint32 uint64
	enum export extend extensions group local map message oneof option optional repeated required reserved stream`)

// typeName returns how to write a descriptor's reference to a type in a scope.
func (s *symbols) typeName(scope protoreflect.FullName, reference string) string {
	name, isFull := strings.CutPrefix(reference, ".")
	if !isFull {
		return reference // some generators leave it as it was written
	}
	return s.shorten(scope, scope, protoreflect.FullName(name))
}

// optionName returns how to write an extension as an option in a scope. It is never
// relative to a message, because compilers differ on which message that would be.
func (s *symbols) optionName(scope, name protoreflect.FullName) string {
	return "(" + s.shorten(scope, s.pkg, name) + ")"
}

// shorten returns a short spelling that protoc resolves to name in a scope. It tries the name
// relative to innermost and to each message around it, then relative to the package, and then in
// full. If a nearer declaration hides all of those, it returns the full name with a leading dot.
func (s *symbols) shorten(scope, innermost, name protoreflect.FullName) string {
	inPackage := strings.HasPrefix(string(name), string(s.pkg)+".")
	for base := innermost; ; base = base.Parent() {
		short, isInside := strings.CutPrefix(string(name), string(base)+".")
		first, _, _ := strings.Cut(short, ".")
		isOuterPackage := len(base) < len(s.pkg) && (base != "" || inPackage)
		isRelative := isInside || base == ""
		if isRelative && !isOuterPackage && !slices.Contains(keywords, first) && s.scopeOf(scope, first) == base {
			return short
		}
		if base == "" {
			return "." + string(name)
		}
	}
}

// scopeOf returns the innermost scope that has a name. protoc looks there for the rest of a
// dotted name, and nowhere else.
func (s *symbols) scopeOf(scope protoreflect.FullName, name string) protoreflect.FullName {
	for scope != "" && !s.names[scope.Append(protoreflect.Name(name))] {
		scope = scope.Parent()
	}
	return scope
}
