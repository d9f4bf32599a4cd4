package examples_test

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/registry"
)

// exampleType loads a type of the example schemas.
func exampleType(t *testing.T, name string) *dynamic.Type {
	t.Helper()
	return ok(ok(registry.Load(t.Context(), "protos"))(t).Type(name))(t)
}

// protoc runs protoc's --encode or --decode for a type of the example schemas.
func protoc(t *testing.T, verb string, typ *dynamic.Type, input []byte) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "protoc"),
		"-Iprotos", verb+"="+typ.String(), typ.Descriptor().ParentFile().Path())
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, &stderr)
	}
	return out
}
