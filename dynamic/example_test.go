package dynamic_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dynpb/dynpb/dynamic"
)

// These examples use testdata/shop.proto. typeNamed stands for Registry.Type, and
// order for a Decode of text format, as the package's own example shows them.

func ExampleNewResolver() {
	types := dynamic.NewResolver(durationpb.File_google_protobuf_duration_proto)
	fmt.Println(types.Type("Duration"))
	fmt.Println(types.Type("Duraton"))
	// Output:
	// google.protobuf.Duration <nil>
	// <nil> Type: the schema has no message type "Duraton". Did you mean "google.protobuf.Duration"?
}

func ExampleType_Decode() {
	person := typeNamed("shop.Person")
	msg, err := person.Decode(dynamic.Binary, []byte("\x0a\x03Ann"))
	fmt.Print(msg)
	fmt.Println(err)
	_, err = person.Decode(dynamic.JSON, []byte(`{"naem": "Ann"}`))
	fmt.Println(err)
	// Output:
	// name: "Ann"
	// <nil>
	// Decode: line 1, column 2: shop.Person has no field "naem". Did you mean "name"?
}

func ExampleType_From() {
	msg, err := typeNamed("google.protobuf.Duration").From(durationpb.New(1500 * time.Millisecond))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dynamic.Get[time.Duration](msg, "."))
	// Output: 1.5s <nil>
}

func ExampleType_Path() {
	msg := order(`items { sku: "a" count: 1 } items { sku: "b" count: 2 }`)
	count, err := msg.Type().Path("items[sku == ?].count", "b")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dynamic.Get[int](msg, count))
	// Output: 2 <nil>
}

func ExampleType_Filter() {
	large, err := typeNamed("shop.Order").Filter("len(items) > ? && has(buyer)", 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(large.Match(order(`items {} items {} buyer {}`)))
	// Output: true <nil>
}

func ExampleGet() {
	msg := order(`items { count: 300 state: STATE_PAID } items { count: 2 }`)
	fmt.Println(dynamic.Get[string](msg, "items[0].state"))
	fmt.Println(dynamic.Get[[]int](msg, "items[*].count"))
	fmt.Println(dynamic.Get[int8](msg, "items[0].count"))
	// Output:
	// STATE_PAID <nil>
	// [300 2] <nil>
	// 0 Get: at items[0].count: 300 does not fit in int8
}

func ExampleAs() {
	for field, value := range order(`order_id: "o1" sizes: [38, 40]`).Fields() {
		natural, err := dynamic.As[any](value)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(field.Name(), natural)
	}
	// Output:
	// order_id o1
	// sizes [38 40]
}

func ExampleMessage_GetField() {
	msg := order(`items { sku: "a" rank: 0 } items { sku: "b" }`)
	fmt.Println(msg.GetField("items[-1].sku"))
	fmt.Println(msg.GetField("buyer.name"))
	fmt.Println(msg.GetField("items[2]"))
	// Output:
	// "b" <nil>
	// "" <nil>
	// <nil> GetField: at items: there is no element 2, since the list has 2
}

func ExampleMessage_HasField() {
	msg := order(`items { rank: 0 } items { count: 0 }`)
	fmt.Println(msg.HasField("items[0].rank"))  // it is optional, so a zero is set
	fmt.Println(msg.HasField("items[1].count")) // it has no presence, so a zero is not
	// Output:
	// true <nil>
	// false <nil>
}

func ExampleMessage_Len() {
	msg := order(`sizes: [38, 40, 42]`)
	fmt.Println(msg.Len("sizes"))
	// Output: 3 <nil>
}

func ExampleMessage_Count() {
	msg := order(`items { sku: "a" tags: ["x", "y", "z"] } items { sku: "b" }`)
	fmt.Println(msg.Count("items[len(tags) > 0]"))
	fmt.Println(msg.Count(`items[sku == "a"].tags`))
	fmt.Println(msg.Len(`items[sku == "a"].tags`))
	// Output:
	// 1 <nil>
	// 1 <nil>
	// 3 <nil>
}

func ExampleMessage_Encode() {
	// Person has no field 9, which stays where it is through an edit.
	msg, err := typeNamed("shop.Person").Decode(dynamic.Binary, []byte("\x48\x07\x0a\x03Ann"))
	if err != nil {
		log.Fatal(err)
	}
	msg, err = msg.ToBuilder().SetField("name", "Bo").Build()
	if err != nil {
		log.Fatal(err)
	}
	data, err := msg.Encode(dynamic.Binary)
	fmt.Printf("% x, of which % x is unknown; %v\n", data, msg.UnknownFields(), err)

	_, err = msg.Encode(dynamic.JSON)
	fmt.Println(errors.Is(err, dynamic.ErrUnknownField))
	data, err = msg.Encode(dynamic.JSON, dynamic.DiscardUnknown())
	fmt.Printf("%s %v\n", data, err)
	// Output:
	// 48 07 0a 02 42 6f, of which 48 07 is unknown; <nil>
	// true
	// {"name":"Bo"} <nil>
}

func ExampleMessage_Proto() {
	msg := order(`order_id: "o1"`)
	data, err := proto.Marshal(msg.Proto()) // or hand it to grpc-go, cel-go or protojson
	fmt.Printf("%q %v\n", data, err)
	// Output: "\n\x02o1" <nil>
}

func ExampleMessage_Select() {
	msg := order(`buyer { email: "a@x" } seats { key: 7 value { email: "b@x" } }`)
	for match, err := range msg.Select("..email") {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(match.Path(), match.Value)
	}
	// Output:
	// seats[7].email "b@x"
	// buyer.email "a@x"
}

func ExampleMessage_EncodeTo() {
	if err := order(`order_id: "o1"`).EncodeTo(os.Stdout, dynamic.JSON, dynamic.Pretty(), dynamic.ProtoNames()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {
	//   "order_id": "o1"
	// }
}

func ExampleMessage_Equal() {
	a := order(`stock { key: "fig" value: 1 } total: nan`)
	b, err := a.Type().Decode(dynamic.JSON, []byte(`{"total": "NaN", "stock": {"fig": 1}}`))
	fmt.Println(a.Equal(b), a.Hash() == b.Hash(), err)
	// Output: true true <nil>
}
