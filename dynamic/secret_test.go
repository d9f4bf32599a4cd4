package dynamic_test

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

func redactedJSON(typ *dynamic.Type, document string) string {
	return string(must(must(typ.Decode(dynamic.JSON, []byte(document))).Encode(dynamic.JSON, dynamic.Redact())))
}

func TestOptionDebugRedactMatchesEverySecret(t *testing.T) {
	got := must(account(`name: "ann" password: "p" note: "n"`).ToBuilder().ClearField("..option(debug_redact)").Build())
	if !got.Equal(account(`name: "ann"`)) {
		t.Errorf("got %s", must(got.Encode(dynamic.JSON)))
	}
}

func TestATeamAddsItsOwnOption(t *testing.T) {
	const document, want = `{"name":"ann","email":"e","note":"n"}`, `{"name":"[REDACTED]","email":"e","note":"[REDACTED]"}`
	loader := &schema.Loader{Paths: []string{"testdata/account.proto"}}
	reg := must(registry.New(context.Background(), loader, registry.Secrets("acme.pii")))
	for _, types := range []*dynamic.Resolver{must(accountTypes().WithSecrets("pii")), reg.Resolver()} {
		typ := must(types.Type("acme.Account"))
		if got := redactedJSON(typ, document); got != want {
			t.Errorf("got %s", got)
		}
		if n, err := must(typ.Decode(dynamic.JSON, []byte(document))).Count("..option(debug_redact)"); n != 2 {
			t.Errorf("%d fields are secret, %v", n, err)
		}
	}
	if got := redactedJSON(accountType(), `{"name":"ann"}`); got != `{"name":"ann"}` {
		t.Errorf("the first load gives %s", got)
	}
	if _, err := registry.New(context.Background(), loader, registry.Secrets("acme.pi")); !errors.Is(err, dynamic.ErrName) {
		t.Errorf("a misspelt option gives %v", err)
	}
}

func TestCanHoldSecret(t *testing.T) {
	for name, want := range map[string]bool{"acme.Account": true, "acme.Key": true, "google.protobuf.Any": true, "acme.Vault": false} {
		if got := must(accountTypes().Type(name)).CanHoldSecret(); got != want {
			t.Errorf("%s gives %v", name, got)
		}
	}
}

// reparsed returns a set as a program without its generated code reads it: with the
// custom options as unknown fields.
func reparsed(set *schema.Set) *descriptorpb.FileDescriptorSet {
	files := new(descriptorpb.FileDescriptorSet)
	if err := proto.Unmarshal(must(proto.Marshal(set.Descriptors())), files); err != nil {
		panic(err)
	}
	return files
}

func TestSecretsOfDescriptorsFromProtodesc(t *testing.T) {
	files := must(protodesc.NewFiles(reparsed(must(schema.Load(context.Background(), "testdata/account.proto")))))
	typ := must(dynamic.NewResolver(must(files.FindFileByPath("account.proto"))).Type("acme.Account"))
	if got := redactedJSON(typ, `{"name":"ann","note":"n"}`); got != `{"name":"ann","note":"[REDACTED]"}` {
		t.Errorf("got %s", got)
	}
}

const optionsProto = `syntax = "proto3"; package acme; import "google/protobuf/descriptor.proto";
	enum Level { NONE = 0; SECRET = 1 [debug_redact = true]; }
	extend google.protobuf.FieldOptions { bool pii = 50000; Level level = 50001; bool hot = 50002; }`

func TestOptionsThatAreLostWithAnImport(t *testing.T) {
	sources := fstest.MapFS{
		"opts.proto": {Data: []byte(optionsProto)},
		"card.proto": {Data: []byte(`syntax = "proto3"; import "moved/options.proto"; message Card {
			string number = 1 [(acme.level) = SECRET];
			string holder = 2 [(acme.pii) = true, (rules) = { pattern: "A: B", max: 0x10 }, (google.api.field_behavior) = REQUIRED]; }`)},
	}
	loader := &schema.Loader{FS: sources, Paths: []string{"."}, Lenient: true}
	types := must(registry.New(context.Background(), loader)).Resolver()
	typ := must(types.Type("Card"))
	const document = `{"number":"4111","holder":"ann"}`
	if got := redactedJSON(typ, document); got != `{"number":"[REDACTED]","holder":"ann"}` {
		t.Errorf("got %s", got)
	}
	if got := redactedJSON(must(must(types.WithSecrets("acme.pii")).Type("Card")), document); strings.Contains(got, "ann") {
		t.Errorf("with the team's option, got %s", got)
	}
	for _, path := range []string{"..option(acme.pii)", "..option(debug_redact)", "..option(level == SECRET)"} {
		if err := typ.NewBuilder().ClearField(path).Err(); !errors.Is(err, dynamic.ErrUnresolved) || !strings.Contains(err.Error(), "moved/options.proto") {
			t.Errorf("%s gives %v", path, err)
		}
	}
	if err := typ.NewBuilder().ClearField("..option(acme.hot)").Err(); err != nil {
		t.Errorf("an option that no field has lost gives %v", err)
	}
}

