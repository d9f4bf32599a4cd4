package reflected_test

import (
	"bytes"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
	"github.com/dynpb/dynpb/schema"
)

func TestAnExtensionThatOnlyTheCallerKnowsStaysVisible(t *testing.T) {
	set := must((&schema.Loader{Sources: map[string]string{
		"base.proto": `syntax = "proto2"; message Base { optional Base next = 1; extensions 100 to 199; }`,
		"more.proto": `syntax = "proto2"; import "base.proto"; extend Base { optional string note = 100; }`,
	}}).Load(t.Context()))
	note := dynamicpb.NewExtensionType(set.File("more.proto").Extensions().Get(0))
	known := new(protoregistry.Types)
	typ := must(must(dynamic.NewResolver(set.File("base.proto")), known.RegisterExtension(note)).Type("Base"))

	// next has the note "a", and the top has an unknown field 101.
	data := fixture.Unhex("0a04 a20601 61 a806 01")
	for name, change := range map[string]func(proto.Message) proto.Message{
		"Unmarshal": func(m proto.Message) proto.Message { return m },
		"Clone":     proto.Clone,
		"Set":       func(m proto.Message) proto.Message { proto.SetExtension(m, note, "b"); return m },
		"SetUnknown": func(m proto.Message) proto.Message {
			proto.SetExtension(m, note, "b")
			m.ProtoReflect().SetUnknown(nil)
			return m
		},
	} {
		var results []proto.Message
		for _, m := range []proto.Message{typ.NewBuilder(), dynamicpb.NewMessage(typ.Descriptor())} {
			results = append(results, change(must(m, proto.UnmarshalOptions{Resolver: known}.Unmarshal(data, m))))
		}
		got, want := protojson.Format(results[0]), protojson.Format(results[1])
		if got != want || !proto.Equal(results[0], results[1]) {
			t.Errorf("%s: got %s, and dynamicpb gives %s", name, got, want)
		}
	}
}

func TestRangeWritesToTheListOfAnExtension(t *testing.T) {
	set := must((&schema.Loader{Sources: map[string]string{
		"base.proto": `syntax = "proto2"; message Base { extensions 1; } extend Base { repeated string notes = 1; }`,
	}}).Load(t.Context()))
	typ := must(dynamic.NewResolver(set.File("base.proto")).Type("Base"))
	for want, change := range map[string]func(protoreflect.Message, protoreflect.FieldDescriptor, protoreflect.List){
		"0a012a": func(_ protoreflect.Message, _ protoreflect.FieldDescriptor, l protoreflect.List) {
			l.Set(0, protoreflect.ValueOf("*"))
		},
		"0a0161 0a012a": func(_ protoreflect.Message, _ protoreflect.FieldDescriptor, l protoreflect.List) {
			l.Append(protoreflect.ValueOf("*"))
		},
		"0a012a 0a0162": func(m protoreflect.Message, f protoreflect.FieldDescriptor, l protoreflect.List) {
			l.Set(0, protoreflect.ValueOf("*"))
			m.Mutable(f).List().Append(protoreflect.ValueOf("b"))
		},
		"": func(m protoreflect.Message, f protoreflect.FieldDescriptor, l protoreflect.List) {
			l.Set(0, protoreflect.ValueOf("*"))
			m.Clear(f)
		},
	} {
		m := must(typ.Decode(dynamic.Binary, fixture.Unhex("0a0161")))
		for _, target := range []proto.Message{m.ToBuilder(), m.Proto()} {
			for field, value := range target.ProtoReflect().Range {
				change(target.ProtoReflect(), field, value.List())
			}
			if got := must(proto.Marshal(target)); !bytes.Equal(got, fixture.Unhex(want)) {
				t.Errorf("%T has %x, want %s", target, got, want)
			}
		}
	}
}
