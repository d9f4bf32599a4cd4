package inplace_test

import (
	"errors"
	"slices"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/inline"
)

func TestAScalarIsNotWrittenThroughASharedPointer(t *testing.T) {
	for _, path := range []string{"field[0].name", "field[0:1].name"} {
		name := new("a")
		m := &descriptorpb.DescriptorProto{Name: name, Field: []*descriptorpb.FieldDescriptorProto{{Name: name}, {Name: name}}}
		if err := dynamic.Edit(m).SetField(path, "z").Err(); err != nil || m.GetField()[0].GetName() != "z" || *name != "a" {
			t.Errorf("%s: got %v and %v", path, m, err)
		}
	}
}

// Go keeps a number that a closed enum lacks in its list, and Java does not, so they would disagree about an index.
func TestAnIndexIsRefusedInAListWithAnUndeclaredNumber(t *testing.T) {
	start := []descriptorpb.FieldOptions_OptionTargetType{1, 99, 2, 3}
	for name, write := range map[string]func(*dynamic.Builder) *dynamic.Builder{
		"clear":  func(b *dynamic.Builder) *dynamic.Builder { return b.ClearField("targets[2]") },
		"set":    func(b *dynamic.Builder) *dynamic.Builder { return b.SetField(dynamic.At("targets", 1), 7) },
		"set at": func(b *dynamic.Builder) *dynamic.Builder { return b.SetRepeatedField("targets", 1, 7) },
		"insert": func(b *dynamic.Builder) *dynamic.Builder { return b.InsertRepeatedField("targets", 2, 7) },
	} {
		m := &descriptorpb.FieldOptions{Targets: slices.Clone(start)}
		if err := write(dynamic.Edit(m)).Err(); !errors.Is(err, dynamic.ErrUnknownField) || !slices.Equal(m.GetTargets(), start) {
			t.Errorf("%s: got %v and %v", name, m.GetTargets(), err)
		}
		if err := write(dynamic.Edit(m).DiscardUnknownFields()).Err(); err != nil {
			t.Errorf("%s, without the number: %v", name, err)
		}
	}
	if got, err := dynamic.Get[int](dynamic.Edit(&descriptorpb.FieldOptions{Targets: start}), "targets[2]"); !errors.Is(err, dynamic.ErrUnknownField) {
		t.Errorf("a read gives %d and %v", got, err)
	}
}

func TestAChildInANestedBuilderOutlastsAWriteBesideIt(t *testing.T) {
	typ := inline.Type(t, `message M { M inner = 1; M other = 2; int32 n = 3; }`)
	m := dynamicpb.NewMessage(typ.Descriptor())
	m.Set(typ.Descriptor().Fields().ByName("inner"), protoreflect.ValueOfMessage(typ.NewBuilder().ProtoReflect()))
	inner := typ.Edit(m).FieldBuilder("inner")
	child := inner.FieldBuilder("other")
	inner.SetField("inner", map[string]any{})
	child.SetField("n", 1)
	if got, err := typ.Edit(m).Build(); child.Err() != nil || !got.Equal(inline.Text(t, typ, `inner { inner {} other { n: 1 } }`)) {
		t.Errorf("got %v, %v and %v", got, err, child.Err())
	}
}
