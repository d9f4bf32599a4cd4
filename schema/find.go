package schema

import (
	"context"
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
	// Supplied is set if the file is not one of the schema's own: it is from google/protobuf
	// and was only imported, or is a common file, or came from the [Loader]'s FetchImport.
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
// compiles nothing, so a lazy Set's may include some of a file that turns out broken or a copy.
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
	return u.Origin == locate.Fetched || !u.Named && strings.HasPrefix(u.Name, "google/protobuf/")
}

// candidates returns the units that are in the Set, or may yet be.
func (s *Set) candidates() []*unit {
	if s.isEmpty() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.build.units), func(u *unit) bool { return u.begun && u.linked == nil || u.original != nil })
}

func declared(o *protofile.Outline) iter.Seq2[SymbolKind, []string] {
	return func(yield func(SymbolKind, []string) bool) {
		_ = yield(MessageSymbol, o.Messages) && yield(EnumSymbol, o.Enums) &&
			yield(ServiceSymbol, o.Services) && yield(ExtensionSymbol, o.Extensions)
	}
}

// Find returns the files that declare a [Symbol], given its full name or an end of
// it that breaks at a dot, and those that may extend it. After a leading dot the
// name must be in full. Files that have errors are left out: see [Set.WhyMissing].
//
// If no file declares the name, Find asks the [Loader]'s FetchSymbol for it as a full
// name, which alone can fail, and then the common files. A file that they give is found from then on, but is not
// among [Set.Files].
func (s *Set) Find(name string) ([]protoreflect.FileDescriptor, error) {
	if s.isEmpty() {
		return nil, nil
	}
	files, isDeclared := s.find(name)
	if isDeclared {
		return files, nil
	}
	// It may take a server to answer, so others must be able to use the Set meanwhile.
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

// compile returns the units that mention a name and pass a test, all done.
func (s *Set) compile(name string, wanted func(*unit) bool) []*unit {
	var units []*unit
	for _, u := range s.mentioning(name) {
		if wanted(u) {
			units = append(units, u)
		}
	}
	_ = s.build.run(context.Background(), units) // only a context can fail it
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
