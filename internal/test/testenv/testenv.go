// Package testenv finds what some tests need from outside the repository: the
// corpus and other programs. A test skips when its need is not met, unless
// CI=true, where it fails instead.
package testenv

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Missing skips the test for want of what, or fails it when CI=true.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("needs %s", what)
}

// Env returns the value of an environment variable that the test needs.
func Env(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		Missing(t, "$"+name)
	}
	return value
}

// Program returns the path of a program that the test needs.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" on $PATH")
	}
	return path
}

// Repo returns a path below the root of the repository.
func Repo(parts ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..", filepath.Join(parts...))
}

// Go runs the go command at the root of the repository, and returns what it prints.
//
// A test's result is cached until a file that the test itself opened changes. So
// Go lists every folder first, or an old pass would outlive the code that earned it.
func Go(t testing.TB, args ...string) string {
	t.Helper()
	err := filepath.WalkDir(Repo(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), Program(t, "go"), args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = Repo(), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

// Corpus returns a path below $DYNPB_CORPUS.
func Corpus(t testing.TB, parts ...string) string {
	t.Helper()
	return filepath.Join(Env(t, "DYNPB_CORPUS"), filepath.Join(parts...))
}

// Table returns the rows of one of the corpus's .tsv files, without the header.
func Table(t testing.TB, name string) [][]string {
	t.Helper()
	data, err := os.ReadFile(Corpus(t, name))
	if err != nil {
		t.Fatal(err)
	}
	var rows [][]string
	for line := range strings.Lines(string(data)) {
		rows = append(rows, strings.Split(strings.TrimRight(line, "\n"), "\t"))
	}
	return rows[1:]
}

// File is a data file of the corpus, as its manifest describes it.
type File struct {
	Name        string // relative to the corpus
	Path        string
	Type        string
	Format      string // binary, json or text
	Framing     string // single, delimited or tfrecord
	Compression string // none or gzip
	Root        string // the import root
	Entries     []string
}

// Manifest returns the corpus's data files. Entries are paths below Root.
func Manifest(t testing.TB) []File {
	t.Helper()
	var files []File
	for _, row := range Table(t, "MANIFEST.tsv") {
		if row[1] == "-" || strings.HasSuffix(row[0], ".proto") {
			continue
		}
		file := File{
			Name: row[0], Path: Corpus(t, row[0]), Type: row[1],
			Format: row[2], Framing: row[3], Compression: row[4], Root: Corpus(t, row[5]),
		}
		for entry := range strings.SplitSeq(row[6], ",") {
			file.Entries = append(file.Entries, filepath.Join(file.Root, entry))
		}
		files = append(files, file)
	}
	return files
}
