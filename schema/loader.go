package schema

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/locate"
)

// Load loads .proto files, folders of them and descriptor sets, as a [Loader]
// with only its Paths set does.
func Load(ctx context.Context, paths ...string) (*Set, error) {
	return (&Loader{Paths: paths}).Load(ctx)
}

// A Loader says where a schema lives and how to load it. It is safe for
// concurrent use while its fields do not change, and must not be copied.
type Loader struct {
	// Paths are .proto files, folders, descriptor sets and compiled code. A folder
	// stands for the .proto files below it, except those that are hidden or that a
	// buf.yaml excludes. A set is binary, JSON or text, perhaps in gzip or zstd. Compiled
	// code is a jar, a class, a _pb2.py, a folder of those, or an executable or
	// library of Go or C++. A built-in file, such as google/protobuf/any.proto, may
	// be named without being there.
	Paths []string

	// ImportPaths are searched in order for each import, as by protoc's -I: each is
	// DIR, PREFIX=DIR or a list like $PATH, and must exist. An import that none of them
	// has is looked for in the modules of a buf workspace, among the files of Paths, in
	// buf's cache of the workspace's deps, and below the folders that hold the importing
	// file or one of Paths. If two different files fit, that is an error.
	ImportPaths []string

	// FS holds Paths and ImportPaths. Nil means the operating system's files.
	// Give one to confine sources that you do not trust, whose imports could
	// otherwise reach any .proto file below a folder above them.
	FS fs.FS

	// Descriptors is a descriptor set to load besides Paths. It is only read.
	Descriptors *descriptorpb.FileDescriptorSet

	// Sources are .proto files in memory, by the paths that imports know them by. They are
	// loaded besides Paths, and an import is looked for here first. A key that is among
	// Paths is read from here, and may then be a descriptor set or compiled code too.
	Sources map[string]string

	// FetchImport, unless nil, is asked for an import that no file fits. After an error
	// the import counts as missing. protoregistry.GlobalFiles.FindFileByPath supplies
	// the files of the program's own generated code. In a registry, such a file's types are
	// like the well-known ones: an ending means one only if no other type fits.
	//
	// The common files need no FetchImport. Those of buf/validate are always supplied, and
	// those of google/api, google/rpc and google/type if the program links their Go packages.
	FetchImport func(path string) (protoreflect.FileDescriptor, error)

	// FetchSymbol, unless nil, is asked by [Set.Find] for a name that no file declares,
	// such as the type of an Any. It returns the file that declares the name and any that
	// extend it, or none if it has no such name. It must be safe for concurrent use.
	//
	// Since names come from data, one that it lacks is not asked for again for up to a minute,
	// and after 1,000 such names in that time no others are. The same goes for an error
	// that wraps an [*Error]. After any other error the name is asked for again.
	FetchSymbol func(name protoreflect.FullName) ([]protoreflect.FileDescriptor, error)

	// Lenient leaves out the files that have errors, and does without an import
	// that is missing or broken if it supplies only options, and without a custom option that
	// does not fit its definition. See [Set.Warnings] and [Set.WhyMissing].
	// The load still fails if none of the named files is left.
	Lenient bool

	// Lazy puts off compiling a file until something in it is asked for, so that one type
	// of a huge tree costs little. It implies Lenient, since faults come to light late.
	// A schema of up to 32 KiB is compiled at once all the same. Until then the text of
	// each source stays in memory, unless Reread is set.
	Lazy bool

	// Reread lets a lazy load of a large tree drop the text of its sources, and read a file
	// again to compile it. That saves memory in a program that loads once and soon ends.
	// A file that has changed or gone by then counts as broken, so leave Reread unset
	// for a schema that is to be reloaded, or must outlast its files.
	Reread bool

	// DiscardComments leaves out comments and source positions, which saves
	// time and memory.
	DiscardComments bool

	mu   sync.Mutex
	last *outcome
}

// An outcome is what the inputs with a certain digest gave.
type outcome struct {
	digest [sha256.Size]byte
	set    *Set
	errs   []*Error
}

// Load reads the files and returns their Set. If they are as the previous call
// found them, it compiles nothing and returns the same Set.
//
// An error is the context's, or wraps an [*Error] for each fault.
func (l *Loader) Load(ctx context.Context) (*Set, error) {
	if l == nil || len(l.Paths)+len(l.Sources)+len(l.Descriptors.GetFile()) == 0 {
		return nil, errors.New("no schema to load: name a .proto file, a folder or a descriptor set")
	}
	if ctx == nil {
		return nil, errors.New("loading a schema needs a context, not nil")
	}
	found, err := locate.Find(ctx, locate.Request{
		Paths: l.Paths, ImportPaths: l.ImportPaths, FS: l.FS, Descriptors: l.Descriptors, Sources: l.Sources,
		FetchImport: l.FetchImport, Reread: l.rereads(), Builtin: builtin{},
		ToBinary: func(text []byte) ([]byte, error) { return setToBinary(ctx, text) },
	})
	if bad, ok := errors.AsType[*locate.PathError](err); ok {
		return nil, &Error{File: bad.Path, Err: bad.Err}
	}
	if err != nil {
		return nil, err
	}
	digest := l.digest(found.Files)

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == nil || l.last.digest != digest {
		result, err := l.build(ctx, found)
		if err != nil {
			return nil, err
		}
		result.digest, l.last = digest, result
	}
	return l.last.set, joinErrors(l.last.errs)
}

func (l *Loader) rereads() bool { return l.Lazy && l.Reread }

// smallSchema is the size in bytes up to which waiting saves less than it takes to start a program.
const smallSchema = 32 << 10

func (l *Loader) build(ctx context.Context, found *locate.Result) (*outcome, error) {
	b := newBuild(found.Files, l.Lenient || l.Lazy, !l.DiscardComments)
	set := &Set{build: b, inputs: found.Inputs, rereads: l.rereads(), fetcher: fetcher{fetch: l.FetchSymbol}}
	size := 0
	for _, file := range found.Files {
		if file.Origin != locate.BuiltIn && file.Origin != locate.Fetched {
			size += file.Size
		}
	}
	if l.Lazy && size > smallSchema {
		return &outcome{set: set}, nil
	}
	finish := b.finishWithin
	if size <= smallSchema {
		finish = b.finish // it is over too soon to be worth a goroutine
	}
	if err := finish(ctx); err != nil {
		return nil, err
	}
	if faults := b.faults(); len(faults) > 0 && (!b.lenient || len(b.whole.named) == 0) {
		return &outcome{errs: rootCauses(faults)}, nil
	}
	return &outcome{set: set}, nil
}

// digest sums up everything that the outcome of a build depends on.
func (l *Loader) digest(files []*locate.File) [sha256.Size]byte {
	hash := sha256.New()
	fmt.Fprintln(hash, l.Lenient, l.Lazy, l.Reread, l.DiscardComments)
	for _, file := range files {
		fmt.Fprintln(hash, len(file.Name), file.Name, len(file.Path), file.Path, file.Named, file.Err, file.Sum)
		for _, imp := range file.Imports {
			if imp.File != nil {
				fmt.Fprint(hash, imp.File.Name)
			}
			fmt.Fprintln(hash, imp.Err, imp.Advice)
		}
	}
	return [sha256.Size]byte(hash.Sum(nil))
}
