package dynamic_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

func TestJSONOptions(t *testing.T) {
	item := fromText("shop.Item", `count: 5 state: STATE_PAID`)
	flags := order(`order_id: "\u009b\"" blob: "\001\002" flags { key: false value: "\377" }`)
	for _, c := range []struct {
		m       *dynamic.Message
		options []dynamic.Option
		want    string
	}{
		{item, nil, `{"count":"5","state":"STATE_PAID"}`},
		{item, []dynamic.Option{dynamic.Int64Numbers(), dynamic.EnumNumbers()}, `{"count":5,"state":1}`},
		{item, []dynamic.Option{dynamic.EmitDefaults()}, `{"sku":"","count":"5","price":0,"state":"STATE_PAID","tags":[],"serial":"0","gift":false}`},
		{flags, nil, `{"orderId":"\u009b\"","blob":"AQI=","flags":{"false":"/w=="}}`},
		{flags, []dynamic.Option{dynamic.ProtoNames(), dynamic.Hex("Order.blob")}, `{"order_id":"\u009b\"","blob":"0102","flags":{"false":"/w=="}}`},
		{order(`sizes: 1 buyer {}`), []dynamic.Option{dynamic.Pretty()}, "{\n  \"sizes\": [\n    1\n  ],\n  \"buyer\": {}\n}"},
	} {
		got := must(c.m.Encode(dynamic.JSON, c.options...))
		if string(got) != c.want {
			t.Errorf("got %s\nwant %s", got, c.want)
		}
		var reading []dynamic.Option
		if strings.Contains(c.want, `"0102"`) {
			reading = append(reading, dynamic.Hex("Order.blob"))
		}
		if back := must(c.m.Type().Decode(dynamic.JSON, got, reading...)); !back.Equal(c.m) {
			t.Errorf("%s reads back as %v", got, back)
		}
	}
}

func TestHexTouchesOnlyItsField(t *testing.T) {
	const document = `{"extra": {"blob": "zz"}, "stock": {"blob": 1}, "notes": [{"blob": "0a", "@type": "x/shop.Order"}], "blob": "0B0c"}`
	m := must(typeNamed("Order").Decode(dynamic.JSON, []byte(document), dynamic.Hex("blob")))
	wantContent(t, m.ToBuilder(), `extra { fields { key: "blob" value { string_value: "zz" } } } stock { key: "blob" value: 1 }
		notes { [x/shop.Order] { blob: "\n" } } blob: "\013\014"`)
}

func TestHexRefusesAMisspeltField(t *testing.T) {
	_, decodeErr := typeNamed("Order").Decode(dynamic.JSON, []byte(`{"blob": "0a0b"}`), dynamic.Hex("bolb"))
	_, encodeErr := order(`blob: "a"`).Encode(dynamic.JSON, dynamic.Hex("order_id"))
	if !errors.Is(decodeErr, dynamic.ErrName) || !errors.Is(encodeErr, dynamic.ErrName) {
		t.Errorf("decoding gives %v, and encoding %v", decodeErr, encodeErr)
	}
}

func TestDecodeErrors(t *testing.T) {
	for _, c := range []struct {
		typ    string
		format dynamic.Format
		input  string
		kind   error
		want   string
	}{
		{"Order", dynamic.Binary, "1200 1205 0a01", io.ErrUnexpectedEOF, "byte 2, at items[1]: needs 5 bytes, but 2 remain"},
		{"Order", dynamic.Binary, "2207 0803 1203 0a01ff", dynamic.ErrMalformed, "byte 6, at seats[3].name: the string is not valid UTF-8: its byte 0 is 0xff"},
		{"Order", dynamic.Binary, "3201 0f", dynamic.ErrMalformed, "byte 2, at buyer: the tag has the invalid wire type 7"},
		{"Order", dynamic.Binary, "2a01 80", dynamic.ErrMalformed, "byte 0, at sizes: a packed varint is unfinished or longer than 64 bits"},
		{"Box", dynamic.Binary, "1a02 0801 1a00", dynamic.ErrRequired, "legacy.Box lacks required fields: id, inner[1].id (see the AllowPartial option)"},
		{"Order", dynamic.JSON, "{\"items\": [{},\n {\"cuont\": 1}]}", dynamic.ErrUnknownField, `line 2, column 3, at items[1]: shop.Item has no field "cuont". Did you mean "count"?`},
		{"Order", dynamic.JSON, `{"seats": {"1": {"name": 5}}}`, dynamic.ErrMalformed, `line 1, column 26, at seats[1].name: expected a value of type string, not 5`},
		{"Order", dynamic.JSON, `{"detail": {"stat": 1, "@type": "x/shop.Item"}}`, dynamic.ErrUnknownField, `line 1, column 13, at detail.as(shop.Item): shop.Item has no field "stat". Did you mean "state"?`},
		{"Order", dynamic.JSON, `{"detail": {"@type": "x/shop.Gone"}}`, dynamic.ErrUnresolved, `line 1, column 22, at detail: the Any holds "x/shop.Gone", which the schema does not define. Load the file that does (see the DiscardUnknown option)`},
		{"Order", dynamic.JSON, `{"sizes": [1`, io.ErrUnexpectedEOF, "line 1, column 13: the document ends too soon"},
		{"Order", dynamic.JSON, `{"extra": {"a": [9007199254740992, 1234567890123456768, "9007199254740993"], "id": 9007199254740993}, "total": 9007199254740993}`, dynamic.ErrValue,
			"line 1, column 84, at extra: a google.protobuf.Value holds a double, which would turn 9007199254740993 into 9007199254740992. Put it in quotes to keep it (see the AllowRounding option)"},
		{"Box", dynamic.JSON, `{"id": 1, "size": 7}`, dynamic.ErrValue, "line 1, column 19, at size: 7 is not a value of the closed enum legacy.Size"},
		{"Order", dynamic.JSON, `{"detail": {"@type": "x/legacy.Box", "size": 7}}`, dynamic.ErrValue, "line 1, column 46, at detail.as(legacy.Box).size: 7 is not a value of the closed enum legacy.Size"},
		{"Order", dynamic.Text, "# {\nbuyer < naem: 'x' >", dynamic.ErrUnknownField, `line 2, column 9, at buyer: shop.Person has no field "naem". Did you mean "name"?`},
		{"Order", dynamic.Text, `orderId: "x"`, dynamic.ErrUnknownField, `line 1, column 1: shop.Order has no field "orderId". Did you mean "order_id"?`},
		{"Order", dynamic.Text, `items { state: STATE_PIAD }`, dynamic.ErrUnknownField, `line 1, column 16, at items[0].state: enum shop.State has no value "STATE_PIAD". Did you mean "STATE_PAID"?`},
	} {
		input := []byte(c.input)
		if c.format == dynamic.Binary {
			input = unhex(c.input)
		}
		if _, err := typeNamed(c.typ).Decode(c.format, input); !errors.Is(err, c.kind) || err.Error() != "Decode: "+c.want {
			t.Errorf("%s\n got %v\nwant Decode: %s", c.input, err, c.want)
		}
	}
}

