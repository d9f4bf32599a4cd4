// Package locate finds the files of a schema: those that the user named, and
// the one file that each import means. It compiles nothing.
package locate

import (
	"context"
	"io/fs"

	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/protofile"
)

// A Request says where a schema lives. Its fields are those of schema.Loader.
type Request struct {
	Paths       []string
	ImportPaths []string
	FS          fs.FS
	Descriptors *descriptorpb.FileDescriptorSet

	Builtin fs.FS // the sources of google/protobuf
}

// A File is a source file or one file of a descriptor set. Exactly one of
// Source, Descriptor and Err is set.
type File struct {
	Name    string // its name in the schema, which no other file has
	Path    string // where the user finds it
	Named   bool   // it was asked for, rather than only imported
	Imports []Import

	Source     *protofile.File
	Descriptor *descriptorpb.FileDescriptorProto
	Err        error // why it cannot be read

	at       string // its path on the disk, or the set's path followed by its name
	real     string // at, with links followed; empty unless it is a source on the disk
	root     string // the folder that it is known to be named from
	imported bool
}

// An Import leads to a File, or has an Err. An option import of a descriptor may have neither.
type Import struct {
	Name   string
	Offset int // in the source
	File   *File
	Err    error
}

// A PathError is a path of the Request that leads to no schema.
type PathError struct {
	Path string
	Err  error
}

func (e *PathError) Error() string { return e.Path + ": " + e.Err.Error() }

// Find returns the files of a schema, the named ones first. The same files
// always give the same result. An error is a *PathError or the context's.
func Find(ctx context.Context, req Request) ([]*File, error) {
	f := &finder{
		disk:      &system{},
		builtin:   req.Builtin,
		byReal:    map[string]*File{},
		wellKnown: map[string]*File{},
		inSets:    map[string][]*File{},
		walked:    map[string]bool{},
		holders:   map[string][]string{},
		roots:     map[string]bool{},
		probed:    map[string]string{},
	}
	if req.FS != nil {
		f.disk = virtual{req.FS}
	}
	for _, given := range req.ImportPaths {
		dir, err := f.disk.locate(given)
		if err != nil {
			return nil, &PathError{given, err}
		}
		f.importPaths = append(f.importPaths, dir)
	}
	for _, given := range req.Paths {
		if err := f.addPath(ctx, given); err != nil {
			return nil, &PathError{given, err}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if err := f.addDescriptors(req.Descriptors); err != nil {
		return nil, &PathError{inMemory, err}
	}
	if err := f.resolveImports(ctx); err != nil {
		return nil, err
	}
	f.assignNames()
	return f.files, nil
}

type finder struct {
	disk        disk
	builtin     fs.FS
	importPaths []string

	files     []*File
	byReal    map[string]*File
	wellKnown map[string]*File   // the one file that stands for each of google/protobuf
	inSets    map[string][]*File // by the name that their set gives them

	walked  map[string]bool     // the real paths of the folders entered
	holders map[string][]string // for the name of a file or folder, the named folders that hold one
	around  []string            // the folders above the named paths
	roots   map[string]bool     // the folders that imports have proved to be roots
	probed  map[string]string   // the real path of each file looked for; empty if there is none
}

// source returns the file at a path, which it reads unless another path led there before.
func (f *finder) source(at string) *File {
	id := f.identify(at)
	if file := f.byReal[id]; file != nil {
		return file
	}
	file := &File{Path: f.disk.show(at), at: at, real: id}
	f.byReal[id] = file
	file.setSource(readSource(f.disk, at))
	return f.add(file)
}

// identify returns the path that every path to the same file has in common, where that is known.
func (f *finder) identify(at string) string {
	if id, err := f.disk.real(at); err == nil {
		return id
	}
	return at
}

func readSource(d disk, at string) (*protofile.File, error) {
	data, err := read(d, at, protofile.MaxSize, protofile.ErrTooLarge)
	if err != nil {
		return nil, err
	}
	return protofile.Skim(data), nil
}

func (f *finder) add(file *File) *File {
	f.files = append(f.files, file)
	return file
}

func (file *File) setSource(source *protofile.File, err error) {
	if file.Source, file.Err = source, err; err != nil {
		return
	}
	for _, imp := range source.Imports {
		file.Imports = append(file.Imports, Import{Name: imp.Name, Offset: imp.Offset})
	}
}
