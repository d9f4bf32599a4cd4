package proof

import (
	"testing"

	"github.com/dynpb/dynpb/dynamic"
)

// TestDifferencesFromJava pins what TestJava steps around, as docs/migrating.md
// lists it.
func TestDifferencesFromJava(t *testing.T) {
	proto2, proto3 := allType("proto2"), allType("proto3")

	t.Run("a field takes its stale unknown copies with it", func(t *testing.T) {
		m := decode(proto2, unhex("8001 07 0d 01000000"))
		wantContent(t, m.ToBuilder().SetField("one_color", "RED").ClearField("one_int32"), "{16:1}")
	})
	t.Run("an Any is merged whole", func(t *testing.T) {
		leaf := must(resolver().Type("proof.proto3.Leaf"))
		b := proto3.NewBuilder().SetField("one_any", leaf.NewBuilder().SetField("id", 1))
		b.MergeFrom(proto3.NewBuilder().SetField("one_any", proto3.Default()))
		wantContent(t, must(dynamic.Get[*dynamic.Message](b, "one_any.as(proof.proto3.All)")), "{}")
	})
	t.Run("a write through a detached builder is an error", func(t *testing.T) {
		b := proto3.NewBuilder()
		child := b.FieldBuilder("one_leaf")
		b.ClearField("one_leaf")
		child.SetField("id", 1)
		wantError(t, b.Err(), dynamic.ErrDetached)
	})
	t.Run("a displaced member of a oneof is forgotten", func(t *testing.T) {
		wantContent(t, decode(proto3, unhex("fa0c 02 0801 c80c 05 fa0c 00")), "{207:{}}")
		b := proto3.NewBuilder().SetField("pick_leaf.id", 1).SetField("pick_uint32", 5)
		wantContent(t, b.FieldBuilder("pick_leaf"), "{}")
	})
	t.Run("negative zero and an undeclared number survive a merge", func(t *testing.T) {
		from := decode(proto3, unhex("5d 00000080 900e 07"))
		wantContent(t, proto3.NewBuilder().MergeFrom(from), "{11:2147483648 226:7}")
	})
	t.Run("partial extensions merge", func(t *testing.T) {
		b := proto2.NewBuilder().SetField("(ext_strict).a", 1)
		wantContent(t, b.MergeFrom(b), "{104:{1:1}}")
	})
	t.Run("a varint may be padded to ten bytes", func(t *testing.T) {
		wantContent(t, decode(proto3, unhex("10 81808080808080808000")), "{2:1}")
	})
}

// TestStringBytes covers the invalid UTF-8 that setXBytes takes in proto2 alone.
func TestStringBytes(t *testing.T) {
	b := allType("proto2").NewBuilder().SetField("one_string", []byte{0xff})
	wantContent(t, b, "{14:xff}")
	wantBytes(t, must(dynamic.Get[[]byte](b, "one_string")), "ff")
	wantError(t, allType("proto3").NewBuilder().SetField("one_string", []byte{0xff}).Err(), dynamic.ErrValue, "UTF-8")
}
