package inplace_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/gofeaturespb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/apipb"
	"google.golang.org/protobuf/types/known/sourcecontextpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/typepb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
	"github.com/dynpb/dynpb/internal/test/proof/inline"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantProto(t *testing.T, got, want proto.Message) {
	t.Helper()
	if !proto.Equal(got, want) {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
}

func methods(names ...string) (all []*apipb.Method) {
	for _, name := range names {
		all = append(all, &apipb.Method{Name: name})
	}
	return all
}

func TestEditKeepsWhatItDoesNotReplace(t *testing.T) {
	old, kept := &sourcecontextpb.SourceContext{FileName: "old"}, methods("a", "b", "c")
	api := &apipb.Api{Methods: append([]*apipb.Method{}, kept...), SourceContext: old}
	b := dynamic.Edit(api).
		ClearField(`methods[name == "b"]`).
		SetField("methods[*].request_streaming", true).
		InsertRepeatedField("methods", 0, map[string]any{"name": "first"}).
		MergeFrom(&apipb.Api{Version: "v2", SourceContext: &sourcecontextpb.SourceContext{FileName: "merged"}})
	if b.Err() != nil || api.Methods[1] != kept[0] || api.Methods[2] != kept[2] || api.SourceContext != old {
		t.Errorf("the error is %v, and the messages have been copied: %v", b.Err(), api)
	}
	b.SetField("source_context", map[string]any{"file_name": "new"})
	wantProto(t, old, &sourcecontextpb.SourceContext{FileName: "merged"})
	wantProto(t, api, &apipb.Api{
		Version: "v2", SourceContext: &sourcecontextpb.SourceContext{FileName: "new"},
		Methods: []*apipb.Method{{Name: "first"}, {Name: "a", RequestStreaming: true}, {Name: "c", RequestStreaming: true}},
	})
}

func TestEditThatFailsChangesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		write func(*dynamic.Builder)
		want  error
	}{
		"a value that does not fit":   {func(b *dynamic.Builder) { b.SetField("source_context.file_name", 1) }, dynamic.ErrValue},
		"a missing element":           {func(b *dynamic.Builder) { b.SetField("methods[2].name", "x") }, dynamic.ErrNotFound},
		"a missing field":             {func(b *dynamic.Builder) { b.ClearField("title") }, dynamic.ErrName},
		"the second of two values":    {func(b *dynamic.Builder) { b.AddRepeatedField("methods", new(apipb.Method), 1) }, dynamic.ErrValue},
		"the second of two fields":    {func(b *dynamic.Builder) { b.SetFields(map[string]any{"name": "n", "version": 2}) }, dynamic.ErrValue},
		"unknown fields further down": {func(b *dynamic.Builder) { b.ClearField("..name") }, dynamic.ErrUnknownField},
		"a write inside Update": {func(b *dynamic.Builder) {
			b.Update("methods[*].name", func(dynamic.Match) (any, error) { b.SetField("name", "n"); return "x", nil })
		}, dynamic.ErrValue},
	} {
		api := &apipb.Api{Methods: methods("a", "b")}
		api.Methods[1].ProtoReflect().SetUnknown(fixture.Unhex("f801 01"))
		before, b := proto.Clone(api), dynamic.Edit(api)
		if c.write(b); !errors.Is(b.Err(), c.want) {
			t.Errorf("%s gives %v, want %v", name, b.Err(), c.want)
		}
		wantProto(t, api, before)
	}
}

func TestEditFindsLinkedTypes(t *testing.T) {
	option := &typepb.Option{Value: must(anypb.New(&apipb.Method{Name: "secret", RequestTypeUrl: "kept"}))}
	if err := dynamic.Edit(option).ClearField("value..name").SetField("value.as(Method).response_streaming", true).Err(); err != nil {
		t.Fatal(err)
	}
	wantProto(t, must(option.Value.UnmarshalNew()), &apipb.Method{RequestTypeUrl: "kept", ResponseStreaming: true})

	// One set has the extension, and the other was read by a program that lacked it.
	set, unknown := new(descriptorpb.FeatureSet), new(descriptorpb.FeatureSet)
	proto.SetExtension(set, gofeaturespb.E_Go, &gofeaturespb.GoFeatures{LegacyUnmarshalJsonEnum: new(true)})
	unknown.ProtoReflect().SetUnknown(must(proto.Marshal(set)))
	for _, features := range []*descriptorpb.FeatureSet{set, unknown} {
		if err := dynamic.Edit(features).SetField("(pb.go).api_level", "API_OPAQUE").Err(); err != nil {
			t.Fatal(err)
		}
		want := &gofeaturespb.GoFeatures{LegacyUnmarshalJsonEnum: new(true), ApiLevel: gofeaturespb.GoFeatures_API_OPAQUE.Enum()}
		wantProto(t, proto.GetExtension(features, gofeaturespb.E_Go).(*gofeaturespb.GoFeatures), want)
	}
}

