package confluent

import (
	"context"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"testing/fstest"

	"github.com/twmb/franz-go/pkg/sr"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/locate"
	"github.com/dynpb/dynpb/internal/load/protofile"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

// maxReferences bounds the files of one schema.
const maxReferences = 1000

var errOtherFormat = errors.New("not protobuf")

func (s *server) load(id schemaID) (*registry.Registry, error) {
	root, err := s.byID(id)
	if err != nil {
		return nil, err
	}
	set, err := s.compile(fmt.Sprintf("schema-%v.proto", id), root)
	if err != nil {
		return nil, err
	}
	return registry.New(context.Background(), registry.SourceFunc(func(context.Context) (*schema.Set, error) { return set, nil }))
}

// compile fetches a schema's references, and theirs, and returns a Set whose first requested file is the schema.
func (s *server) compile(name string, root sr.Schema) (*schema.Set, error) {
	b := bundle{sources: fstest.MapFS{}, descriptors: new(descriptorpb.FileDescriptorSet), known: map[string]bool{}}
	if err := b.add(name, root); err != nil {
		return nil, err
	}
	for i := 0; i < len(b.references); i++ { // the list grows on the way
		ref := b.references[i]
		if b.known[ref.Name] {
			continue
		}
		found, err := s.byVersion(ref.Subject, ref.Version)
		if err == nil {
			b.context = contextOf(ref.Subject)
			err = b.add(ref.Name, found)
		}
		if err != nil {
			return nil, fmt.Errorf("its reference %q, version %d of %q: %w", ref.Name, ref.Version, ref.Subject, err)
		}
	}

	loader := &schema.Loader{
		FS: b, ImportPaths: []string{"."}, Descriptors: b.descriptors, Lenient: true,
		FetchImport: googleType, FetchSymbol: s.fetchSymbol,
	}
	if b.sources[name] != nil {
		loader.Paths = []string{name}
	}
	set, err := loader.Load(context.Background())
	if err != nil {
		return nil, err
	}
	if files := set.Requested(); len(files) == 0 || files[0].Path() != name {
		faults := []error{errors.New("it did not load")}
		for _, fault := range set.Warnings() {
			faults = append(faults, fault)
		}
		return nil, errors.Join(faults...)
	}
	return set, nil
}

// contextOf returns the ":.name:" that a subject starts with, or "".
func contextOf(subject string) string {
	if rest, ok := strings.CutPrefix(subject, ":."); ok {
		name, _, _ := strings.Cut(rest, ":")
		return ":." + name + ":"
	}
	return ""
}

// A bundle is the files of one schema. As an fs.FS it has the sources.
type bundle struct {
	sources     fstest.MapFS
	descriptors *descriptorpb.FileDescriptorSet
	known       map[string]bool
	references  []sr.SchemaReference
	context     string // of the file being added, if that is not the client's own
	size        int
}

func (b *bundle) add(name string, file sr.Schema) error {
	b.size += len(file.Schema)
	switch {
	case file.Type == sr.TypeAvro:
		return fmt.Errorf("it is Avro, %w", errOtherFormat)
	case file.Type != sr.TypeProtobuf:
		return fmt.Errorf("it is JSON Schema, %w", errOtherFormat)
	case len(b.known) > maxReferences:
		return fmt.Errorf("there are more references than the limit of %d", maxReferences)
	case b.size > locate.MaxSetSize:
		return locate.ErrSetTooLarge
	}
	b.known[name] = true
	for _, ref := range file.References {
		if contextOf(ref.Subject) == "" {
			ref.Subject = b.context + ref.Subject
		}
		b.references = append(b.references, ref)
	}
	// Some clients register a descriptor in base64, and not every registry turns that into source.
	descriptor := new(descriptorpb.FileDescriptorProto)
	if data, err := base64.StdEncoding.DecodeString(file.Schema); err == nil && protofile.Unmarshal(data, descriptor) == nil {
		descriptor.Name, b.descriptors.File = &name, append(b.descriptors.File, descriptor)
	} else {
		b.sources[name] = &fstest.MapFile{Data: []byte(file.Schema)}
	}
	return nil
}

//go:embed builtin
var builtin embed.FS

// Open adds the files of confluent/, which a registry supplies without a reference.
func (b bundle) Open(name string) (fs.File, error) {
	if !b.known[name] && strings.HasPrefix(name, "confluent/") {
		// The Python client has another name for the folder.
		return builtin.Open("builtin/" + strings.Replace(name, "confluent/types/", "confluent/type/", 1))
	}
	return b.sources.Open(name)
}

// googleType returns a file of google/type, which a registry supplies without a reference.
func googleType(path string) (protoreflect.FileDescriptor, error) {
	if !strings.HasPrefix(path, "google/type/") {
		return nil, protoregistry.NotFound
	}
	return protoregistry.GlobalFiles.FindFileByPath(path)
}

// fetchSymbol returns the file of a type in google/type, or the latest schema of the subject with the type's name.
func (s *server) fetchSymbol(name protoreflect.FullName) ([]protoreflect.FileDescriptor, error) {
	if known, err := protoregistry.GlobalFiles.FindDescriptorByName(name); err == nil && name.Parent() == "google.type" {
		return []protoreflect.FileDescriptor{known.ParentFile()}, nil
	}
	found, err := s.byVersion(string(name), latest)
	if answer, ok := errors.AsType[*sr.ResponseError](err); ok && answer.StatusCode == http.StatusNotFound {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	set, err := s.compile(string(name)+".proto", found)
	if err != nil {
		return nil, err
	}
	for symbol := range set.Symbols() { // asking the Set itself would lead back here
		if symbol.Name == name {
			return set.Find("." + string(name))
		}
	}
	return nil, nil
}
