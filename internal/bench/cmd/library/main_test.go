package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/internal/test/testenv"
)

// The benchmark fails if a peer's answer differs, so its shortest run is a test of every
// row on every file. No time is judged.
func TestEveryPeerAgrees(t *testing.T) {
	if testing.Short() {
		t.Skip("it generates and builds the peers' code")
	}
	cmd := exec.CommandContext(t.Context(), "go", "run", ".", "-corpus", testenv.Corpus(t), "-rounds", "1", "-turn", "1ms")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, row := range []string{
		"read", "set", "set-dynamicpb", "set-all", "set-each", "update", "to-json", "visit", "build", "from-json",
		"small-build", "build-generated", "request", "request-lazy", "request-vt", "get-key", "put", "small-visit", "small-to-json",
		"set-field", "clear-field", "add-repeated", "add-child", "get-name", "get-path", "loop-select", "equal", "reflect-loop",
	} {
		if strings.Count(string(out), "| `"+row+"` |") != 1 {
			t.Errorf("row %s is not in a table:\n%s", row, out)
		}
	}
}
