package schema

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"google.golang.org/protobuf/proto"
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
	// Paths are .proto files, folders and binary descriptor sets. A folder stands
	// for the .proto files below it, except those that are hidden. A built-in
	// file, such as google/protobuf/any.proto, may be named without being there.
	Paths []string

	// ImportPaths are searched in order for each import, as by protoc's -I. An
	// import that none of them has is looked for below the folders that hold
	// the importing file or one of Paths, and inside the folders of Paths.
	ImportPaths []string

	// FS holds Paths and ImportPaths. Nil means the operating system's files.
	// Give one to confine sources that you do not trust, whose imports could
	// otherwise reach any .proto file below a folder above them.
	FS fs.FS

	// Descriptors is a descriptor set to load besides Paths. It is only read.
	Descriptors *descriptorpb.FileDescriptorSet

	// Lenient leaves out the files that have errors, and does without an import
	// that is missing or broken if it supplies only options. See [Set.Warnings]
	// and [Set.WhyMissing]. The load still fails if none of the named files is left.
	Lenient bool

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
	if l == nil || len(l.Paths)+len(l.Descriptors.GetFile()) == 0 {
		return nil, errors.New("no schema to load: name a .proto file, a folder or a descriptor set")
	}
	if ctx == nil {
		return nil, errors.New("loading a schema needs a context, not nil")
	}
	files, err := locate.Find(ctx, locate.Request{
		Paths: l.Paths, ImportPaths: l.ImportPaths, FS: l.FS, Descriptors: l.Descriptors, Builtin: builtin(),
	})
	if bad, ok := errors.AsType[*locate.PathError](err); ok {
		return nil, &Error{File: bad.Path, Err: bad.Err}
	}
	if err != nil {
		return nil, err
	}
	digest, err := l.digest(files)
	if err != nil {
		return nil, err
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == nil || l.last.digest != digest {
		b := newBuild(files, l.Lenient, !l.DiscardComments)
		if err := b.run(ctx); err != nil {
			return nil, err
		}
		l.last = &outcome{digest: digest}
		l.last.set, l.last.errs = b.result()
	}
	return l.last.set, joinErrors(l.last.errs)
}

// digest sums up everything that the outcome of a build depends on.
func (l *Loader) digest(files []*locate.File) ([sha256.Size]byte, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, l.Lenient, l.DiscardComments)
	for _, file := range files {
		content, err := proto.MarshalOptions{AllowPartial: true, Deterministic: true}.Marshal(file.Descriptor)
		if err != nil {
			return [sha256.Size]byte{}, err
		}
		if file.Source != nil {
			content = []byte(file.Source.Text)
		}
		fmt.Fprintf(hash, "%q %q %v %v %x\n", file.Name, file.Path, file.Named, file.Err, sha256.Sum256(content))
		for _, imp := range file.Imports {
			if imp.File != nil {
				fmt.Fprintf(hash, "%q", imp.File.Name)
			}
			fmt.Fprintln(hash, imp.Err)
		}
	}
	return [sha256.Size]byte(hash.Sum(nil)), nil
}
