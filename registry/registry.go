// Package registry finds message types by name in a schema that may change
// while the program runs.
package registry

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/schema"
)

// A Source returns the whole schema as it is now. A [*schema.Loader] is the Source for
// files, folders, descriptor sets and an fs.FS.
type Source interface {
	Load(ctx context.Context) (*schema.Set, error)
}

// SourceFunc makes a [Source] of a function.
type SourceFunc func(ctx context.Context) (*schema.Set, error)

// Load calls f.
func (f SourceFunc) Load(ctx context.Context) (*schema.Set, error) {
	if f == nil {
		return nil, errors.New("the source is a nil function")
	}
	return f(ctx)
}

// A Registry holds the last good schema of a [Source]. It is safe for
// concurrent use, and a reload never makes a reader wait.
//
// A type belongs to the version that it came from, and so do its extensions
// and Any payloads. It and its messages keep working after a reload, and that
// version is freed with the last of them.
//
// A type is looked up in the [schema.Set] when it is first needed, by name or for an Any.
// A lazy Set compiles the type at that moment, and a Set with a FetchSymbol may fetch it.
type Registry struct {
	source    Source
	options   []Option
	current   atomic.Pointer[version]
	reloading chan struct{} // holds a value during a reload
	seen      *schema.Set   // what the source gave last; guarded by reloading
}

type version struct {
	set         *schema.Set
	resolver    *dynamic.Resolver
	methods     sync.Map // caches Method: string to protoreflect.MethodDescriptor
	descriptors sync.Map // caches FindDescriptorByName: protoreflect.FullName to protoreflect.Descriptor
}

var errUnmade = errors.New("the registry was not made by registry.Load or registry.New")

// Load returns a registry of .proto files, folders of them and descriptor sets.
// For import paths and other options, give a [schema.Loader] to [New].
func Load(ctx context.Context, paths ...string) (*Registry, error) {
	return New(ctx, &schema.Loader{Paths: append([]string(nil), paths...)})
}

// New returns a registry of what source gives now. The registry never calls
// the source from two goroutines at once.
func New(ctx context.Context, source Source, options ...Option) (*Registry, error) {
	if source == nil {
		return nil, errors.New("a registry needs a source, not nil")
	}
	r := &Registry{source: source, options: append([]Option(nil), options...), reloading: make(chan struct{}, 1)}
	if _, err := r.Reload(ctx); err != nil {
		return nil, err
	}
	return r, nil
}

// Type returns the current type with a full name. A name with no dot may also be the last
// part of just one type's name, so "Order" gives shop.Order. An error matches
// [dynamic.ErrName] and suggests near names, or matches [dynamic.ErrAmbiguous] and lists
// the types or the files that fit. If a lenient load left out a file that has a type of
// that name, the error wraps that file's [*schema.Error] values instead.
func (r *Registry) Type(name string) (*dynamic.Type, error) {
	v := r.version()
	if v.set == nil {
		return nil, errUnmade
	}
	typ, err := v.resolver.Type(name)
	if errors.Is(err, dynamic.ErrName) {
		if causes := v.set.WhyMissing(name); causes != nil {
			return nil, fmt.Errorf("the file that defines %s did not load:\n%w", name, causes)
		}
	}
	return typ, err
}

// Resolver returns the current version's types. Use it to look up several that
// must come from one version, or as the resolver of protojson.
func (r *Registry) Resolver() *dynamic.Resolver { return r.version().resolver }

// Schema returns the current version's files and warnings.
func (r *Registry) Schema() *schema.Set { return r.version().set }

func (r *Registry) version() *version {
	if r == nil || r.source == nil {
		return new(version)
	}
	return r.current.Load()
}
