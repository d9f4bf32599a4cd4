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
	// buf.yaml excludes. A set is binary, JSON or text, and may be compressed with gzip or
	// zstd. Compiled code is a jar, a class, a _pb2.py, a folder of those, or an executable
	// or library of Go or C++. A built-in file, such as google/protobuf/any.proto, may
	// be named even if it is not on the disk.
	Paths []string

	// ImportPaths are searched in order for each import, as by protoc's -I: each is
	// DIR, PREFIX=DIR or a list like $PATH, and must exist. An import that none of them
	// has is looked for in the modules of a buf workspace, among the files of Paths, in
	// buf's cache of the workspace's deps, and below the folders that hold the importing
	// file or one of Paths. If two different files fit, that is an error.
	ImportPaths []string

	// OwnFilesFirst is for a version of a schema whose ImportPaths may hold another version. If a
	// file of Paths, or of the importing file's own tree, fits an import too, it is taken instead.
	OwnFilesFirst bool

	// FS holds Paths and ImportPaths. Nil means the operating system's files.
	// Set it to confine sources that you do not trust. Otherwise their imports
	// can reach any .proto file on the machine.
	FS fs.FS

	// Descriptors is a descriptor set to load besides Paths. It is only read.
	Descriptors *descriptorpb.FileDescriptorSet

	// Sources maps the import path of a .proto file to its text. These files are loaded
	// besides Paths, and an import is looked for here first. If a key is also in Paths, its
	// value is read in place of that path, and may be a descriptor set or compiled code too.
	Sources map[string]string

	// FetchImport, unless nil, is asked for an import that no file fits. If it fails, the
	// import counts as missing. Set it to protoregistry.GlobalFiles.FindFileByPath to supply
	// the files of the program's own generated code. In a registry, a short name such as
	// "Date" means a type of a fetched file only if none of the schema's own types fits.
	//
	// The common imports need no FetchImport. The files of buf/validate are always supplied. Those
	// of google/api, google/rpc and google/type are supplied if the program links their Go packages.
	FetchImport func(path string) (protoreflect.FileDescriptor, error)

	// FetchSymbol, unless nil, is asked by [Set.Find] for a name that no file declares,
	// such as the type of an Any. It returns the file that declares the name and any that
	// extend it, or none if it has no such name. It must be safe for concurrent use. The files
	// keep their own imports, even where the Set has another version of one.
	//
	// Names come from data, so the calls are limited. A name that FetchSymbol lacks, or whose error
	// wraps an [*Error], is remembered for up to a minute and not asked for again. After 1,000 such
	// names, no more calls are made in that minute. Any other error is not remembered.
	FetchSymbol func(name protoreflect.FullName) ([]protoreflect.FileDescriptor, error)

	// Lenient leaves out the files that have errors. It keeps a file whose missing or broken
	// import supplies only options, and drops those options. It also drops a custom option
	// that does not fit its definition. See [Set.Warnings] and [Set.WhyMissing].
	// The load still fails if none of the named files is left.
	Lenient bool

	// Lazy puts off compiling a file until something in it is asked for, so that one type
	// of a huge tree costs little. It implies Lenient, since faults come to light late.
	// A schema of up to 32 KiB is still compiled at once. The text of each source stays in
	// memory until the whole schema is compiled, unless Reread is set.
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

// An outcome is the result of a load. It is reused while the digest of the inputs stays the same.
type outcome struct {
	digest [sha256.Size]byte
	set    *Set
	errs   []*Error
}

// Load reads the files and returns their Set. If no file has changed since
// the previous call, Load compiles nothing and returns the same Set.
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
		Paths: l.Paths, ImportPaths: l.ImportPaths, OwnFilesFirst: l.OwnFilesFirst, FS: l.FS, Descriptors: l.Descriptors,
		Sources: l.Sources, FetchImport: l.FetchImport, Reread: l.rereads(), Builtin: builtin{},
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

// smallSchema is the size in bytes up to which a schema compiles too quickly for laziness to pay.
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
		finish = b.finish // a small schema is not worth a goroutine
	}
	if err := finish(ctx); err != nil {
		return nil, err
	}
	toleratesFaults := b.lenient && len(b.whole.named) > 0
	if faults := b.faults(); len(faults) > 0 && !toleratesFaults {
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
