package registry_test

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

// eachWay runs a test on a registry that compiles everything at once, and on one that waits.
func eachWay(t *testing.T, test func(t *testing.T, reg *registry.Registry, fsys fstest.MapFS, lazy bool)) {
	for way, lazy := range map[string]bool{"eager": false, "lazy": true} {
		fsys := fstest.MapFS{}
		for name, text := range map[string]string{
			"load.proto": `package yard; import "google/protobuf/any.proto";
				message Load { optional google.protobuf.Any cargo = 1; map<int32, int32> rows = 2; extensions 9; } message Slot {}`,
			"row.proto":    `package ext; import "load.proto"; extend yard.Load { optional int32 row = 9; }`,
			"pii.proto":    `package acme; import "google/protobuf/descriptor.proto"; extend google.protobuf.FieldOptions { optional bool pii = 5000; }`,
			"keg.proto":    `package far; import "pii.proto"; message Keg { optional int32 litres = 1; optional int32 owner = 2 [(acme.pii) = true]; }`,
			"rival.proto":  `package yard; message Slot { optional int32 n = 1; } service Twice {}`,
			"shop.proto":   `package shop; import "keg.proto"; message Load {} service Till { rpc Sell(Load) returns (stream far.Keg); } enum Size { SMALL = 0; }`,
			"twice.proto":  `package yard; service Twice {}`,
			"broken.proto": `package far; message Cask { optional Gone g = 1; }`,
			"large.proto":  "// " + strings.Repeat("-", 40<<10),
		} {
			fsys[name] = &fstest.MapFile{Data: []byte(`syntax = "proto2"; ` + text)}
		}
		t.Run(way, func(t *testing.T) {
			reg, err := registry.New(t.Context(), &schema.Loader{FS: fsys, Paths: []string{"."}, Lenient: true, Lazy: lazy})
			if err != nil {
				t.Fatal(err)
			}
			test(t, reg, fsys, lazy)
		})
	}
}

func TestNamesMeanTheSameLazily(t *testing.T) {
	for name, want := range map[string]string{
		"Keg":                 "far.Keg",
		"yard.Load.RowsEntry": "yard.Load.RowsEntry",
		"Duration":            "google.protobuf.Duration",
		"Load":                "It could be shop.Load or yard.Load",
		"yard.Slot":           "several files: load.proto, rival.proto",
		"Kge":                 `Did you mean "far.Keg"`,
		"Cask":                "broken.proto:1:",
	} {
		eachWay(t, func(t *testing.T, reg *registry.Registry, _ fstest.MapFS, _ bool) {
			typ, err := reg.Type(name)
			if err == nil && typ.String() != want || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, %v, want %s", name, typ, err, want)
			}
		})
	}
}

func TestDataReachesFilesThatNothingImports(t *testing.T) {
	eachWay(t, func(t *testing.T, reg *registry.Registry, _ fstest.MapFS, lazy bool) {
		typ, err := reg.Type("yard.Load")
		if err != nil {
			t.Fatal(err)
		}
		toJSON := func(data string) string {
			m, err := typ.Decode(dynamic.Binary, []byte(data))
			if err != nil {
				t.Fatal(err)
			}
			text, err := m.Encode(dynamic.JSON)
			if err != nil {
				return err.Error()
			}
			return string(text)
		}
		const keg = "\x0a\x11\x0a\x09x/far.Keg\x12\x04\x08\x07\x10\x01\x48\x05"
		if got, want := toJSON(keg), `{"cargo":{"@type":"x/far.Keg","litres":7,"owner":1},"[ext.row]":5}`; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if compiledAll := len(reg.Schema().Warnings()) > 0; compiledAll == lazy {
			t.Errorf("the broken file is compiled: %v", compiledAll)
		}
		if got := toJSON("\x0a\x0c\x0a\x0ax/far.Cask"); !strings.Contains(got, "broken.proto:1:") {
			t.Errorf("a payload from a broken file: %s", got)
		}
	})
	for _, path := range []string{"..owner", "..option(acme.pii)"} {
		eachWay(t, func(t *testing.T, reg *registry.Registry, _ fstest.MapFS, _ bool) {
			typ, _ := reg.Type("yard.Load")
			m, _ := typ.Decode(dynamic.Binary, []byte("\x0a\x11\x0a\x09x/far.Keg\x12\x04\x08\x07\x10\x01"))
			m, err := m.ToBuilder().ClearField(path).Build()
			if got, _ := m.Encode(dynamic.Binary); string(got) != "\x0a\x0f\x0a\x09x/far.Keg\x12\x02\x08\x07" {
				t.Errorf("clearing %s gave %q, %v", path, got, err)
			}
		})
	}
}

