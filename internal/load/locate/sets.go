package locate

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/compress"
	"github.com/dynpb/dynpb/internal/load/compiled"
	"github.com/dynpb/dynpb/internal/load/protofile"
)

// MaxSetSize is the size in bytes of the largest descriptor set.
const MaxSetSize = 256 << 20

var (
	// ErrSetTooLarge refuses a set of more than MaxSetSize bytes.
	ErrSetTooLarge = fmt.Errorf("the descriptor set is larger than the limit of %d MiB", MaxSetSize>>20)

	errNotSet = errors.New("this is not a schema: a source must end in .proto, and anything else " +
		"must be a descriptor set (binary, JSON or text, perhaps in gzip or zstd) or compiled code")
)

func (f *finder) addContainer(at string) error {
	id := f.identify(at)
	if f.visited[id] {
		return nil
	}
	f.visited[id] = true
	file, err := f.disk.open(at)
	if err != nil {
		return cause(err)
	}
	defer file.Close() //nolint:errcheck // only read from
	f.inputs = append(f.inputs, f.disk.show(at))
	return f.addStream(container{InSet, at, f.disk.show(at)}, file, sizeOf(file))
}

func (f *finder) addDescriptors(set *descriptorpb.FileDescriptorSet) error {
	if len(set.GetFile()) == 0 {
		return nil
	}
	data, err := proto.MarshalOptions{AllowPartial: true, Deterministic: true}.Marshal(set)
	if err != nil {
		return err
	}
	return f.addSet(container{InMemory, inMemory, inMemory}, data)
}

// inMemory stands for the path of Request.Descriptors.
const inMemory = "descriptors"

// A container is a set or a program, which holds descriptors.
type container struct {
	origin    Origin
	at, shown string
}

// addStream adds a descriptor set in any of its forms, or compiled code. size is a hint.
func (f *finder) addStream(from container, r io.Reader, size int64) error {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(compiled.HeadSize) // reading on reports any error
	r = buffered
	if compiled.Is(from.at, head) {
		data, err := readAll(r, size, nil, compiled.MaxSize, compiled.ErrTooLarge)
		if err != nil {
			return err
		}
		return f.addProgram(from, data)
	}
	for _, codec := range []*compress.Codec{compress.Gzip, compress.Zstd} {
		if !codec.Starts(head) {
			continue
		}
		expanded, err := codec.Open(nil, r)
		if err != nil {
			return err
		}
		r, size = expanded, 0
		break
	}
	data, err := readAll(r, size, nil, MaxSetSize, ErrSetTooLarge)
	if err != nil {
		return err
	}
	err = f.addSet(from, data)
	if text := protofile.WithoutBOM(data); err != nil && isTextSet(text) {
		data, err = f.ToBinary(text)
		if err == nil {
			err = f.addSet(from, data)
		}
	}
	return err
}

// isTextSet reports whether data starts as a set does in JSON or in the text format.
func isTextSet(data []byte) bool {
	return regexp.MustCompile(`\A(\s|#.*\n)*(\{|file\b)`).Match(data)
}

// addSet adds the files of a binary descriptor set, or none of them.
func (f *finder) addSet(from container, data []byte) error {
	var (
		o       outliner
		encoded [][]byte
	)
	o.each(data, func(number protowire.Number, value []byte) {
		if number == setFile {
			encoded = append(encoded, value)
		}
	})
	if o.err == nil && len(encoded) == 0 {
		return errNotSet
	}
	if o.err == nil {
		_, o.err = f.addEncoded(from, encoded)
	}
	if o.err != nil {
		return fmt.Errorf("%w (%w)", errNotSet, o.err)
	}
	return nil
}

// addEncoded adds descriptors that belong together. Imports stay among them
// where they can, and the files that no other imports count as named.
func (f *finder) addEncoded(from container, encoded [][]byte) ([]*File, error) {
	files := make([]*File, len(encoded))
	for i, data := range encoded {
		files[i] = &File{Origin: from.origin}
		if err := files[i].setEncoded(data); err != nil {
			return nil, err
		}
	}
	byName, imported := map[string][]*File{}, map[string]bool{}
	for _, file := range files {
		file.Path, file.at = from.shown+"("+file.Name+")", from.at+"/"+file.Name
		switch {
		case f.isWellKnown(file.Name):
			byName[file.Name] = []*File{f.wellKnownFile(file.Name, func() *File { return f.add(file) })}
		case byName[file.Name] == nil:
			byName[file.Name] = []*File{f.add(file)}
			f.inSets[file.Name] = append(f.inSets[file.Name], file)
		default:
			byName[file.Name] = append(byName[file.Name], f.add(file))
		}
		for _, imp := range file.Imports {
			imported[imp.Name] = true
		}
	}
	for _, file := range files {
		file.Named = !imported[file.Name]
		for i, imp := range file.Imports {
			file.Imports[i].File = file.nearest(byName[imp.Name])
		}
	}
	return files, nil
}

// nearest chooses among files with the same path, which a program may hold. It returns the first
// one whose package shares the longest prefix with this file's package, or nil if there are none.
func (file *File) nearest(files []*File) *File {
	if len(files) == 0 {
		return nil
	}
	shared := func(other *File) (n int) {
		own, others := file.Outline.Package+".", other.Outline.Package+"."
		for i := 0; i < min(len(own), len(others)) && own[i] == others[i]; i++ {
			if own[i] == '.' {
				n++
			}
		}
		return n
	}
	return slices.MaxFunc(files, func(a, b *File) int { return shared(a) - shared(b) })
}
