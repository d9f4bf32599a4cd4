package dynamic_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/coerce"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

type builder = *dynamic.Builder

func set(field, value any) func(builder) builder {
	return func(b builder) builder { return b.SetField(field, value) }
}

func unset(field any) func(builder) builder {
	return func(b builder) builder { return b.ClearField(field) }
}

func add(field any, values ...any) func(builder) builder {
	return func(b builder) builder { return b.AddRepeatedField(field, values...) }
}

const person = "[type.googleapis.com/shop.Person]"

func TestWrites(t *testing.T) {
	for name, c := range map[string]struct {
		from  string
		write func(builder) builder
		want  string
	}{
		"creates the way":          {``, set(`seats[2].friend.name`, "x"), `seats { key: 2 value { friend { name: "x" } } }`},
		"clears a oneof's sibling": {`card: "c"`, set(`payer.name`, "x"), `payer { name: "x" }`},
		"packs an unset Any":       {``, set(`detail.as(Person).name`, "x"), `detail { ` + person + ` { name: "x" } }`},
		"packs a message":          {``, set(`detail`, wrapperspb.Bool(true)), `detail { [type.googleapis.com/google.protobuf.BoolValue] { value: true } }`},
		"keeps an Any's URL":       {`detail { [a.b/shop.Person] {} }`, set(`detail.as(Person)`, map[string]any{"name": "x"}), `detail { [a.b/shop.Person] { name: "x" } }`},
		"into bytes":               {`blob: "\n\002hi"`, set(`blob.as(Person).email`, "e"), `blob: "\n\002hi\022\001e"`},
		"a string into bytes":      {``, set(`blob.as(string)`, "é"), `blob: "é"`},
		"empties a payload":        {`blob: "\n\002hi"`, unset(`blob.as(Person).name`), ``},
		"the whole message":        {`card: "c"`, set(`.`, map[string]any{"orderId": "x"}), `order_id: "x"`},
		"any map as a message":     {``, set(`buyer`, map[string]string{"name": "x"}), `buyer { name: "x" }`},
		"a whole list":             {`sizes: 1`, set(`sizes`, []uint8{2, 3}), `sizes: [2, 3]`},
		"a whole map":              {`stock { key: "a" }`, set(`stock`, map[string]int{"b": 1}), `stock { key: "b" value: 1 }`},
		"times":                    {``, set(`.`, map[string]any{"placed": time.Unix(-1, 5), "wait": -1500 * time.Millisecond}), `placed { seconds: -1 nanos: 5 } wait { seconds: -1 nanos: -500000000 }`},
		"an integer as a float":    {``, set(17, 3), `total: 3`},
		"only the last step creates": {
			`items { sku: "a" } items { maker {} }`, set(`items[*].maker.name`, "x"), `items { sku: "a" } items { maker { name: "x" } }`,
		},
		"nor an unset payload":     {`notes { [x/shop.Order] {} }`, set(`notes[*].as(Order).blob.as(Person).name`, "x"), `notes { [x/shop.Order] {} }`},
		"filters are judged first": {`sizes: [1, 5, 6, 2, 7]`, unset(`sizes[@ > 4]`), `sizes: [1, 2]`},
		"removes entries":          {`stock { key: "a" } stock { key: "b" value: 1 }`, unset(`stock[@ == 0]`), `stock { key: "b" value: 1 }`},
		"removes an Any by type":   {`notes { ` + person + ` {} } notes { type_url: "x/y" }`, unset(`notes[*].as(Person)`), `notes { type_url: "x/y" }`},
		"clearing creates nothing": {``, unset(`seats[1].friend.name`), ``},
		"redacts": {
			`buyer { email: "a" friend { name: "n" email: "b" } } detail { ` + person + ` { email: "c" } }`, unset(`..email`),
			`buyer { friend { name: "n" } } detail { ` + person + ` {} }`,
		},
		"matches inside matches": {
			`buyer { friend { name: "a" friend { name: "b" } } }`, set(`..friend`, map[string]any{"name": "x"}), `buyer { friend { name: "x" } }`,
		},
		"adds to every list": {`items {} items { tags: "a" }`, add(`items[*].tags`, "b", []string{"c"}), `items { tags: ["b", "c"] } items { tags: ["a", "b", "c"] }`},
		"adds entries": {
			`stock { key: "a" value: 1 }`, add(`stock`, map[string]any{"key": "b", "value": 2}, map[string]int{"a": 3, "b": 4}),
			`stock { key: "a" value: 3 } stock { key: "b" value: 4 }`,
		},
		"inserts": {`sizes: [1, 3]`, func(b builder) builder {
			return b.InsertRepeatedField("sizes", 1, 2).InsertRepeatedField("sizes", 0, 0).SetRepeatedField("sizes", 3, 9)
		}, `sizes: [0, 1, 2, 9]`},
		"a snapshot of itself": {`buyer { name: "a" }`, func(b builder) builder {
			buyer := b.FieldBuilder("buyer")
			buyer.SetField("friend", buyer).SetField("name", "b")
			return b
		}, `buyer { name: "b" friend { name: "a" } }`},
		"a builder inside an Any": {``, func(b builder) builder {
			inner := b.FieldBuilder("detail.as(Person)").SetField("name", "a")
			must(b.Build())
			inner.SetField("email", "e")
			return b
		}, `detail { ` + person + ` { name: "a" email: "e" } }`},
	} {
		t.Run(name, func(t *testing.T) {
			before := order(c.from)
			wantContent(t, c.write(before.ToBuilder()), c.want)
			wantContent(t, before.ToBuilder(), c.from)
		})
	}
}

