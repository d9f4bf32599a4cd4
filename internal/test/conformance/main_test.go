package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/dynpb/dynpb/internal/test/testenv"
)

// TestConformance runs Google's suite.
func TestConformance(t *testing.T) {
	runner := testenv.Program(t, "conformance_test_runner")
	testenv.Env(t, "DYNPB_CONFORMANCE_PROTOS")
	dir := t.TempDir()
	testee := filepath.Join(dir, "testee")
	testenv.Go(t, "build", "-o", testee, "./internal/test/conformance")
	out, err := exec.CommandContext(t.Context(), runner, "--enforce_recommended", "--maximum_edition", "2024", "--output_dir", dir, testee).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	got := regexp.MustCompile(`CONFORMANCE SUITE .*`).FindAllString(string(out), -1)
	want := []string{
		"CONFORMANCE SUITE PASSED: 5645 successes, 4 skipped, 0 expected failures, 0 unexpected failures.",
		"CONFORMANCE SUITE PASSED: 909 successes, 0 skipped, 0 expected failures, 0 unexpected failures.",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the runner reports\n%q\nwant\n%q", got, want)
	}
}
