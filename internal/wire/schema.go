package wire

import (
	"iter"
	"maps"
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
	// Public keeps the one *dynamic.Resolver that stands for this schema.
	Public atomic.Value

	index index
	// secretRules are those of WithSecrets.
	secretRules []SecretRule

	// byFullName and byEnding cache the *Table that Exact and Lookup returned for a name.
	byFullName, byEnding sync.Map
	// hexNames holds the names that CheckHex has passed.
	hexNames sync.Map
	// options maps the *Table of an options type, such as FieldOptions, to its optionsTable.
	options sync.Map

	mu     sync.Mutex
	tables map[protoreflect.MessageDescriptor]*Table
	enums  map[protoreflect.EnumDescriptor]*Enum
}

// A Source has the files of a Schema, and may have to compile or fetch them. It is safe for concurrent use.
type Source interface {
	// Find returns the files that declare or extend a name. A name that starts with a dot is a full name, and any
	// other may also be a suffix. If there are no such files, the error may say why.
	Find(name string) ([]protoreflect.FileDescriptor, error)
	// Broken returns the first error of a file that declares a message with the name but failed to load, or nil.
	Broken(name string) error
	// Files returns all the files.
	Files() []protoreflect.FileDescriptor
	// MessageNames returns the full names of the messages in all the files. It is cheaper than Files.
	MessageNames() []string
	// SuppliedFiles returns the paths of the files that only stand in for missing imports.
	SuppliedFiles() map[string]bool
}

// NewSchema indexes the files and all that they import.
func NewSchema(files []protoreflect.FileDescriptor) *Schema {
	s := NewSchemaFrom(nil)
	s.index.add(files)
	return s
}

// NewSchemaFrom returns a Schema that asks source for each name when it is first wanted.
func NewSchemaFrom(source Source) *Schema {
	s := &Schema{tables: map[protoreflect.MessageDescriptor]*Table{}, enums: map[protoreflect.EnumDescriptor]*Enum{}}
	s.index.init(source)
	return s
}

// extensionsOf returns the extensions of a message. It leaves out a number that two different extensions claim.
// Such a field stays unknown, since either reading could be wrong.
func (s *Schema) extensionsOf(desc protoreflect.MessageDescriptor) []protoreflect.ExtensionDescriptor {
	first := map[protoreflect.FieldNumber]protoreflect.ExtensionDescriptor{}
	disputed := map[protoreflect.FieldNumber]bool{}
	extensions := s.index.extensionsOf(desc)
	for _, x := range extensions {
		if rival := first[x.Number()]; rival == nil {
			first[x.Number()] = x
		} else if rival.FullName() != x.FullName() {
			disputed[x.Number()] = true
		}
	}
	return slices.DeleteFunc(extensions, func(x protoreflect.ExtensionDescriptor) bool {
		return first[x.Number()] != x || disputed[x.Number()] || !x.Number().IsValid() || desc.Fields().ByNumber(x.Number()) != nil
	})
}

// dispute returns an error if name is the full name, or a suffix, of an extension that extensionsOf left out of t
// because another extension has the same number. Otherwise it returns nil.
func (t *Table) dispute(name string) *errs.Error {
	extensions := t.Schema.index.extensionsOf(t.Desc)
	for _, x := range extensions {
		i := slices.IndexFunc(extensions, func(rival protoreflect.ExtensionDescriptor) bool {
			return rival.Number() == x.Number() && rival.FullName() != x.FullName()
		})
		if i >= 0 && strs.IsNameSuffix(name, string(x.FullName())) {
			return errs.New(errs.ErrAmbiguous, "%s in %s and %s in %s both extend %s with the number %d. Load only one of them",
				x.FullName(), x.ParentFile().Path(), extensions[i].FullName(), extensions[i].ParentFile().Path(), t.Name(), x.Number())
		}
	}
	return nil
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
	if t := remembered(&s.byFullName, string(desc.FullName())); t != nil && t.Desc == desc {
		return t
	}
	if d := s.index.definitionOf(desc); d != nil {
		return s.compile(d)
	}
	return nil
}

