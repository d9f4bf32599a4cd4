package dynamic_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/schema"
)

func TestErrorsSayWhatWasExpected(t *testing.T) {
	for _, c := range []struct {
		format      dynamic.Format
		input, want string
	}{
		{dynamic.JSON, `{"placed": {"seconds": 1}}`, `column 12, at placed: expected a google.protobuf.Timestamp, which is a string such as "2006-01-02T15:04:05Z", not an object`},
		{dynamic.JSON, "{\u00a0}", `column 2: expected a name in double quotes, not the invisible character U+00A0 (no-break space)`},
		{dynamic.JSON, "{\"sizes\u200b\": []}", `which has the invisible character U+200B (zero width space). Did you mean "sizes"?`},
		{dynamic.JSON, `{"sizes": [1,]}`, `expected a value, not "]". JSON allows no comma before a closing bracket`},
		{dynamic.JSON, `{"orderId": "a", "order_id": "b"}`, `column 18: the field order_id is given twice`},
		{dynamic.JSON, `{"stock": {"b": 1, "a": 2, "b": 3}}`, `column 28, at stock: the key "b" is given twice`},
		{dynamic.JSON, `{"orderId": "C:\dir"}`, `column 16, at order_id: \d is not a valid escape. Write \\ for a backslash`},
		{dynamic.JSON, "{\"orderId\": \"caf\xe9\"}", `not the byte 0xe9, which is not UTF-8. Save the document as UTF-8`},
		{dynamic.JSON, `{"addedSince": 1}`, `shop.Order has no field "addedSince" (see the DiscardUnknown option)`},
		{dynamic.Text, "goo.gle/debugonly  \norder_id: 'a'", `This is a C++ debug string`},
		{dynamic.Text, `placed: "2024-01-01T00:00:00Z"`, `in braces, such as { seconds: 1136214245 }, not "2024`},
		{dynamic.Text, "order_id: 'a\nsizes: 1", `line 1, column 13, at order_id: expected the string's closing quote, not the end of the line`},
		{dynamic.Text, `items {} sizes: 1 items [{}, {}] sizes: 2 items { count: x }`, `at items[3].count: expected`},
		{dynamic.Text, `sizes: [1, 2] items {} sizes: x`, `at sizes[2]: expected`},
		{dynamic.Text, `stock { key: "a" value: x }`, `at stock["a"]: expected`},
		{dynamic.Text, `stock { value: x key: "a" }`, `at stock[*]: expected`},
		{dynamic.Text, `buyer { name: "a" >`, `column 19, at buyer: expected a field's name, not ">"`},
	} {
		if _, err := typeNamed("Order").Decode(c.format, []byte(c.input)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\n got %v\nwant %s", c.input, err, c.want)
		}
	}
}

func TestAllErrorsListsEveryFault(t *testing.T) {
	for format, input := range map[dynamic.Format]string{
		dynamic.JSON: "{\"sizse\": 3,\n\"items\": [{\"count\": \"many\"}],\n\"blob\": 7, \"orderId\": \"a\"}",
		dynamic.Text: "sizse: 3\nitems: [{count: 'many'}]\nblob: 7 order_id: 'a'",
	} {
		m, err := typeNamed("Order").Decode(format, []byte(input), dynamic.AllErrors())
		var places []string
		for i, fault := range err.(interface{ Unwrap() []error }).Unwrap() {
			if e, ok := errors.AsType[*dynamic.Error](fault); ok && e.Line == i+1 {
				places = append(places, e.Path)
			}
		}
		if strings.Join(places, " ") != " items[0].count blob" || !m.Equal(order(`order_id: "a" items {}`)) {
			t.Errorf("%v gives %v\nand %v", format, m, err)
		}
	}
}

// The bytes are those of protoc --encode.
func TestTextTakesWhatProtocDoes(t *testing.T) {
	for input, want := range map[string]string{
		"value: -nan":       "09 000000000000f8ff",
		"value: - inf":      "09 000000000000f0ff",
		"\fvalue:\v-#\n1f;": "09 000000000000f0bf",
	} {
		got := must(must(typeNamed("google.protobuf.DoubleValue").Decode(dynamic.Text, []byte(input))).Encode(dynamic.Binary))
		got[1] &^= 1 // Go's NaN has its lowest bit set
		if !bytes.Equal(got, unhex(want)) {
			t.Errorf("%q gives %x", input, got)
		}
	}
}

func TestAFieldMaskMayBeTheWildcard(t *testing.T) {
	m := must(typeNamed("google.protobuf.FieldMask").Decode(dynamic.JSON, []byte(`"*"`)))
	if got := must(m.Encode(dynamic.JSON)); m.String() != "paths: \"*\"\n" || string(got) != `"*"` {
		t.Errorf("it reads as %v and is written as %s", m, got)
	}
}

