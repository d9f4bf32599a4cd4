package main

import (
	"bytes"
	"encoding/hex"
	"errors"
	"flag"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/dynpb/dynpb/internal/test/testenv"
)

var (
	update    = flag.Bool("update", false, "rewrite the files that scripts compare with; read the diff")
	keepGoing = flag.Bool("continue", false, "let a script go on after a line has failed")
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"dynpb": main})
}

// TestScripts runs testdata/script. Beyond testscript's own, a script has:
//
//	$CASES, $EXAMPLES       testdata/cases and examples, to be read only
//	$RELEASED               testdata/released, files that released commands wrote
//	$SHOP                   testdata/shop, a schema with a field of each kind
//	$CORPUS                 the corpus, after "need corpus"
//	need corpus|PROGRAM...  skips without them, or fails when CI=true
//	status N PROGRAM ARG... like exec, for a program that must exit with N
//	example [COMMAND] TITLE runs that example of the help
//	unhex FILE HEX...       writes a binary file
//	cmphex FILE HEX...      compares a file, or stdout, with bytes
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       *update,
		ContinueOnError:     *keepGoing,
		Setup: func(env *testscript.Env) error {
			env.Setenv("CASES", testenv.Repo("testdata", "cases"))
			env.Setenv("EXAMPLES", testenv.Repo("examples"))
			env.Setenv("RELEASED", testenv.Repo("testdata", "released"))
			env.Setenv("SHOP", testenv.Repo("cmd", "dynpb", "testdata", "shop"))
			env.Setenv("CORPUS", os.Getenv("DYNPB_CORPUS"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Values[scriptT{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"example": cmdExample,
			"need":    cmdNeed,
			"status":  cmdStatus,
			"unhex":   cmdUnhex,
			"cmphex":  cmdCmphex,
		},
	})
}

func cmdNeed(ts *testscript.TestScript, _ bool, needs []string) {
	t := ts.Value(scriptT{}).(testing.TB)
	for _, need := range needs {
		if need == "corpus" {
			testenv.Corpus(t)
		} else {
			testenv.Program(t, need)
		}
	}
}

// scriptT is the key under which a script keeps its test.
type scriptT struct{}

func cmdStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARG...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

func cmdUnhex(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), fromHex(ts, args[1:]), 0o666))
}

func cmdCmphex(ts *testscript.TestScript, _ bool, args []string) {
	if got, want := []byte(ts.ReadFile(args[0])), fromHex(ts, args[1:]); !bytes.Equal(got, want) {
		ts.Fatalf("%s holds %x, want %x", args[0], got, want)
	}
}

func fromHex(ts *testscript.TestScript, words []string) []byte {
	data, err := hex.DecodeString(strings.Join(words, ""))
	ts.Check(err)
	return data
}