func TestUnknownFieldsStopAConversion(t *testing.T) {
	m := must(typeNamed("Order").Decode(dynamic.Binary, unhex("1205 f80601 4801")))
	for _, format := range []dynamic.Format{dynamic.JSON, dynamic.Text} {
		_, err := m.Encode(format)
		if e, ok := errors.AsType[*dynamic.Error](err); !ok || !errors.Is(err, dynamic.ErrUnknownField) || e.Path != "items[0]" {
			t.Errorf("%v gives %v", format, err)
		}
	}
	for format, want := range map[dynamic.Format]string{
		dynamic.Binary: "\x12\x02\x48\x01", dynamic.JSON: `{"items":[{"gift":true}]}`, dynamic.Text: "items {\n  gift: true\n}\n",
	} {
		if got := must(m.Encode(format, dynamic.DiscardUnknown())); string(got) != want {
			t.Errorf("%v gives %q", format, got)
		}
	}
	if want := "items {\n  gift: true\n  111: [REDACTED]\n}\n"; m.String() != want {
		t.Errorf("String gives %q", m)
	}
}

func TestUnknownFieldsInAnEntryOrATime(t *testing.T) {
	m := must(typeNamed("Order").Decode(dynamic.Binary, unhex("1a07 0a0161 1001 1807  6204 0801 1807")))
	for _, format := range []dynamic.Format{dynamic.JSON, dynamic.Text} {
		if _, err := m.Encode(format); !errors.Is(err, dynamic.ErrUnknownField) || !strings.Contains(err.Error(), `at stock["a"]`) {
			t.Errorf("%v gives %v", format, err)
		}
	}
	if got := must(m.Encode(dynamic.Binary, dynamic.DiscardUnknown())); !bytes.Equal(got, unhex("1a05 0a0161 1001  6202 0801")) {
		t.Errorf("discarding gives %x", got)
	}
	if _, err := dynamic.Get[time.Time](m, "placed"); !errors.Is(err, dynamic.ErrUnknownField) {
		t.Errorf("the time gives %v", err)
	}
}

func TestAFieldOfUnresolvedTypeIsUnknown(t *testing.T) {
	var file descriptorpb.FileDescriptorProto
	const text = `name: "m.proto" message_type { name: "M" field { name: "u" number: 1 label: LABEL_OPTIONAL type_name: ".x.U" } }`
	if err := prototext.Unmarshal([]byte(text), &file); err != nil {
		t.Fatal(err)
	}
	typ := must(dynamic.NewResolver(must(protodesc.FileOptions{AllowUnresolvable: true}.New(&file, nil))).Type("M"))
	if got := must(typ.Decode(dynamic.Binary, unhex("0801"))).UnknownFields(); !bytes.Equal(got, unhex("0801")) {
		t.Errorf("the unknown fields are %x", got)
	}
	for format, input := range map[dynamic.Format]string{dynamic.JSON: `{"u": 1}`, dynamic.Text: `u: 1`} {
		if _, err := typ.Decode(format, []byte(input)); !errors.Is(err, dynamic.ErrMalformed) {
			t.Errorf("%v gives %v", format, err)
		}
	}
}

