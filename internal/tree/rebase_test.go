package tree_test

import (
	"math/rand/v2"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/schema"
)

// below returns the messages that lie in m, at any depth, with those further in first.
func below(m protoreflect.Message) (all []protoreflect.Message) {
	fields := m.Descriptor().Fields()
	if one := fields.ByName("one"); m.Has(one) {
		all = append(below(m.Get(one).Message()), m.Get(one).Message())
	}
	list := m.Get(fields.ByName("many")).List()
	for i := range list.Len() {
		all = append(append(all, below(list.Get(i).Message())...), list.Get(i).Message())
	}
	return all
}

// growTree gives m random children, and each of those up to three records of the undeclared field 9.
func growTree(m protoreflect.Message, random *rand.Rand, levels int) {
	fields, unknown := m.Descriptor().Fields(), []byte{}
	for range random.IntN(4) {
		if random.IntN(2) == 0 {
			unknown = append(unknown, 9<<3|byte(protowire.VarintType), 1)
		} else {
			unknown = append(unknown, 9<<3|byte(protowire.BytesType), 2, 0x08, 0x01)
		}
	}
	if m.SetUnknown(unknown); levels == 0 {
		return
	}
	growTree(m.Mutable(fields.ByName("one")).Message(), random, levels-1)
	for range random.IntN(12) {
		growTree(m.Mutable(fields.ByName("many")).List().AppendMutable().Message(), random, random.IntN(levels))
	}
}

func TestChildrenOutlastAWriteToAnUndeclaredFieldAtAnyDepth(t *testing.T) {
	set := must((&schema.Loader{Sources: map[string]string{"t.proto": `syntax = "proto3";
		message T { T one = 1; repeated T many = 2; int32 n = 3; }`}}).Load(t.Context()))
	typ := must(dynamic.NewResolver(set.Files()...).Type("T"))
	one, n := typ.Descriptor().Fields().ByName("one"), typ.Descriptor().Fields().ByName("n")
	for _, c := range []struct {
		path string
		// edit does to the unknown fields of each "one" what the write does.
		edit  func(unknown []byte) []byte
		write func(*dynamic.Builder, *dynamic.Path)
	}{
		{"..one.9[*].as(int32)", func([]byte) []byte { return nil }, func(b *dynamic.Builder, p *dynamic.Path) { b.ClearField(p) }},
		{"..one.10.as(int32)", func(old []byte) []byte { return append(old, 10<<3, 7) }, func(b *dynamic.Builder, p *dynamic.Path) { b.SetField(p, 7) }},
	} {
		for seed := range uint64(100) {
			random, want := rand.New(rand.NewPCG(seed, 1)), dynamicpb.NewMessage(typ.Descriptor())
			growTree(want, random, 3)
			b := must(typ.From(want)).ToBuilder()
			ours, theirs := below(b.ProtoReflect()), below(want)
			// Some children are written before, and the same ones after.
			chosen := random.Perm(len(ours))[:random.IntN(len(ours))]
			setAll := func(value int32) {
				for _, i := range chosen {
					ours[i].Set(n, protoreflect.ValueOfInt32(value))
					theirs[i].Set(n, protoreflect.ValueOfInt32(value))
				}
			}
			setAll(1)
			c.write(b, must(typ.Path(c.path, dynamic.KeepUnknown())))
			for _, m := range append(theirs, want) {
				if m.Has(one) {
					m.Get(one).Message().SetUnknown(c.edit(m.Get(one).Message().GetUnknown()))
				}
			}
			setAll(2)
			if got := must(b.Build()).Proto(); !proto.Equal(got, want) {
				t.Fatalf("%s, seed %d: got %v, want %v", c.path, seed, got, want)
			}
		}
	}
}