func TestLongBase64IsReadAsShort(t *testing.T) {
	for c := range 256 {
		for _, at := range []int{0, 37, 127} {
			text := bytes.Repeat([]byte("QUJD"), 32)
			text[at] = byte(c)
			want, refusal := base64.StdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "\n", "!", "\r", "!").Replace(string(text)))
			m, err := typeNamed("Order").Decode(dynamic.JSON, []byte(`{"blob": "`+string(text)+`"}`))
			if (err == nil) != (refusal == nil) || err == nil && !bytes.Equal(must(dynamic.Get[[]byte](m, "blob")), want) {
				t.Fatalf("%q gives %v, %v", text, m, err)
			}
		}
	}
}

func TestAllowUnresolved(t *testing.T) {
	m := order(`detail { type_url: "x/Gone" value: "\010\001" }`)
	got := must(m.Encode(dynamic.JSON, dynamic.AllowUnresolved()))
	if string(got) != `{"detail":{"@type":"x/Gone","@value":"CAE="}}` || !must(m.Type().Decode(dynamic.JSON, got, dynamic.AllowUnresolved())).Equal(m) {
		t.Errorf("got %s", got)
	}
	if _, err := m.Type().Decode(dynamic.JSON, got); !errors.Is(err, dynamic.ErrUnresolved) || !strings.Contains(err.Error(), "AllowUnresolved") {
		t.Errorf("without the option it gives %v", err)
	}
}