func TestDiscardingReachesAPayloadThatTextGivesAsBytes(t *testing.T) {
	// The Duration has 1 second, and an unknown field 9.
	const text = `detail { type_url: "type.googleapis.com/google.protobuf.Duration" value: "\010\001\110\001" }`
	m := must(order("").Type().Decode(dynamic.Text, []byte(text), dynamic.DiscardUnknown()))
	if got := must(dynamic.Get[[]byte](m, "detail.value")); string(got) != "\x08\x01" {
		t.Errorf("the payload is %x", got)
	}
}

func TestDiscardingAnAnyOfUnknownType(t *testing.T) {
	m := must(typeNamed("Order").Decode(dynamic.JSON, []byte(`{"detail": {"@type": "x/Gone", "value": {"a": 1}, "b": 2}}`), dynamic.DiscardUnknown()))
	if got := must(m.Encode(dynamic.JSON, dynamic.DiscardUnknown())); string(got) != `{"detail":{"@type":"x/Gone"}}` {
		t.Errorf("got %s", got)
	}
	if _, err := order(`detail { type_url: "x/Gone" value: "\010\001" }`).Encode(dynamic.JSON, dynamic.DiscardUnknown()); !errors.Is(err, dynamic.ErrUnresolved) {
		t.Errorf("a payload of unknown type gives %v", err)
	}
}

func TestEncodingJSONShowsTheContent(t *testing.T) {
	m := order(`buyer { name: "Ann" } sizes: 3`)
	got := must(json.Marshal([]any{m, must(m.GetField("sizes")), must(dynamic.Get[map[string]any](m, "."))}))
	if want := `[{"sizes":[3],"buyer":{"name":"Ann"}},[3],{"buyer":{"name":"Ann"},"sizes":[3]}]`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestEncodeToEqualsEncode(t *testing.T) {
	b := order(sample).ToBuilder().SetField("blob", bytes.Repeat([]byte{0, 1, 254, 255, 'a'}, 100_001))
	m := must(b.AddRepeatedField("sizes", make([]int, 50_000)).Build())
	for _, format := range []dynamic.Format{dynamic.Binary, dynamic.JSON, dynamic.Text} {
		var out bytes.Buffer
		if err := m.EncodeTo(&out, format); err != nil || !bytes.Equal(out.Bytes(), must(m.Encode(format))) {
			t.Errorf("%v differs: %v", format, err)
		}
		if !must(m.Type().Decode(format, out.Bytes())).Equal(m) {
			t.Errorf("%v does not read back", format)
		}
		reader, closed := io.Pipe()
		_ = reader.Close()
		if err := m.EncodeTo(closed, format); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%v to a closed pipe gives %v", format, err)
		}
	}
}

func TestAnOptionThatDoesNotApplyIsAnError(t *testing.T) {
	typ, m := typeNamed("Order"), order(`total: 1`)
	kept := must(typ.Decode(dynamic.JSON, []byte("{}"), dynamic.KeepLayout()))
	all := map[string]error{}
	_, all["Redact"] = typ.Decode(dynamic.Binary, nil, dynamic.Redact())
	_, all["MaxSize"] = m.Encode(dynamic.Binary, dynamic.MaxSize(1))
	_, all["Lend"] = kept.Encode(dynamic.JSON, dynamic.Lend())
	_, all["Salvage"] = must(m.GetField("total")).Encode(dynamic.JSON, dynamic.Salvage())
	_, all["DiscardUnknown"] = typ.Path("..email", dynamic.DiscardUnknown())
	_, all["Pretty"] = typ.Filter("total > 0", dynamic.Pretty())
	all["AllowMissing"] = m.ToBuilder().SetField("sizes", dynamic.Literal("[1]", dynamic.AllowMissing())).Err()
	all["KeepLayout"] = m.ToBuilder().MergeFrom(dynamic.Document(dynamic.JSON, []byte("{}"), dynamic.KeepLayout())).Err()
	_, all["Width"] = inspect.Diff(m, m, inspect.Width(1))
	_, all["Full"] = inspect.Infer(nil, inspect.Full())
	_, all["Canonical"] = m.EncodeValue(dynamic.Canonical())
	_, all["SkipReserved"] = typ.DecodeValue(map[string]any{}, dynamic.SkipReserved())
	_, all["KeepOneofs"] = typ.Filter("total > 0", dynamic.KeepOneofs())
	_, all["LooseEnums"] = inspect.Raw(nil, dynamic.LooseEnums())
	_, all["AllowPartial"] = inspect.JSONSchema(typ, dynamic.AllowPartial())
	all["EmitUnknown"] = m.EncodeByNumber(io.Discard, dynamic.EmitUnknown())
	for option, err := range all {
		if !errors.Is(err, dynamic.ErrValue) || !strings.Contains(err.Error(), "the option "+option+" does not apply") {
			t.Errorf("%s gives %v", option, err)
		}
	}
	if _, err := m.Encode(dynamic.Binary, dynamic.Pretty(), dynamic.Option{}); err != nil {
		t.Errorf("an option for another format gives %v", err)
	}
}
