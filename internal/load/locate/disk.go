package locate

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// A disk is where files are read from. Its paths are clean and slash-separated,
// and do not depend on a working directory.
type disk interface {
	// locate turns a path as the user gave it into one of the disk's, and show turns it back.
	locate(given string) (string, error)
	show(name string) string
	// real follows every link in name.
	real(name string) (string, error)
	parent(name string) string

	stat(name string) (fs.FileInfo, error)
	readDir(name string) ([]fs.DirEntry, error)
	open(name string) (fs.File, error)
}

// above yields the folders that hold name, nearest first.
func above(d disk, name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := d.parent(name); dir != name && yield(dir); {
			name, dir = dir, d.parent(dir)
		}
	}
}

// below returns name relative to dir, if dir holds it.
func below(dir, name string) (string, bool) {
	if dir == "." {
		return name, true
	}
	return strings.CutPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}

func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// read returns a file's content, or tooLarge if it has more than limit bytes. It reuses buf if that is large enough.
func read(d disk, name string, buf []byte, limit int64, tooLarge error) ([]byte, error) {
	file, err := d.open(name)
	if err != nil {
		return nil, cause(err)
	}
	defer file.Close() //nolint:errcheck // only read from
	return readAll(file, sizeOf(file), buf, limit, tooLarge)
}

// sizeOf returns the size that a file is expected to have.
func sizeOf(file fs.File) int64 {
	if info, err := file.Stat(); err == nil {
		return max(info.Size(), 0)
	}
	return 0
}

func readAll(r io.Reader, size int64, buf []byte, limit int64, tooLarge error) (_ []byte, err error) {
	if size > limit {
		return nil, tooLarge
	}
	r = io.LimitReader(r, limit+1)
	if size == 0 { // a Buffer would copy all that it has at each doubling
		buf, err = io.ReadAll(r)
	} else {
		data := bytes.NewBuffer(buf[:0])
		data.Grow(int(size) + bytes.MinRead)
		_, err = data.ReadFrom(r)
		buf = data.Bytes()
	}
	if int64(len(buf)) > limit {
		return nil, tooLarge
	}
	return buf, cause(err)
}

// cause drops the path from an error, for a message that already gives it.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// system is the operating system's files.
type system struct {
	workDir string // what paths are shown relative to; set by the first relative path
}

func (s *system) locate(given string) (string, error) {
	if !filepath.IsAbs(given) && s.workDir == "" {
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		s.workDir = dir
	}
	abs, err := filepath.Abs(given)
	if err != nil {
		return "", err
	}
	// Abs cancels "link/.." by spelling, where the system goes to the parent of the link's target.
	if want, err := os.Stat(given); err == nil {
		if got, err := os.Stat(abs); err != nil || !os.SameFile(want, got) {
			if !filepath.IsAbs(given) {
				given = s.workDir + string(filepath.Separator) + given
			}
			return s.real(given)
		}
	}
	return filepath.ToSlash(abs), nil
}

func (s *system) show(name string) string {
	name = filepath.FromSlash(name)
	if rel, err := filepath.Rel(s.workDir, name); err == nil && len(rel) < len(name) {
		return rel
	}
	return name
}

func (*system) real(name string) (string, error) {
	name, err := filepath.EvalSymlinks(name)
	return filepath.ToSlash(name), err
}

func (*system) parent(name string) string                  { return filepath.ToSlash(filepath.Dir(name)) }
func (*system) stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (*system) readDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }
func (*system) open(name string) (fs.File, error)          { return os.Open(name) }

// virtual is an fs.FS.
type virtual struct{ fsys fs.FS }

func (virtual) locate(given string) (string, error) {
	name := path.Clean(given)
	if !fs.ValidPath(name) {
		return "", errors.New("a path in an fs.FS must be relative and stay inside it")
	}
	return name, nil
}

func (v virtual) real(name string) (string, error) {
	const maxLinks = 255
	done, rest := ".", name
	for links := 0; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := path.Join(done, part)
		info, err := fs.Lstat(v.fsys, next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			done = next
			continue
		}
		target, err := fs.ReadLink(v.fsys, next)
		links++
		if err != nil || path.IsAbs(target) || links > maxLinks {
			return "", fs.ErrInvalid
		}
		rest = target + "/" + rest
	}
	return done, nil
}

func (virtual) show(name string) string                      { return name }
func (virtual) parent(name string) string                    { return path.Dir(name) }
func (v virtual) stat(name string) (fs.FileInfo, error)      { return fs.Stat(v.fsys, name) }
func (v virtual) readDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(v.fsys, name) }
func (v virtual) open(name string) (fs.File, error)          { return v.fsys.Open(name) }