func TestKeepLayout(t *testing.T) {
	type builder = *dynamic.Builder
	for _, c := range []struct {
		name, before string
		edit         func(builder) builder
		after        string
	}{
		{"the named one of equal elements goes", "sizes: 1 # a\nsizes: 1 # b\nsizes: 1 # c\n",
			func(b builder) builder { return b.ClearField("sizes[1]") }, "sizes: 1 # a\nsizes: 1 # c\n"},
		{"values change in their places", "sizes: [1, # a\n 2] # b\n",
			func(b builder) builder { return b.SetField("sizes[0]", 2).SetField("sizes[1]", 3) }, "sizes: [2, # a\n 3] # b\n"},
		{"a zero is written, and a cleared field goes", "items { count: 5 sku: 'a' }",
			func(b builder) builder { return b.SetField("items[0].count", 0).ClearField("items[0].sku") }, "items { count: 0 }"},
		{"a new message follows its neighbour", "items: [\r\n\t{\r\n\t\tsku: 'a'\r\n\t}\r\n]\r\n",
			func(b builder) builder { return b.AddRepeatedField("items", map[string]any{"sku": "it's"}) },
			"items: [\r\n\t{\r\n\t\tsku: 'a'\r\n\t},\r\n\t{\r\n\t\tsku: 'it\\'s'\r\n\t}\r\n]\r\n"},
		{"a child builder writes through", "# top\nbuyer {\n    name: \"Ann\"\n}\nitems {}",
			func(b builder) builder { b.FieldBuilder("items[0]").SetField("sku", "a"); return b }, "# top\nbuyer {\n    name: \"Ann\"\n}\nitems {\n    sku: \"a\"\n}"},
		{"an expanded Any is entered, and one of unknown type stays", "detail { [x/shop.Item] { count: 0x10 sku: \"a\" } }\nnotes { [x/Gone] { a: 1 } }\n",
			func(b builder) builder { return b.SetField("detail.as(shop.Item).sku", "b") }, "detail { [x/shop.Item] { count: 0x10 sku: \"b\" } }\nnotes { [x/Gone] { a: 1 } }\n"},
		{"unknown names go with the message that is replaced", "later: 1\nbuyer { name: \"Ann\" secret: 2 }\n",
			func(b builder) builder { return b.SetField("buyer", map[string]any{"name": "Bo"}) }, "later: 1\nbuyer { name: \"Bo\" }\n"},
		{"a value that its enum lacks can be replaced", "items { state: STATE_PIAD } items { state: NEWER }",
			func(b builder) builder { return b.SetField("items[0].state", "STATE_PAID") }, "items { state: STATE_PAID } items { state: NEWER }"},
		{"JSON keeps its kind of names and numbers", `{"order_id": "a", "items": [{"count": 5, "state": 1}]}`,
			func(b builder) builder {
				return b.AddRepeatedField("items", map[string]any{"count": 6, "state": "STATE_PAID"})
			}, `{"order_id": "a", "items": [{"count": 5, "state": 1}, {"count": 6, "state": 1}]}`},
		{"JSON loses the comma before its last member", "{\n  \"blob\": \"\",\n  \"sizes\": [1]\n}",
			func(b builder) builder { return b.ClearField("sizes") }, "{\n  \"blob\": \"\"\n}"},
		{"a oneof's new member takes the old one's place", "order_id: 'a'\n\n# how\ncard: 'b' # old\nsizes: 1\n",
			func(b builder) builder { return b.SetField("payer.name", "c") }, "order_id: 'a'\n\n# how\npayer {\n  name: 'c'\n}\nsizes: 1\n"},
		{"and so in JSON", "{\n  \"blob\": \"\",\n\n  \"payer\": {}\n}",
			func(b builder) builder { return b.SetField("card", "c") }, "{\n  \"blob\": \"\",\n\n  \"card\": \"c\"\n}"},
		{"elements that change places take their comments and spellings", "# Sizes\n# small\nsizes: 0x1 # a\n# large\nsizes: 2\nsizes: 3 # c\n",
			func(b builder) builder { return b.SetField("sizes", []int{3, 2, 4, 1}) }, "# Sizes\nsizes: 3 # c\n# large\nsizes: 2\nsizes: 4\n# small\nsizes: 0x1 # a\n"},
		{"so do messages, in a list with commas", "items: [\n  { count: 1 # a\n  },\n  { sku: 'b' } # b\n]",
			func(b builder) builder { return b.SetField("items", []map[string]any{{"sku": "b"}, {"count": 1}}) }, "items: [\n  { sku: 'b' }, # b\n  { count: 1 # a\n  }\n]"},
		{"a file's header stays on top", "# proto-message: Order\nsizes: 1\n# b\nsizes: 2\n",
			func(b builder) builder { return b.SetField("sizes", []int{2, 1}) }, "# proto-message: Order\n# b\nsizes: 2\nsizes: 1\n"},
		{"a changed element without comments keeps its spelling", "items { sku: 'a' } # a\nitems { count: 0x10 sku: 'b' }\n",
			func(b builder) builder {
				return b.SetField("items", []map[string]any{{"sku": "a"}, {"sku": "c", "count": 16}})
			}, "items { sku: 'a' } # a\nitems { count: 0x10 sku: 'c' }\n"},
		{"a list that is cleared first has only new elements", "sizes: 1 # a\nsizes: 2 # b\n",
			func(b builder) builder { return b.ClearField("sizes").SetField("sizes", []int{2, 3}) }, "sizes: 2\nsizes: 3\n"},
		{"a comment that moves to the last element comes before no comma", "sizes: [\n  1, # a\n  2\n]",
			func(b builder) builder { return b.SetField("sizes", []int{2, 1, 3}) }, "sizes: [\n  2,\n  1, # a\n  3\n]"},
		{"a removed element takes the comments above it", "# a\nsizes: 1\n# b\nsizes: 2\n# c\nsizes: 3\n",
			func(b builder) builder { return b.ClearField("sizes[@ != 2]") }, "# b\nsizes: 2\n"},
		{"but not the heading of a group", "sizes: 1\n# Large\nsizes: 8\nsizes: 9\n",
			func(b builder) builder { return b.ClearField("sizes[1]") }, "sizes: 1\n# Large\nsizes: 9\n"},
		{"an emptied list stays for the sake of its comments", "sizes: [\n  # 1, off\n  2 # b\n]\n",
			func(b builder) builder { return b.ClearField("sizes[0]") }, "sizes: [\n  # 1, off\n]\n"},
		{"a new first element goes above the old one's comment", "# Sizes\n# a\nsizes: 1\n# b\nsizes: 2\n",
			func(b builder) builder { return b.InsertRepeatedField("sizes", 0, 3) }, "# Sizes\nsizes: 3\n# a\nsizes: 1\n# b\nsizes: 2\n"},
		{"a new element has its lists as its neighbour does", "items { tags: ['a', 'b'] }\nsizes: 1\nsizes: 2\n",
			func(b builder) builder {
				return b.AddRepeatedField("items", map[string]any{"tags": []string{"c", "d"}})
			},
			"items { tags: ['a', 'b'] }\nitems { tags: ['c', 'd'] }\nsizes: 1\nsizes: 2\n"},
		{"base64 keeps its alphabet", `{"blob": "-_8="}`, func(b builder) builder { return b.SetField("blob", "\xff\xfe") }, `{"blob": "__4="}`},
		{"an integer that is no double stays", `{"extra": {"id": 12345678901234567890}}`,
			func(b builder) builder { return b.SetField("card", "c") }, `{"extra": {"id": 12345678901234567890}, "card": "c"}`},
		{"a Struct is entered", `{"extra":{"b":[1.0,2e0],"a":null}}`,
			func(b builder) builder { return b.SetField(`extra.fields["b"].list_value.values[0]`, "x") }, `{"extra":{"b":["x",2e0],"a":null}}`},
	} {
		format := dynamic.Text
		if c.before[0] == '{' {
			format = dynamic.JSON
		}
		m := must(typeNamed("Order").Decode(format, []byte(c.before), dynamic.KeepLayout()))
		if got, err := must(c.edit(m.ToBuilder()).Build()).Encode(format); string(got) != c.after {
			t.Errorf("%s: %v\n got %q\nwant %q", c.name, err, got, c.after)
		}
	}
}