func TestEditOfMapsAndNilElements(t *testing.T) {
	object := &structpb.Struct{Fields: map[string]*structpb.Value{"nil": nil, "gone": structpb.NewBoolValue(true)}}
	dynamic.Edit(object).SetField(`fields["nil"].number_value`, 1).ClearField(dynamic.At("fields", "gone")).SetField(`fields["new"]`, []any{"x"})
	wantProto(t, object, must(structpb.NewStruct(map[string]any{"nil": 1, "new": []any{"x"}})))

	api := &apipb.Api{Methods: []*apipb.Method{nil, nil}}
	dynamic.Edit(api).SetField("methods[0].name", "a").SetField("methods[1:].name", "b")
	wantProto(t, api, &apipb.Api{Methods: methods("a", "b")})
}

func TestEditsChildrenAndMatchesFollowTheirElements(t *testing.T) {
	api := &apipb.Api{Methods: methods("a", "b", "c", "d")}
	b := dynamic.Edit(api)
	second, last := b.FieldBuilder("methods[1]"), b.FieldBuilder("methods[-1]")
	for match := range b.Select(`methods[name < "c"]`) {
		b.ClearField(match)
	}
	last.SetField("name", "last")
	wantProto(t, api, &apipb.Api{Methods: methods("c", "last")})
	if _, err := last.GetField("options[0]"); err == nil || !strings.Contains(err.Error(), "methods[1].options") {
		t.Errorf("an error of the child is %v", err)
	}
	if second.SetField("name", "x"); !errors.Is(b.Err(), dynamic.ErrDetached) {
		t.Errorf("a write to a removed element gives %v", b.Err())
	}
}

func TestEditRedactsDynamicpb(t *testing.T) {
	m := fixture.Reference(fixture.AccountType(), `name: "n" password: "p" keys { label: "l" token: "t" } detail { [type.googleapis.com/acme.Key] { token: "t" uses: 1 } }`)
	if logged := must(dynamic.Of(m)).String(); strings.Contains(logged, `"p"`) || strings.Contains(logged, `"t"`) || !strings.Contains(logged, `"l"`) {
		t.Errorf("the copy prints as %s", logged)
	}
	if err := dynamic.Edit(m).ClearField("..option(debug_redact)").Err(); err != nil {
		t.Fatal(err)
	}
	wantProto(t, m, fixture.Reference(fixture.AccountType(), `name: "n" keys { label: "l" } detail { [type.googleapis.com/acme.Key] { uses: 1 } }`))
}

func TestEditClearsAtEveryDepth(t *testing.T) {
	held := must(structpb.NewStruct(map[string]any{"secret": 1}))
	m := must(structpb.NewStruct(map[string]any{"kept": []any{map[string]any{"secret": "s", "other": true}}}))
	m.Fields["secret"] = structpb.NewStructValue(held)
	if err := dynamic.Edit(m).ClearField("..secret").Err(); err != nil {
		t.Fatal(err)
	}
	wantProto(t, m, must(structpb.NewStruct(map[string]any{"kept": []any{map[string]any{"other": true}}})))
	if len(held.Fields) != 1 {
		t.Error("a message that was removed as a whole has been changed inside")
	}

	api := &apipb.Api{Name: "a", Methods: []*apipb.Method{{Name: "m"}}}
	api.Methods[0].ProtoReflect().SetUnknown([]byte{0x78, 1})
	if err := dynamic.Edit(api).ClearField("..name").Err(); !errors.Is(err, dynamic.ErrUnknownField) || api.Name != "a" {
		t.Errorf("beside an unknown field, the error is %v and the name %q", err, api.Name)
	}
}