func TestMethod(t *testing.T) {
	eachWay(t, func(t *testing.T, reg *registry.Registry, fsys fstest.MapFS, _ bool) {
		request, response, err := reg.Method("/shop.Till/Sell")
		if err != nil || request.String() != "shop.Load" || response.String() != "far.Keg" {
			t.Fatalf("got %v, %v, %v", request, response, err)
		}
		if dotted, _, err := reg.Method("shop.Till.Sell"); dotted != request {
			t.Errorf("by its full name: got %v, %v", dotted, err)
		}
		for name, want := range map[string]error{
			"shop.Till": dynamic.ErrName, "/shop.Till/Sel": dynamic.ErrName, "/Till/Sell": dynamic.ErrName, "": dynamic.ErrName, "/yard.Twice/X": dynamic.ErrAmbiguous,
		} {
			if _, _, err := reg.Method(name); !errors.Is(err, want) {
				t.Errorf("%q: got %v, want %v", name, err, want)
			}
		}
		for _, edit := range []string{"", "\nmessage More {}"} {
			fsys["keg.proto"].Data = append(fsys["keg.proto"].Data, edit...)
			changed, err := reg.Reload(t.Context())
			again, _, _ := reg.Method("shop.Till/Sell")
			if err != nil || changed != (edit != "") || changed == (again == request) {
				t.Errorf("after the edit %q: changed %v, same type %v, %v", edit, changed, again == request, err)
			}
		}
	})
}

func TestReloadKeepsTheLastGoodSchema(t *testing.T) {
	for damage, test := range map[string]struct {
		file, text, want string // without text, the file is removed
	}{
		"emptied":             {"keg.proto", "\n", "keg.proto: the file has become empty"},
		"cut short":           {"keg.proto", "package far; message Keg { optional", "keg.proto:1:"},
		"breaks its importer": {"keg.proto", "package far; message Tun {}", "shop.proto:1:"},
		"an import is gone":   {"pii.proto", "", `"pii.proto" was not found`},
	} {
		t.Run(damage, func(t *testing.T) {
			eachWay(t, func(t *testing.T, reg *registry.Registry, fsys fstest.MapFS, _ bool) {
				good := fsys[test.file]
				fsys[test.file] = &fstest.MapFile{Data: []byte(test.text)}
				if test.text == "" {
					delete(fsys, test.file)
				}
				for range 2 {
					if changed, err := reg.Reload(t.Context()); changed || err == nil || !strings.Contains(err.Error(), test.want) {
						t.Errorf("got %v, %v, want an error with %q", changed, err, test.want)
					}
				}
				typeOf(t, reg, "far.Keg")

				// A file that was broken before, or is removed on purpose, holds nothing up.
				fsys[test.file] = good
				fsys["broken.proto"].Data = []byte("message {")
				delete(fsys, "row.proto")
				if changed, err := reg.Reload(t.Context()); !changed || err != nil {
					t.Errorf("after the repair: %v, %v", changed, err)
				}
			})
		})
	}
}