func TestFailedWritesChangeNothing(t *testing.T) {
	foreign := must(load().Type("Order"))
	m := order(sample + `notes { type_url: "x/shop.Gone" value: "\010\001" }`)
	cycle := map[string]any{}
	cycle["friend"] = cycle
	for _, c := range []struct {
		write func(builder) builder
		kind  error
		want  string
	}{
		{set(`items[0].count`, "7"), dynamic.ErrValue, `at items[0].count: expected int64, not the string "7"`},
		{set(`items[0].count`, 7.0), dynamic.ErrValue, `expected int64, not float64`},
		{set(`items[0].count`, time.Second), dynamic.ErrValue, `expected int64, not time.Duration`},
		{set(`items[0].count`, uint64(1)<<63), dynamic.ErrValue, `9223372036854775808 does not fit in int64`},
		{set(`items[0].serial`, -1), dynamic.ErrValue, `-1 does not fit in uint64`},
		{set(`items[0].price`, 1e39), dynamic.ErrValue, `does not fit in float`},
		{set(`items[0].price`, 16777217), dynamic.ErrValue, `16777217 does not fit in float`},
		{set(`items[0].state`, "STATE_PIAD"), dynamic.ErrValue, `Did you mean "STATE_PAID"?`},
		{set(`sizes`, []int64{1, math.MaxInt32 + 1}), dynamic.ErrValue, `at sizes[1]: 2147483648 does not fit in int32`},
		{set(`sizes`, 1), dynamic.ErrValue, `expected list of int32, not int`},
		{set(`seats[9].name`, nil), dynamic.ErrValue, `at seats[9].name: expected string, not nil`},
		{set(`buyer`, (*dynamic.Message)(nil)), dynamic.ErrValue, `at buyer: `},
		{set(`buyer`, m), dynamic.ErrValue, `expected shop.Person, not shop.Order`},
		{set(`buyer`, map[string]any{"friend": map[string]any{"naem": ""}}), dynamic.ErrName, `at buyer.friend: shop.Person has no field "naem"`},
		{set(`buyer`, cycle), dynamic.ErrLimit, `limit of 100`},
		{set(`.`, map[string]any{"card": "c", "payer": map[string]any{}}), dynamic.ErrValue, `card and payer cannot both be set`},
		{set(`detail`, wrapperspb.String("\xff")), dynamic.ErrMalformed, `at detail.as(google.protobuf.StringValue).value`},
		{set(`order_id`, "\xff"), dynamic.ErrValue, `valid UTF-8`},
		{set(`items[7].sku`, "x"), dynamic.ErrNotFound, `at items: there is no element 7`},
		{set(`detail.as(shop.Item).sku`, "x"), dynamic.ErrNotFound, `the Any holds`},
		{set(`blob.as(uint8)[0]`, 1), dynamic.ErrPath, `can only be read`},
		{set(foreign.Descriptor().Fields().ByName("card"), "x"), dynamic.ErrPath, `another load`},
		{set(1.0, "x"), dynamic.ErrPath, `not by float64`},
		{unset(`..email`), dynamic.ErrUnresolved, `at notes[2]: the Any holds "x/shop.Gone"`},
		{add(`sizes`, 1, "2"), dynamic.ErrValue, `at sizes: expected int32`},
		{add(`seats`, 7, "v"), dynamic.ErrValue, `Give a Go map, or set seats[KEY]`},
		{add(`buyer`, 1), dynamic.ErrPath, `expected a list or a map`},
		{func(b builder) builder { return b.SetRepeatedField(`items[*].tags`, 0, "x") }, dynamic.ErrNotFound, `at items[1].tags: the index 0`},
		{func(b builder) builder { b.FieldBuilder("items[1]").SetField("gift", 1); return b }, dynamic.ErrValue, `at items[1].gift: expected bool`},
		{func(b builder) builder { return b.MergeBytes(unhex("0a0178 12")) }, dynamic.ErrMalformed, `byte 3, at items[0]`},
		{func(b builder) builder { return b.SetUnknownFields(unhex("0a0178")) }, dynamic.ErrValue, `since it is order_id`},
	} {
		b := c.write(m.ToBuilder()).SetField("total", 1.0)
		if _, err := b.Build(); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v; want %v with %q", err, c.kind, c.want)
		}
	}
}

