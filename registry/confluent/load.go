package confluent

import (
	"context"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/twmb/franz-go/pkg/sr"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/declare"
	"github.com/dynpb/dynpb/internal/load/locate"
	"github.com/dynpb/dynpb/internal/load/protofile"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

// maxReferences bounds the files of one schema.
const maxReferences = 1000

var errOtherFormat = errors.New("not protobuf")

func (s *server) load(id schemaID, secrets registry.Option) (*stored, error) {
	ctx := context.Background()
	root, err := s.byID(ctx, id)
	if err != nil {
		return nil, err
	}
	b := newBundle()
	set, err := s.compile(b, fmt.Sprintf("schema-%v.proto", id), root)
	if err != nil {
		return nil, err
	}
	types, err := registry.New(ctx, registry.SourceFunc(func(context.Context) (*schema.Set, error) { return set, nil }), secrets)
	return &stored{id: id, types: types, home: homeOf(set.Requested()[0]), written: b.written}, err
}

// compile fetches a schema's references, and theirs, and returns a Set whose first requested file is the schema.
func (s *server) compile(b *bundle, name string, root sr.Schema) (*schema.Set, error) {
	if err := b.add(name, root); err != nil {
		return nil, err
	}
	for i := 0; i < len(b.references); i++ { // the list grows on the way
		ref := b.references[i]
		if b.known[ref.Name] {
			continue
		}
		found, err := s.byVersion(context.Background(), ref.Subject, ref.Version)
		if err == nil {
			b.context = contextOf(ref.Subject)
			err = b.add(ref.Name, found.Schema)
		}
		if err != nil {
			return nil, fmt.Errorf("its reference %q, version %d of %q: %w", ref.Name, ref.Version, ref.Subject, err)
		}
	}

	b.addBuiltin()
	// An FS that is empty keeps the load away from the machine's own files.
	loader := &schema.Loader{Sources: b.sources, Descriptors: b.descriptors, FS: embed.FS{}, Lenient: true, FetchSymbol: s.fetchSymbol}
	if _, isSource := b.sources[name]; isSource {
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

// A bundle is the files of one schema.
type bundle struct {
	sources     map[string]string
	descriptors *descriptorpb.FileDescriptorSet
	known       map[string]bool
	imported    []string                       // by any of the files
	written     map[protoreflect.FullName]bool // see stored
	references  []sr.SchemaReference
	context     string // of the file being added, if that is not the client's own
	size        int
}

func newBundle() *bundle {
	return &bundle{
		sources: map[string]string{}, descriptors: new(descriptorpb.FileDescriptorSet),
		known: map[string]bool{}, written: map[protoreflect.FullName]bool{},
	}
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
		b.addDescriptor(name, descriptor)
	} else {
		b.addSource(name, file.Schema)
	}
	return nil
}

func (b *bundle) addDescriptor(name string, file *descriptorpb.FileDescriptorProto) {
	file.Name, b.descriptors.File = &name, append(b.descriptors.File, file)
	b.imported = append(b.imported, file.Dependency...)
	for message := range declare.Messages(file) { // the registry's text for a descriptor spells every entry out
		b.written[message] = true
	}
}

const metaProto = "confluent/meta.proto"

// metaOption matches the name of one of the options in metaProto.
var metaOption = regexp.MustCompile(`\(\.?(confluent\.(?:file|message|field|enum|enum_value)_meta)\)`)

// addSource adds a text. The registry knows its own options by their spelling alone, so they
// need no import, and a package such as io.confluent does not hide them.
func (b *bundle) addSource(name, text string) {
	outline := protofile.Skim([]byte(text)).Outline
	for _, message := range outline.Messages {
		b.written[protoreflect.FullName(message)] = true
	}
	importsMeta := false
	for _, imp := range outline.Imports {
		b.imported = append(b.imported, imp.Name)
		importsMeta = importsMeta || strings.HasSuffix(imp.Name, metaProto)
	}
	if metaOption.MatchString(protofile.WithoutComments(text)) {
		text = metaOption.ReplaceAllString(text, "(.$1)")
		if !importsMeta && outline.Package != "confluent" {
			text += fmt.Sprintf("\nimport %q;\n", metaProto) // at the end, so that errors keep their lines
			b.imported = append(b.imported, metaProto)
		}
	}
	b.sources[name] = text
}

//go:embed builtin
var builtin embed.FS

// addBuiltin adds the imported files of confluent/, which a registry supplies without a reference.
func (b *bundle) addBuiltin() {
	for _, name := range b.imported {
		// The Python client has another name for the folder.
		text, err := builtin.ReadFile("builtin/" + strings.Replace(name, "confluent/types/", "confluent/type/", 1))
		if err == nil && !b.known[name] {
			b.sources[name] = string(text)
		}
	}
}

// fetchSymbol returns the latest schema of the subject with a type's name.
func (s *server) fetchSymbol(name protoreflect.FullName) ([]protoreflect.FileDescriptor, error) {
	if name.Parent() == "google.type" {
		return nil, nil // the loader supplies those
	}
	found, err := s.byVersion(context.Background(), string(name), latest)
	if answer, ok := errors.AsType[*sr.ResponseError](err); ok && answer.ErrorCode/100 == http.StatusNotFound { // a proxy's 404 has no such code
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	set, err := s.compile(newBundle(), string(name)+".proto", found.Schema)
	if errors.Is(err, errOtherFormat) {
		err = &schema.Error{File: string(name), Err: err} // which is not asked for again
	}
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
