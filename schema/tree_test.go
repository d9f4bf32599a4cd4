package schema_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// A tree maps paths to content. "-> target" makes a symbolic link, and a source
// that names no syntax is proto3.
type tree map[string]string

func (tr tree) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range tr {
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
			continue
		}
		if strings.HasSuffix(name, ".proto") && !strings.Contains(text, "syntax") && !strings.Contains(text, "edition") {
			text = `syntax = "proto3"; ` + text
		}
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

// write puts the tree into a new folder.
func (tr tree) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, file := range tr.fs() {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		if file.Mode&fs.ModeSymlink == 0 {
			check(t, os.WriteFile(path, file.Data, 0o666))
		} else if err := os.Symlink(string(file.Data), path); err != nil {
			t.Skipf("needs symbolic links: %v", err)
		}
	}
	return dir
}

// eachDisk runs test on the tree as an fs.FS and as the working folder.
func (tr tree) eachDisk(t *testing.T, test func(t *testing.T, fsys fs.FS)) {
	t.Run("fs.FS", func(t *testing.T) { test(t, tr.fs()) })
	t.Run("system", func(t *testing.T) {
		t.Chdir(tr.write(t))
		test(t, nil)
	})
}
