package jsonschema_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/fixture"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
	"github.com/dynpb/dynpb/internal/test/yard"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parsed(text []byte) any { return must(jsonschema.UnmarshalJSON(bytes.NewReader(text))) }

// validator compiles the schema of a type, which also checks it against that of 2020-12.
func validator(t *testing.T, typ *dynamic.Type, options ...dynamic.Option) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("mem:///schema.json", parsed(must(inspect.JSONSchema(typ, options...)))); err != nil {
		t.Fatal(err)
	}
	return must(compiler.Compile("mem:///schema.json"))
}

func TestJSONSchemaAcceptsWhatIsWritten(t *testing.T) {
	t.Parallel()
	written := 0
	for _, style := range [][]dynamic.Option{
		nil, {dynamic.ProtoNames(), dynamic.EnumNumbers(), dynamic.Int64Numbers()}, {dynamic.EmitDefaults(), dynamic.EmitNulls()},
	} {
		for typ := range yard.Everything().Resolver().Types() {
			if strings.HasSuffix(typ.Descriptor().ParentFile().Path(), "descriptor.proto") {
				continue
			}
			schema := validator(t, typ, style...)
			for seed := range 40 {
				m, err := typ.Decode(dynamic.Binary, sample.Seeded(seed).Message(typ.Descriptor(), 3).Encode(), dynamic.DiscardUnknown())
				if err != nil {
					continue // it lacks required fields
				}
				text, err := m.Encode(dynamic.JSON, style...)
				if err != nil {
					continue // it has a value that JSON cannot hold
				}
				written++
				if err := schema.Validate(parsed(text)); err != nil {
					t.Fatalf("%v: %s: %v", typ, text, err)
				}
			}
		}
	}
	if written < 1000 {
		t.Errorf("only %d messages were judged", written)
	}
}

func TestJSONSchemaOnTheCorpus(t *testing.T) {
	t.Parallel()
	for _, typ := range yard.CorpusTypes(t) {
		schema := validator(t, typ)
		good := parsed(must(must(inspect.Example(typ)).Encode(dynamic.JSON)))
		if err := errors.Join(schema.Validate(good), schema.Validate(parsed(must(must(inspect.RandomExample(typ, 1, 0)).Encode(dynamic.JSON))))); err != nil {
			t.Fatalf("%v: %v", typ, err)
		}
		object, ok := good.(map[string]any)
		if !ok || typ.Descriptor().FullName().Parent() == "google.protobuf" {
			continue
		}
		for name, value := range mistakes(typ, object) {
			bad := maps.Clone(object)
			bad[name] = value
			if schema.Validate(bad) == nil {
				t.Errorf("%v accepts %s: %v", typ, name, value)
			}
		}
	}
}

// mistakes returns members that each spoil the JSON of a type's example: a misspelt name, a wrong
// type for each field that it has, and each other member of its oneofs with a valid value.
func mistakes(typ *dynamic.Type, good map[string]any) map[string]any {
	bad := map[string]any{"noSuchField": true}
	fields := typ.Descriptor().Fields()
	for i := range fields.Len() {
		f := fields.Get(i)
		value, isSet := good[f.JSONName()]
		_, isBool := value.(bool)
		switch {
		case f.Message() != nil && f.Message().FullName() == "google.protobuf.Value":
		case isBool:
			bad[f.JSONName()] = "true"
		case isSet:
			bad[f.JSONName()] = true
		case f.ContainingOneof() == nil:
		case f.Message() != nil:
			bad[f.JSONName()] = must(must(inspect.Example(must(typ.Resolver().TypeOf(f.Message())))).EncodeValue())
		case f.Kind() == protoreflect.StringKind:
			bad[f.JSONName()] = "a"
		}
	}
	return bad
}

func TestJSONSchemaJudges(t *testing.T) {
	typ := must(fixture.Compile(`syntax = "proto2"; import "google/protobuf/duration.proto"; import "google/protobuf/any.proto";
		// A crate.
		message Crate {
			// Printed on the lid.
			required string label = 1;
			oneof size { int32 litres = 2; uint64 grams = 3; }
			map<int32, Crate> inside = 4; optional Wood wood = 5; optional google.protobuf.Duration age = 6; optional google.protobuf.Any note = 7;
		}
		enum Wood { OAK = 1; // Heavy.
		}`).Type("Crate"))
	plain, nullable := validator(t, typ), validator(t, typ, dynamic.EmitNulls())
	for members, want := range map[string]bool{
		`"litres": 1`: true, `"grams": "1"`: true, `"litres": 1, "grams": 1`: false, `"litres": 2147483648`: false, `"grams": "-1"`: false,
		`"inside": {"1": {"label": ""}}`: true, `"inside": {"1": {}}`: false, `"inside": {"x": {"label": ""}}`: false,
		`"inside": {"1": {"label": "", "litre": 1}}`: false, `"wood": "OAK"`: true, `"wood": "ASH"`: false,
		`"age": "1.5s"`: true, `"age": "1m"`: false, `"note": {}`: true, `"note": {"a": 1}`: false,
	} {
		for _, schema := range []*jsonschema.Schema{plain, nullable} {
			if err := schema.Validate(parsed([]byte(`{"label": "a", ` + members + `}`))); (err == nil) != want {
				t.Errorf("%s gives %v", members, err)
			}
		}
	}
	type described struct{ Description string }
	var top struct {
		described
		Properties map[string]described
		Defs       map[string]described `json:"$defs"`
	}
	if err := json.Unmarshal(must(inspect.JSONSchema(typ)), &top); err != nil {
		t.Fatal(err)
	}
	if top.Description != "A crate." || top.Properties["label"].Description != "Printed on the lid." || top.Defs["Wood"].Description != "OAK: Heavy." {
		t.Errorf("got %+v", top)
	}
}
