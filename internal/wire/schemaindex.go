package wire

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// An index has the messages and extensions of the files that a Schema has met
// so far. The zero index is empty. The slices that it returns never change.
type index struct {
	source Source // nil if there are no more files
	all    sync.Once

	mu     sync.Mutex
	seen   map[protoreflect.FileDescriptor]bool
	own    []string // the full names of the files' own types, without map entries
	sorted bool     // own is sorted, and a caller may hold it
	// byName has the definitions of each full name. There are several if different files define the same name.
	byName     map[string][]*definition
	extensions map[protoreflect.MessageDescriptor][]protoreflect.ExtensionDescriptor
	extended   map[protoreflect.FullName]protoreflect.ExtensionDescriptor

	// builtInNames lists the built-in well-known types. Each is used unless a file defines a type of the same name.
	builtInNames []string
	// supplied has the files that only stand in for missing imports, and suppliedNames lists their types. Like the
	// built-in types, those are not the schema's own.
	supplied      map[string]bool
	suppliedNames []string
}

type definition struct {
	desc    protoreflect.MessageDescriptor
	builtIn bool
	table   atomic.Pointer[Table]
}

func (x *index) init(source Source) {
	x.source = source
	if source != nil {
		x.supplied = source.SuppliedFiles()
	}
	x.seen = map[protoreflect.FileDescriptor]bool{}
	x.byName = map[string][]*definition{}
	x.extensions = map[protoreflect.MessageDescriptor][]protoreflect.ExtensionDescriptor{}
	x.extended = map[protoreflect.FullName]protoreflect.ExtensionDescriptor{}
	for _, file := range builtIn {
		x.addScope(file, true)
	}
}

// fetch adds the source's files for a name. It holds no lock meanwhile, as the source may be a server.
func (x *index) fetch(name string) error {
	if x.source == nil {
		return nil
	}
	files, err := x.source.Find(name)
	if i := strings.LastIndexByte(name, '.'); len(files) == 0 && i > 0 && strings.HasSuffix(name, "Entry") {
		files, _ = x.source.Find(name[:i]) // the entry of a map is in the file of its message
	}
	x.add(files)
	return err
}

func (x *index) fetchAll() {
	if x.source != nil {
		x.all.Do(func() { x.add(x.source.Files()) })
	}
}

// add adds the files and all that they import.
func (x *index) add(files []protoreflect.FileDescriptor) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		if imported, ok := file.(protoreflect.FileImport); ok {
			file = imported.FileDescriptor
		}
		if file == nil || x.seen[file] {
			continue
		}
		if x.sorted {
			x.own, x.sorted = slices.Clone(x.own), false
		}
		x.seen[file] = true
		x.addScope(file, false)
		for i := range file.Imports().Len() {
			queue = append(queue, file.Imports().Get(i))
		}
	}
}

// scope is a file or a message.
type scope interface {
	Messages() protoreflect.MessageDescriptors
	Extensions() protoreflect.ExtensionDescriptors
}

func (x *index) addScope(in scope, isBuiltIn bool) {
	for i := range in.Extensions().Len() {
		desc := in.Extensions().Get(i)
		x.extensions[desc.ContainingMessage()] = append(x.extensions[desc.ContainingMessage()], desc)
		x.extended[desc.FullName()] = desc
	}
	for i := range in.Messages().Len() {
		desc := in.Messages().Get(i)
		name := string(desc.FullName())
		rivals := x.byName[name]
		if len(rivals) > 0 && rivals[0].builtIn {
			rivals = nil
		}
		switch {
		case len(rivals) > 0 || desc.IsMapEntry():
		case isBuiltIn:
			x.builtInNames = append(x.builtInNames, name)
		case x.supplied[desc.ParentFile().Path()]:
			x.suppliedNames = append(x.suppliedNames, name)
		default:
			x.own = append(x.own, name)
		}
		x.byName[name] = append(rivals, &definition{desc: desc, builtIn: isBuiltIn})
		x.addScope(desc, isBuiltIn)
	}
}

// names returns three lists of full names: the files' own types, sorted; the well-known types that no file defines;
// and the types of the supplied files.
func (x *index) names() (own, builtIn, supplied []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.sorted {
		slices.Sort(x.own)
		x.sorted = true
	}
	builtIn = slices.DeleteFunc(slices.Clone(x.builtInNames), func(name string) bool { return !x.byName[name][0].builtIn })
	return x.own, builtIn, slices.Clip(x.suppliedNames)
}

func (x *index) definitions(name string) []*definition {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.byName[name]
}

// named returns the definitions that a full name stands for. A fetched file may import a version of its
// own of a type, which does not count if the source knows another by that name.
func (x *index) named(name string) []*definition {
	rivals := x.definitions(name)
	if len(rivals) < 2 || x.source == nil {
		return rivals
	}
	files, _ := x.source.Find("." + name) // without an answer, every rival counts
	known := slices.DeleteFunc(slices.Clone(rivals), func(d *definition) bool { return !slices.Contains(files, d.desc.ParentFile()) })
	if len(known) == 0 {
		return rivals
	}
	return known
}

// definitionOf returns the definition that has the very descriptor, or nil.
func (x *index) definitionOf(desc protoreflect.MessageDescriptor) *definition {
	find := func() *definition {
		rivals := x.definitions(string(desc.FullName()))
		if i := slices.IndexFunc(rivals, func(d *definition) bool { return d.desc == desc }); i >= 0 {
			return rivals[i]
		}
		return nil
	}
	if d := find(); d != nil {
		return d
	}
	_ = x.fetch("." + string(desc.FullName())) // if this fails, the descriptor is not of this schema
	return find()
}

// extensionsOf returns a new list of a message's extensions, from every file that has one.
func (x *index) extensionsOf(desc protoreflect.MessageDescriptor) []protoreflect.ExtensionDescriptor {
	if desc.ExtensionRanges().Len() > 0 {
		_ = x.fetch("." + string(desc.FullName())) // the extensions of a broken file stay unknown fields
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Clone(x.extensions[desc])
}

// extensionCount is the length of extensionsOf so far. It does not ask the source.
func (x *index) extensionCount(desc protoreflect.MessageDescriptor) int {
	x.mu.Lock()
	defer x.mu.Unlock()
	return len(x.extensions[desc])
}

func (x *index) extension(name protoreflect.FullName) protoreflect.ExtensionDescriptor {
	find := func() protoreflect.ExtensionDescriptor {
		x.mu.Lock()
		defer x.mu.Unlock()
		return x.extended[name]
	}
	if desc := find(); desc != nil {
		return desc
	}
	_ = x.fetch("." + string(name)) // if this fails, there is no such extension
	return find()
}
