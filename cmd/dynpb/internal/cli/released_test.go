package cli

import (
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/internal/test/testenv"
)

var update = flag.Bool("update", false, "add new flags to flags.txt")

// TestFlags fails if a command no longer takes a flag that flags.txt gives it, which would
// break users' scripts, or if it takes one that is not listed.
func TestFlags(t *testing.T) {
	file := testenv.Repo("flags.txt")
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	current := commandsByFlag()
	for line := range strings.Lines(string(text)) {
		spelling, commands, _ := strings.Cut(line, ":")
		for command := range strings.FieldsSeq(commands) {
			if !slices.Contains(current[spelling], command) {
				t.Errorf("incompatible change, since %s no longer takes %s", command, spelling)
			}
		}
	}
	var listing strings.Builder
	for _, spelling := range slices.Sorted(maps.Keys(current)) {
		line := spelling + ": " + strings.Join(current[spelling], " ") + "\n"
		listing.WriteString(line)
		if !*update && !strings.Contains("\n"+string(text), "\n"+line) {
			t.Errorf("new: %sIf it is to be kept for good, run go test ./cmd/dynpb/internal/cli -run Flags -update", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(file, []byte(listing.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// commandsByFlag gives the commands that take each spelling of a flag.
func commandsByFlag() map[string][]string {
	root := newRoot(console.New(os.Stdin, os.Stdout, os.Stderr), "")
	all := map[string][]string{}
	for _, cmd := range append(root.Commands(), root) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			names, values := []string{"--" + f.Name}, []string{" VALUE"}
			if f.Shorthand != "" {
				names = append(names, "-"+f.Shorthand)
			}
			if f.NoOptDefVal != "" {
				values = []string{""}
			} else if complete, ok := cmd.GetFlagCompletionFunc(f.Name); ok && f.Value.Type() == "NAME" {
				values, _ = complete(cmd, nil, "")
			}
			for _, name := range names {
				for _, value := range values {
					spelling := strings.Join(strings.Fields(name+" "+value), " ")
					all[spelling] = append(all[spelling], cmd.Name())
				}
			}
		})
	}
	return all
}
