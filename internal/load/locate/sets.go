package locate

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/protofile"
)

// MaxSetSize is the size in bytes of the largest descriptor set.
const MaxSetSize = 256 << 20

var (
	// ErrSetTooLarge refuses a set of more than MaxSetSize bytes.
	ErrSetTooLarge = fmt.Errorf("the descriptor set is larger than the limit of %d MiB", MaxSetSize>>20)

	errNotSet = errors.New("this is not a schema: a source must end in .proto, " +
		"and a descriptor set must be binary and uncompressed, as `protoc -o` writes it")
)

// Unmarshal reads descriptors without regard to the extensions linked into the
// program, so that custom options stay unknown fields until the schema's own
// definitions can read them.
func Unmarshal(data []byte, descriptors proto.Message) error {
	return proto.UnmarshalOptions{
		AllowPartial:   true,
		Resolver:       new(protoregistry.Types),
		RecursionLimit: protofile.MaxDepth + 10, // the set, the file, a field and its options surround the messages
	}.Unmarshal(data, descriptors)
}

func (f *finder) addSetFile(at string) error {
	id := f.identify(at)
	if f.walked[id] {
		return nil
	}
	f.walked[id] = true
	data, err := read(f.disk, at, MaxSetSize, ErrSetTooLarge)
	if err != nil {
		return err
	}
	return f.addSet(at, f.disk.show(at), data)
}

func (f *finder) addDescriptors(set *descriptorpb.FileDescriptorSet) error {
	if len(set.GetFile()) == 0 {
		return nil
	}
	data, err := proto.MarshalOptions{AllowPartial: true, Deterministic: true}.Marshal(set)
	if err != nil {
		return err
	}
	return f.addSet(inMemory, inMemory, data)
}

// inMemory stands for the path of Request.Descriptors.
const inMemory = "descriptors"

// addSet adds the files of a descriptor set. Imports stay within the set where
// they can, and the files that no other imports count as named.
func (f *finder) addSet(at, shown string, data []byte) error {
	set := new(descriptorpb.FileDescriptorSet)
	if err := Unmarshal(data, set); err != nil {
		return fmt.Errorf("%w (%w)", errNotSet, err)
	}
	unnamed := func(file *descriptorpb.FileDescriptorProto) bool { return file.GetName() == "" }
	if len(set.File) == 0 || slices.ContainsFunc(set.File, unnamed) {
		return errNotSet
	}

	var files []*File
	byName, imported := map[string]*File{}, map[string]bool{}
	for _, descriptor := range set.File {
		name := descriptor.GetName()
		add := func() *File {
			descriptor.ProtoReflect().SetUnknown(nil) // buf's notes on its image
			file := &File{Name: name, Path: shown + "(" + name + ")", Descriptor: descriptor, at: at + "/" + name, imported: true}
			files = append(files, file)
			return f.add(file)
		}
		if f.isWellKnown(name) {
			byName[name] = f.standard(name, add)
		} else if file := add(); byName[name] == nil {
			byName[name] = file
			f.inSets[name] = append(f.inSets[name], file)
		}
		for _, dependency := range slices.Concat(descriptor.Dependency, descriptor.OptionDependency) {
			imported[dependency] = true
		}
	}
	for _, file := range files {
		file.Named = !imported[file.Name]
		for _, name := range slices.Concat(file.Descriptor.Dependency, file.Descriptor.OptionDependency) {
			file.Imports = append(file.Imports, Import{Name: name, File: byName[name]})
		}
	}
	return nil
}
