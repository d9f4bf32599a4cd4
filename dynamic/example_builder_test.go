package dynamic_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/dynpb/dynpb/dynamic"
)

func ExampleBuilder_SetField() {
	b := order(`items { sku: "a" } items { sku: "b" }`).ToBuilder().
		SetField(`items[sku == "b"].state`, "STATE_SENT").
		SetField(`stock["b"]`, 3)
	fmt.Println(dynamic.Get[[]string](b, "items[*].state"))
	fmt.Println(b.SetField("sizes", []int64{1 << 40}).Err())
	// Output:
	// [STATE_NEW STATE_SENT] <nil>
	// SetField: at sizes[0]: 1099511627776 does not fit in int32
}

func ExampleBuilder_ClearField() {
	fmt.Print(order(`sizes: [38, 99, 40] buyer { name: "Ann" email: "a@x" }`).ToBuilder().
		ClearField("sizes[@ > 50]").
		ClearField("..email"))
	// Output:
	// sizes: 38
	// sizes: 40
	// buyer {
	//   name: "Ann"
	// }
}

func ExampleBuilder_AddRepeatedField() {
	b := typeNamed("shop.Order").NewBuilder().
		AddRepeatedField("sizes", 36, []int{38, 40}).
		AddRepeatedField("stock", map[string]int{"fig": 2})
	fmt.Println(dynamic.Get[[]int](b, "sizes"))
	fmt.Println(dynamic.Get[map[string]int](b, "stock"))
	// Output:
	// [36 38 40] <nil>
	// map[fig:2] <nil>
}

func ExampleBuilder_FieldBuilder() {
	b := order(`items { sku: "a" } items { sku: "b" }`).ToBuilder()
	item := b.FieldBuilder("items[1]")
	b.ClearField("items[0]")
	item.SetField("count", 2)
	fmt.Println(dynamic.Get[int](b, "items[0].count"))

	b.ClearField("items")
	fmt.Println(errors.Is(item.SetField("count", 3).Err(), dynamic.ErrDetached))
	// Output:
	// 2 <nil>
	// true
}

func ExampleBuilder_MergeFrom() {
	fmt.Print(order(`order_id: "o1" sizes: 38`).ToBuilder().MergeFrom(order(`order_id: "o2" sizes: 40`)))
	// Output:
	// order_id: "o2"
	// sizes: 38
	// sizes: 40
}

func ExampleBuilder_Build() {
	b := typeNamed("legacy.Box").NewBuilder().SetField("label", "fragile")
	_, err := b.Build()
	fmt.Println(errors.Is(err, dynamic.ErrRequired), b.MissingRequired())

	box, err := b.SetField("id", 7).Build()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(box)
	// Output:
	// true [id]
	// id: 7
	// label: "fragile"
}

func ExampleBuilder_InsertRepeatedField() {
	b := order(`sizes: [38, 40]`).ToBuilder().
		InsertRepeatedField("sizes", 0, 36).
		SetRepeatedField("sizes", 2, 42)
	fmt.Println(dynamic.Get[[]int](b, "sizes"))
	// Output: [36 38 42] <nil>
}

func ExampleBuilder_AddFieldBuilder() {
	b := typeNamed("shop.Order").NewBuilder()
	for _, sku := range []string{"a", "b"} {
		b.AddFieldBuilder("items").SetField("sku", sku).SetField("count", 1)
	}
	fmt.Println(dynamic.Get[[]string](b, "items[*].sku"))
	// Output: [a b] <nil>
}

func ExampleBuilder_ClearOneof() {
	b := order(`card: "4111"`).ToBuilder().SetField("payer.name", "Ann") // which clears card
	set, err := b.WhichOneof("payment")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Name())
	fmt.Println(b.ClearOneof("payment").WhichOneof("payment"))
	// Output:
	// payer
	// <nil> <nil>
}

func ExampleBuilder_MergeBytes() {
	emptyID := []byte{0x0a, 0} // field 1, with a length of 0
	b := order(`order_id: "o1" sizes: 38`).ToBuilder().MergeBytes(emptyID)
	fmt.Print(b)
	// Output: sizes: 38
}
