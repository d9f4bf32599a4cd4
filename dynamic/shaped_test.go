package dynamic_test

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/schema"
)

func TestDecodeValue(t *testing.T) {
	type name string
	for text, value := range map[string]object{
		`sizes: [3, 4, 5, 6]`:                      {"sizes": []any{3.0, json.Number("4"), "5", uint8(6)}},
		`items { count: 4611686018427387904 }`:     {"items": []object{{"count": float64(1 << 62)}}},
		`items { serial: 18446744073709551615 }`:   {"items": []any{object{"serial": uint64(math.MaxUint64)}}},
		`items { price: 0.1 state: STATE_SENT }`:   {"items": []any{object{"price": float32(0.1), "state": 2}}},
		`seats { key: 3 value { name: "a" } }`:     {"seats": object{"3": map[string]name{"name": "a"}}},
		`seats { key: 4 value {} }`:                {"seats": map[any]any{4: object{}}},
		`flags { key: true value: "hi" }`:          {"flags": map[bool][]byte{true: []byte("hi")}},
		`blob: "hi" order_id: "o"`:                 {"blob": "aGk=", "order_id": new("o"), "buyer": nil, "card": (*string)(nil)},
		`placed { seconds: 60 }`:                   {"placed": "1970-01-01T00:01:00Z"},
		`placed { seconds: 7 } wait { nanos: -5 }`: {"placed": time.Unix(7, 0), "wait": time.Duration(-5)},
		`total: -inf`:                              {"total": math.Inf(-1)},
		`buyer { name: "a" } floor { value: 2 }`:   {"buyer": fromText("Person", `name: "a"`), "floor": json.RawMessage("2")},
		`detail { [x/shop.Person] { name: "a" } }`: {"detail": object{"name": "a", "@type": "x/shop.Person"}},
	} {
		m, err := typeNamed("Order").DecodeValue(value)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		wantContent(t, m.ToBuilder(), text)
	}
	// Base64 of these bytes is also hex, of others.
	wantContent(t, must(typeNamed("Order").DecodeValue(object{"blob": []byte{0, 0, 0}}, dynamic.Hex("blob"))).ToBuilder(), `blob: "\0\0\0"`)
}

func TestDecodeValueSaysWhereItFails(t *testing.T) {
	cycle := object{}
	cycle["a"], cycle["b"] = cycle, cycle
	for _, c := range []struct {
		value      any
		kind       error
		path, text string
	}{
		{object{"sizes": []any{1, 2.5}}, dynamic.ErrMalformed, "sizes[1]", "not 2.5"},
		{object{"buyer": object{"namme": 1}, "total": "x", "wait": 1}, dynamic.ErrUnknownField, "buyer", `Did you mean "name"`},
		{object{"orderId": []byte("a")}, dynamic.ErrMalformed, "order_id", "not a []byte"},
		{object{"orderId": math.NaN()}, dynamic.ErrMalformed, "order_id", "type string"},
		{object{"orderId": "\xff"}, dynamic.ErrValue, "order_id", "UTF-8"},
		{object{"stock": object{"a": struct{}{}}}, dynamic.ErrValue, `stock["a"]`, "not shaped as JSON"},
		{object{"total": json.Number(`1,"card":"x"`)}, dynamic.ErrValue, "total", "not a number"},
		{object{"stock": map[any]int{1: 1, "1": 2}}, dynamic.ErrValue, "stock", "two keys"},
		{object{"extra": object{"id": 1<<53 + int64(1)}}, dynamic.ErrValue, "extra", "AllowRounding"},
		{object{"extra": cycle}, dynamic.ErrLimit, "extra", "deeper"},
		{nil, dynamic.ErrMalformed, "", "not null"},
	} {
		_, err := typeNamed("Order").DecodeValue(c.value)
		e, _ := errors.AsType[*dynamic.Error](err)
		if !errors.Is(err, c.kind) || e.Op != "DecodeValue" || e.Line != 0 || e.Path != c.path || !strings.Contains(err.Error(), c.text) {
			t.Errorf("want %q at %s, got %v", c.text, c.path, err)
		}
	}
	var doubling any = "x"
	for range 40 {
		doubling = []any{doubling, doubling}
	}
	if _, err := typeNamed("Order").DecodeValue(object{"extra": object{"a": doubling}}, dynamic.MaxSize(1000)); !errors.Is(err, dynamic.ErrLimit) {
		t.Errorf("a value that doubles 40 times gives %v", err)
	}
}

func TestAStructTakesWhatStructpbTakes(t *testing.T) {
	value := object{
		"number": json.Number("12"), "bytes": []byte("\xff\xfe"), "nil": nil, "float": float32(0.1), "inf": math.Inf(1),
		"list": []any{int8(1), uint16(2), true, "a", object{}},
	}
	want := must(structpb.NewStruct(value))
	for _, m := range []*dynamic.Message{
		must(typeNamed("Order").DecodeValue(object{"extra": value})),
		must(typeNamed("Order").NewBuilder().SetField("extra", value).Build()),
	} {
		if got := must(dynamic.Get[*structpb.Struct](m, "extra")); !proto.Equal(got, want) {
			t.Errorf("got %v\nwant %v", got, want)
		}
	}
}

func TestEncodeValue(t *testing.T) {
	m := order(sample)
	var want any
	if err := json.Unmarshal(must(protojson.MarshalOptions{Resolver: types()}.Marshal(reference(m.Type(), sample))), &want); err != nil {
		t.Fatal(err)
	}
	if got := must(m.EncodeValue()); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
	for _, option := range []dynamic.Option{{}, dynamic.Int64Numbers(), dynamic.ProtoNames(), dynamic.EmitNulls(), dynamic.EmitDefaults()} {
		if back := must(m.Type().DecodeValue(must(m.EncodeValue(option)))); !back.Equal(m) {
			t.Errorf("reads back as %v", back)
		}
	}
	kept := must(m.Type().Decode(dynamic.JSON, []byte(`{"extra": {"id": 9007199254740993}}`), dynamic.KeepLayout()))
	if got, err := kept.EncodeValue(); !errors.Is(err, dynamic.ErrValue) {
		t.Errorf("an integer that no float64 holds gives %v, %v", got, err)
	}
}

func TestLooseEnumsNeedJustOneFit(t *testing.T) {
	set := must((&schema.Loader{Paths: []string{"a.proto"}, Sources: map[string]string{"a.proto": `syntax = "proto2";
		enum RunMode { RUN_MODE_FAST = 1; FAST = 2; RUN_MODE_VERY_SLOW = 3; }
		message Job { optional RunMode mode = 1; }`}}).Load(t.Context()))
	job := must(dynamic.NewResolver(set.Files()...).Type("Job"))
	for name, want := range map[string]string{"FAST": "FAST", "VerySlow": "RUN_MODE_VERY_SLOW", "run_mode_fast": "RUN_MODE_FAST", "fast": ""} {
		decoded, _ := job.DecodeValue(object{"mode": name}, dynamic.LooseEnums())
		set, _ := job.NewBuilder().SetField("mode", dynamic.Literal(name, dynamic.LooseEnums())).Build()
		for _, m := range []*dynamic.Message{decoded, set} {
			if got, _ := dynamic.Get[string](m, "mode"); got != want {
				t.Errorf("%s reads as %q, want %q", name, got, want)
			}
		}
		filter, err := job.Filter("mode == "+name, dynamic.LooseEnums())
		if (err != nil) != (want == "") || err == nil && !must(filter.Match(decoded)) {
			t.Errorf("a filter does not take %s for %q: %v", name, want, err)
		}
	}
}