func remembered(tables *sync.Map, name string) *Table {
	found, _ := tables.Load(name)
	t, _ := found.(*Table)
	return t
}

// Exact returns the table with the full name, or nil and no error if there is
// none. Rival definitions are an error.
func (s *Schema) Exact(name string) (*Table, *errs.Error) {
	if t := remembered(&s.byFullName, name); t != nil {
		return t, nil
	}
	_ = s.index.fetch("." + name) // a caller that needs the reason for a missing type asks again
	return s.indexed(name)
}

// indexed is the part of Exact that runs after the source has been asked for the name.
func (s *Schema) indexed(name string) (*Table, *errs.Error) {
	switch rivals := s.index.named(name); len(rivals) {
	case 0:
		return nil, nil
	case 1:
		if err := s.brokenRival("." + name); err != nil {
			return nil, err
		}
		t := s.compile(rivals[0])
		s.byFullName.Store(t.Name(), t)
		return t, nil
	default:
		var files []string
		for _, d := range rivals {
			files = append(files, d.desc.ParentFile().Path())
		}
		slices.Sort(files)
		return nil, errs.New(errs.ErrAmbiguous, "%s is defined in several files: %s. Load only one of them", name, strings.Join(files, ", "))
	}
}

// brokenRival refuses a name that may mean a type of a file that did not load.
func (s *Schema) brokenRival(name string) *errs.Error {
	if s.index.source == nil {
		return nil
	}
	if fault := s.index.source.Broken(name); fault != nil {
		return errs.New(errs.ErrName, "a file that defines %s did not load: %v", strings.TrimPrefix(name, "."), fault)
	}
	return nil
}

// Lookup returns the table with the full name or, if name has no dot, the only one whose name ends in it.
func (s *Schema) Lookup(name string) (*Table, *errs.Error) {
	if t := remembered(&s.byEnding, name); t != nil {
		return t, nil
	}
	reason := s.index.fetch(name)
	t, err := s.indexed(strings.TrimPrefix(name, "."))
	if t == nil && err == nil {
		t, err = s.ending(name, reason)
	}
	if t != nil {
		s.byEnding.Store(strings.Clone(name), t)
	}
	return t, err
}

// ending returns the table whose full name ends in name. reason is the source's error for that name, or nil.
func (s *Schema) ending(name string, reason error) (*Table, *errs.Error) {
	const missing = "the schema has no message type"
	if err := s.brokenRival(name); err != nil {
		return nil, err
	}
	own, builtIn, supplied := s.index.names()
	for _, names := range [][]string{own, builtIn, supplied} {
		if !slices.ContainsFunc(names, func(full string) bool { return strs.IsNameSuffix(name, full) }) {
			continue
		}
		i, err := pick(name, names, missing)
		switch {
		case err != nil:
			return nil, err
		case strings.Contains(name, "."):
			return nil, lacksType("%s %s. A name with a dot must be in full, such as %q", missing, strs.Brief(name), names[i])
		}
		return s.Exact(names[i])
	}
	if reason != nil {
		return nil, errs.New(errs.ErrName, "%s %s: %v", missing, strs.Brief(name), reason)
	}
	if s.index.source != nil {
		own = s.index.source.MessageNames()
	}
	return nil, lacksType("%s %s%s", missing, strs.Brief(name), strs.DidYouMean(name, own))
}

func lacksType(format string, args ...any) *errs.Error {
	err := errs.New(errs.ErrName, format, args...)
	err.LacksType = true
	return err
}

