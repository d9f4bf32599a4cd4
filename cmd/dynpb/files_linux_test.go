package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func TestMappedFileThatChanges(t *testing.T) {
	load := bytes.Repeat(append([]byte{0x12}, delimited(crate("pears", 12))...), 200_000)
	changes := map[string]func(*os.File) error{
		"shrinks": func(file *os.File) error { return file.Truncate(100) },
		"is overwritten": func(file *os.File) error {
			_, err := file.Write(bytes.Repeat([]byte{0xff}, len(load)))
			return err
		},
	}
	for how, change := range changes {
		for _, args := range []string{"convert --to json", "convert --to binary", "get crates[*].label", "show --full", "edit --set route=a"} {
			t.Run(how+"/"+args, func(t *testing.T) {
				t.Parallel()
				name := tempFile(t, "load.bin", load)
				must(t, os.Chtimes(name, time.Time{}, time.Now().Add(-time.Hour))) // a clock may tick seldom
				cmd := release(t, append(strings.Fields(args), name, "-p", yard, "-t", "Load")...)
				var said bytes.Buffer
				cmd.Stderr = &said
				out, err := cmd.StdoutPipe()
				must(t, err)
				must(t, cmd.Start())
				// The command now waits for room in the pipe, with most of the file to go.
				_, err = out.Read(make([]byte, 1))
				must(t, err)
				file, err := os.OpenFile(name, os.O_WRONLY, 0)
				must(t, err)
				must(t, errors.Join(change(file), file.Close()))
				_, err = io.Copy(io.Discard, out)
				must(t, err)
				_ = cmd.Wait()
				if want := "dynpb: " + name + ": the file shrank or changed"; cmd.ProcessState.ExitCode() != 2 || !strings.HasPrefix(said.String(), want) {
					t.Errorf("%v: %.500s", cmd.ProcessState, &said)
				}
			})
		}
	}
}

func TestEditOfAFileThatIsReplacedMeanwhile(t *testing.T) {
	t.Parallel()
	file := tempFile(t, "crates.bin", bytes.Repeat(delimited(crate("pears", 12)), 1000))
	cmd, said := stalledEdit(t, file)
	theirs := delimited(crate("figs", 300))
	must(t, os.WriteFile(file+".new", theirs, 0o666))
	must(t, os.Rename(file+".new", file))
	text, err := io.ReadAll(said)
	must(t, err)
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() != 2 || !bytes.Contains(text, []byte("another program has changed it")) {
		t.Errorf("%v: %s", cmd.ProcessState, bytes.TrimLeft(text, "\x00"))
	}
	intact(t, file, theirs)
}

func TestEndlessZerosTakeNoMemory(t *testing.T) {
	t.Parallel()
	said, peak := peakMemory(t, make([]byte, 1<<20), 400, "get", "mass", "--max-size", "256MiB")
	if !strings.Contains(said, "invalid field number 0") || peak == 0 || peak > 64<<20 {
		t.Errorf("took %d bytes to say: %s", peak, said)
	}
}
