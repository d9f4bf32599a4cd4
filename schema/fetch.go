package schema

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/load/locate"
)

const (
	// retryAfter is how long a missing name is remembered. Every record of a stream may
	// name the same missing type, but the server may also gain that type later.
	retryAfter = time.Minute
	// maxAsked bounds the missing names in that time, since data can hold any number of them.
	maxAsked = 1000
	// maxNameSize is longer than any real name.
	maxNameSize = 1000
)

// A fetcher calls a Loader's FetchSymbol, and remembers the names that were missing.
type fetcher struct {
	fetch   func(protoreflect.FullName) ([]protoreflect.FileDescriptor, error)
	flights singleflight.Group

	mu     sync.Mutex
	since  time.Time
	misses map[protoreflect.FullName]error // the error is nil if the name simply does not exist
}

// ask returns the files for a name, from FetchSymbol or else from the common files.
func (f *fetcher) ask(name protoreflect.FullName) ([]protoreflect.FileDescriptor, error) {
	files, err := f.askFetchSymbol(name)
	if len(files) == 0 {
		if common := locate.CommonFileOf(name); common != nil {
			return []protoreflect.FileDescriptor{common}, nil
		}
	}
	return files, err
}

func (f *fetcher) askFetchSymbol(name protoreflect.FullName) ([]protoreflect.FileDescriptor, error) {
	// Every dynamic.Resolver has its own google/protobuf.
	if f.fetch == nil || len(name) > maxNameSize || !name.IsValid() || name.Parent() == "google.protobuf" {
		return nil, nil
	}
	name = protoreflect.FullName(strings.Clone(string(name))) // it may lie in a message's bytes
	answer, err, _ := f.flights.Do(string(name), func() (any, error) {
		if missed, err := f.missed(name); missed {
			return nil, err
		}
		files, err := f.fetch(name)
		files = slices.DeleteFunc(slices.Clone(files), func(file protoreflect.FileDescriptor) bool { return errs.IsNil(file) })
		if len(files) > 0 {
			return files, nil
		}
		if errors.Is(err, protoregistry.NotFound) {
			err = nil
		}
		if _, isBroken := errors.AsType[*Error](err); err != nil && !isBroken {
			return nil, err // the server may well answer the next time
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.misses[name] = err
		return nil, err
	})
	files, _ := answer.([]protoreflect.FileDescriptor)
	return files, err
}

// missed reports whether FetchSymbol must not be called for name now, and returns the error to give instead.
func (f *fetcher) missed(name protoreflect.FullName) (bool, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.misses == nil || time.Since(f.since) > retryAfter {
		f.misses, f.since = map[protoreflect.FullName]error{}, time.Now()
	}
	err, missed := f.misses[name]
	if !missed && len(f.misses) >= maxAsked {
		return true, errors.New("too many missing types were asked for in the last minute")
	}
	return missed, err
}

// adopt adds fetched files and their imports. A fetched file keeps the imports that it came with, though the Set
// may have another version of one. Such a second version serves its importers alone, and Find does not see it.
func (s *Set) adopt(files []protoreflect.FileDescriptor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.build
	byPath := map[string]*unit{}
	for _, u := range slices.Backward(slices.Concat(b.units, b.fetched)) {
		byPath[u.Name] = u
	}
	added := map[string]*unit{}
	var add func(protoreflect.FileDescriptor) *unit
	add = func(file protoreflect.FileDescriptor) *unit {
		own := byPath[file.Path()]
		if file.IsPlaceholder() || own != nil && strings.HasPrefix(own.Name, "google/protobuf/") {
			return own
		}
		if u := added[file.Path()]; u != nil {
			return u
		}
		u := &unit{File: locate.FromDescriptor(file), order: len(b.units) + len(b.fetched)}
		added[u.Name], b.fetched = u, append(b.fetched, u)
		for i := range file.Imports().Len() {
			imported := file.Imports().Get(i)
			imp := edge{locate.Import{Name: imported.Path()}, add(imported.FileDescriptor)}
			if imp.to == nil {
				imp.Err = locate.Missing(imp.Name)
			}
			u.imports = append(u.imports, imp)
		}
		if own == nil {
			s.index(u)
		} else {
			b.runNow(own) // if the two prove to be copies, the first that was linked is kept
		}
		return u
	}
	for _, file := range files {
		if byPath[file.Path()] != nil {
			continue
		}
		if u := add(file); u != nil {
			b.schedule(u, nil)
		}
	}
}