// ByURL returns the table for the type URL of an Any. An option may pass over the error only if it
// [errs.LacksType], since a type that merely failed to load may have fields to keep, or secrets.
func (s *Schema) ByURL(url string) (*Table, *errs.Error) {
	name := URLName(url)
	if t := remembered(&s.byFullName, name); t != nil {
		return t, nil
	}
	reason := s.index.fetch("." + name)
	t, err := s.indexed(name)
	switch {
	case err != nil:
		err.Kind = errs.ErrUnresolved
	case t == nil && reason != nil:
		err = errs.New(errs.ErrUnresolved, "the Any holds %s, which could not be loaded: %v", quoteURL(url), reason)
	case t == nil:
		err = Unresolved(url)
	}
	return t, err
}

// Unresolved returns the error for an Any whose type the schema lacks.
func Unresolved(url string) *errs.Error {
	err := errs.New(errs.ErrUnresolved, "the Any holds %s, which the schema does not define. Load the file that does", quoteURL(url))
	err.LacksType = true
	return err.About(url)
}

func quoteURL(url string) string {
	const longest = 300
	return strs.Quote(url[:min(len(url), longest)])
}

// URLPrefix starts the type URL of a newly packed Any.
const URLPrefix = "type.googleapis.com/"

// URLName returns the full name in a type URL.
func URLName(url string) string { return url[strings.LastIndexByte(url, '/')+1:] }

// Extension returns the extension with the full name, or nil.
func (s *Schema) Extension(name protoreflect.FullName) *Field {
	if desc := s.index.extension(name); desc != nil {
		if t := s.Of(desc.ContainingMessage()); t != nil {
			return t.Field(desc.Number())
		}
	}
	return nil
}

// Options returns the table of an options type, such as google.protobuf.FieldOptions, with all the extensions that
// are known by now. A table's fields are fixed once it is compiled. So if a file that was fetched later adds an
// extension, Options compiles the table again, in a schema of its own.
func (s *Schema) Options(name string) (*Table, *errs.Error) {
	t, err := s.Lookup("." + name)
	if err != nil || s.index.source == nil {
		return t, err
	}
	known := s.index.extensionCount(t.Desc)
	if last, ok := s.options.Load(t); ok && last.(optionsTable).known == known {
		return last.(optionsTable).table, nil
	}
	current, extensions := t, s.extensionsOf(t.Desc)
	if slices.ContainsFunc(extensions, func(x protoreflect.ExtensionDescriptor) bool { return t.Field(x.Number()) == nil }) {
		var files []protoreflect.FileDescriptor
		for _, x := range extensions {
			files = append(files, x.ParentFile())
		}
		current = NewSchema(files).Of(t.Desc)
	}
	s.options.Store(t, optionsTable{current, known})
	return current, nil
}

// optionsTable is a cached result of Options. It is valid while the index has exactly known extensions of the type.
type optionsTable struct {
	table *Table
	known int
}

// FilesWith returns files among which are those that declare a name, or a name that ends in it.
func (s *Schema) FilesWith(name string) []protoreflect.FileDescriptor {
	if name == "" {
		return nil
	}
	_ = s.index.fetch(name) // a file that does not load has nothing to offer
	s.index.mu.Lock()
	defer s.index.mu.Unlock()
	return slices.Collect(maps.Keys(s.index.seen))
}

// Fetches reports whether the schema may still get more types from its source.
func (s *Schema) Fetches() bool { return s.index.source != nil }

// Tables yields the tables of the files' own message types, in the order of their names, without map entries. It
// makes the source compile all its files.
func (s *Schema) Tables() iter.Seq[*Table] {
	return func(yield func(*Table) bool) {
		s.index.fetchAll()
		own, _, _ := s.index.names()
		s.tablesNamed(own)(yield)
	}
}

// Fields yields the fields of Tables, and of the well-known and supplied types.
func (s *Schema) Fields(yield func(*Field) bool) {
	s.index.fetchAll()
	own, builtIn, supplied := s.index.names()
	for t := range s.tablesNamed(slices.Concat(own, builtIn, supplied)) {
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
			for _, d := range s.index.definitions(name) {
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
