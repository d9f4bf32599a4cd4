package load

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

// Symbols returns the schema's own messages, enums, services and extensions.
func (s *Schema) Symbols() []schema.Symbol {
	return slices.DeleteFunc(slices.Collect(s.Set.Symbols()), func(symbol schema.Symbol) bool { return symbol.Supplied })
}

// Declarations returns the messages, enums, services and extensions of a file, and the values of
// its enums, whose names lie beside them. It leaves out the entries of maps.
func Declarations(file protoreflect.FileDescriptor) []protoreflect.Descriptor {
	return append(declaredIn(file), list(file.Services())...)
}

func declaredIn(scope interface {
	Messages() protoreflect.MessageDescriptors
	Enums() protoreflect.EnumDescriptors
	Extensions() protoreflect.ExtensionDescriptors
}) (all []protoreflect.Descriptor) {
	for i := range scope.Messages().Len() {
		if message := scope.Messages().Get(i); !message.IsMapEntry() {
			all = append(append(all, message), declaredIn(message)...)
		}
	}
	for i := range scope.Enums().Len() {
		enum := scope.Enums().Get(i)
		all = append(append(all, enum), list(enum.Values())...)
	}
	return append(all, list(scope.Extensions())...)
}

func list[D protoreflect.Descriptor](from interface {
	Len() int
	Get(int) D
}) (all []protoreflect.Descriptor) {
	for i := range from.Len() {
		all = append(all, from.Get(i))
	}
	return all
}

// kindOf returns the Kind of a declaration's schema.Symbol, or "" if it has none.
func kindOf(d protoreflect.Descriptor) schema.SymbolKind {
	switch d.(type) {
	case protoreflect.MessageDescriptor:
		return schema.MessageSymbol
	case protoreflect.EnumDescriptor:
		return schema.EnumSymbol
	case protoreflect.ServiceDescriptor:
		return schema.ServiceSymbol
	case protoreflect.ExtensionDescriptor:
		return schema.ExtensionSymbol
	}
	return ""
}

// declaredWith returns, by name, what is declared in the files that declare or extend a name.
func (s *Schema) declaredWith(name string) (all []protoreflect.Descriptor) {
	files, _ := s.Set.Find(name) // asking for the type gives the error
	for _, file := range files {
		all = append(all, Declarations(file)...)
	}
	slices.SortStableFunc(all, func(a, b protoreflect.Descriptor) int { return cmp.Compare(a.FullName(), b.FullName()) })
	return all
}

// Extensions returns the schema's extensions of a declaration, if it is a message.
func (s *Schema) Extensions(of protoreflect.Descriptor) (extensions []protoreflect.ExtensionDescriptor) {
	if message, ok := of.(protoreflect.MessageDescriptor); !ok || message.ExtensionRanges().Len() == 0 {
		return nil
	}
	for _, d := range s.declaredWith("." + string(of.FullName())) {
		if field, ok := d.(protoreflect.ExtensionDescriptor); ok && field.ContainingMessage() == of {
			extensions = append(extensions, field)
		}
	}
	return extensions
}

// File returns the file with a path, or else the only one whose path ends so.
func (s *Schema) File(path string) (protoreflect.FileDescriptor, error) {
	all := s.Set.Paths()
	fitting := []string{path}
	if !slices.Contains(all, path) {
		fitting = slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !strings.HasSuffix(name, "/"+path) })
	}
	if len(fitting) > 1 {
		return nil, fmt.Errorf("%q is ambiguous. It may mean:\n  %s", path, strings.Join(fitting, "\n  "))
	}
	defer s.warnOf(s.Set)
	if len(fitting) == 1 {
		if file := s.Set.File(fitting[0]); file != nil {
			return file, nil
		}
	}
	return nil, fmt.Errorf("the schema has no file %q that loads%s", path, strs.DidYouMean(path, s.Set.Paths()))
}

// Source returns a file or a declaration as .proto source.
func (s *Schema) Source(d protoreflect.Descriptor) (string, error) {
	file := d.ParentFile()
	if s.Set.File(file.Path()) == file {
		return s.Set.Source(d)
	}
	// It is a well-known type, which resolves though no file imports it.
	builtIn, err := registry.New(context.Background(), &schema.Loader{FS: embed.FS{}, Paths: []string{file.Path()}})
	if err == nil {
		d, err = builtIn.FindDescriptorByName(d.FullName())
	}
	if err != nil {
		return "", err
	}
	return builtIn.Schema().Source(d)
}

// methods returns those that a name such as Service.Method or /pkg.Service/Method can stand for.
func (s *Schema) methods(name string) (found []protoreflect.Descriptor) {
	cut := strings.LastIndexAny(name, "/.")
	if cut <= 0 {
		return nil
	}
	serviceName := strings.TrimPrefix(name[:cut], "/")
	for _, d := range s.declaredWith(serviceName) {
		if service, ok := d.(protoreflect.ServiceDescriptor); ok && strs.IsNameSuffix(serviceName, string(d.FullName())) {
			if method := service.Methods().ByName(protoreflect.Name(name[cut+1:])); method != nil {
				found = append(found, method)
			}
		}
	}
	return found
}

// Declaration returns the message, enum, service, method or extension with a full name,
// or else with that ending. An ending means what it does to -t, if anything.
func (s *Schema) Declaration(name string) (protoreflect.Descriptor, error) {
	var exact, endings []protoreflect.Descriptor
	for _, d := range s.declaredWith(name) {
		switch full := string(d.FullName()); {
		case kindOf(d) == schema.MessageSymbol || kindOf(d) == "":
		case full == strings.TrimPrefix(name, "."):
			exact = append(exact, d)
		case strs.IsNameSuffix(name, full):
			endings = append(endings, d)
		}
	}
	found := exact
	if len(found) == 0 {
		typ, err := s.Type(name)
		if err == nil {
			return typ.Descriptor(), nil
		}
		if !errors.Is(err, dynamic.ErrName) {
			return nil, err
		}
		found = s.preferOwn(endings)
	}
	s.warnOf(s.Set)
	if len(found) == 0 {
		found = s.methods(name)
	}
	switch len(found) {
	case 0:
		var names []string
		for symbol := range s.Set.Symbols() {
			names = append(names, string(symbol.Name))
		}
		return nil, fmt.Errorf("the schema has nothing named %q%s", name, strs.DidYouMean(name, names))
	case 1:
		return found[0], nil
	}
	var list strings.Builder
	for _, d := range found {
		fmt.Fprintf(&list, "\n  %s %s, in %s", cmp.Or(kindOf(d), "method"), d.FullName(), d.ParentFile().Path())
	}
	return nil, fmt.Errorf("%q is ambiguous. It may mean:%s", name, list.String())
}

// preferOwn leaves out what the loader has supplied, unless that is all.
func (s *Schema) preferOwn(all []protoreflect.Descriptor) []protoreflect.Descriptor {
	own := slices.Clone(all)
	for symbol := range s.Set.Symbols() {
		if symbol.Supplied {
			own = slices.DeleteFunc(own, func(d protoreflect.Descriptor) bool { return d.FullName() == symbol.Name })
		}
	}
	if len(own) == 0 {
		return all
	}
	return own
}
