package schema

import (
	"iter"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/load/locate"
	"github.com/dynpb/dynpb/internal/load/protofile"
	"github.com/dynpb/dynpb/internal/strs"
)

// A Symbol is a name that a file declares.
type Symbol struct {
	Name protoreflect.FullName
	Kind SymbolKind
	File string // its path in the schema
	// Supplied is set if the file is not one of the schema's own. Such a file is a common import
	// like google/type/date.proto, a file of google/protobuf that was only imported, or one
	// that came from the [Loader]'s FetchImport.
	Supplied bool
}

// A SymbolKind says what a [Symbol] names.
type SymbolKind string

// The kinds of symbol.
const (
	MessageSymbol   SymbolKind = "message"
	EnumSymbol      SymbolKind = "enum"
	ServiceSymbol   SymbolKind = "service"
	ExtensionSymbol SymbolKind = "extension"
)

// Symbols yields what the files declare, file by file, without the entries of maps. It
// compiles nothing, so a lazy Set may yield symbols of a file that later proves to be broken,
// or to be a copy of another file.
func (s *Set) Symbols() iter.Seq[Symbol] {
	return func(yield func(Symbol) bool) {
		for _, u := range s.candidates() {
			for kind, names := range declared(&u.Outline) {
				for _, name := range names {
					if slices.Contains(u.Outline.MapEntries, name) {
						continue
					}
					if !yield(Symbol{protoreflect.FullName(name), kind, u.Name, u.isSupplied()}) {
						return
					}
				}
			}
		}
	}
}

func (u *unit) isSupplied() bool {
	isImportedWellKnown := !u.Named && strings.HasPrefix(u.Name, "google/protobuf/")
	return u.Origin == locate.Fetched || isImportedWellKnown
}

// candidates returns the units that are linked or not yet compiled, without the copies of other files.
func (s *Set) candidates() []*unit {
	if s.isEmpty() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.build.units), func(u *unit) bool {
		isBroken := u.begun && u.linked == nil
		return isBroken || u.original != nil
	})
}

func declared(o *protofile.Outline) iter.Seq2[SymbolKind, []string] {
	return func(yield func(SymbolKind, []string) bool) {
		_ = yield(MessageSymbol, o.Messages) && yield(EnumSymbol, o.Enums) &&
			yield(ServiceSymbol, o.Services) && yield(ExtensionSymbol, o.Extensions)
	}
}

// Find returns the files that declare a [Symbol], and the files that may extend it. The name is
// a full name or its last parts, so "v1.Order" finds shop.v1.Order. A name that starts with a dot
// must be a full name. Files that have errors are left out: see [Set.WhyMissing].
//
// If no file declares the name, Find takes it as a full name and asks the [Loader]'s FetchSymbol,
// and then looks in the common imports. Only FetchSymbol can cause an error. A file that is found
// in this way stays available to Find, but is not added to [Set.Files].
func (s *Set) Find(name string) ([]protoreflect.FileDescriptor, error) {
	if s.isEmpty() {
		return nil, nil
	}
	files, isDeclared := s.find(name)
	if isDeclared {
		return files, nil
	}
	// The answer may come from a server, so the Set is not locked while it is awaited.
	fetched, err := s.fetcher.ask(protoreflect.FullName(strings.TrimPrefix(name, ".")))
	if len(fetched) > 0 {
		s.adopt(fetched)
		files, _ = s.find(name)
	}
	return files, err
}

func (s *Set) find(name string) (files []protoreflect.FileDescriptor, isDeclared bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	declares := func(u *unit) bool {
		return hasMatch(name, u.Outline.Messages, u.Outline.Enums, u.Outline.Services, u.Outline.Extensions)
	}
	extends := func(u *unit) bool {
		return slices.ContainsFunc(u.Outline.Extendees, func(extendee string) bool {
			return strs.IsNameSuffix(extendee, strings.TrimPrefix(name, ".")) || strs.IsNameSuffix(name, strings.TrimPrefix(extendee, "."))
		})
	}
	for _, u := range s.compile(name, func(u *unit) bool { return declares(u) || extends(u) }) {
		isDeclared = isDeclared || declares(u)
		if u.linked != nil && !slices.Contains(files, u.linked) {
			files = append(files, u.linked)
		}
	}
	return files, isDeclared
}

// compile compiles and returns the wanted units among those that mention a name.
func (s *Set) compile(name string, wanted func(*unit) bool) []*unit {
	var units []*unit
	for _, u := range s.mentioning(name) {
		if wanted(u) {
			units = append(units, u)
		}
	}
	s.build.runNow(units...)
	return units
}

// mentioning returns the units that declare or extend something whose name has the same last part.
func (s *Set) mentioning(name string) []*unit {
	if s.byName == nil {
		s.byName = map[string][]*unit{}
		for _, u := range s.build.units {
			s.index(u)
		}
	}
	return s.byName[lastPart(name)]
}

func (s *Set) index(u *unit) {
	o := &u.Outline
	for _, names := range [][]string{o.Messages, o.Enums, o.Services, o.Extensions, o.Extendees} {
		for _, name := range names {
			if units := s.byName[lastPart(name)]; len(units) == 0 || units[len(units)-1] != u {
				s.byName[lastPart(name)] = append(units, u)
			}
		}
	}
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// hasMatch reports whether name can stand for any of the full names.
func hasMatch(name string, lists ...[]string) bool {
	return slices.ContainsFunc(lists, func(names []string) bool {
		return slices.ContainsFunc(names, func(full string) bool { return strs.IsNameSuffix(name, full) })
	})
}
