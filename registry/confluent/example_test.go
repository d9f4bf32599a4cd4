package confluent_test

import (
	"context"
	"fmt"
	"log"

	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/dynpb/dynpb/registry/confluent"
)

func Example() {
	server := srfake.New() // stands in for a real registry
	defer server.Close()
	server.SeedSchema("crates-value", 1, 7, sr.Schema{Type: sr.TypeProtobuf, Schema: `syntax = "proto3"; message Crate { string label = 1; }`})

	client, err := confluent.New(server.URL())
	if err != nil {
		log.Panic(err)
	}
	crate, err := client.Decode(context.Background(), []byte("\x00\x00\x00\x00\x07\x00\x0a\x05pears"))
	if err != nil {
		log.Panic(err)
	}
	crate, err = crate.ToBuilder().SetField("label", "figs").Build()
	if err != nil {
		log.Panic(err)
	}
	value, err := client.Encode(crate)
	fmt.Printf("%q %v\n", value, err)
	// Output: "\x00\x00\x00\x00\a\x00\n\x04figs" <nil>
}
