package registry_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

func ExampleLoad() {
	reg, err := registry.Load(context.Background(), "../examples/service/protos")
	if err != nil {
		log.Fatal(err)
	}
	crate, err := reg.Type("Crate") // a full name, or a suffix that is unique
	if err != nil {
		log.Fatal(err)
	}
	msg, err := crate.Decode(dynamic.Binary, []byte("\x0a\x05pears"))
	if err != nil {
		log.Fatal(err)
	}
	label, err := dynamic.Get[string](msg, "label")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(crate, label)
	// Output: yard.Crate pears
}

func ExampleNew() {
	// A source can be any function, such as one that fetches a descriptor set.
	source := registry.SourceFunc(func(ctx context.Context) (*schema.Set, error) {
		fetched := &descriptorpb.FileDescriptorSet{File: []*descriptorpb.FileDescriptorProto{{
			Name:        new("yard.proto"),
			Package:     new("yard"),
			MessageType: []*descriptorpb.DescriptorProto{{Name: new("Crate")}},
		}}}
		loader := &schema.Loader{Descriptors: fetched}
		return loader.Load(ctx)
	})
	reg, err := registry.New(context.Background(), source)
	if err != nil {
		log.Fatal(err)
	}
	crate, err := reg.Type("Crate")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(crate)
	// Output: yard.Crate
}

func ExampleRegistry_Reload() {
	ctx := context.Background()
	files := fstest.MapFS{"yard.proto": {Data: []byte("message Crate {}")}}
	reg, err := registry.New(ctx, &schema.Loader{FS: files, Paths: []string{"."}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reg.Reload(ctx))

	files["shelf.proto"] = &fstest.MapFile{Data: []byte("message Shelf {}")}
	fmt.Println(reg.Reload(ctx))
	// Output:
	// false <nil>
	// true <nil>
}

func ExampleRegistry_Watch() {
	ctx, stop := context.WithCancel(context.Background())
	files := fstest.MapFS{"yard.proto": {Data: []byte("message Crate {}")}}
	reg, err := registry.New(ctx, &schema.Loader{FS: files, Paths: []string{"."}})
	if err != nil {
		log.Fatal(err)
	}
	files["yard.proto"].Data = []byte("message Crate { optional Lid lid = 1; }")

	// A service runs this in a goroutine of its own, for as long as it lives.
	_ = reg.Watch(ctx, 10*time.Millisecond, func(err error) {
		fmt.Println("keeping the last good schema:", err != nil)
		stop()
	})
	crate, err := reg.Type("Crate")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(crate.Descriptor().Fields().Len(), "fields")
	// Output:
	// keeping the last good schema: true
	// 0 fields
}

func ExampleRegistry_Resolver() {
	// yard.Crate has the field: string label = 1 [(checks.rule).longest = 20];
	reg, err := registry.Load(context.Background(), "../testdata/cases/options-import-missing")
	if err != nil {
		log.Fatal(err)
	}
	types := reg.Resolver() // one version, whatever reloads follow
	crate, err := types.Type("Crate")
	if err != nil {
		log.Fatal(err)
	}
	rule, err := types.FindExtensionByName("checks.rule")
	if err != nil {
		log.Fatal(err)
	}
	field := crate.Descriptor().Fields().ByName("label")
	value := proto.GetExtension(field.Options(), rule).(proto.Message).ProtoReflect()
	fmt.Println(value.Get(value.Descriptor().Fields().ByName("longest")))
	// Output: 20
}
