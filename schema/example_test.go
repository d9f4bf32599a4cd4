package schema_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/schema"
)

func ExampleLoad() {
	// The file imports "depot/base/crate.proto", which shows where the root is.
	set, err := schema.Load(context.Background(), "../testdata/cases/import-root/proto/depot/load/load.proto")
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range set.Files() {
		fmt.Println(file.Path())
	}
	// Output:
	// depot/base/crate.proto
	// depot/load/load.proto
}

func ExampleLoader_Load() {
	loader := &schema.Loader{
		FS: fstest.MapFS{ // or an embed.FS
			"protos/crate.proto": {Data: []byte("syntax = 'proto3';\nmessage Crate { string label = 1; }")},
			"protos/shelf.proto": {Data: []byte("syntax = 'proto3';\nmessage Shelf { Slot slot = 1; }")},
		},
		Paths:   []string{"protos"},
		Lenient: true,
	}
	set, err := loader.Load(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("loaded", set.Requested()[0].Path())
	for _, warning := range set.Warnings() {
		fmt.Printf("%s, line %d: %v\n", warning.File, warning.Line, warning.Err)
	}
	// Output:
	// loaded crate.proto
	// protos/shelf.proto, line 2: cannot find `Slot` in this scope
}

func ExampleSet_Descriptors() {
	ctx := context.Background()
	set, err := schema.Load(ctx, "../examples/service/protos")
	if err != nil {
		log.Fatal(err)
	}
	// A program that ships these bytes needs no .proto files, and compiles nothing.
	compiled, err := proto.Marshal(set.Descriptors())
	if err != nil {
		log.Fatal(err)
	}

	loader := &schema.Loader{FS: fstest.MapFS{"yard.binpb": {Data: compiled}}, Paths: []string{"yard.binpb"}}
	shipped, err := loader.Load(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(shipped.Requested()[0].Messages().Get(0).FullName())
	// Output: yard.Crate
}
