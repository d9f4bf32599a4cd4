package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/internal/test/testenv"
)

// example is a command in a console block of the manual, and what follows it.
type example struct {
	line            int
	command, output string
}

// TestDocs runs the console blocks of each page in one shell, in a scratch copy
// of the repository's data, and compares all that they print with the page.
func TestDocs(t *testing.T) {
	shell := testenv.Program(t, "sh")
	pages, err := filepath.Glob(testenv.Repo("docs", "*.md"))
	must(t, err)
	top, err := filepath.Glob(testenv.Repo("*.md"))
	must(t, err)
	for _, page := range append(pages, top...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			examples := examplesOf(string(text))
			if len(examples) == 0 {
				t.Skip("the page has no console block")
			}
			const mark = "<end of example>\n"
			var script strings.Builder
			for _, e := range examples {
				// The mark keeps the exit status, for an example that echoes it.
				script.WriteString(strings.ReplaceAll(e.command, "go run ./cmd/dynpb", "dynpb") + "s=$?; printf '" + mark + "'; (exit $s)\n")
			}
			run := exec.Command(shell, "-c", script.String()+"exit 0")
			run.Dir, run.Env = scratchRepo(t), commandEnv()
			printed, err := run.CombinedOutput()
			outputs := strings.Split(string(printed), mark)
			if err != nil || len(outputs) != len(examples)+1 {
				t.Fatalf("the shell failed: %v\n%s", err, printed)
			}
			for i, e := range examples {
				if outputs[i] != e.output {
					t.Errorf("line %d: $ %sprints:\n%s\nbut the page has:\n%s", e.line, e.command, outputs[i], e.output)
				}
			}
		})
	}
}

func examplesOf(page string) []example {
	var examples []example
	inside, continued, number := false, false, 0
	for line := range strings.Lines(page) {
		number++
		command, starts := strings.CutPrefix(line, "$ ")
		switch {
		case strings.HasPrefix(line, "```"):
			inside = line == "```console\n"
		case inside && (starts || continued):
			if !continued {
				examples = append(examples, example{line: number})
			}
			examples[len(examples)-1].command += command
			continued = strings.HasSuffix(line, "\\\n") || strings.HasSuffix(line, "|\n")
		case inside && len(examples) > 0:
			examples[len(examples)-1].output += line
		}
	}
	return examples
}

func scratchRepo(t *testing.T) string {
	dir := t.TempDir()
	for _, folder := range []string{"examples", "testdata"} {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(testenv.Repo(folder))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
