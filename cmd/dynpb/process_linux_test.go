package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/dynpb/dynpb/internal/test/testenv"
)

// intact fails unless file holds want and is alone in its folder.
func intact(t *testing.T, file string, want []byte) {
	t.Helper()
	got, err := os.ReadFile(file)
	must(t, err)
	entries, err := os.ReadDir(filepath.Dir(file))
	must(t, err)
	if !bytes.Equal(got, want) || len(entries) != 1 {
		t.Errorf("the file holds %d bytes, want %d; its folder holds %v", len(got), len(want), entries)
	}
}

// stalledEdit starts edit -i and returns when its temporary file exists. The
// command cannot finish, since it has a warning of --pretty to print and no room for it.
func stalledEdit(t *testing.T, file string) (cmd *exec.Cmd, stderr io.Reader) {
	r, w, err := os.Pipe()
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	room, err := unix.FcntlInt(w.Fd(), unix.F_GETPIPE_SZ, 0)
	must(t, err)
	_, err = w.Write(make([]byte, room))
	must(t, err)
	cmd = command(t, "edit", "-i", file, "--framing", "delimited", "--pretty", "--set", "label=x", "-p", yard, "-t", "Crate")
	cmd.Stderr = w
	must(t, errors.Join(cmd.Start(), w.Close()))
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if entries, _ := os.ReadDir(filepath.Dir(file)); len(entries) > 1 {
			return cmd, r
		}
	}
	t.Fatal("no temporary file appeared")
	return nil, nil
}

func TestSignalConcurrentWithEditInPlace(t *testing.T) {
	old := bytes.Repeat(delimited(crate("pears", 12)), 20_000)
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		t.Run(sig.String(), func(t *testing.T) {
			t.Parallel()
			if signal.Ignored(sig) {
				t.Skip("the signal is ignored here, and so it is in the command")
			}
			file := tempFile(t, "crates.bin", old)
			cmd, _ := stalledEdit(t, file)
			must(t, cmd.Process.Signal(sig))
			_ = cmd.Wait()
			if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != sig {
				t.Errorf("the command ended with %v", cmd.ProcessState)
			}
			if sig == syscall.SIGKILL {
				left, _ := filepath.Glob(filepath.Join(filepath.Dir(file), ".dynpb-*"))
				must(t, os.Remove(left[0]))
			}
			intact(t, file, old)
		})
	}
}

// A limit on the size of files makes a write fail half way, as a full disk does.
func TestFullDiskDuringEditInPlace(t *testing.T) {
	t.Parallel()
	old := crate(strings.Repeat("pears", 100_000), 12)
	file := tempFile(t, "crate.bin", old)
	cmd := exec.Command(testenv.Program(t, "sh"), "-c", `ulimit -f 100; exec dynpb edit -i "$0" --set mass=1 -p "$1" -t Crate`, file, yard)
	cmd.Env = commandEnv()
	said, _ := cmd.CombinedOutput()
	if want := "dynpb: cannot write " + file + ": file too large\n  The file is as it was.\n"; cmd.ProcessState.ExitCode() != 2 || string(said) != want {
		t.Errorf("%v: %s", cmd.ProcessState, said)
	}
	intact(t, file, old)
}

func TestReadOnlyFolderDuringEditInPlace(t *testing.T) {
	t.Parallel()
	old := crate("pears", 12)
	file := tempFile(t, "crate.bin", old)
	must(t, os.Chmod(filepath.Dir(file), 0o555))
	t.Cleanup(func() { must(t, os.Chmod(filepath.Dir(file), 0o755)) })
	args := []string{"dynpb", "edit", "-i", file, "--set", "mass=1", "-p", yard, "-t", "Crate"}
	if os.Geteuid() == 0 { // root must give up its right to ignore modes
		args = append([]string{testenv.Program(t, "setpriv"), "--bounding-set=-dac_override", "--inh-caps=-dac_override"}, args...)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = commandEnv()
	said, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(said), "permission denied") || !strings.Contains(string(said), "folder must be writable") {
		t.Errorf("%v: %s", cmd.ProcessState, said)
	}
	intact(t, file, old)
}

