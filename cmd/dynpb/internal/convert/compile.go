package convert

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

// Compile writes the reader's schema as a descriptor set.
func Compile(r *feed.Reader, options output.Options) error {
	loaded, err := r.LoadSchema()
	if err != nil {
		return err
	}
	set, err := descriptorSet(loaded, r.Schema.Type)
	if err != nil {
		return err
	}
	if !r.Schema.Comments {
		for _, file := range set.File {
			file.SourceCodeInfo = nil
		}
	}
	// As a message of the schema itself, the set has names for its custom options.
	typ, err := loaded.Resolver.TypeOf(set.ProtoReflect().Descriptor())
	if err != nil {
		return err
	}
	data, err := proto.MarshalOptions{Deterministic: true, AllowPartial: true}.Marshal(set)
	if err != nil {
		return err
	}
	if r.DiscardUnknown {
		if err := checkFieldOptions(typ, data); err != nil {
			return err
		}
	}
	message, err := typ.Decode(dynamic.Binary, data, r.WithDiscard(r.DecodeOptions(dynamic.Lend()))...)
	if err != nil {
		return err
	}
	err = output.NewWriter(r, options).WriteOne(message, output.JSONStyle{Pretty: !options.AsLines()})
	if errors.Is(err, dynamic.ErrUnknownField) { // whose advice is to discard them
		return cmp.Or(checkFieldOptions(typ, data), err)
	}
	return err
}

// checkFieldOptions fails if a field of the encoded set has an option that is unknown. Such an option may make the
// field secret or immutable, and a set without it would look whole to the next load.
func checkFieldOptions(setType *dynamic.Type, data []byte) error {
	set, err := setType.Decode(dynamic.Binary, data, dynamic.Lend(), dynamic.AllowPartial())
	if err != nil {
		return err
	}
	for place := range inspect.Walk(set) {
		field := place.Value().Message()
		if field == nil || field.Type().Descriptor().FullName() != "google.protobuf.FieldDescriptorProto" {
			continue
		}
		if options, err := dynamic.Get[*dynamic.Message](field, "options"); err != nil || len(options.UnknownFields()) > 0 {
			name, _ := dynamic.Get[string](field, "name")
			return fmt.Errorf("the field %s has an option that the schema cannot read, and the set must not hide that\n"+
				"  Supply the missing import with -I, or write the set as binary, without --discard-unknown", name)
		}
	}
	return nil
}

// descriptorSet returns all of the schema, or what one type needs. Other tools
// refuse a set that defines a name twice, so that is an error.
func descriptorSet(loaded *load.Schema, typeName string) (*descriptorpb.FileDescriptorSet, error) {
	files, set := loaded.Files(), loaded.Set.Descriptors()
	if typeName != "" {
		typ, err := loaded.Type(typeName)
		if err != nil {
			return nil, err
		}
		needed := map[string]bool{typ.Descriptor().ParentFile().Path(): true}
		for i, file := range slices.Backward(set.File) { // importers before their imports
			if !needed[file.GetName()] {
				set.File, files = slices.Delete(set.File, i, i+1), slices.Delete(files, i, i+1)
				continue
			}
			for _, name := range slices.Concat(file.Dependency, file.OptionDependency) {
				needed[name] = true
			}
		}
		if len(files) == 0 {
			return nil, fmt.Errorf("%s is built in, and the schema does not import it", typ.Descriptor().FullName())
		}
	}
	var names protoregistry.Files
	for _, file := range files {
		if err := names.RegisterFile(file); err != nil {
			return nil, rivalError(&names, file, err)
		}
	}
	return set, nil
}

// rivalError names the two files behind a conflict, which the registry's error does not.
func rivalError(names *protoregistry.Files, file protoreflect.FileDescriptor, conflict error) error {
	for _, d := range load.Declarations(file) {
		if rival, err := names.FindDescriptorByName(d.FullName()); err == nil {
			return fmt.Errorf("%s is defined in both %s and %s, and a descriptor set can hold only one\n  Name just one of them with -p",
				d.FullName(), rival.ParentFile().Path(), file.Path())
		}
	}
	return conflict
}