func TestEditAndOfRefuseWhatIsNoMessage(t *testing.T) {
	cycle := new(descriptorpb.DescriptorProto)
	cycle.NestedType = append(cycle.NestedType, cycle)
	for name, m := range map[string]proto.Message{
		"nil": nil, "a nil dynamicpb": (*dynamicpb.Message)(nil), "a zero dynamicpb": new(dynamicpb.Message),
		"a nil wrapper": (*struct{ *apipb.Api })(nil), "a wrapper of nil": struct{ proto.Message }{},
		"a cycle": cycle, "invalid UTF-8": &apipb.Api{Name: "\xff"},
	} {
		if _, err := dynamic.Of(m); err == nil || dynamic.Edit(m).SetField("..name", "x").Err() == nil {
			t.Errorf("%s is taken as a message", name)
		}
	}
	if err := dynamic.Edit(cycle).ClearField("..name").Err(); !errors.Is(err, dynamic.ErrLimit) {
		t.Errorf("to clear through a cycle gives %v", err)
	}
	if err := dynamic.Edit((*apipb.Api)(nil)).Err(); !errors.Is(err, dynamic.ErrValue) {
		t.Errorf("a nil pointer gives %v", err)
	}
	if err := fixture.AccountType().Edit(new(apipb.Api)).Err(); !errors.Is(err, dynamic.ErrValue) {
		t.Errorf("a message of another type gives %v", err)
	}
}

// A string that is not UTF-8 cannot be encoded, so each call here would fail if it copied the first method.
func TestEditCopiesOnlyWhatItNeeds(t *testing.T) {
	api := &apipb.Api{Name: "old", Methods: methods("\xff", "b")}
	b := dynamic.Edit(api).
		MergeFrom(&apipb.Api{Methods: methods("c")}).
		MergeFrom(dynamic.Document(dynamic.JSON, []byte(`{"name": "", "methods": [{"name": "d"}]}`))).
		MergeBytes([]byte("\x12\x03\x0a\x01e")).
		SetFields(map[string]any{"syntax": "SYNTAX_PROTO3"}).
		ApplyMask(&apipb.Api{Version: "v2"}, []string{"version"})
	if err := b.Err(); err != nil {
		t.Fatal(err)
	}
	wantProto(t, api, &apipb.Api{Version: "v2", Syntax: typepb.Syntax_SYNTAX_PROTO3, Methods: methods("\xff", "b", "c", "d", "e")})
	if must(b.Len("methods")) != 5 || !must(b.HasField("methods")) || !must(b.HasField("methods[0]")) || must(b.HasField("mixins")) {
		t.Error("Len or HasField is wrong")
	}
	if b.SetField("methods[-1].name", "last"); api.Methods[4].Name != "last" {
		t.Errorf("the last method is %v, and the error %v", api.Methods[4], b.Err())
	}
	second := must(dynamic.Get[*dynamic.Message](b, "methods[-4]"))
	api.Methods[1].Name = "changed"
	if name := must(dynamic.Get[string](second, "name")); name != "b" {
		t.Errorf("the copy has the name %q", name)
	}
	if _, err := b.Build(); err == nil {
		t.Error("the whole message has been encoded")
	}
}

// As above, each call would fail if it copied the first option, or the entry "bad".
func TestEditCopiesOnlyTheEndOfAPath(t *testing.T) {
	const inPayload = "methods[-1].options[1].value.as(google.protobuf.SourceContext).file_name"
	payload := must(anypb.New(&sourcecontextpb.SourceContext{FileName: "old"}))
	options := []*typepb.Option{{Name: "\xff"}, {Name: "kept", Value: payload}}
	api := &apipb.Api{Methods: []*apipb.Method{{Name: "\xff"}, {Options: options}}}
	b := dynamic.Edit(api).SetField(inPayload, "new").Update(inPayload, func(m dynamic.Match) (any, error) {
		return m.Path(), nil
	})
	want := strings.Replace(inPayload, "-1", "1", 1)
	if got, err := dynamic.Get[string](b, inPayload); got != want {
		t.Errorf("the payload has %q, %v", got, err)
	}
	wantProto(t, must(api.Methods[1].Options[1].Value.UnmarshalNew()), &sourcecontextpb.SourceContext{FileName: want})

	b.SetField("methods[1].options[1].value.as(google.protobuf.Mixin).name", "x")
	if e, _ := errors.AsType[*dynamic.Error](b.Err()); e == nil || e.Path != "methods[1].options[1].value" || !errors.Is(e, dynamic.ErrNotFound) {
		t.Errorf("a payload of another type gives %v", b.Err())
	}

	counts := &structpb.Struct{Fields: map[string]*structpb.Value{"bad": structpb.NewStringValue("\xff")}}
	for range 2 {
		err := dynamic.Edit(counts).Update(`fields["n"]`, func(m dynamic.Match) (any, error) {
			n, err := dynamic.Get[float64](m.Value, "number_value")
			return n + 1, err
		}).Err()
		if err != nil {
			t.Fatal(err)
		}
	}
	if got := counts.Fields["n"].GetNumberValue(); got != 2 || len(counts.Fields) != 2 {
		t.Errorf("the counter is %v, among %d entries", got, len(counts.Fields))
	}
}