// peakMemory runs dynpb on a pipe of the chunk so many times over, and returns
// what it says and the most memory that it has held by the time that it stops
// reading. The rusage of a child would include this process's own peak.
func peakMemory(t *testing.T, chunk []byte, times int, args ...string) (said string, peak int) {
	cmd := release(t, append(args, "-p", yard, "-t", "Crate")...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	in, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	for range times {
		if _, err := in.Write(chunk); err != nil {
			break
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
			_, err := fmt.Sscan(rest, &peak)
			must(t, err)
		}
	}
	_, _ = in.Close(), cmd.Wait()
	return stderr.String(), peak << 10
}

func TestMemoryOfALongStreamIsConstant(t *testing.T) {
	t.Parallel()
	chunk := bytes.Repeat(delimited(crate(strings.Repeat("x", 4000), 12)), 250)
	args := []string{"edit", "--set", "mass=1", "--framing", "delimited"}
	_, short := peakMemory(t, chunk, 30, args...)
	said, long := peakMemory(t, chunk, 130, args...)
	if said != "" || short == 0 || long > short+60<<20 {
		t.Errorf("30 MB take %d bytes, and 130 MB take %d: %s", short, long, said)
	}
}

func TestCompressionBombTakesNoMemory(t *testing.T) {
	t.Parallel()
	said, peak := peakMemory(t, bytes.Repeat(gzipped(t, bytes.Repeat([]byte{0x10, 1}, 1<<19)), 10), 100, "get", "mass", "--max-size", "256MiB")
	if !strings.Contains(said, "over the size limit of 256 MiB") || peak == 0 || peak > 128<<20 {
		t.Errorf("took %d bytes to say: %s", peak, said)
	}
}

func TestALineOverTheLimitTakesLittleMemory(t *testing.T) {
	t.Parallel()
	said, peak := peakMemory(t, bytes.Repeat([]byte("A"), 1<<20), 200, "get", "mass", "--framing", "lines", "--encoding", "base64", "--max-size", "16MiB")
	if !strings.Contains(said, "over the size limit of 16 MiB") || peak == 0 || peak > 128<<20 {
		t.Errorf("took %d bytes to say: %s", peak, said)
	}
}

// openTerminal returns the two ends of a new pseudo-terminal.
func openTerminal(t *testing.T) (screen, tty *os.File) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		testenv.Missing(t, "a pseudo-terminal")
	}
	t.Cleanup(func() { must(t, screen.Close()) })
	must(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	must(t, err)
	tty, err = os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	return screen, tty
}

func TestOnATerminal(t *testing.T) {
	file := tempFile(t, "crate.bin", crate("\x1b[2Ja\u009bb\u202e", 12))
	for args, want := range map[string]string{
		"get -r label":                `\u001b[2Ja\u009bb\u202e` + "\n",
		"get . --column label":        "label\n" + `\u001b[2Ja\u009bb\u202e` + "\n",
		"convert --to json":           "{\n" + `  "label": "\u001b[2Ja\u009bb\u202e",` + "\n  \"mass\": 12\n}\n",
		"edit --set label=a":          "dynpb: the output is binary, and standard output is a terminal\n",
		"convert --compress gzip":     "dynpb: the output is binary, and standard output is a terminal\n",
		"get -r label -o /dev/stderr": `\u001b[2Ja\u009bb\u202e` + "\n",
		"convert -o /dev/stderr":      "dynpb: the output is binary, and /dev/stderr is a terminal\n",
		"convert --to-encoding hex":   "0a0b1b5b324a61c29b62e280ae100c\n",
	} {
		t.Run(args, func(t *testing.T) {
			t.Parallel()
			screen, tty := openTerminal(t)
			cmd := command(t, append(strings.Fields(args), file, "-p", yard, "-t", "Crate")...)
			cmd.Stderr = tty
			if !strings.Contains(args, " -o ") {
				cmd.Stdout = tty
			}
			must(t, errors.Join(cmd.Start(), tty.Close()))
			shown, _ := io.ReadAll(screen) // it ends in an error, when the command does
			_ = cmd.Wait()
			if got := strings.ReplaceAll(string(shown), "\r\n", "\n"); !strings.HasPrefix(got, want) {
				t.Errorf("shows %q, want %q", got, want)
			}
		})
	}
}

func TestCommentsAreEscapedOnATerminal(t *testing.T) {
	source := tempFile(t, "note.proto", []byte("syntax = \"proto3\";\n// a\u202eb\nmessage Note { int32 n = 1; }"))
	for _, args := range []string{"describe Note", "describe Note --json-schema", "infer -t Note " + tempFile(t, "note.bin", []byte{8, 1})} {
		screen, tty := openTerminal(t)
		cmd := command(t, append(strings.Fields(args), "-p", source)...)
		cmd.Stdout = tty
		must(t, errors.Join(cmd.Start(), tty.Close()))
		shown, _ := io.ReadAll(screen) // it ends in an error, when the command does
		must(t, cmd.Wait())
		if !bytes.Contains(shown, []byte("Note")) || bytes.ContainsRune(shown, '\u202e') {
			t.Errorf("%s shows %q", args, shown)
		}
	}
}

