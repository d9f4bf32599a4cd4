package wire

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// Schema is the types and extensions of one load. It compiles a type's table
// when the type is first wanted, and is safe for concurrent use.
type Schema struct {
	// names holds the full names of the files' own types, sorted, and
	// builtInNames those of the well-known types that the files lack.
	names, builtInNames []string
	// byName holds more than one definition where files are rivals.
	byName     map[string][]*definition
	extensions map[protoreflect.MessageDescriptor][]protoreflect.ExtensionDescriptor
	extended   map[protoreflect.FullName]protoreflect.ExtensionDescriptor

	// hexNames holds the names that CheckHex has passed.
	hexNames sync.Map

	mu     sync.Mutex
	tables map[protoreflect.MessageDescriptor]*Table
	enums  map[protoreflect.EnumDescriptor]*Enum
}

type definition struct {
	desc  protoreflect.MessageDescriptor
	table atomic.Pointer[Table]
}

// NewSchema indexes the files and all that they import.
func NewSchema(files []protoreflect.FileDescriptor) *Schema {
	s := &Schema{
		byName:     map[string][]*definition{},
		extensions: map[protoreflect.MessageDescriptor][]protoreflect.ExtensionDescriptor{},
		extended:   map[protoreflect.FullName]protoreflect.ExtensionDescriptor{},
		tables:     map[protoreflect.MessageDescriptor]*Table{},
		enums:      map[protoreflect.EnumDescriptor]*Enum{},
	}
	seen := map[protoreflect.FileDescriptor]bool{}
	for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		if imported, ok := file.(protoreflect.FileImport); ok {
			file = imported.FileDescriptor
		}
		if file == nil || seen[file] {
			continue
		}
		seen[file] = true
		s.index(file, false)
		for i := range file.Imports().Len() {
			queue = append(queue, file.Imports().Get(i))
		}
	}
	for _, file := range builtIn {
		s.index(file, true)
	}
	slices.Sort(s.names)
	return s
}

// scope is a file or a message.
type scope interface {
	Messages() protoreflect.MessageDescriptors
	Extensions() protoreflect.ExtensionDescriptors
}

func (s *Schema) index(in scope, isBuiltIn bool) {
	for i := range in.Extensions().Len() {
		desc := in.Extensions().Get(i)
		s.extensions[desc.ContainingMessage()] = append(s.extensions[desc.ContainingMessage()], desc)
		s.extended[desc.FullName()] = desc
	}
	for i := range in.Messages().Len() {
		desc := in.Messages().Get(i)
		name := string(desc.FullName())
		known := s.byName[name] != nil
		switch {
		case known && isBuiltIn:
			continue
		case known || desc.IsMapEntry():
		case isBuiltIn:
			s.builtInNames = append(s.builtInNames, name)
		default:
			s.names = append(s.names, name)
		}
		s.byName[name] = append(s.byName[name], &definition{desc: desc})
		s.index(desc, isBuiltIn)
	}
}

// extensionsOf leaves out a number that two different extensions claim. Such
// a field stays unknown, since either reading could be wrong.
func (s *Schema) extensionsOf(desc protoreflect.MessageDescriptor) []protoreflect.ExtensionDescriptor {
	first := map[protoreflect.FieldNumber]protoreflect.ExtensionDescriptor{}
	disputed := map[protoreflect.FieldNumber]bool{}
	for _, x := range s.extensions[desc] {
		if rival := first[x.Number()]; rival == nil {
			first[x.Number()] = x
		} else if rival.FullName() != x.FullName() {
			disputed[x.Number()] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.extensions[desc]), func(x protoreflect.ExtensionDescriptor) bool {
		return first[x.Number()] != x || disputed[x.Number()] || !x.Number().IsValid() || desc.Fields().ByNumber(x.Number()) != nil
	})
}

