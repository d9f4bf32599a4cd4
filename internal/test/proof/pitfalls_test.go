package proof

import (
	"encoding/hex"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
)

// The tests here are the cases that protobuf-go's own packages get wrong. The
// right results are those of C++ and of Java's generated code. Two more cases,
// MessageSet and custom options, concern loading and are in package schema.

func TestMapKeyRepeatedWithAnotherWireType(t *testing.T) {
	data := unhex("e205 05 0a0161 0801") // map_string_string, where dynamicpb panics
	m := decode(allType("proto3"), data)
	wantContent(t, m, "{92:[x61=x]}")
	wantBytes(t, encode(m), hex.EncodeToString(data))
	for _, format := range []dynamic.Format{dynamic.JSON, dynamic.Text} {
		_, err := m.Encode(format) // would drop the stray record
		wantError(t, err, dynamic.ErrUnknownField, "map_string_string")
	}
}

func TestClosedEnumWithAnUndeclaredNumber(t *testing.T) {
	typ := allType("proto2")
	wantContent(t, decode(typ, unhex("8001 01 8001 07")), "{16:1 ?800107}")
	wantContent(t, decode(typ, unhex("d204 03 010702")), "{74:[1 2] ?d00407}")
	wantContent(t, decode(typ, unhex("c80c 05 f00c 07")), "{201:5 ?f00c07}")
	wantContent(t, decode(typ, unhex("ea05 05 0a0161 1007")), "{ ?ea05050a01611007}")

	wantError(t, typ.NewBuilder().SetField("one_color", 7).Err(), dynamic.ErrValue, "one_color", "7")
	wantError(t, typ.NewBuilder().AddRepeatedField("many_color", 1, 7).Err(), dynamic.ErrValue, "many_color")
	wantError(t, typ.NewBuilder().SetField(`map_string_color["a"]`, 7).Err(), dynamic.ErrValue, "map_string_color")
	for input, format := range map[string]dynamic.Format{
		`{"oneColor": 7}`:                    dynamic.JSON,
		`{"manyAll": [{"manyColor": [7]}]}`:  dynamic.JSON,
		`{"mapStringColor": {"a": 7}}`:       dynamic.JSON,
		`{"[proof.proto2.ext_color]": 7}`:    dynamic.JSON,
		`one_color: 7`:                       dynamic.Text,
		`map_string_color {key:"a" value:7}`: dynamic.Text,
	} {
		if m, err := typ.Decode(format, []byte(input)); err == nil || !strings.Contains(err.Error(), "7") {
			t.Errorf("%s gives %v, %v", input, m, err)
		}
	}
}

func TestFieldsGoByNumber(t *testing.T) {
	m := must(allType("proto2").NewBuilder().
		SetField("last", 1).SetField("(ext_int32)", 2).SetField("side_low", 3).AddRepeatedField("many_int32", 4).SetField("one_int32", 5).Build())
	const want = "0805 f00106 f80104 a00602 f8ffffff0f01"
	wantBytes(t, encode(m), want)
	wantBytes(t, encode(m, dynamic.Canonical()), want)
	var numbers []protoreflect.FieldNumber
	for fd := range m.Fields() {
		numbers = append(numbers, fd.Number())
	}
	if !slices.Equal(numbers, []protoreflect.FieldNumber{1, 30, 31, 100, 1<<29 - 1}) {
		t.Errorf("Fields gives %v", numbers)
	}
}

