package dynamic_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
)

func Example() {
	reg, err := registry.Load(context.Background(), "testdata/shop.proto")
	if err != nil {
		log.Fatal(err)
	}
	orderType, err := reg.Type("shop.Order")
	if err != nil {
		log.Fatal(err)
	}
	msg, err := orderType.Decode(dynamic.Text, []byte(`order_id: "o1" sizes: 38`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dynamic.Get[string](msg, "order_id"))

	edited, err := msg.ToBuilder().
		SetField("buyer.name", "Ann").
		AddRepeatedField("sizes", 40).
		Build()
	if err != nil {
		log.Fatal(err)
	}
	data, err := edited.Encode(dynamic.JSON)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", data)
	// Output:
	// o1 <nil>
	// {"orderId":"o1","sizes":[38,40],"buyer":{"name":"Ann"}}
}
