package dynamic_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/dynamic"
)

func jsonDocument(text string) any { return dynamic.Document(dynamic.JSON, []byte(text)) }

func TestAMergeMeansWhatItSpellsOut(t *testing.T) {
	const start = `order_id: "a" total: 1 sizes: 1 buyer { name: "n" email: "e" } wait { seconds: 30 } floor { value: 3 }`
	const want = `order_id: "a" sizes: [1, 0] buyer { email: "e" } wait { nanos: 500000000 } floor {} items {}`
	const text = `total: 0 sizes: 0 buyer { name: "" } wait { nanos: 500000000 } floor {} items { count: 0 }`
	type person struct {
		Name  *string
		Email string
	}
	type item struct{ Count *int }
	for name, patch := range map[string]any{
		"JSON":    jsonDocument(`{"total": 0, "sizes": [0], "buyer": {"name": ""}, "wait": "0.5s", "floor": 0, "items": [{"count": 0}]}`),
		"text":    dynamic.Document(dynamic.Text, []byte(text)),
		"Literal": dynamic.Literal("{" + text + "}"),
		"map": object{
			"total": 0, "sizes": []int{0}, "buyer": object{"name": ""}, "wait": time.Second / 2, "floor": 0, "items": []any{object{"count": 0}},
		},
		"struct": struct {
			OrderID string
			Total   *float64
			Sizes   []int
			Buyer   *person
			Wait    time.Duration
			Floor   *int
			Items   []item
		}{"", new(0.0), []int{0}, &person{Name: new("")}, time.Second / 2, new(0), []item{{new(0)}}},
	} {
		t.Run(name, func(t *testing.T) {
			wantContent(t, order(start).ToBuilder().MergeFrom(patch), want)
			// A zero that has done its work leaves no record.
			got := must(typeNamed("Order").NewBuilder().MergeFrom(patch).Build())
			if data := must(got.Encode(dynamic.Binary)); !bytes.Equal(data, must(order(text).Encode(dynamic.Binary, dynamic.Canonical()))) {
				t.Errorf("in an empty builder it gives %x", data)
			}
		})
	}
}

// Java's mergeFrom passes over a zero without presence, and merges a Duration field by field.
func TestAMessageMergesAsInJava(t *testing.T) {
	const start, patch = `total: 1 wait { seconds: 30 }`, `total: 0 wait { nanos: 5 }`
	for _, message := range []any{order(patch), order(patch).ToBuilder(), order(patch).Proto()} {
		wantContent(t, order(start).ToBuilder().MergeFrom(message), `total: 1 wait { seconds: 30 nanos: 5 }`)
	}
	withZero := must(typeNamed("Person").Decode(dynamic.Binary, unhex("0a00")))
	wantContent(t, order(`buyer { name: "n" }`).ToBuilder().MergeFrom(object{"buyer": withZero}), `buyer { name: "n" }`)
	wantContent(t, order(`order_id: "a"`).ToBuilder().MergeFrom(dynamic.Document(dynamic.Binary, unhex("0a00"))), ``)
}

func TestNullInAMergeIsRefused(t *testing.T) {
	if err := order(`total: 1`).ToBuilder().MergeFrom(jsonDocument(`{"total": null}`)).Err(); !errors.Is(err, dynamic.ErrValue) {
		t.Errorf("got %v", err)
	}
	wantContent(t, order(``).ToBuilder().SetField("buyer", jsonDocument(`{"name": null}`)), `buyer {}`)
}

func TestTextForBytesIsRefusedWhereItCouldBeBase64(t *testing.T) {
	for name, b := range map[string]*dynamic.Builder{
		"MergeFrom": order(``).ToBuilder().MergeFrom(object{"blob": "YWJj"}),
		"SetFields": order(``).ToBuilder().SetFields(object{"blob": "YWJj"}),
		"a map":     order(``).ToBuilder().SetField("flags", map[bool]string{true: "YWJj"}),
		"Literal":   order(``).ToBuilder().SetField("blob", dynamic.Literal("YWJj")),
		"quoted":    order(``).ToBuilder().SetField("blob", dynamic.Literal(`"YWJj"`, dynamic.Quotes())),
	} {
		if !errors.Is(b.Err(), dynamic.ErrValue) {
			t.Errorf("%s gives %v", name, b)
		}
	}
	for _, c := range [][2]any{
		{"blob", "abc"}, {".", object{"blob": []byte("abc")}}, {".", struct{ Blob string }{"abc"}}, {".", jsonDocument(`{"blob": "YWJj"}`)},
		{"blob.as(string)", dynamic.Literal("abc")}, {"blob", dynamic.Literal("616263", dynamic.Hex("blob"))},
	} {
		wantContent(t, order(``).ToBuilder().SetField(c[0], c[1]), `blob: "abc"`)
	}
}

func TestALiteralKeepsItsQuotesUnlessAsked(t *testing.T) {
	item := func() *dynamic.Builder { return typeNamed("shop.Item").NewBuilder() }
	for text, unquoted := range map[string]string{`"a\tb"`: "a\tb", `'Ann'`: "Ann", `'tis`: "'tis", `5"`: `5"`} {
		if got := must(dynamic.Get[string](item().SetField("sku", dynamic.Literal(text)), "sku")); got != text {
			t.Errorf("%s gives %s", text, got)
		}
		if got := must(dynamic.Get[string](item().SetField("sku", dynamic.Literal(text, dynamic.Quotes())), "sku")); got != unquoted {
			t.Errorf("with Quotes, %s gives %s", text, got)
		}
	}
	wantContent(t, item().AddRepeatedField("tags", dynamic.Literal("[a, b]")), `tags: "[a, b]"`)
	wantContent(t, item().AddRepeatedField("tags", dynamic.Literal(`[a, 'b, c']`, dynamic.Quotes())), `tags: ["a", "b, c"]`)
}

func TestUnmarshalMergesAZeroBesideAnUnknownField(t *testing.T) {
	b := order(`order_id: "a" buyer { name: "n" email: "e" }`).ToBuilder()
	if err := (proto.UnmarshalOptions{Merge: true, DiscardUnknown: true}).Unmarshal(unhex("0a00 3204 0a00 7801 f80107"), b); err != nil {
		t.Fatal(err)
	}
	wantContent(t, b, `buyer { email: "e" }`)
}
