package main

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/dynpb/dynpb/internal/test/testserver"
)

// helpExamples returns the commands of each example that a command's help has, by the comment above them.
func helpExamples(command ...string) (map[string]string, error) {
	help, err := exec.Command("dynpb", append(slices.Clip(command), "--help")...).Output()
	examples := map[string]string{}
	for _, found := range regexp.MustCompile(`(?m)^  # (.*)\n((?:  .*\n)+)`).FindAllStringSubmatch(string(help), -1) {
		examples[found[1]] = found[2]
	}
	return examples, err
}

// cmdExample runs an example of the help, in sh or in the shell that $EXAMPLE_SHELL names, between the
// commands in $BEFORE and $AFTER. A server on loopback stands in for the one that the example names.
func cmdExample(ts *testscript.TestScript, _ bool, args []string) {
	examples, err := helpExamples(args[:len(args)-1]...)
	ts.Check(err)
	script, ok := examples[args[len(args)-1]]
	if !ok {
		ts.Fatalf("the help has no such example")
	}
	script = regexp.MustCompile(`--reflect \S+`).ReplaceAllStringFunc(script, func(string) string {
		return "--plaintext --reflect " + testserver.Start(ts.Value(scriptT{}).(testing.TB), testserver.Config{})
	})
	if strings.Contains(script, "://") {
		ts.Fatalf("the example names a server that nothing stands in for")
	}
	script = ts.Getenv("BEFORE") + "\n" + script + ts.Getenv("AFTER")
	if exit, failed := errors.AsType[*exec.ExitError](ts.Exec(cmp.Or(ts.Getenv("EXAMPLE_SHELL"), "sh"), "-c", script)); failed && exit.ExitCode() != 1 {
		ts.Fatalf("%v", exit)
	}
}

func TestEveryHelpExampleIsRun(t *testing.T) {
	script, err := os.ReadFile("testdata/script/help_examples.txtar")
	must(t, err)
	_, list, _ := strings.Cut(string(dynpb(t, nil, "--help")), "\nCommands:\n")
	commands := [][]string{nil}
	for _, found := range regexp.MustCompile(`(?m)^  ([a-z]+) `).FindAllStringSubmatch(list, -1) {
		commands = append(commands, found[1:])
	}
	for _, command := range commands {
		examples, err := helpExamples(command...)
		must(t, err)
		if len(examples) == 0 {
			t.Errorf("the help of %q has no example", command)
		}
		for comment := range examples {
			line := strings.Join(slices.Concat([]string{"\nexample"}, command, []string{"'" + strings.ReplaceAll(comment, "'", "''") + "'\n"}), " ")
			if !bytes.Contains(script, []byte(line)) {
				t.Errorf("help_examples.txtar lacks:%s", line)
			}
		}
	}
}
