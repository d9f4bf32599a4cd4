package inspect_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/registry"
)

// load reads a yard.Load from text format.
func load(text string) *dynamic.Message {
	reg, err := registry.Load(context.Background(), "testdata/yard.proto")
	if err != nil {
		log.Fatal(err)
	}
	typ, err := reg.Type("Load")
	if err != nil {
		log.Fatal(err)
	}
	msg, err := typ.Decode(dynamic.Text, []byte(text))
	if err != nil {
		log.Fatal(err)
	}
	return msg
}

func ExampleWalk() {
	msg := load(`route: "north"  crates {label: "pears"}  counts {key: "a" value: 1}
		extra {[type.googleapis.com/yard.Crate] {mass: 12}}`)

	for place := range inspect.Walk(msg) {
		switch v := place.Value(); {
		case v.IsMap():
			place.Skip()
		case v.Kind() != protoreflect.MessageKind:
			fmt.Println(place.Path(), v)
		}
	}
	// Output:
	// route "north"
	// crates[0].label "pears"
	// extra.as(yard.Crate).mass 12
}

func ExampleDiff() {
	before := load(`crates {label: "pears" mass: 12}  crates {label: "figs" mass: 300}`)
	after := load(`crates {label: "limes"}  crates {label: "pears" mass: 12}  crates {label: "figs" mass: 301}`)

	changes, err := inspect.Diff(before, after, inspect.Key("crates", "label"))
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range changes {
		fmt.Println(change)
	}
	// Output:
	// ~ crates[label == "figs"].mass: 300 → 301
	// + crates[0]: { label: "limes" }
}

func ExampleSizes() {
	msg := load(`route: "north"  crates {label: "pears" mass: 12}  crates {label: "figs"}`)

	for _, part := range inspect.Sizes(msg).Parts {
		fmt.Println(part.Path, part.Bytes, "bytes in", part.Count)
	}
	// Output:
	// crates[*] 19 bytes in 2
	// route 7 bytes in 1
}

func ExampleGuess() {
	reg, err := registry.Load(context.Background(), "testdata/yard.proto")
	if err != nil {
		log.Fatal(err)
	}
	fits := inspect.Guess(reg.Resolver(), []byte("\x0a\x05pears\x10\x0c"))
	if len(fits) > 0 && fits[0].Winner {
		fmt.Printf("%v: %s\n", fits[0].Type, fits[0].Evidence)
	}
	// Output: yard.Crate: 2 of 2 fields, 100% of the bytes
}

func ExampleShow() {
	msg := load(`crates {label: "pears" mass: 12}  password: "hunter2"  wait {seconds: 90}`)

	if err := inspect.Show(os.Stdout, msg); err != nil {
		log.Fatal(err)
	}
	// Output:
	// crates[0] { label: "pears", mass: 12 }
	// password: [REDACTED]
	// wait: 1m30s
}

func ExampleRaw() {
	msg, err := inspect.Raw([]byte("\x0a\x02hi\x12\x05\x0d\x00\x00\xc0\x3f"))
	if err != nil {
		log.Fatal(err)
	}
	if err := inspect.Show(os.Stdout, msg); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1: "hi" (or a message)
	// 2 { 1: 1.5 (fixed32 1069547520) }
}

func ExampleInfer() {
	sample, _ := inspect.Raw([]byte("\x0a\x04Oban\x10\xc8\x01"))
	file, err := inspect.Infer(slices.Values([]*dynamic.Message{sample}))
	if err != nil {
		fmt.Println(err)
	}
	fmt.Print(file)
	// Output:
	// // Inferred from 1 sample. A field's comment says how many of its messages had it.
	// syntax = "proto3";
	//
	// message Message { // seen 1 time
	//   optional string field1 = 1; // in 1 of 1; e.g. "Oban"
	//   optional int64 field2 = 2; // in 1 of 1; e.g. 200
	// }
}

func ExampleCheck() {
	msg, err := load("").Type().Decode(dynamic.Binary, []byte("\x12\x02\x38\x01"))
	if err != nil {
		log.Fatal(err)
	}
	for problem := range inspect.Check(msg) {
		fmt.Println(problem.Path+":", problem.Err)
	}
	// Output: crates[0]: unknown field 7 in yard.Crate
}
