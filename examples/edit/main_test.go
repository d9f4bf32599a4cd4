package main

import (
	"bytes"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/internal/test/testenv"
)

func Example() {
	if err := run("../protos", "../data/model.onnx", ""); err != nil {
		log.Fatal(err)
	}
	// Output:
	// graph.input[0].type.tensor_type.shape.dim[0].dim_param = "N"
	// graph.output[0].type.tensor_type.shape.dim[0].dim_param = "N"
	// opset_import[0].version = 19
	// opset_import[1].version = 3
}

func TestProtocReadsTheSavedModel(t *testing.T) {
	protoc := exec.CommandContext(t.Context(), testenv.Program(t, "protoc"), "-I../protos", "--decode=onnx.ModelProto", "onnx/model.proto")
	out := filepath.Join(t.TempDir(), "edited.onnx")
	if err := run("../protos", "../data/model.onnx", out); err != nil {
		t.Fatal(err)
	}
	saved, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	protoc.Stdin = bytes.NewReader(saved)
	text, err := protoc.CombinedOutput()
	if err != nil || strings.Count(string(text), `dim_param: "N"`) != 2 || !strings.Contains(string(text), "version: 19") {
		t.Errorf("protoc gives %v:\n%s", err, text)
	}
}
