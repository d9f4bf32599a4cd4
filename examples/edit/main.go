// Edit makes the batch size of an ONNX model symbolic and raises its operator set.
// It prints what the result holds, and saves it if asked to. Run it from the root of
// the repository:
//
//	go run ./examples/edit -o edited.onnx
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
)

func main() {
	out := flag.String("o", "", "the file to save the edited model in")
	flag.Parse()
	if err := run("examples/protos", "examples/data/model.onnx", *out); err != nil {
		log.Fatal(err)
	}
}

func run(protos, in, out string) error {
	reg, err := registry.Load(context.Background(), protos)
	if err != nil {
		return err
	}
	modelProto, err := reg.Type("ModelProto")
	if err != nil {
		return err
	}
	data, err := os.ReadFile(in)
	if err != nil {
		return err
	}
	model, err := modelProto.Decode(dynamic.Binary, data)
	if err != nil {
		return err
	}

	edited, err := model.ToBuilder().
		SetField("graph.input[*].type.tensor_type.shape.dim[0].dim_param", "N").
		SetField("graph.output[*].type.tensor_type.shape.dim[0].dim_param", "N").
		SetField(`opset_import[domain == ""].version`, 19).
		Build()
	if err != nil {
		return err
	}

	for _, path := range []string{"..dim_param", "opset_import[*].version"} {
		for match, err := range edited.Select(path) {
			if err != nil {
				return err
			}
			fmt.Println(match.Path(), "=", match.Value)
		}
	}
	if out == "" {
		return nil
	}

	// Every byte that the edits did not touch is as it was in the input.
	data, err = edited.Encode(dynamic.Binary)
	if err != nil {
		return err
	}
	return os.WriteFile(out, data, 0o666)
}