func TestFindsEveryKindOfDescriptor(t *testing.T) {
	eachWay(t, func(t *testing.T, reg *registry.Registry, _ fstest.MapFS, _ bool) {
		for _, name := range []protoreflect.FullName{
			"shop.Till", "shop.Till.Sell", "yard.Load.rows", "yard.Load.RowsEntry.key", "ext.row", "shop.Size", "shop.SMALL",
		} {
			if d, err := reg.FindDescriptorByName(name); err != nil || d.FullName() != name {
				t.Errorf("%s: got %v, %v", name, d, err)
			}
		}
		if d, _ := reg.FindDescriptorByName("shop.Till.Sell"); !d.(protoreflect.MethodDescriptor).IsStreamingServer() {
			t.Error("Sell does not stream")
		}
		for name, want := range map[protoreflect.FullName]error{
			"Till": protoregistry.NotFound, "shop": protoregistry.NotFound, "shop.Till.Buy": protoregistry.NotFound, "yard.Twice": dynamic.ErrAmbiguous,
		} {
			if _, err := reg.FindDescriptorByName(name); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", name, err, want)
			}
		}
		_, err := protodesc.NewFile(&descriptorpb.FileDescriptorProto{
			Name: new("new.proto"), Dependency: []string{"keg.proto"},
			Service: []*descriptorpb.ServiceDescriptorProto{{Name: new("Tap"), Method: []*descriptorpb.MethodDescriptorProto{
				{Name: new("Pour"), InputType: new("far.Keg"), OutputType: new(".far.Keg")},
			}}},
		}, reg)
		check(t, err)
	})
}

// The type of a payload may well exist, and have secrets, if its source does not answer.
func TestNoOptionPassesOverAFailedFetch(t *testing.T) {
	loader := &schema.Loader{
		Sources: map[string]string{"event.proto": `syntax = "proto3"; import "google/protobuf/any.proto"; message Event { string id = 1; google.protobuf.Any body = 2; }`},
		FetchSymbol: func(protoreflect.FullName) ([]protoreflect.FileDescriptor, error) {
			return nil, errors.New("the server is down")
		},
	}
	reg, err := registry.New(t.Context(), loader)
	check(t, err)
	event := typeOf(t, reg, "Event")
	data := []byte("\x12\x12\x0a\x06x/User\x12\x08\x0a\x06SECRET")
	m, err := event.Decode(dynamic.Binary, data)
	check(t, err)
	ids, err := event.Path("..id", dynamic.KeepUnknown())
	check(t, err)

	failures := map[string]error{"KeepUnknown": m.ToBuilder().ClearField(ids).Err()}
	_, failures["DiscardUnknown"] = event.Decode(dynamic.JSON, []byte(`{"body": {"@type": "x/User", "id": "a"}}`), dynamic.DiscardUnknown())
	_, failures["KeepLayout"] = event.Decode(dynamic.Text, []byte(`body { [x/User] { id: "a" } }`), dynamic.KeepLayout())
	_, failures["AllowUnresolved"] = m.Encode(dynamic.JSON, dynamic.AllowUnresolved())
	_, failures["Redact"] = m.Encode(dynamic.Binary, dynamic.Redact(), dynamic.DiscardUnknown())
	_, failures["Canonical"] = m.Encode(dynamic.Binary, dynamic.Canonical())
	_, failures["DiscardUnknown out"] = m.Encode(dynamic.Text, dynamic.DiscardUnknown())
	_, failures["DiscardUnknown in"] = event.Decode(dynamic.Binary, data, dynamic.DiscardUnknown())
	failures["DiscardUnknownFields"] = m.ToBuilder().DiscardUnknownFields().Err()
	failures["Document"] = event.NewBuilder().MergeFrom(dynamic.Document(dynamic.Binary, data, dynamic.DiscardUnknown())).Err()
	failures["Unmarshal"] = proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, event.NewBuilder())
	loader.Sources["user.proto"] = `syntax = "proto3"; message User { string word = 1; }`
	whole, err := registry.New(t.Context(), loader)
	check(t, err)
	failures["packing"] = event.NewBuilder().SetField("body", typeOf(t, whole, "User").Default()).Err()
	other, err := typeOf(t, whole, "Event").Decode(dynamic.Binary, data)
	check(t, err)
	failures["another load"] = event.NewBuilder().MergeFrom(other).Err()
	for option, err := range failures {
		if !errors.Is(err, dynamic.ErrUnresolved) || !strings.Contains(err.Error(), "the server is down") {
			t.Errorf("%s: %v", option, err)
		}
	}
	var shown strings.Builder
	check(t, inspect.Show(&shown, m))
	if strings.Contains(shown.String(), "SECRET") || !strings.Contains(shown.String(), "the server is down") {
		t.Errorf("Show gave %s", &shown)
	}
}