func TestMistakesAreErrorsAtTheCall(t *testing.T) {
	typ := allType("proto3")
	var foreign protoreflect.MessageDescriptor
	for _, file := range loadSchemas().Files() {
		if file.Package() == "proof.proto3" {
			foreign = file.Messages().ByName("All")
		}
	}
	foreignPath := must(must(dynamic.NewResolver().Type("Int32Value")).Path("value"))
	start := decode(typ, unhex("0801 fa01 01 07"))
	wantContent(t, start.ToBuilder().SetField("one_int64", 2), "{1:1 2:2 31:[7]}") // a plain int is no mistake
	for name, c := range map[string]struct {
		write func(*dynamic.Builder)
		kind  error
		place string
	}{
		"an int too large": {func(b *dynamic.Builder) { b.SetField("one_int32", int64(1)<<31) }, dynamic.ErrValue, "one_int32"},
		"an int as text":   {func(b *dynamic.Builder) { b.SetField("one_string", 1) }, dynamic.ErrValue, "one_string"},
		"nil":              {func(b *dynamic.Builder) { b.SetField("one_leaf", nil) }, dynamic.ErrValue, "one_leaf"},
		"a nil message":    {func(b *dynamic.Builder) { b.SetField("one_leaf", (*dynamic.Message)(nil)) }, dynamic.ErrValue, "one_leaf"},
		"nil in a list":    {func(b *dynamic.Builder) { b.AddRepeatedField("many_int32", 1, nil) }, dynamic.ErrValue, "many_int32"},
		"another type":     {func(b *dynamic.Builder) { b.SetField("one_all.one_leaf", start) }, dynamic.ErrValue, "one_all.one_leaf"},
		"a bad index":      {func(b *dynamic.Builder) { b.SetRepeatedField("many_int32", 1, 0) }, dynamic.ErrNotFound, "many_int32"},
		"a bad insertion":  {func(b *dynamic.Builder) { b.InsertRepeatedField("many_int32", 2, 0) }, dynamic.ErrNotFound, "many_int32"},
		"a bad element":    {func(b *dynamic.Builder) { b.SetField("one_all.many_all[0].one_int32", 1) }, dynamic.ErrNotFound, "many_all"},
		"a foreign field":  {func(b *dynamic.Builder) { b.SetField(foreign.Fields().Get(0), 2) }, dynamic.ErrPath, "one_int32"},
		"a foreign path":   {func(b *dynamic.Builder) { b.SetField(foreignPath, 2) }, dynamic.ErrPath, "value"},
	} {
		t.Run(name, func(t *testing.T) {
			b := start.ToBuilder()
			c.write(b)
			wantError(t, b.Err(), c.kind, c.place)
			wantBytes(t, encode(start), "0801 fa01 01 07")
		})
	}
}

func TestValuesGoInAsCopies(t *testing.T) {
	typ := allType("proto3")
	data, list, inner := []byte("a"), []int32{1}, typ.NewBuilder().SetField("one_int32", 1)
	plain := snapshot(inner).Proto()
	b := typ.NewBuilder().SetField("one_bytes", data).SetField("many_int32", list).SetField("one_all", inner).SetField("pick_all", plain)
	data[0], list[0] = 'b', 2
	inner.SetField("one_int32", 2)
	plain.Clear(typ.Descriptor().Fields().ByName("one_int32"))
	wantContent(t, b, "{15:x61 18:{1:1} 31:[1] 208:{1:1}}")

	inner.SetField("one_all", inner).FieldBuilder("one_all").SetField("one_all", inner)
	wantContent(t, inner, "{1:2 18:{1:2 18:{1:2 18:{1:2}}}}")

	allField := typ.Descriptor().Fields().ByName("one_all")
	plain.Set(allField, protoreflect.ValueOfMessage(plain))
	wantError(t, typ.NewBuilder().SetField("one_all", plain).Err(), dynamic.ErrLimit)
	cycle := map[string]any{}
	cycle["one_all"] = cycle
	wantError(t, typ.NewBuilder().SetField("one_all", cycle).Err(), dynamic.ErrLimit)
}