// The expected bytes follow from the encoding's specification.
func TestEditsKeepTheOtherBytes(t *testing.T) {
	for name, c := range map[string]struct {
		from  string
		write func(builder) builder
		want  string
	}{
		"a field stays where it stood": {"3a0163 f80601 0a0161", set("card", "dd"), "3a026464 f80601 0a0161"},
		"a new field goes by number":   {"0a0161 3a0163", add("sizes", 1), "0a0161 2a0101 3a0163"},
		"padding stays":                {"b200 8300 0a0161", set("buyer.name", "b"), "b200 8300 0a0162"},
		"old copies go":                {"0a0161 0801 3a0163 0a0162", set(1, "c"), "3a0163 0a0163"},
		"a shadowed sibling stays out": {"3a0163 4200", unset("payer"), ""},
		"a forgotten part stays out":   {"42030a0161 3a0163 4200", unset("card"), "4200"},
		"a shadowed oneof goes whole":  {"42030a0161 3a0163 4200", unset("..card"), "4200"},
		"a removed entry stays out": {"1a07 0a0161 1001 1807", func(b builder) builder {
			return b.ClearField(`stock["a"]`).SetField(`stock["a"]`, 2)
		}, "1a05 0a0161 1002"},
		"also when removed twice": {"1a05 0a0161 1001", func(b builder) builder {
			return b.ClearField(`stock["a"]`).SetField(`stock["a"]`, 2).ClearField(`stock["a"]`)
		}, ""},
		"an empty payload's old copy": {"5a030a0178 5a00", unset("blob.as(Person)"), ""},
		"a map set through a search":  {"1a03 0a0161 1a03 0a0161", set("..stock", map[string]int{"b": 1}), "1a05 0a0162 1001"},
		"one packed element":          {"2a03 8100 02 2803", set("sizes[1]", 300), "2a04 8100 ac02 2803"},
		"an unpacked list stays so":   {"2801 0a0161 2802", add("sizes", 3), "2801 0a0161 2802 2803"},
		"one entry":                   {"1a05 0a0162 1001 1a05 1002 0a0161", set(`stock["a"]`, 3), "1a05 0a0162 1001 1a05 1003 0a0161"},
		"every copy of a key":         {"1a03 0a0161 1a03 0a0162 1a03 0a0161", unset(`stock["a"]`), "1a03 0a0162"},
		"a shadowed sibling stays out after a write through a filter": {"42030a016f 3a0163 42030a0161", func(b builder) builder {
			return b.SetField(`payer[name == "a"].name`, "b").ClearField("payer")
		}, ""},
		"FieldBuilder joins a split message, also one that protoreflect has read": {"32030a0161 0a0162 3203120163", func(b builder) builder {
			m := b.ProtoReflect()
			m.Get(m.Descriptor().Fields().ByName("buyer"))
			b.SetField("order_id", "b").FieldBuilder("buyer")
			return b
		}, "3206 0a0161 120163 0a0162"},
		"a redaction leaves no trace": {
			"3205 120161 1200" + "4203 120162 3a0163" + "2207 0801 1203 120163 2202 0801", unset("..email"),
			"3200" + "3a0163" + "2202 0801",
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := must(c.write(must(typeNamed("Order").Decode(dynamic.Binary, unhex(c.from))).ToBuilder()).Build())
			if got := must(m.Encode(dynamic.Binary)); !bytes.Equal(got, unhex(c.want)) || m.Size() != len(got) {
				t.Errorf("got %x of size %d, want %s", got, m.Size(), c.want)
			}
		})
	}
}

