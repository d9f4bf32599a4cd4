package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

func commandEnv() []string {
	return append(os.Environ(), "DYNPB_PROTO=", "NO_COLOR=", "GORACE=atexit_sleep_ms=0")
}

// command prepares a run of dynpb that ends with the test at the latest.
func command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "dynpb", args...)
	cmd.Env = commandEnv()
	return cmd
}

// buildRelease builds the command as a release is built, beside the test's own
// copy of it, so that it is removed with that.
var buildRelease = sync.OnceValues(func() (string, error) {
	own, err := exec.LookPath("dynpb")
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(own), "release-"+filepath.Base(own))
	if said, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -X main.version=v9.8.7", "-o", path, ".").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, said)
	}
	return path, nil
})

// release is like command, but never under the race detector, which makes large
// inputs slow and memory hard to measure.
func release(t *testing.T, args ...string) *exec.Cmd {
	path, err := buildRelease()
	must(t, err)
	cmd := command(t, args...)
	cmd.Path = path
	return cmd
}

// dynpb returns the standard output of a run that must succeed.
func dynpb(t *testing.T, stdin []byte, args ...string) []byte {
	t.Helper()
	cmd := release(t, args...)
	cmd.Stdin = bytes.NewReader(stdin)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Fatalf("dynpb %q: %v\n%s", args, err, exit.Stderr)
	}
	must(t, err)
	return out
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