func TestEveryMissingFieldHasAPath(t *testing.T) {
	typ := allType("proto2")
	b := typ.NewBuilder().SetField("one_strict.a", 1).SetField("map_int32_all[5].(ext_strict).b", "").
		AddRepeatedField("many_strict", map[string]any{"a": 1, "b": ""}, map[string]any{"a": 1})
	want := []string{"one_strict.b", "many_strict[1].b", "map_int32_all[5].(proof.proto2.ext_strict).a"}
	if got := b.MissingRequired(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	_, err := typ.Decode(dynamic.Binary, encode(snapshot(b)))
	wantError(t, err, dynamic.ErrRequired, want...)
	_, err = b.Build()
	wantError(t, err, dynamic.ErrRequired, want...)
}

func TestOverlongTagAndBadUTF8InAnExtension(t *testing.T) {
	typ := allType("edition")
	wantContent(t, decode(typ, unhex("8880808000 01")), "{1:1}")
	for _, input := range []string{"888080808000 01", "8880808080808080808000 01", "a206 01 ff"} {
		_, err := typ.Decode(dynamic.Binary, unhex(input))
		wantError(t, err, dynamic.ErrMalformed)
	}
	wantError(t, typ.NewBuilder().SetField("(proof.edition.ext_string)", "\xff").Err(), dynamic.ErrValue, "UTF-8")
	if _, err := typ.Decode(dynamic.Text, []byte(`[proof.edition.ext_string]: "\xff"`)); err == nil {
		t.Error("text with bad UTF-8 in an extension is accepted")
	}
	wantContent(t, typ.NewBuilder().SetField("one_unchecked", "\xff"), "{22:xff}")
}

func TestSignallingNaNKeepsItsBits(t *testing.T) {
	const bits, input = 0x7fa00001, "5d 0100a07f ca02 04 0100a07f 9a05 07 0801 15 0100a07f"
	typ := allType("proto3")
	m := decode(typ, unhex(input))
	wantBytes(t, encode(m, dynamic.Canonical()), input)
	wantBytes(t, encode(snapshot(typ.NewBuilder().MergeFrom(m))), input)

	got := must(dynamic.Get[float32](m, "one_float"))
	if math.Float32bits(got) != bits {
		t.Errorf("reads as %#x", math.Float32bits(got))
	}
	for _, v := range []any{got, must(m.GetField("one_float"))} {
		b := typ.NewBuilder().SetField("one_float", v).AddRepeatedField("many_float", v).SetField("map_uint32_float[1]", v)
		wantBytes(t, encode(snapshot(b)), input)
	}
}

// nestedAny returns a proof.edition.All with that many Any inside one another.
func nestedAny(levels int) []byte {
	url, data := "type.googleapis.com/proof.edition.All", []byte{0x08, 0x01}
	for range levels {
		packed := protowire.AppendBytes(append(protowire.AppendString([]byte{0x0a}, url), 0x12), data)
		data = protowire.AppendBytes([]byte{0x9a, 0x01}, packed)
	}
	return data
}

func TestNestingIsCountedThroughAny(t *testing.T) {
	typ := allType("edition")
	for _, format := range []dynamic.Format{dynamic.JSON, dynamic.Text} {
		must(typ.Decode(format, must(decode(typ, nestedAny(50)).Encode(format))))
		_, err := decode(typ, nestedAny(51)).Encode(format)
		wantError(t, err, dynamic.ErrLimit, "100")
		deep := must(typ.Decode(dynamic.Binary, nestedAny(51), dynamic.MaxDepth(200)))
		_, err = typ.Decode(format, must(deep.Encode(format)))
		wantError(t, err, dynamic.ErrLimit, "100")
	}
	wantError(t, decode(typ, nestedAny(51)).ToBuilder().ClearField("..one_int32").Err(), dynamic.ErrLimit, "100")
}

func TestSpacingIsStable(t *testing.T) {
	m := decode(allType("proto3"), unhex("0801 8a01 02 0802 fa01 02 0304"))
	for _, c := range []struct {
		got  []byte
		want string
	}{
		{must(m.Encode(dynamic.JSON)), `{"oneInt32":1,"oneLeaf":{"id":2},"manyInt32":[3,4]}`},
		{must(m.Encode(dynamic.Text)), "one_int32: 1\none_leaf {\n  id: 2\n}\nmany_int32: 3\nmany_int32: 4\n"},
	} {
		if string(c.got) != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
