// Package locate finds the files of a schema: those that the user named, and
// the one file that each import means. It compiles nothing.
//
// To skim a source is to read its outline, which is its imports and the names that it declares.
// A path called "at" is a file's path on the disk, and a "name" is its path in an import.
package locate

import (
	"context"
	"io/fs"
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/protofile"
)

// A Request says where a schema lives. Its fields are those of schema.Loader.
type Request struct {
	Paths       []string
	ImportPaths []string
	FS          fs.FS
	Descriptors *descriptorpb.FileDescriptorSet
	Sources     map[string]string
	FetchImport func(path string) (protoreflect.FileDescriptor, error)

	OwnFilesFirst, Reread bool

	Builtin fs.FS // the sources of google/protobuf
	// ToBinary reads a descriptor set in JSON or text, whose custom options only a loaded schema can encode.
	ToBinary func(text []byte) ([]byte, error)
}

// A Result is the files of a schema, the named ones first.
type Result struct {
	Files  []*File
	Inputs []string // the paths of the sources, sets and programs that were read
}

// A PathError is a path of the Request that leads to no schema.
type PathError struct {
	Path string
	Err  error
}

func (e *PathError) Error() string { return e.Path + ": " + e.Err.Error() }

// Find returns the files of a schema. The same files always give the same
// result. An error is a *PathError or the context's.
func Find(ctx context.Context, req Request) (*Result, error) {
	f := &finder{
		Request:    req,
		disk:       &system{},
		fetched:    map[string]*File{},
		hasEntry:   map[entry]bool{},
		listed:     map[string]map[string]bool{},
		workspaces: map[string]*workspace{},
		byReal:     map[string]*File{},
		wellKnown:  map[string]*File{},
		inSets:     map[string][]*File{},
		visited:    map[string]bool{},
		holders:    map[string][]string{},
		roots:      map[string]bool{},
		inMemory:   map[string]*File{},
		namesakes:  map[namesake][]*File{},
		peeked:     map[string]*protofile.File{},
		probed:     map[string]string{},
	}
	if req.FS != nil {
		f.disk = virtual{req.FS}
	}
	for _, given := range req.ImportPaths {
		if err := f.addImportPaths(given); err != nil {
			return nil, err
		}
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
	f.addOtherSources()
	if err := f.skimSources(ctx); err != nil {
		return nil, err
	}
	f.dropRivalsOfModules()
	f.indexNamesakes()
	if err := f.resolveImports(ctx); err != nil {
		return nil, err
	}
	f.assignNames()
	return &Result{f.files, f.inputs}, nil
}

type finder struct {
	Request
	disk        disk
	importPaths []importPath
	workspaces  map[string]*workspace // for each folder asked about, the one that it lies in, or nil

	files     []*File
	unread    []*File      // the sources that are still to be skimmed
	skimmed   atomic.Int64 // how many bytes of source have been skimmed
	inputs    []string
	fetched   map[string]*File           // what FetchImport gave for each name, or nil
	byReal    map[string]*File           // the sources, by their paths with links followed
	wellKnown map[string]*File           // the one file that stands for each of google/protobuf
	inSets    map[string][]*File         // the files of descriptor sets, by their names there
	inMemory  map[string]*File           // the sources of Request.Sources
	namesakes map[namesake][]*File       // the named sources, by file name and package
	homes     map[string][]*File         // see homesOf
	peeked    map[string]*protofile.File // see peek

	visited   map[string]bool            // the real paths of the folders, sets and programs that were read
	holders   map[string][]string        // for the name of a file or folder, the named folders that hold one
	ancestors []string                   // the folders above the named paths
	roots     map[string]bool            // the folders that imports have shown to be import roots
	probed    map[string]string          // the real path of each file looked for; empty if there is none
	unsure    []string                   // the paths that could not be probed
	hasEntry  map[entry]bool             // whether a folder has an entry
	listed    map[string]map[string]bool // the entries of each folder entered, in lower case
	last      struct {
		file    *File
		folders []string
	} // see foldersAbove
}

// An entry is a name in a folder.
type entry struct{ dir, name string }

// identify returns a path with its links followed, so that all paths to one file compare equal.
// If the links cannot be followed, it returns the path unchanged.
func (f *finder) identify(at string) string {
	if id := f.probed[at]; id != "" {
		return id
	}
	if id, err := f.disk.real(at); err == nil {
		return id
	}
	return at
}

func (f *finder) add(file *File) *File {
	f.files = append(f.files, file)
	return file
}