func TestWhatIsKeptUnreadIsNotLostElsewhere(t *testing.T) {
	m := must(typeNamed("Order").Decode(dynamic.Text, []byte("buyer { later: 1 } # note\n"), dynamic.KeepLayout()))
	for _, format := range []dynamic.Format{dynamic.Binary, dynamic.JSON, dynamic.Text} {
		if _, err := m.Encode(format, dynamic.Canonical()); !errors.Is(err, dynamic.ErrUnknownField) || !strings.Contains(err.Error(), `"later"`) {
			t.Errorf("%v gives %v", format, err)
		}
	}
	if _, err := m.WriteTo(new(bytes.Buffer)); !errors.Is(err, dynamic.ErrUnknownField) {
		t.Errorf("WriteTo gives %v", err)
	}
	copied := must(m.Type().NewBuilder().SetField("detail", must(m.GetField("buyer"))).Build())
	if _, err := copied.Encode(dynamic.Binary); !errors.Is(err, dynamic.ErrUnknownField) {
		t.Errorf("a message that has a copy of it gives %v", err)
	}
	if _, err := proto.Marshal(m.ToBuilder()); !errors.Is(err, dynamic.ErrUnknownField) {
		t.Errorf("proto.Marshal gives %v", err)
	}
	if got := must(m.Encode(dynamic.Text, dynamic.DiscardUnknown())); string(got) != "buyer { } # note\n" {
		t.Errorf("discarding gives %q", got)
	}
}

func TestAnUnreadPayloadIsWrittenOnlyAsAWhole(t *testing.T) {
	for format, document := range map[dynamic.Format]string{
		dynamic.JSON: `{"detail": {"@type": "x/old.Item", "sku": "precious"}}`,
		dynamic.Text: `detail { [x/old.Item] { sku: "precious" } }`,
	} {
		m := must(typeNamed("Order").Decode(format, []byte(document), dynamic.KeepLayout()))
		for name, b := range map[string]*dynamic.Builder{
			"a known type":     m.ToBuilder().SetField("detail.type_url", "x/shop.Item"),
			"an unknown type":  m.ToBuilder().SetField("detail.type_url", "x/new.Item"),
			"a cleared value":  m.ToBuilder().ClearField("detail.value"),
			"an empty value":   m.ToBuilder().SetField("detail.value", ""),
			"some other value": m.ToBuilder().SetField("detail.value", "\x08\x01"),
		} {
			if got, err := must(b.Build()).Encode(format); !errors.Is(err, dynamic.ErrUnresolved) {
				t.Errorf("%s in %v gives %s, %v", name, format, got, err)
			}
		}
		if got, err := must(m.ToBuilder().ClearField("detail").Build()).Encode(format); err != nil || bytes.Contains(got, []byte("precious")) {
			t.Errorf("clearing it in %v gives %s, %v", format, got, err)
		}
	}
}

func TestInsertingIntoAKeptDocumentCopiesNoList(t *testing.T) {
	const size = 2000
	b := must(typeNamed("Order").Decode(dynamic.Text, []byte(strings.Repeat("sizes: 1\n", size)), dynamic.KeepLayout())).ToBuilder()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range size {
		b.InsertRepeatedField("sizes", 2*i, 2).AddRepeatedField("sizes", 3)
	}
	runtime.ReadMemStats(&after)
	if each := (after.TotalAlloc - before.TotalAlloc) / size; each > 4*size || b.Err() != nil {
		t.Errorf("a turn allocates %d bytes, and gives %v", each, b.Err())
	}
}