func TestChildBuilders(t *testing.T) {
	b := order(`items { sku: "a" } items { sku: "b" } payer {}`).ToBuilder()
	first, second, payer := b.FieldBuilder("items[0]"), b.FieldBuilder(`items[sku == "b"]`), b.FieldBuilder("payer")
	built := must(b.Build())
	b.ClearField("items[0]").MergeFrom(order(`items { sku: "c" } payer { name: "p" }`))
	b.AddFieldBuilder("items").SetField("sku", "d")
	second.SetField("count", 2)
	payer.SetField("email", "e")
	wantContent(t, b, `items { sku: "b" count: 2 } items { sku: "c" } items { sku: "d" } payer { name: "p" email: "e" }`)
	wantContent(t, built.ToBuilder(), `items { sku: "a" } items { sku: "b" } payer {}`)

	if _, err := payer.GetField("name"); err != nil {
		t.Fatal(err)
	}
	b.SetField("card", "c")
	if _, err := payer.GetField("name"); !errors.Is(err, dynamic.ErrDetached) {
		t.Errorf("a read from a replaced oneof member gives %v", err)
	}
	first.SetField("count", 1)
	if !errors.Is(b.Err(), dynamic.ErrDetached) {
		t.Errorf("a write to a removed element gives %v", b.Err())
	}
}

