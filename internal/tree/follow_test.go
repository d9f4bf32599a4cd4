package tree_test

import (
	"bytes"
	"errors"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
	"github.com/dynpb/dynpb/schema"
)

func TestAMatchIsDetachedHoweverItsHolderIsReplaced(t *testing.T) {
	set := must((&schema.Loader{Sources: map[string]string{"m.proto": `syntax = "proto3"; import "google/protobuf/any.proto";
		message M { repeated int32 r = 1; map<string, M> mm = 2; oneof o { string os = 3; M om = 4; M rival = 5; }
			bytes b = 6; google.protobuf.Any a = 7; M m = 8; }`}}).Load(t.Context()))
	typ := must(dynamic.NewResolver(set.Files()...).Type("M"))
	parse := func(text string) *dynamic.Message { return must(typ.Decode(dynamic.Text, []byte(text))) }
	start := must(parse(`mm { key: "a" value { r: 1 } } om { r: 1 } b: "\x08\x01" a { [x/M] { r: 1 } } m { om { r: 1 } }`).
		ToBuilder().MergeUnknownFields(fixture.Unhex("e01201")).Build())
	merge := func(text string) func(*dynamic.Builder) *dynamic.Builder {
		return func(b *dynamic.Builder) *dynamic.Builder { return b.MergeFrom(parse(text)) }
	}
	for name, c := range map[string]struct {
		path     string
		write    func(*dynamic.Builder) *dynamic.Builder
		survives bool
	}{
		"an entry by a merge":      {path: "mm[*].r[*]", write: merge(`mm { key: "a" value { r: 8 } }`)},
		"an entry by an addition":  {path: "mm[*].r[*]", write: add("mm", map[string]any{"a": parse("r: 8")})},
		"an Any by a merge":        {path: "a.as(M).r[*]", write: merge(`a { [x/M] { r: 8 } }`)},
		"bytes by a merge":         {path: "b.as(M).r[*]", write: merge(`b: "\x08\x08"`)},
		"a member by another":      {path: "om.r[*]", write: func(b *dynamic.Builder) *dynamic.Builder { return b.SetField("os", "x").AddRepeatedField("om.r", 8) }},
		"a member by a merge":      {path: "m.om.r[*]", write: merge(`m { os: "x" }`)},
		"a member by a write in":   {path: "om.r[*]", write: add("rival.r", 8)},
		"a member by a child":      {path: "om.r[*]", write: func(b *dynamic.Builder) *dynamic.Builder { b.FieldBuilder("rival"); return b }},
		"the unknown fields":       {path: "300[*].as(int32)", write: func(b *dynamic.Builder) *dynamic.Builder { return b.SetUnknownFields(fixture.Unhex("e01208")) }},
		"another entry":            {"mm[*].r[*]", merge(`mm { key: "b" value { r: 8 } }`), true},
		"the same member, merged":  {"om.r[*]", merge(`om { r: 8 }`), true},
		"another member, cleared":  {"om.r[*]", unset("os"), true},
		"a member of a message in": {"om.r[*]", merge(`m { os: "x" }`), true},
	} {
		for kind, b := range map[string]*dynamic.Builder{"own": start.ToBuilder(), "Edit": typ.Edit(start.Proto())} {
			matches := 0
			for match, err := range b.Select(c.path) {
				matches++
				before := must(c.write(b).Build())
				if !c.survives && !must(b.ClearField(must(match, err)).Build()).Equal(before) {
					t.Errorf("%s, %s: to clear the match has changed %v to %v", name, kind, before, b)
				}
				if err := b.SetField(match, 5).Err(); c.survives && err != nil || !c.survives && !errors.Is(err, dynamic.ErrDetached) {
					t.Errorf("%s, %s: to set the match gives %v", name, kind, err)
				}
			}
			if matches != 1 {
				t.Errorf("%s, %s: got %d matches, want 1", name, kind, matches)
			}
		}
	}
}

func TestChildrenOutlastAWriteToAnUndeclaredField(t *testing.T) {
	typ := fixture.Type("Order")
	field := func(name protoreflect.Name) protoreflect.FieldDescriptor {
		return typ.Descriptor().Fields().ByName(name)
	}
	const text = `items { sku: "a" } items { sku: "b" } sizes: 1 stock { key: "k" value: 1 }`
	for _, source := range []string{"", text} {
		for name, write := range map[string]func(*dynamic.Builder) *dynamic.Builder{
			"set": set("300.as(int32)", 2), "add": add("300.as(int32)", 2), "clear": unset("300.as(int32)"),
		} {
			start := append(fixture.Unhex("e01201"), must(must(typ.Decode(dynamic.Text, []byte(source))).Encode(dynamic.Binary))...)
			var results [2][]byte
			for i, writesFirst := range []bool{true, false} {
				b := must(typ.Decode(dynamic.Binary, start)).ToBuilder()
				if writesFirst {
					write(b)
				}
				item, buyer := b.AddFieldBuilder("items").SetField("count", 3), b.FieldBuilder("buyer")
				first := b.ProtoReflect().Get(field("items")).List().Get(0).Message()
				sizes, stock := b.ProtoReflect().Mutable(field("sizes")).List(), b.ProtoReflect().Mutable(field("stock")).Map()
				sizes.Append(protoreflect.ValueOfInt32(4))
				if !writesFirst {
					write(b)
				}
				item.SetField("sku", "c")
				buyer.SetField("name", "Cy")
				first.Set(first.Descriptor().Fields().ByName("sku"), protoreflect.ValueOfString("z"))
				sizes.Append(protoreflect.ValueOfInt32(5))
				stock.Set(protoreflect.ValueOfString("j").MapKey(), protoreflect.ValueOfInt32(6))
				results[i] = must(must(b.Build()).Encode(dynamic.Binary, dynamic.Canonical()))
			}
			if !bytes.Equal(results[0], results[1]) {
				t.Errorf("%s on %q: got %x, but %x if the children are taken after it", name, source, results[1], results[0])
			}
		}
	}
}
