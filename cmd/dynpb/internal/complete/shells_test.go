package complete_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/cli"
	"github.com/dynpb/dynpb/internal/test/testenv"
)

// TestMain puts the command on $PATH.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"dynpb": func() { os.Exit(cli.Main("", os.Args[1:])) }})
}

const completionSchema = `syntax = "proto3";
package yard;
message Load { string route = 1; repeated Crate crates = 2; }
message Crate { string label = 1; int32 mass = 2; Lid lid = 3; }
message Lid { int32 nails = 1; }
`

// TestCompletionInShells types into real shells, and compares the words that
// the command line ends up with.
func TestCompletionInShells(t *testing.T) {
	const get = "dynpb get -p yard.proto -t Load "
	// ⇥ is the second tab that goes past a finished step, which fish does without.
	lines := []struct{ keys, want string }{
		{"dynpb descr\t-p yard.pr\t-t Cr\t", "describe -p yard.proto -t Crate"},
		{"dynpb get -p yard.proto --type=yard.Lo\tro\tyard.pr\t", "get -p yard.proto --type=yard.Load route yard.proto"},
		{get + "cr\t⇥m\t", "crates[*].mass"},
		{get + "'crates[0].li\t⇥", "crates[0].lid.nails"},
		{get + "'crates[label == \"a b\" && ma\t > 1]'", `crates[label == "a b" && mass > 1]`},
		{"dynpb get -p ~/yard.proto -t Load cr\t⇥li\t⇥", "crates[*].lid.nails"},
		{"dynpb edit -p yard.proto -t Load --set ro\tnorth", "--set route=north"},
		{"dynpb get -p \"$HOME/yard.proto\" -t Load ro\t", "route"},
		{"dynpb get <yard.proto -p yard.proto 2> errors -t Lo\tro\t", "-t Load route"},
	}
	for shell, setup := range map[string]struct{ start, load, again string }{
		"bash": {"bash --norc", `eval "$(dynpb completion bash)"`, "\t"},
		"zsh":  {"zsh -f", "bindkey -e; autoload compinit; compinit -u -D; source <(dynpb completion zsh)", "\t"},
		"fish": {"fish --no-config", "dynpb completion fish | source", ""},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, shell)
			term := startTerminal(t, setup.start)
			term.run(setup.load + "; echo ready")
			for _, line := range lines {
				// Control-A and Control-E make the completed line the arguments of echo.
				got := term.run(strings.ReplaceAll(line.keys, "⇥", setup.again) + "\x01echo \x05")
				if !strings.HasSuffix(strings.TrimSpace(got), line.want) {
					t.Errorf("%q gave %q, want it to end with %q", line.keys, got, line.want)
				}
			}
			// Control-U drops the line, so only Tab could have run the command in it.
			term.run(get + "--where \"$(touch ran)\" --hex $(touch ran) ro\t\x15echo")
			if _, err := os.Stat(filepath.Join(term.dir, "ran")); err == nil {
				t.Error("Tab ran a command on the line")
			}
		})
	}
}

// A terminal is a tmux server of the test's own, with one shell in it.
type terminal struct {
	t   *testing.T
	dir string
}

func startTerminal(t *testing.T, shell string) *terminal {
	testenv.Program(t, "tmux")
	term := &terminal{t, t.TempDir()}
	if err := os.WriteFile(filepath.Join(term.dir, "yard.proto"), []byte(completionSchema), 0o666); err != nil {
		t.Fatal(err)
	}
	term.tmux("-f", os.DevNull, "new-session", "-d", "-x", "200", "-y", "100", shell)
	t.Cleanup(func() { term.tmux("kill-server") })
	return term
}

func (term *terminal) tmux(args ...string) string {
	term.t.Helper()
	cmd := exec.Command("tmux", append([]string{"-S", "socket"}, args...)...)
	cmd.Dir = term.dir
	cmd.Env = append(os.Environ(), "HOME="+term.dir, "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "HISTFILE=", "SHELL=/bin/sh", "GORACE=atexit_sleep_ms=0")
	out, err := cmd.CombinedOutput()
	if err != nil {
		term.t.Fatalf("tmux %s: %v: %s", args[0], err, out)
	}
	return string(out)
}

// run types a command and returns what it prints.
func (term *terminal) run(keys string) string {
	term.t.Helper()
	term.tmux("send-keys", "-l", keys+" >.part; mv .part .out\r")
	out := filepath.Join(term.dir, ".out")
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if text, err := os.ReadFile(out); err == nil && os.Remove(out) == nil {
			return string(text)
		}
	}
	term.t.Fatalf("no answer to %q:\n%s", keys, strings.TrimSpace(term.tmux("capture-pane", "-p")))
	return ""
}