func (s *Schema) compile(d *definition) *Table {
	if t := d.table.Load(); t != nil {
		return t
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t := (&compiler{schema: s}).run(d.desc)
	d.table.Store(t)
	return t
}

// Of returns the table for a descriptor of this schema, or nil.
func (s *Schema) Of(desc protoreflect.MessageDescriptor) *Table {
	for _, d := range s.byName[string(desc.FullName())] {
		if d.desc == desc {
			return s.compile(d)
		}
	}
	return nil
}

// Exact returns the table with the full name, or nil and no error if there is
// none. Rival definitions are an error.
func (s *Schema) Exact(name string) (*Table, *errs.Error) {
	switch rivals := s.byName[name]; len(rivals) {
	case 0:
		return nil, nil
	case 1:
		return s.compile(rivals[0]), nil
	default:
		var files []string
		for _, d := range rivals {
			files = append(files, d.desc.ParentFile().Path())
		}
		slices.Sort(files)
		return nil, errs.New(errs.ErrAmbiguous, "%s is defined in several files: %s. Load only one of them", name, strings.Join(files, ", "))
	}
}

// Lookup returns the table with the full name or unique suffix.
func (s *Schema) Lookup(name string) (*Table, *errs.Error) {
	if t, err := s.Exact(strings.TrimPrefix(name, ".")); t != nil || err != nil {
		return t, err
	}
	const missing = "the schema has no message type"
	i, err := pick(name, s.names, missing)
	if err == nil {
		return s.Exact(s.names[i])
	}
	if i, other := pick(name, s.builtInNames, missing); other == nil && err.Is(errs.ErrName) {
		return s.Exact(s.builtInNames[i])
	}
	return nil, err
}

// ByURL returns the table for the type URL of an Any.
func (s *Schema) ByURL(url string) (*Table, *errs.Error) {
	t, err := s.Exact(URLName(url))
	if t == nil && err == nil {
		return nil, Unresolved(url)
	}
	if err != nil {
		err.Kind = errs.ErrUnresolved
	}
	return t, err
}

// Unresolved returns the error for an Any whose type the schema lacks.
func Unresolved(url string) *errs.Error {
	const longest = 300
	return errs.New(errs.ErrUnresolved, "the Any holds %s, which the schema does not define. Load the file that does", strs.Quote(url[:min(len(url), longest)]))
}

// URLPrefix starts the type URL of a newly packed Any.
const URLPrefix = "type.googleapis.com/"

// URLName returns the full name in a type URL.
func URLName(url string) string { return url[strings.LastIndexByte(url, '/')+1:] }

// Extension returns the extension with the full name, or nil.
func (s *Schema) Extension(name protoreflect.FullName) *Field {
	if desc := s.extended[name]; desc != nil {
		if t := s.Of(desc.ContainingMessage()); t != nil {
			return t.Field(desc.Number())
		}
	}
	return nil
}

// Tables yields the files' own types by name, without map entries.
func (s *Schema) Tables() iter.Seq[*Table] { return s.tablesNamed(s.names) }

// Fields yields the fields of Tables, and of the well-known types that the files lack.
func (s *Schema) Fields(yield func(*Field) bool) {
	for t := range s.tablesNamed(slices.Concat(s.names, s.builtInNames)) {
		for _, f := range t.Fields {
			if !yield(f) {
				return
			}
		}
	}
}

func (s *Schema) tablesNamed(names []string) iter.Seq[*Table] {
	return func(yield func(*Table) bool) {
		for _, name := range names {
			for _, d := range s.byName[name] {
				if !yield(s.compile(d)) {
					return
				}
			}
		}
	}
}

// pick finds name among full names. A full name beats a suffix, a suffix
// breaks at a dot, and a leading dot asks for a full name.
func pick(name string, names []string, missing string) (int, *errs.Error) {
	if i := slices.Index(names, strings.TrimPrefix(name, ".")); i >= 0 {
		return i, nil
	}
	var matches []string
	for _, full := range names {
		if strs.IsNameSuffix(name, full) {
			matches = append(matches, full)
		}
	}
	switch len(matches) {
	case 0:
		return 0, errs.New(errs.ErrName, "%s %s%s", missing, strs.Brief(name), strs.DidYouMean(name, names))
	case 1:
		return slices.Index(names, matches[0]), nil
	}
	return 0, errs.New(errs.ErrAmbiguous, "%s is ambiguous. It could be %s", strs.Brief(name), strings.Join(matches, " or "))
}
