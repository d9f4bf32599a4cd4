//go:build unix

package safefile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, name string) *File {
	t.Helper()
	f, err := Create(name, 0)
	must(t, err)
	_, err = io.WriteString(f, "new")
	must(t, err)
	return f
}

func expect(t *testing.T, name, content string, entries int) {
	t.Helper()
	got, err := os.ReadFile(name)
	all, dirErr := os.ReadDir(filepath.Dir(name))
	must(t, err, dirErr)
	if string(got) != content || len(all) != entries {
		t.Errorf("%s holds %q beside %v, want %q and %d entries", name, got, all, content, entries)
	}
}

func TestOldContentStaysUntilCommit(t *testing.T) {
	t.Chdir(t.TempDir())
	name := strings.Repeat("n", 255)
	must(t, os.WriteFile(name, []byte("old"), 0o666))
	f := start(t, name)
	expect(t, name, "old", 2)
	f.Discard()
	expect(t, name, "old", 1)

	f = start(t, name)
	must(t, f.Commit())
	f.Discard()
	expect(t, name, "new", 1)
}

func TestModes(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	must(t, start(t, "file").Commit())
	for _, mode := range []fs.FileMode{0o640, 0o600, 0o777, 0o644} {
		if mode != 0o640 { // as the umask has made it
			must(t, os.Chmod("file", mode), start(t, "file").Commit())
		}
		if info, err := os.Stat("file"); err != nil || info.Mode() != mode {
			t.Errorf("mode %v became %v, %v", mode, info.Mode(), err)
		}
	}
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	// short/second leads to real/file, which does not exist at first.
	must(t, os.MkdirAll("real/deep", 0o777), os.Symlink("real/deep", "short"),
		os.Symlink("../file", "real/deep/first"), os.Symlink("first", "real/deep/second"))
	for range 2 {
		must(t, start(t, "short/second").Commit())
		expect(t, "real/file", "new", 2)
		must(t, os.WriteFile("real/file", []byte("old"), 0o666))
		expect(t, "short/second", "old", 2)
	}
	must(t, os.Symlink("loop", "loop"))
	if _, err := Create("loop", 0); err == nil {
		t.Error("a loop of links was accepted")
	}
}

func TestAPipeIsWrittenAndNotReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o666))
	got := make(chan []byte)
	go func() {
		data, _ := os.ReadFile("pipe")
		got <- data
	}()
	must(t, start(t, "pipe").Commit())
	if info, err := os.Stat("pipe"); string(<-got) != "new" || err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		t.Errorf("the pipe is now %v, %v", info, err)
	}
}

func TestAFailedRenameLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	f := start(t, "file")
	must(t, os.Mkdir("file", 0o777))
	err := f.Commit()
	if all, _ := os.ReadDir("."); err == nil || strings.Contains(err.Error(), ".tmp") || len(all) != 1 {
		t.Errorf("got %v, and the folder holds %v", err, all)
	}
}

func TestOfConcurrentWritersOneWins(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", []byte("old"), 0o666))
	read, err := os.Stat("file")
	must(t, err)
	var rivals []*File
	for range 8 {
		f := start(t, "file")
		f.Source, rivals = read, append(rivals, f)
	}
	results := make(chan error)
	for _, f := range rivals {
		go func() { results <- f.Commit() }()
	}
	won := 0
	for range rivals {
		if err := <-results; err == nil {
			won++
		} else if !errors.Is(err, errChanged) {
			t.Error(err)
		}
	}
	expect(t, "file", "new", 1)
	if won != 1 {
		t.Errorf("%d writers succeeded", won)
	}
}
