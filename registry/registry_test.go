package registry_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func source(text string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(`syntax = "proto3"; ` + text)}
}

func typeOf(t testing.TB, reg *registry.Registry, name string) *dynamic.Type {
	t.Helper()
	typ, err := reg.Type(name)
	check(t, err)
	return typ
}

func TestType(t *testing.T) {
	reg, err := registry.New(t.Context(), &schema.Loader{Paths: []string{"."}, Lenient: true, FS: fstest.MapFS{
		"onnx.proto":    source("package onnx; message Model {} message Graph {}"),
		"onnx-ml.proto": source("package onnx; message Model { int32 ml = 1; } message Map {}"),
		"yard.proto":    source("package yard; message Crate { message Lid {} } message Graph {}"),
		"broken.proto":  source("package yard; message Shelf { Slot slot = 1; } message Bin {}"),
		"legacy.proto":  source("package legacy.yard; message Shelf {} message Keg {}"),
		"rival.proto":   source("package yard; message Bin {}"),
	}})
	check(t, err)

	for name, want := range map[string]string{
		"yard.Crate": "yard.Crate", "Crate": "yard.Crate", "Lid": "yard.Crate.Lid", "onnx.Graph": "onnx.Graph", "Map": "onnx.Map",
		"legacy.yard.Shelf": "legacy.yard.Shelf", "Keg": "legacy.yard.Keg", "google.protobuf.Duration": "google.protobuf.Duration",
	} {
		if got := typeOf(t, reg, name).Descriptor().FullName(); string(got) != want {
			t.Errorf("Type(%q) = %s, want %s", name, got, want)
		}
	}
	for name, want := range map[string]struct {
		is    error
		parts []string
	}{
		"Crat":       {dynamic.ErrName, []string{"Crate"}},
		"Graph":      {dynamic.ErrAmbiguous, []string{"onnx.Graph", "yard.Graph"}},
		"onnx.Model": {dynamic.ErrAmbiguous, []string{"onnx.proto", "onnx-ml.proto"}},
		"Shelf":      {reg.Schema().Warnings()[0].Err, []string{"did not load", "broken.proto:1:", "Slot"}},
		"yard.Shelf": {reg.Schema().Warnings()[0].Err, []string{"broken.proto:1:"}},
		"yard.Bin":   {reg.Schema().Warnings()[0].Err, []string{"broken.proto:1:"}},
		"yard.Keg":   {dynamic.ErrName, []string{`in full, such as "legacy.yard.Keg"`}},
	} {
		_, err := reg.Type(name)
		if !errors.Is(err, want.is) {
			t.Fatalf("Type(%q) gave %v, want %v", name, err, want.is)
		}
		for _, part := range want.parts {
			if !strings.Contains(err.Error(), part) {
				t.Errorf("Type(%q): the error lacks %q: %v", name, part, err)
			}
		}
	}
}

func TestMessageSetItemsAreKept(t *testing.T) {
	reg, err := registry.New(t.Context(), &schema.Loader{Paths: []string{"."}, FS: fstest.MapFS{"a.proto": {Data: []byte(`
		message Bag { option message_set_wire_format = true; extensions 4 to max; }
		message Item { extend Bag { optional Item item = 5; } }`)}}})
	check(t, err)
	const item = "\x0b\x10\x05\x1a\x00\x0c" // as protoc encodes "[Item.item] {}"
	bag, err := typeOf(t, reg, "Bag").Decode(dynamic.Binary, []byte(item))
	check(t, err)
	if data, err := bag.Encode(dynamic.Binary); string(data) != item || string(bag.UnknownFields()) != item {
		t.Errorf("encoded %x, unknown %x, error %v", data, bag.UnknownFields(), err)
	}
}

func TestMisuse(t *testing.T) {
	nothing := func(context.Context) (*schema.Set, error) { return nil, nil }
	for i, source := range []registry.Source{nil, registry.SourceFunc(nil), (*schema.Loader)(nil), registry.SourceFunc(nothing)} {
		if _, err := registry.New(t.Context(), source); err == nil {
			t.Errorf("source %d gave no error", i)
		}
	}
	for _, reg := range []*registry.Registry{nil, {}} {
		_, typeErr := reg.Type("A")
		_, reloadErr := reg.Reload(t.Context())
		if typeErr == nil || reloadErr == nil || reg.Watch(t.Context(), 1, nil) == nil || reg.Schema() != nil || reg.Resolver() != nil {
			t.Errorf("%v passes for a registry", reg)
		}
	}
}

func TestCorpusFromEntryFiles(t *testing.T) {
	loaded := map[string]*registry.Registry{}
	for _, file := range testenv.Manifest(t) {
		key := strings.Join(file.Entries, "\n")
		if loaded[key] == nil {
			reg, err := registry.Load(t.Context(), file.Entries...)
			check(t, err)
			loaded[key] = reg
		}
		typ := typeOf(t, loaded[key], file.Type)
		if file.Framing != "single" || file.Compression != "none" || file.Format != "binary" {
			continue // the command's tests read these
		}
		data, err := os.ReadFile(file.Path)
		check(t, err)
		if _, err := typ.Decode(dynamic.Binary, data); err != nil {
			t.Errorf("%s: %v", file.Name, err)
		}
	}
}
