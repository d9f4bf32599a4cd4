package dynamic_test

import (
	"encoding/json"
	"errors"
	"math/big"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

type object = map[string]any

func TestInterface(t *testing.T) {
	m := order(sample + `placed { seconds: 1 } wait { seconds: 315576000000 } floor { value: 0 }
		extra { fields { key: "a" value { list_value { values { null_value: NULL_VALUE } values { number_value: 2 } } } } }`)
	for path, want := range map[string]any{
		"items[1]": object{"sku": "b", "count": int64(-2), "price": float32(2.5), "state": "STATE_NEW", "tags": []any{}, "serial": uint64(1<<64 - 1), "gift": true},
		"seats":    map[int32]any{-1: object{"name": "Ann", "email": ""}, 5: object{"name": "Bo", "email": "bo@x"}},
		"stock":    object{"fig": int32(0), "pear": int32(2)},
		"detail":   object{"@type": "type.googleapis.com/shop.Person", "name": "Ed", "email": "ed@x"},
		"blob":     []byte("\n\x02hi"),
		"placed":   time.Unix(1, 0).UTC(),
		"wait":     object{"seconds": int64(315576000000), "nanos": int32(0)},
		"floor":    int32(0),
		"extra":    object{"a": []any{nil, 2.0}},
	} {
		if diff := cmp.Diff(want, must(m.GetField(path)).Interface()); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
	var out strings.Builder
	page := template.Must(template.New("").Option("missingkey=error").Parse(`{{.buyer.friend.email}}{{range .items}} {{.sku}}:{{gt .count 0}}{{end}}`))
	if err := page.Execute(&out, m.AsMap()); err != nil || out.String() != "di@x a:true b:false ab:false" {
		t.Errorf("the template gives %q, %v", &out, err)
	}
}

func TestWritesTakePlainValuesBack(t *testing.T) {
	for _, m := range []*dynamic.Message{
		order(sample + `placed { nanos: -1 } wait { nanos: 5 } floor {} mask { paths: "a" } extra { fields { key: "a" value { null_value: NULL_VALUE } } } card: ""`),
		order(`detail { [x.y/google.protobuf.Duration] { seconds: 1 } } notes { type_url: "x/gone" value: "\377" } notes {} items { state: 9 }`),
		fromText("Box", `id: 0 Lid { nails: 1 } [legacy.sticker]: "up" [legacy.scratches]: [1]`),
		must(dynamic.Get[*dynamic.Message](order(`extra { fields { key: "a" value { bool_value: true } } }`), "extra")),
		must(dynamic.Get[*dynamic.Message](order(sample), "detail")),
	} {
		if got, err := m.Type().NewBuilder().SetFields(m.AsMap()).Build(); err != nil || !got.Equal(m) {
			t.Errorf("%v comes back as %v, %v", m, got, err)
		}
	}
}

func TestSetFields(t *testing.T) {
	const start = `order_id: "a" total: 1 sizes: [1, 2] buyer { name: "n" email: "e" } card: "1"`
	wantContent(t, order(start).ToBuilder().SetFields(object{"total": 0, "sizes": []int{3}, "buyer": object{"name": "m"}, "payer": object{}}),
		`order_id: "a" sizes: 3 buyer { name: "m" } payer {}`)
	for _, fields := range []object{{"orderId": "b", "total": "x"}, {"buyer.name": "x"}, {"..name": "x"}, {"card": "", "payer": object{}}, {"total": nil}} {
		b := order(start).ToBuilder().SetFields(fields)
		if b.Err() == nil {
			t.Errorf("%v gives %v", fields, b)
		}
	}
}

type (
	customer struct {
		Name   string
		Friend *customer
	}
	line struct {
		SKU   string
		State string
		Rank  *int
	}
	stamped struct{ Placed time.Time }
	receipt struct {
		stamped
		ID     string `json:"order_id,omitempty"`
		Lines  []line `dynpb:"items"`
		Seats  map[int]customer
		Buyer  *customer
		Card   *string
		Floor  *int32
		Wait   *durationpb.Duration
		Cached bool `dynpb:"-"`
	}
)

func TestStructs(t *testing.T) {
	const text = `order_id: "o" items { sku: "a" rank: 0 } items { sku: "b" state: STATE_PAID } seats { key: 5 value { name: "Bo" } }
		buyer { friend { name: "Di" } } floor {} wait { seconds: 2 } placed { seconds: 1 }`
	want := receipt{
		stamped: stamped{time.Unix(1, 0).UTC()}, ID: "o", Lines: []line{{"a", "STATE_NEW", new(0)}, {"b", "STATE_PAID", nil}},
		Seats: map[int]customer{5: {Name: "Bo"}}, Buyer: &customer{Friend: &customer{Name: "Di"}}, Floor: new(int32(0)), Wait: durationpb.New(2 * time.Second),
	}
	got := must(dynamic.Get[receipt](order(text+` total: 3`), "."))
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(receipt{}), cmp.Comparer(proto.Equal)); diff != "" {
		t.Error(diff)
	}
	wantContent(t, typeNamed("Order").NewBuilder().MergeFrom(&want), text)
	wantContent(t, typeNamed("Order").NewBuilder().MergeFrom(receipt{}), ``)
	wantContent(t, typeNamed("Order").NewBuilder().AddRepeatedField("items", line{SKU: "a"}, []*line{{Rank: new(0)}}), `items { sku: "a" } items { rank: 0 }`)
	fixture.WantGet(t, order(""), ".", receipt{})

	// A zero that would read back as something else is written.
	type box struct {
		ID    int
		Label string
	}
	wantContent(t, typeNamed("Box").NewBuilder().MergeFrom(box{}), `id: 0 label: ""`)
	fixture.WantGet(t, fromText("Box", `id: 1`), ".", box{1, "none"})
}

func TestStructsThatDoNotFit(t *testing.T) {
	type misspelt struct{ Emial string }
	_, read := dynamic.Get[misspelt](order(sample), "buyer")
	for _, err := range []error{read, order("").ToBuilder().SetField("buyer", misspelt{}).Err()} {
		if !errors.Is(err, dynamic.ErrName) || !strings.Contains(err.Error(), `"email"`) {
			t.Errorf("a misspelt field gives %v", err)
		}
	}
	ring := &customer{}
	ring.Friend = ring
	for want, value := range map[error]any{dynamic.ErrLimit: ring, dynamic.ErrValue: big.NewInt(1)} {
		if err := order("").ToBuilder().SetField("buyer", value).Err(); !errors.Is(err, want) {
			t.Errorf("a %T gives %v", value, err)
		}
	}
	wantLoss[struct{ Count int8 }](t, order(sample), "items[0]")
}

func TestPointersTellPresence(t *testing.T) {
	m := order(sample)
	fixture.WantGet(t, m, "items[0].rank", new(0))
	fixture.WantGet[*int](t, m, "items[1].rank", nil)
	fixture.WantGet[*time.Time](t, m, "placed", nil)
	fixture.WantGet[*timestamppb.Timestamp](t, m, "placed", nil)
	wantLoss[*string](t, m, "items[1].rank")
}

func TestGeneratedMessages(t *testing.T) {
	m := order(`placed { seconds: 7 } detail { [x/google.protobuf.Duration] { seconds: 2 } }`)
	if got := must(dynamic.Get[*timestamppb.Timestamp](m, "placed")); got.GetSeconds() != 7 {
		t.Errorf("got %v", got)
	}
	if got := must(dynamic.Get[*durationpb.Duration](m, "detail")); got.GetSeconds() != 2 {
		t.Errorf("got %v", got)
	}
	wantLoss[*durationpb.Duration](t, m, "placed")
	if _, err := dynamic.Get[*timestamppb.Timestamp](m, "detail"); !errors.Is(err, dynamic.ErrNotFound) {
		t.Errorf("an Any of another type gives %v", err)
	}
}

func TestNoWriteRoundsAnInteger(t *testing.T) {
	const odd = 1<<53 + 1
	count := must(order(`items { count: 9007199254740993 }`).GetField("items[0].count"))
	for _, n := range []any{int64(odd), uint64(odd), new(int64(odd)), count, json.Number("9007199254740993"), big.NewInt(odd)} {
		b := order("").ToBuilder()
		for i, write := range []*dynamic.Builder{
			b.Clone().SetField("total", n), b.Clone().SetField("extra", object{"a": []any{n}}), b.Clone().SetFields(object{"total": n}),
			b.Clone().MergeFrom(struct{ Total any }{n}), b.Clone().AddRepeatedField("items", object{"price": n}),
			b.Clone().ApplyMask(object{"total": n}, nil), b.Clone().SetField(`extra.fields["a"]`, n),
		} {
			if !errors.Is(write.Err(), dynamic.ErrValue) {
				t.Errorf("write %d of a %T gives %v, %v", i, n, write, write.Err())
			}
		}
	}
}

func TestEncodingJSON(t *testing.T) {
	type envelope struct{ Body *dynamic.Builder }
	const text = `{"Body":{"orderId":"o","wait":"2s"}}`
	e := envelope{order(`total: 1`).ToBuilder()}
	if err := json.Unmarshal([]byte(text), &e); err != nil || string(must(json.Marshal(e))) != text {
		t.Errorf("got %v, %v", e.Body, err)
	}
	if err := json.Unmarshal([]byte(`{"Body":{"total":1,"absent":1}}`), &e); !errors.Is(err, dynamic.ErrUnknownField) {
		t.Errorf("an unknown name gives %v", err)
	}
	wantContent(t, e.Body, `order_id: "o" wait { seconds: 2 }`)
	for _, to := range []any{new(envelope), new(struct{ Body *dynamic.Message }), new(struct{ Body dynamic.Value })} {
		if err := json.Unmarshal([]byte(text), to); err == nil || !strings.Contains(err.Error(), "Type.NewBuilder") {
			t.Errorf("a %T gives %v", to, err)
		}
	}
	if _, err := json.Marshal(e.Body.SetField("total", "x")); !errors.Is(err, dynamic.ErrValue) {
		t.Errorf("a failed builder gives %v", err)
	}
}

func TestGoCmpTakesValues(t *testing.T) {
	m, other := order(sample+`total: nan`), order(`sizes: [3, 600] stock { key: "fig" value: 0 } stock { key: "plum" value: 2 } card: "o1"`)
	again := must(m.Type().Decode(dynamic.JSON, must(m.Encode(dynamic.JSON))))
	fields := []string{"order_id", "items", "items[0]", "items[1]", "stock", "seats", "sizes", "sizes[0]", "total", "blob", "notes"}
	for _, a := range fields {
		for _, b := range fields {
			if got := cmp.Equal(must(m.GetField(a)), must(again.GetField(b))); got != (a == b) {
				t.Errorf("%s equals %s: %v", a, b, got)
			}
		}
		if v, err := other.GetField(a); err == nil && cmp.Equal(must(m.GetField(a)), v) != (a == "sizes[0]") {
			t.Errorf("%s is compared wrongly with %v", a, v)
		}
	}
}
