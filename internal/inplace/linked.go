package inplace

import (
	"strings"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// maxTypes limits the cache of types that are not linked into the program. The descriptors of dynamicpb messages
// may come from one reload after another, and each would keep its whole load alive.
const maxTypes = 4096

var (
	tables    sync.Map // from a descriptor to its *wire.Table
	schemas   sync.Map // from a file that is not linked to its *wire.Schema
	typeCount atomic.Int32

	linkedSchema = sync.OnceValue(func() *wire.Schema { return wire.NewSchemaFrom(source{}) })
)

// TableOf returns the type that a descriptor describes, or nil if its file does not have it. The
// type's extensions and payloads are those of its file and that file's imports, and those that
// the program has linked.
func TableOf(desc protoreflect.MessageDescriptor) *wire.Table {
	if t, ok := tables.Load(desc); ok {
		return t.(*wire.Table)
	}
	file := desc.ParentFile()
	if file == nil {
		return nil
	}
	schema := linkedSchema()
	if linked, _ := protoregistry.GlobalFiles.FindFileByPath(file.Path()); linked != file {
		if typeCount.Add(1)%maxTypes == 0 {
			tables.Clear()
			schemas.Clear()
		}
		schema = schemaOf(file)
	}
	t, _ := tables.LoadOrStore(desc, schema.Of(desc))
	return t.(*wire.Table)
}

func schemaOf(file protoreflect.FileDescriptor) *wire.Schema {
	schema, ok := schemas.Load(file)
	if !ok {
		own := []protoreflect.FileDescriptor{file}
		schema, _ = schemas.LoadOrStore(file, wire.NewSchemaFrom(source{own, wire.NewSchema(own)}))
	}
	return schema.(*wire.Schema)
}

// source is a wire.Source for the files that are linked into the program, and for the files in own. If those in own
// declare a name, the linked files are not searched for it.
type source struct {
	own      []protoreflect.FileDescriptor
	declared *wire.Schema // nil if there are none
}

func (s source) Find(name string) (files []protoreflect.FileDescriptor, _ error) {
	full := protoreflect.FullName(strings.TrimPrefix(name, "."))
	if s.declared != nil {
		if t, _ := s.declared.Lookup(name); t != nil || s.declared.Extension(full) != nil {
			return s.own, nil
		}
	}
	if !strings.Contains(name, ".") {
		for t := range protoregistry.GlobalTypes.RangeMessages {
			if strs.IsNameSuffix(name, string(t.Descriptor().FullName())) {
				files = append(files, t.Descriptor().ParentFile())
			}
		}
	}
	if desc, err := protoregistry.GlobalFiles.FindDescriptorByName(full); err == nil {
		files = append(files, desc.ParentFile())
	}
	protoregistry.GlobalTypes.RangeExtensionsByMessage(full, func(x protoreflect.ExtensionType) bool {
		files = append(files, x.TypeDescriptor().ParentFile())
		return true
	})
	return files, nil
}

func (s source) Files() (files []protoreflect.FileDescriptor) {
	if s.declared != nil {
		return s.own
	}
	for file := range protoregistry.GlobalFiles.RangeFiles {
		files = append(files, file)
	}
	return files
}

func (source) MessageNames() (names []string) {
	for t := range protoregistry.GlobalTypes.RangeMessages {
		names = append(names, string(t.Descriptor().FullName()))
	}
	return names
}

func (source) Broken(string) error { return nil }

func (source) SuppliedFiles() map[string]bool { return nil }