func TestOptionsOfASetThatLacksAnImport(t *testing.T) {
	sources := fstest.MapFS{
		"opts.proto": {Data: []byte(optionsProto)},
		"card.proto": {Data: []byte(`syntax = "proto3"; import "opts.proto";
			message Card { string number = 1 [(acme.level) = SECRET]; string bank = 2 [(acme.hot) = false]; }`)},
	}
	files := reparsed(must((&schema.Loader{FS: sources, Paths: []string{"card.proto"}}).Load(context.Background())))
	files.File = files.File[len(files.File)-1:]
	typ := must(must(registry.New(context.Background(), &schema.Loader{Descriptors: files, Lenient: true})).Type("Card"))
	if got := redactedJSON(typ, `{"number":"4111","bank":"b"}`); got != `{"number":"[REDACTED]","bank":"b"}` {
		t.Errorf("got %s", got)
	}
}

func TestAFailedBuilderGivesNoContent(t *testing.T) {
	b := account(`name: "hunter" keys { label: "hunter" } main { label: "hunter" }`).ToBuilder()
	child := b.FieldBuilder("main")
	failure := b.ClearField("absent").Err()
	for _, b := range []*dynamic.Builder{b, child, b.Clone(), proto.CloneOf(b)} {
		logJSON, logText := logged(b)
		partial, _ := protojson.MarshalOptions{AllowPartial: true}.Marshal(b)
		copied := dynamicpb.NewMessage(b.Type().Descriptor())
		proto.Merge(copied, b)
		for _, text := range []string{b.String(), logJSON, logText, protojson.Format(b), string(partial), copied.String()} {
			if leaks(text) {
				t.Errorf("got %s", text)
			}
		}
		for desc := range b.Fields() {
			t.Errorf("Fields yields %s", desc.Name())
		}
		if _, err := dynamic.Get[*dynamicpb.Message](b, "."); failure == nil || !errors.Is(err, failure) {
			t.Errorf("Get gives %v, want %v", err, failure)
		}
	}
	if b.Reset(); b.Err() != nil || b.String() != "" {
		t.Errorf("after Reset it is %v", b)
	}
}

func TestPathsHideTheKeysOfASecretMap(t *testing.T) {
	loader := &schema.Loader{Sources: map[string]string{"bank.proto": `syntax = "proto2";
		message Bank { map<string, Safe> safes = 1; }
		message Safe { map<string, Box> boxes = 1 [debug_redact = true]; }
		message Box { required int32 size = 1; optional string label = 2; }`}, Paths: []string{"bank.proto"}}
	bank := must(must(registry.New(context.Background(), loader)).Type("Bank"))
	b := bank.NewBuilder().SetField(`safes["north"].boxes["sesame"].label`, "x")
	const place = `safes["north"].boxes[*]`

	for match := range must(b.BuildPartial()).Select("safes[*].boxes[*].label") {
		if got := match.MaskedPath(); got != place+".label" {
			t.Errorf("the match is at %s", got)
		}
	}
	_, missing := b.Build()
	_, misfit := dynamic.Get[int](b, `safes["north"].boxes["sesame"].label`)
	_, unmatched := b.GetField(`safes["north"].boxes["sesame"][size > 1].label`)
	_, searched := b.GetField(`..boxes["sesame"][size > 1]`)
	_, inside := must(dynamic.Get[*dynamic.Message](b, `safes["north"]`)).GetField(`boxes["sesame"][size > 1]`)
	for _, err := range []error{missing, misfit, unmatched, searched, inside, b.SetField(`safes["north"].boxes["sesame"].size`, "x").Err()} {
		if err == nil || !strings.Contains(err.Error(), "boxes[*]") || strings.Contains(err.Error(), "sesame") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnAnyThatCannotBeOpenedGivesNoSecretAway(t *testing.T) {
	loader := &schema.Loader{Sources: map[string]string{"bank.proto": `syntax = "proto3"; import "google/protobuf/any.proto";
		message Bank { Safe safe = 1 [debug_redact = true]; }
		message Safe { map<string, google.protobuf.Any> boxes = 1; int32 size = 2; }`}, Paths: []string{"bank.proto"}}
	typ := must(must(registry.New(context.Background(), loader)).Type("Bank"))
	bank := must(typ.Decode(dynamic.Text, []byte(`safe { boxes { key: "sesame" value { type_url: "x/sesame.Type" value: "\010\001" } } }`)))

	for _, m := range []*dynamic.Message{bank, must(dynamic.Get[*dynamic.Message](bank, "safe"))} {
		var walked error
		for place := range inspect.Walk(m) {
			walked = cmp.Or(walked, place.Err())
		}
		_, matched := must(m.Type().Filter("..size == 1")).Match(m)
		_, compared := inspect.Diff(m, m.Type().Default(), inspect.Ignore("..size"))
		for _, err := range []error{walked, matched, compared} {
			if !errors.Is(err, dynamic.ErrUnresolved) || !strings.Contains(err.Error(), "boxes[*]") || strings.Contains(err.Error(), "sesame") {
				t.Errorf("in %v: got %v", m.Type(), err)
			}
		}
	}
}
