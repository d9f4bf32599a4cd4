package locate

import (
	"context"
	"hash/maphash"
	"runtime"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/protofile"
)

// A File is a source or one file of a descriptor set. Until Open, only the outline of a descriptor is known.
type File struct {
	Name    string // its name in the schema, which no other file has
	Path    string // where the user finds it
	Named   bool   // it was asked for, rather than only imported
	Origin  Origin
	Imports []Import
	Outline protofile.Outline
	Size    int    // in bytes
	Sum     uint64 // of its content, for comparison within this process

	// After Open, exactly one of these is set.
	Source     *protofile.File
	Descriptor *descriptorpb.FileDescriptorProto
	Err        error // why it cannot be read

	disk    disk   // where a source lies
	encoded []byte // a descriptor

	at       string // its path on the disk, or the set's path followed by its name
	real     string // at, with links followed; empty unless it is a source on the user's disk
	root     string // the folder that it is known to be named from
	imported bool
}

// An Origin is the kind of place that a file comes from.
type Origin int

// The origins.
const (
	InTree    Origin = iota // a source of the user's
	InSet                   // a descriptor set in a file
	InMemory                // Request.Descriptors
	InProgram               // compiled code
	BuiltIn                 // Request.Builtin
	Fetched                 // Request.FetchImport, a common file, or FromDescriptor
)

// An Import leads to a File, or has an Err. An option import of a descriptor may have neither.
type Import struct {
	Name   string
	Offset int // in the source
	File   *File
	Err    error
	Advice string // on how to supply a missing file; may be empty
}

var seed = maphash.MakeSeed()

// Open gives the file of a set its Descriptor or its Err. Different files may be opened at once.
func (file *File) Open() {
	if file.Err == nil && file.Source == nil {
		file.Descriptor, file.Err = parseFile(file.encoded)
	}
}

// Release drops the file's content. It cannot be opened again.
func (file *File) Release() { file.Source, file.Descriptor, file.encoded = nil, nil, nil }

func (file *File) setOutline(outline protofile.Outline) {
	file.Outline = outline
	for _, imp := range outline.Imports {
		file.Imports = append(file.Imports, Import{Name: imp.Name, Offset: imp.Offset})
	}
}

// source returns the file at a path, which is still to be skimmed unless another path led there before.
func (f *finder) source(at string) *File {
	id := f.identify(at)
	if file := f.byReal[id]; file != nil {
		return file
	}
	file := &File{Path: f.disk.show(at), disk: f.disk, at: at, real: id}
	f.byReal[id] = file
	f.unread, f.inputs = append(f.unread, file), append(f.inputs, file.Path)
	return f.add(file)
}

// skimSources outlines the sources that have been found, on all cores.
func (f *finder) skimSources(ctx context.Context) error {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	for range min(runtime.GOMAXPROCS(0), len(f.unread)) {
		workers.Go(func() {
			for i := next.Add(1); i <= int64(len(f.unread)) && ctx.Err() == nil; i = next.Add(1) {
				file := f.unread[i-1]
				file.setSource(readSource(file.disk, file.at))
			}
		})
	}
	workers.Wait()
	f.unread = nil
	return ctx.Err()
}

// setSource takes the result of reading a source. The text is kept, so that a file that is
// compiled late is still the one that was loaded.
func (file *File) setSource(source *protofile.File, err error) {
	file.Source, file.Err = source, err
	if err == nil {
		file.setOutline(source.Outline)
		file.Size, file.Sum = len(source.Text), maphash.String(seed, source.Text)
	}
}

func readSource(d disk, at string) (*protofile.File, error) {
	data, err := read(d, at, protofile.MaxSize, protofile.ErrTooLarge)
	if err != nil {
		return nil, err
	}
	return protofile.Skim(data), nil
}