func TestOnlyLongOutputIsPaged(t *testing.T) {
	for records, want := range map[int]string{2: "{\n  \"mass\": 12\n}\n{\n", 20: "paged {\n"} {
		screen, tty := openTerminal(t)
		must(t, unix.IoctlSetWinsize(int(tty.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80}))
		file := tempFile(t, "crates.bin", bytes.Repeat(delimited([]byte{0x10, 12}), records))
		pager := tempFile(t, "pager.sed", []byte("s/^/paged /"))
		cmd := command(t, "get", ".", file, "--framing", "delimited", "-p", yard, "-t", "Crate")
		cmd.Stdout, cmd.Env = tty, append(cmd.Environ(), "TERM=xterm", "PAGER="+testenv.Program(t, "sed")+" -f "+pager)
		must(t, errors.Join(cmd.Start(), tty.Close()))
		shown, _ := io.ReadAll(screen) // it ends in an error, when the command does
		must(t, cmd.Wait())
		if got := strings.ReplaceAll(string(shown), "\r\n", "\n"); !strings.HasPrefix(got, want) || strings.Count(got, "mass") != records {
			t.Errorf("%d records show as %q", records, got)
		}
	}
}

func TestAPagerIsAShellCommandThatMayFail(t *testing.T) {
	for pager, want := range map[string]string{"cat | sed 's/^/paged /'": "paged ", "false": "dynpb: $PAGER has failed"} {
		screen, tty := openTerminal(t)
		must(t, unix.IoctlSetWinsize(int(tty.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80}))
		cmd := command(t, "edit", "--help")
		cmd.Stdout, cmd.Stderr, cmd.Env = tty, tty, append(cmd.Environ(), "TERM=xterm", "PAGER="+pager)
		must(t, errors.Join(cmd.Start(), tty.Close()))
		shown, _ := io.ReadAll(screen) // it ends in an error, when the command does
		if err := cmd.Wait(); !strings.HasPrefix(string(shown), want) || (err != nil) != (pager == "false") {
			t.Errorf("%s shows %.40q, and the command gives %v", pager, shown, err)
		}
	}
}

func TestStatsFitTheTerminal(t *testing.T) {
	const columns = 80
	schema := tempFile(t, "long.proto", []byte(`syntax = "proto3"; import "google/protobuf/timestamp.proto";
		enum WhatToDoWithAPathThatHasEscapedSlashes { KEEP = 0; REJECT = 1; }
		message Route { WhatToDoWithAPathThatHasEscapedSlashes action_on_a_path_with_escaped_slashes = 1; google.protobuf.Timestamp at = 2; }`))
	data := tempFile(t, "routes.jsonl", []byte(`{"actionOnAPathWithEscapedSlashes": "REJECT", "at": "2026-01-01T00:00:00.123456789Z"}
		{"at": "2026-02-01T00:00:00.123456789Z"}`))
	screen, tty := openTerminal(t)
	must(t, unix.IoctlSetWinsize(int(tty.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: columns}))
	cmd := command(t, "stats", data, "-p", schema, "-t", "Route")
	cmd.Stdout, cmd.Env = tty, append(cmd.Environ(), "NO_COLOR=1", "PAGER=")
	must(t, errors.Join(cmd.Start(), tty.Close()))
	shown, _ := io.ReadAll(screen) // it ends in an error, when the command does
	must(t, cmd.Wait())
	if !bytes.Contains(shown, []byte("enum WhatToDoWithAPathThatHasEscapedSlashes")) {
		t.Errorf("the type is not named in:\n%s", shown)
	}
	for line := range strings.SplitSeq(string(shown), "\r\n") {
		if len([]rune(line)) > columns {
			t.Errorf("this line is too long: %s", line)
		}
	}
}

func TestConcurrentProgressBar(t *testing.T) {
	t.Parallel()
	screen, tty := openTerminal(t)
	cmd := command(t, "get", "mass", "--count", "--framing", "delimited", "-p", yard, "-t", "Crate")
	cmd.Stderr = tty
	in, err := cmd.StdinPipe()
	must(t, err)
	must(t, errors.Join(cmd.Start(), tty.Close()))
	seen := make(chan string)
	go func() {
		var shown []byte
		for buf := make([]byte, 100); !bytes.Contains(shown, []byte("standard input")); {
			n, err := screen.Read(buf)
			shown = append(shown, buf[:n]...)
			if err != nil {
				break
			}
		}
		seen <- string(shown)
	}()
	for deadline := time.After(time.Minute); ; {
		select {
		case <-time.After(10 * time.Millisecond):
			_, err := in.Write(delimited(crate("pears", 12)))
			must(t, err)
		case <-deadline:
			t.Fatal("no bar appeared")
		case shown := <-seen:
			must(t, errors.Join(in.Close(), cmd.Wait()))
			if rest, _ := io.ReadAll(screen); !strings.HasSuffix(string(rest), " \r") {
				t.Errorf("the bar was not wiped: %q", shown+string(rest))
			}
			return
		}
	}
}