func TestAPayloadsBuilderDetaches(t *testing.T) {
	for path, change := range map[string]func(builder) builder{
		"blob.as(Person)":   unset("blob.as(Person)"),
		"detail.as(Person)": set("detail.type_url", "x/shop.Item"),
	} {
		b := typeNamed("Order").NewBuilder()
		child := b.FieldBuilder(path)
		change(b)
		if err := child.SetField("name", "x").Err(); !errors.Is(err, dynamic.ErrDetached) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestAListThatWasReadDoesNotChange(t *testing.T) {
	b := order(`sizes: [1, 2]`).ToBuilder().SetField("buyer.name", "a")
	untouched := must(b.GetField("sizes"))
	written := must(b.AddRepeatedField("sizes", 3).GetField("sizes"))
	b.ClearField("sizes[0]")
	if got := fmt.Sprint(must(dynamic.As[[]int](untouched)), must(dynamic.As[[]int](written))); got != "[1 2] [1 2 3]" {
		t.Errorf("got %s", got)
	}
}

func TestLiterals(t *testing.T) {
	for _, c := range []struct{ op, path, text, want string }{
		{"set", `order_id`, `a "b" \n`, `order_id: "a \"b\" \\n"`},
		{"set", `order_id`, `"a\n"`, `order_id: "a\n"`},
		{"set", `blob`, ``, ``},
		{"set", `total`, `-inf`, `total: -inf`},
		{"set", `sizes`, `[0o644, -0x10, +3, 007, 089]`, `sizes: [420, -16, 3, 7, 89]`},
		{"set", `items`, `[{sku: "a,]" state: STATE_PAID}, {"count": "2"}]`, `items { sku: "a,]" state: STATE_PAID } items { count: 2 }`},
		{"set", `stock`, `{"b": 1, "a": 2}`, `stock { key: "a" value: 2 } stock { key: "b" value: 1 }`},
		{"set", `placed`, `1970-01-01T01:00:01.5+01:00`, `placed { seconds: 1 nanos: 500000000 }`},
		{"set", `sizes`, `[1e9, -2.0]`, `sizes: [1000000000, -2]`},
		{"set", `wait`, `1.5s`, `wait { seconds: 1 nanos: 500000000 }`},
		{"set", `floor`, `0`, `floor {}`},
		{"set", `mask`, `a.b_c,d`, `mask { paths: ["a.b_c", "d"] }`},
		{"set", `extra.fields["k"]`, `true`, `extra { fields { key: "k" value { bool_value: true } } }`},
		{"set", `detail`, `{"@type": "type.googleapis.com/shop.Person", "name": "x"}`, `detail { ` + person + ` { name: "x" } }`},
		{"add", `stock`, `{key: "a" value: 1}`, `stock { key: "a" value: 1 }`},
		{"add", `stock`, `{"key": "a", "value": 1}`, `stock { key: "a" value: 1 }`},
		{"add", `sizes`, `[1, 2]`, `sizes: [1, 2]`},
		{"add", `mask.paths`, `"[draft]"`, `mask { paths: "[draft]" }`},
		{"add", `mask.paths`, `["a", "b"]`, `mask { paths: ["a", "b"] }`},
	} {
		write := set(c.path, coerce.Literal{Text: c.text, Quotes: true})
		if c.op == "add" {
			write = add(c.path, coerce.Literal{Text: c.text, Quotes: true})
		}
		t.Run(c.path, func(t *testing.T) { wantContent(t, write(typeNamed("Order").NewBuilder()), c.want) })
	}
	for path, text := range map[string]string{
		`order_id`: `"a"b`, `total`: `1e999`, `sizes`: `[1.5]`, `stock`: `3`, `buyer`: `{name: "x"`, `placed`: `today`, `floor`: `2147483648`,
		`floor.value`: `0644`, `stock["a"]`: `-0010`,
	} {
		if err := typeNamed("Order").NewBuilder().SetField(path, coerce.Literal{Text: text, Quotes: true}).Err(); !errors.Is(err, dynamic.ErrValue) {
			t.Errorf("%s=%s gives %v", path, text, err)
		}
	}
}

func TestACloneKeepsTheError(t *testing.T) {
	template := typeNamed("Order").NewBuilder().SetField("ordr_id", "o1").SetField("total", 1)
	if _, err := template.Clone().Build(); !errors.Is(err, dynamic.ErrName) {
		t.Errorf("the clone of a builder with a misspelt field builds, with %v", err)
	}
	sound := typeNamed("Order").NewBuilder()
	if sound.Clone().SetField("ordr_id", "o1").Err() == nil || sound.Err() != nil {
		t.Errorf("a failed write to the clone leaves %v in the original", sound.Err())
	}
}

func TestPlainValuesInWellKnownTypes(t *testing.T) {
	object := map[string]any{"fields": "a", "n": 2.0, "list": []any{true, nil, map[string]any{}}}
	b := typeNamed("Order").NewBuilder().SetField("floor", 3).SetField("extra", object).SetField(`extra.fields["m"]`, 7)
	wantContent(t, b, `floor { value: 3 } extra {
		fields { key: "fields" value { string_value: "a" } }
		fields { key: "n" value { number_value: 2 } }
		fields { key: "m" value { number_value: 7 } }
		fields { key: "list" value { list_value {
			values { bool_value: true } values { null_value: NULL_VALUE } values { struct_value {} } } } } }`)

	m := must(b.Build())
	object["m"] = 7.0
	fixture.WantGet(t, m, "floor", uint8(3))
	fixture.WantGet(t, m, "extra", object)
	fixture.WantGet[any](t, m, "extra", object)
	fixture.WantGet(t, m, `extra.fields["fields"]`, "a")
	wantLoss[string](t, m, `extra.fields["list"].list_value.values[1]`)
	wantLoss[string](t, m, "floor")

	wantContent(t, typeNamed("Order").NewBuilder().SetField(`extra.fields["a"]`, nil).SetField(`extra.fields["b"]`, structpb.NullValue_NULL_VALUE).
		SetField(`extra.fields["c"]`, new(structpb.Struct)).SetField(`extra.fields["d"]`, must(m.GetField(`extra.fields["list"].list_value.values[1]`))),
		`extra { fields { key: "a" value { null_value: NULL_VALUE } } fields { key: "b" value { null_value: NULL_VALUE } }
			fields { key: "c" value { struct_value {} } } fields { key: "d" value { null_value: NULL_VALUE } } }`)

	for path, value := range map[string]any{
		"floor": "3", "buyer": nil, `extra.fields["a"]`: 1<<53 + int64(1), `extra.fields["b"]`: (*structpb.Value)(nil), `extra.fields["c"]`: json.Number("x"),
		"extra": map[int]any{1: 1},
	} {
		if err := m.ToBuilder().SetField(path, value).Err(); !errors.Is(err, dynamic.ErrValue) {
			t.Errorf("%s takes %#v, with %v", path, value, err)
		}
	}
}

// A large message that was complete is not looked through again, except where it
// has been written.
func TestRequiredFieldsAfterAnEditOfACompleteMessage(t *testing.T) {
	many := strings.Repeat(`inner { id: 2 inner { id: 3 } } `, 400)
	m := fromText("Box", `id: 1 inner { id: 2 `+many+`} `+many)
	partial := fromText("Box", `label: "a"`)
	type builder = *dynamic.Builder
	for want, edit := range map[string]func(builder){
		"":                       func(b builder) { b.SetField("inner[0].inner[7].inner[0].label", "a") },
		"id":                     func(b builder) { b.ClearField("id") },
		"inner[5].inner[0].id":   func(b builder) { b.ClearField("inner[5].inner[0].id") },
		"inner[0].inner[9].id":   func(b builder) { b.SetField("inner[0].inner[9]", partial) },
		"inner[0].inner[400].id": func(b builder) { b.AddFieldBuilder("inner[0].inner") },
		"inner[401].id":          func(b builder) { b.MergeFrom(fromText("Box", `inner {}`)) },
		"inner[0].id":            func(b builder) { b.SetField("inner", []any{partial}) },
		"inner[0].inner[0].id":   func(b builder) { b.FieldBuilder("inner[0]").Clear().MergeFrom(fromText("Box", `id: 1 inner {}`)) },
		"inner[3].inner[0].id": func(b builder) {
			b.SetField("inner[3]", fromText("Box", `id: 1 inner {}`)).SetField("inner[3].label", "a")
		},
		"inner[1].id inner[1].inner[0].id": func(b builder) { b.InsertRepeatedField("inner", 1, fromText("Box", `inner {}`)) },
	} {
		b := m.ToBuilder()
		edit(b)
		again := must(b.BuildPartial()).ToBuilder().SetField("label", "b")
		for _, b := range []builder{b, again} {
			if got := strings.Join(b.MissingRequired(), " "); got != want {
				t.Errorf("%q is missing, want %q", got, want)
			}
		}
	}
}