func TestEditOfPayloadsAndUndeclaredFieldsAgreesWithABuilder(t *testing.T) {
	const as = ".value.as(google.protobuf.Mixin)"
	start := &typepb.Type{Options: []*typepb.Option{{Name: "a"}, {Value: must(anypb.New(&apipb.Mixin{Name: "b", Root: "c"}))}}}
	start.Options = append(start.Options, &typepb.Option{Value: must(anypb.New(&typepb.Type{Name: "e"}))})
	start.Options[1].ProtoReflect().SetUnknown([]byte("\x4a\x01d"))
	remove := func(dynamic.Match) (any, error) { return dynamic.Remove, nil }
	for _, path := range []string{
		"options[1]" + as, "options[1]" + as + ".name", "options[1]" + as + `[name == "b"]`, "options[0]" + as + ".name",
		"options[3]" + as + ".name", "options[1].9.as(string)", "options[0].9.as(string)", "source_context.9.as(string)",
		"options[2].value.as(google.protobuf.Type).source_context.file_name",
	} {
		for name, call := range map[string]func(*dynamic.Builder) string{
			"GetField":   func(b *dynamic.Builder) string { return fmt.Sprint(b.GetField(path)) },
			"ClearField": func(b *dynamic.Builder) string { return fmt.Sprint(b.ClearField(path).Build()) },
			"SetField":   func(b *dynamic.Builder) string { return fmt.Sprint(b.SetField(path, "x").Build()) },
			"Update":     func(b *dynamic.Builder) string { return fmt.Sprint(b.Update(path, remove).Build()) },
		} {
			if got, want := call(dynamic.Edit(proto.Clone(start))), call(must(dynamic.Of(start)).ToBuilder()); got != want {
				t.Errorf("%s of %s: got %s, want %s", name, path, got, want)
			}
		}
	}
}

func TestEditWritesASharedMessageOnce(t *testing.T) {
	shared := &descriptorpb.DescriptorProto{ReservedName: []string{"a", "b", "c"}}
	file := &descriptorpb.FileDescriptorProto{MessageType: []*descriptorpb.DescriptorProto{shared, shared}}
	b := dynamic.Edit(file).ClearField(`message_type[*].reserved_name[@ == "a"]`).AddRepeatedField("message_type[*].reserved_name", "d")
	if want := []string{"b", "c", "d"}; b.Err() != nil || !slices.Equal(shared.GetReservedName(), want) {
		t.Errorf("got %q and %v, want %q", shared.GetReservedName(), b.Err(), want)
	}
}

func TestApplyMaskUnderEditCreatesAnEmptyMessage(t *testing.T) {
	source := &descriptorpb.FileDescriptorProto{Options: &descriptorpb.FileOptions{}}
	for _, mask := range [][]string{nil, {"options.go_package"}} {
		file := new(descriptorpb.FileDescriptorProto)
		if err := dynamic.Edit(file).ApplyMask(source, mask).Err(); err != nil || !proto.Equal(file, source) {
			t.Errorf("%q: got %v and %v, want %v", mask, file, err, source)
		}
	}
}

func TestEditMergesOverAnExtensionThatIsStillUnknown(t *testing.T) {
	typ := inline.Type(t, `syntax = "proto2"; message M { extensions 1, 2; } extend M { optional string one = 1; repeated string many = 2; }`)
	m := typ.Default().Proto()
	m.ProtoReflect().SetUnknown([]byte("\x0a\x03old\x12\x01a"))
	if got := must(typ.Edit(m).MergeBytes([]byte("\x0a\x03new\x12\x01b")).Build()); !got.Equal(inline.Text(t, typ, `[one]: "new" [many]: ["a", "b"]`)) {
		t.Errorf("got %s", got)
	}
}

func TestEditClearsMalformedUnknownFields(t *testing.T) {
	m := new(typepb.Type)
	m.ProtoReflect().SetUnknown([]byte("\x92\x03\x09\x01"))
	if err := dynamic.Edit(m).SetUnknownFields(nil).Err(); err != nil || len(m.ProtoReflect().GetUnknown()) > 0 {
		t.Errorf("it has %x after %v", m.ProtoReflect().GetUnknown(), err)
	}
}
