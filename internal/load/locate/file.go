package locate

import (
	"context"
	"errors"
	"hash/maphash"
	"runtime"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/protofile"
)

// A File is a source or one file of a descriptor set. Until Open, only its outline may be known.
type File struct {
	Name    string // its name in the schema, which no other file has
	Path    string // where the user finds it
	Named   bool   // it was asked for, rather than only imported
	Origin  Origin
	Imports []Import
	Outline protofile.Outline
	Size    int    // in bytes
	Sum     uint64 // a hash of its content, valid only within this process

	// After Open, exactly one of these is set.
	Source     *protofile.File
	Descriptor *descriptorpb.FileDescriptorProto
	Err        error // why it cannot be read

	disk    disk   // where a source lies
	encoded []byte // a descriptor's bytes, until Open parses them

	at       string // its path on the disk, or the set's path followed by its name
	real     string // at, with links followed; empty unless it is a source on the user's disk
	root     string // the named folder or program that it was found in
	imported bool   // an import or a descriptor set has given it its Name
	isPipe   bool   // it cannot be read twice
	isSource bool   // it has been skimmed as a source, though its text may not be kept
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

var (
	seed       = maphash.MakeSeed()
	errChanged = errors.New("the file has changed since the schema was loaded")
)

// Open gives the file its Source, its Descriptor or its Err. Different files may be opened at once.
func (file *File) Open() {
	switch {
	case file.Err != nil:
	case file.isSource:
		file.Source, file.Err = file.text()
	default:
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

// maxKept is how many bytes of source are kept under Request.Reread. Most schemas fit, and are read only once.
const maxKept = 4 << 20

// skimSources outlines the sources that have been found, on all cores.
func (f *finder) skimSources(ctx context.Context) error {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	for range min(runtime.GOMAXPROCS(0), len(f.unread)) {
		workers.Go(func() {
			var scratch []byte // for the text that is not kept
			for i := next.Add(1); i <= int64(len(f.unread)) && ctx.Err() == nil; i = next.Add(1) {
				if f.Reread && scratch == nil && f.skimmed.Load() > maxKept {
					scratch = make([]byte, 1<<20)
				}
				file := f.unread[i-1]
				file.skim(scratch)
				f.skimmed.Add(int64(file.Size))
			}
		})
	}
	workers.Wait()
	f.unread = nil
	return ctx.Err()
}

// skim outlines a source on the disk. Given scratch space, it reads into that and keeps no text.
func (file *File) skim(scratch []byte) {
	if file.isPipe {
		scratch = nil
	}
	file.setSource(readSource(file.disk, file.at, scratch))
	if scratch != nil {
		file.Source = nil
	}
}

// setSource takes the result of reading a source.
func (file *File) setSource(source *protofile.File, err error) {
	file.Source, file.Err, file.isSource = source, err, err == nil
	if err == nil {
		file.setOutline(source.Outline)
		file.Size, file.Sum = len(source.Text), maphash.String(seed, source.Text)
	}
}

// text returns the source as it was skimmed, and reads it again if it was not kept.
func (file *File) text() (*protofile.File, error) {
	if file.Source != nil {
		return file.Source, nil
	}
	source, err := readSource(file.disk, file.at, nil)
	if err == nil && maphash.String(seed, source.Text) != file.Sum {
		return nil, errChanged
	}
	return source, err
}

func readSource(d disk, at string, scratch []byte) (*protofile.File, error) {
	data, err := read(d, at, scratch, protofile.MaxSize, protofile.ErrTooLarge)
	if err != nil {
		return nil, err
	}
	return protofile.Skim(data), nil
}