func TestAnIntegerThatIsNoDoubleKeepsItsDigitsOrIsRefused(t *testing.T) {
	const document, id = `{"extra": {"id": 9007199254740993}}`, `extra.fields["id"]`
	m := must(typeNamed("Order").Decode(dynamic.JSON, []byte(document), dynamic.KeepLayout()))
	copied := must(m.Type().NewBuilder().SetField("extra", must(m.GetField("extra"))).Build())
	for _, format := range []dynamic.Format{dynamic.Binary, dynamic.Text} {
		if _, err := copied.Encode(format); !errors.Is(err, dynamic.ErrValue) {
			t.Errorf("%v gives %v", format, err)
		}
		if _, err := copied.Encode(format, dynamic.DiscardUnknown()); !errors.Is(err, dynamic.ErrValue) {
			t.Errorf("%v with DiscardUnknown gives %v", format, err)
		}
	}
	if _, err := m.Type().Decode(dynamic.JSON, []byte(document), dynamic.DiscardUnknown()); !errors.Is(err, dynamic.ErrValue) {
		t.Errorf("reading with DiscardUnknown gives %v", err)
	}
	rounded := must(m.Type().Decode(dynamic.JSON, []byte(document), dynamic.AllowRounding()))
	if got := must(dynamic.Get[float64](rounded, id)); got != 1<<53 {
		t.Errorf("AllowRounding gives %v", got)
	}
	if got, err := dynamic.Get[*structpb.Struct](m, "extra"); !errors.Is(err, dynamic.ErrValue) {
		t.Errorf("generated code gets %v, %v", got, err)
	}
	for _, c := range []struct {
		from *dynamic.Builder
		want string
	}{
		{copied.ToBuilder(), `{"extra":{"id":9007199254740993}}`},
		{m.ToBuilder().SetField(`extra.fields["b"]`, must(m.GetField(id))), `{"extra": {"id": 9007199254740993, "b": 9007199254740993}}`},
		{m.ToBuilder().SetField(id, int64(9007199254740992)), `{"extra": {"id": 9007199254740992}}`},
		{m.ToBuilder().SetField(id+".number_value", int64(9007199254740992)), `{"extra": {"id": 9007199254740992}}`},
		{copied.ToBuilder().SetField(id+".number_value", 5), `{"extra":{"id":5}}`},
	} {
		for _, option := range []dynamic.Option{{}, dynamic.DiscardUnknown()} {
			if got, err := must(c.from.Build()).Encode(dynamic.JSON, option); string(got) != c.want {
				t.Errorf("got %s, %v, want %s", got, err, c.want)
			}
		}
	}
}

func TestUnreadTextIsNoFieldOfItsOwn(t *testing.T) {
	const document = `later: 1 items { state: NEWER } detail { [x/shop.Item] { sku: "a" later: 2 } }`
	m := must(typeNamed("Order").Decode(dynamic.Text, []byte(document), dynamic.KeepLayout()))
	if want := reference(m.Type(), `items {} detail { [x/shop.Item] { sku: "a" } }`); !proto.Equal(m.Proto(), want) {
		t.Errorf("Proto gives %v", m.Proto())
	}
	if got, err := dynamic.Get[*dynamicpb.Message](m, "."); !errors.Is(err, dynamic.ErrUnknownField) {
		t.Errorf("Get gives %v, %v", got, err)
	}
	if unknown := append(m.UnknownFields(), m.ToBuilder().ProtoReflect().GetUnknown()...); len(unknown) > 0 {
		t.Errorf("the unknown fields are %q", unknown)
	}
	if text := m.String(); strings.Contains(text, "19999") || !strings.Contains(text, "(unread)") {
		t.Errorf("String gives %s", text)
	}
}

func TestAReservedNameIsDroppedOnlyOnRequest(t *testing.T) {
	set := must((&schema.Loader{FS: fstest.MapFS{"c.proto": {Data: []byte(`syntax = "proto3"; message C { reserved "limit"; string name = 1; }`)}}, Paths: []string{"c.proto"}}).Load(t.Context()))
	typ, document := must(dynamic.NewResolver(set.Files()...).Type("C")), []byte("name: \"a\"\nlimit: 5\n")
	if _, err := typ.Decode(dynamic.Text, document); !errors.Is(err, dynamic.ErrUnknownField) || !strings.Contains(err.Error(), "reserved") {
		t.Errorf("got %v", err)
	}
	for _, option := range []dynamic.Option{dynamic.SkipReserved(), dynamic.DiscardUnknown()} {
		if got := must(typ.Decode(dynamic.Text, document, option)).String(); got != "name: \"a\"\n" {
			t.Errorf("got %q", got)
		}
	}
	if _, err := typ.Decode(dynamic.Text, []byte("other: 5"), dynamic.SkipReserved()); !errors.Is(err, dynamic.ErrUnknownField) {
		t.Errorf("a name that is not reserved gives %v", err)
	}
}
