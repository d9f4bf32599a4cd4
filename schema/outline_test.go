package schema_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/load/declare"
	"github.com/dynpb/dynpb/schema"
)

// FuzzSymbols holds the names that a lazy load skims, from a source and from its
// descriptor, to those that the compiler finds in any source that it accepts.
func FuzzSymbols(f *testing.F) {
	archive, err := txtar.ParseFile("testdata/language.txtar")
	check(f, err)
	for _, file := range archive.Files {
		f.Add(string(file.Data))
	}
	for _, source := range []string{
		`message message { message enum {} optional group Service = 1 { enum extend { option = 0; } } oneof group { int32 a = 2; } }`,
		`package a.b; message option { extensions 1 to 9; extend option { optional option message = 1; } } extend .a.b.option { repeated group G = 2 {} }`,
		`message stream {} service service { rpc message(stream stream) returns (.stream) { option deprecated = true; } } package p;`,
		`edition = "2024"; export message M { local enum E { A = 0; } extensions 5; map<int32, M> m = 1; } extend M { M x = 5 [deprecated = true]; };`,
		`import 'google/protobuf/' "any\x2eproto"; message M { optional google.protobuf.Any a = 1; optional string s = 2 [default = "};/*"]; } // message N {}`,
	} {
		f.Add(`syntax = "proto2"; ` + source)
		f.Add(source)
	}

	f.Fuzz(func(t *testing.T, source string) {
		fsys := fstest.MapFS{"a.proto": {Data: []byte(source)}}
		fromSource, err := (&schema.Loader{FS: fsys, Paths: []string{"."}, DiscardComments: true}).Load(t.Context())
		if err != nil {
			return
		}
		for way, set := range map[string]*schema.Set{"source": fromSource, "set": load(t, &schema.Loader{Descriptors: fromSource.Descriptors()})} {
			var skimmed []string
			for symbol := range set.Symbols() {
				skimmed = append(skimmed, fmt.Sprint(symbol.Kind, symbol.Name, symbol.File))
			}
			equal(t, "the symbols from the "+way, sorted(skimmed), sorted(compiledSymbols(set)))
			wantExtendersFound(t, set)
		}
	})
}

// compiledSymbols reads the descriptors as they were compiled. Once linked, they lack the highest extensions of a MessageSet.
func compiledSymbols(set *schema.Set) (symbols []string) {
	for _, file := range set.Descriptors().File {
		add := func(kind schema.SymbolKind, scope protoreflect.FullName, name string) {
			symbols = append(symbols, fmt.Sprint(kind, scope.Append(protoreflect.Name(name)), file.GetName()))
		}
		addInner := func(scope protoreflect.FullName, enums []*descriptorpb.EnumDescriptorProto, extensions []*descriptorpb.FieldDescriptorProto) {
			for _, enum := range enums {
				add(schema.EnumSymbol, scope, enum.GetName())
			}
			for _, extension := range extensions {
				add(schema.ExtensionSymbol, scope, extension.GetName())
			}
		}
		pkg := protoreflect.FullName(file.GetPackage())
		addInner(pkg, file.EnumType, file.Extension)
		for _, service := range file.Service {
			add(schema.ServiceSymbol, pkg, service.GetName())
		}
		for name, message := range declare.Messages(file) {
			if !message.GetOptions().GetMapEntry() {
				add(schema.MessageSymbol, name.Parent(), message.GetName())
			}
			addInner(name, message.EnumType, message.Extension)
		}
	}
	return symbols
}

// wantExtendersFound checks that the name of a message leads to each file that extends it.
func wantExtendersFound(t *testing.T, set *schema.Set) {
	for _, file := range set.Files() {
		for d := range declare.All(file) {
			if field, ok := d.(protoreflect.FieldDescriptor); ok && field.IsExtension() {
				if found := find(t, set, "."+string(field.ContainingMessage().FullName())); !slices.Contains(found, file.Path()) {
					t.Errorf("%s is in %s, but its message leads to %v", field.FullName(), file.Path(), found)
				}
			}
		}
	}
}
