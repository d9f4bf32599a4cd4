// Package safefile replaces a file all at once. Whatever happens on the way, the file holds its
// old content or its new content, whole, and the same people may use it.
//
// It uses no library for that, because google/renameio does not replace files on Windows, and
// natefinch/atomic, moby/sys/atomicwriter and creachadair/atomicfile hide the temporary file. This package
// needs that file, to give it an owner and an ACL before the rename and to remove it on a signal.
package safefile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// File is the new content of a file, written beside it until Commit.
type File struct {
	name   string // as the user gave it
	target string // where links lead; "" if file is the target itself
	file   *os.File
	old    fs.FileInfo // nil for a new file
	done   bool

	// Source is the file as it was read, if the new content is made from it.
	Source fs.FileInfo
	// Withheld are the permissions that a new file does not get.
	Withheld fs.FileMode
	// OwnerLost is whether Commit could not give the file its old owner and group.
	OwnerLost bool
}

// Create starts to replace or create the named file, following symbolic links.
// A device or a named pipe cannot be replaced, and is written directly. So is a
// file that is named by its open descriptor, such as /dev/stderr.
func Create(name string, withheld fs.FileMode) (*File, error) {
	f := &File{name: name, Withheld: withheld}
	old, err := os.Stat(name)
	switch {
	case err == nil && old.IsDir():
		err = errors.New("it is a folder")
	case err == nil && !old.Mode().IsRegular():
		f.file, err = os.OpenFile(name, os.O_WRONLY, 0)
	case err == nil && descriptorName.MatchString(name):
		f.file, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	case err == nil && old.Mode().Perm()&0o222 == 0:
		err = errReadOnly
	case err == nil || errors.Is(err, fs.ErrNotExist):
		f.old = old
		err = f.createBeside()
	}
	if err != nil {
		return nil, f.fail(err)
	}
	return f, nil
}

var descriptorName = regexp.MustCompile(`^/(dev/std(out|err)|(dev|proc/self)/fd/\d+)$`)

// Device returns the file if it is written directly, and otherwise nil.
func (f *File) Device() *os.File {
	if f.Hidden() {
		return nil
	}
	return f.file
}

func (f *File) createBeside() (err error) {
	f.target, err = follow(f.name)
	if err != nil {
		return err
	}
	// A new file gets what the umask and the inputs allow. A copy of an old one may be
	// private, so it is private until it has the old one's owner and mode.
	mode := 0o666 &^ f.Withheld
	if f.old != nil {
		mode = 0o600
	}
	folder, _ := filepath.Split(f.target)
	f.file, err = pending.create(folder+".dynpb-"+strings.ToLower(rand.Text()[:10])+".tmp", mode)
	return err
}

// follow returns the path that name's links lead to, which need not exist. It
// cleans no path, since ".." after a linked folder is not that link's parent.
func follow(name string) (string, error) {
	for range 255 {
		if info, err := os.Lstat(name); err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return name, nil //nolint:nilerr // creating the file will say what is wrong
		}
		link, err := os.Readlink(name)
		if err != nil {
			return "", err
		}
		if folder, _ := filepath.Split(name); !filepath.IsAbs(link) {
			link = folder + link
		}
		name = link
	}
	return "", errors.New("too many levels of symbolic links")
}

// Hidden reports whether what is written stays unseen until Commit.
func (f *File) Hidden() bool { return f.target != "" }

// Write adds to the new content.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	if err != nil {
		err = f.fail(err)
	}
	return n, err
}

// Commit puts the new content on disk and then in the file's place, with the old
// file's mode and attributes and, where that is allowed, its owner.
func (f *File) Commit() error {
	defer f.Discard()
	var err error
	if f.old != nil {
		err = f.keepAccess()
	} else if f.Hidden() {
		err = f.withhold()
	}
	if err == nil && f.Hidden() {
		err = f.file.Sync()
	}
	if err == nil {
		err = f.file.Close()
	}
	if err == nil && f.Hidden() {
		err = f.replace()
	}
	if err != nil {
		return f.fail(err)
	}
	f.done = true
	if f.Hidden() {
		folder, _ := filepath.Split(f.target)
		syncFolder(folder + ".")
	}
	return nil
}

// withhold takes from a new file the permissions that have come to be withheld since it was created.
func (f *File) withhold() error {
	info, err := f.file.Stat()
	if err == nil && info.Mode()&f.Withheld != 0 {
		err = f.file.Chmod(info.Mode() &^ f.Withheld)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// keepAccess lets the same people use the new file as could use the old one.
func (f *File) keepAccess() error {
	ownerKept, groupKept := keepOwner(f.file, f.old)
	if mode := f.old.Mode(); !groupKept && mode>>3&0o7 != mode&0o7 {
		return errGroup
	}
	f.OwnerLost = !ownerKept || !groupKept
	err := keepAttributes(f.file, f.target)
	if err == nil {
		err = f.file.Chmod(f.old.Mode())
	}
	// Some file systems have no modes to set, and then none to lose.
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

var (
	errChanged  = errors.New("another program has changed it since it was read")
	errReadOnly = errors.New("it is read-only")
	errGroup    = errors.New("you may not give a new file its group, so other people would get access to it")
)

// replace renames the new content over the target. The lock makes one step of the
// check and the rename, so that of two runs that read the same content, one fails.
func (f *File) replace() error {
	if f.Source != nil {
		defer lock(f.target)()
		now, err := os.Stat(f.target)
		if err != nil || !os.SameFile(now, f.Source) || now.Size() != f.Source.Size() || !now.ModTime().Equal(f.Source.ModTime()) {
			return errChanged
		}
	}
	return pending.rename(f.file, f.target)
}

// Discard drops the new content. After Commit it does nothing.
func (f *File) Discard() {
	if f.done {
		return
	}
	f.done = true
	if !f.Hidden() {
		_ = f.file.Close() // the output has failed already
		return
	}
	pending.remove(f.file)
}

// syncFolder makes a rename last through a power cut. Not every system can, and
// the file is whole either way.
func syncFolder(name string) {
	if folder, err := os.Open(name); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
}

// fail names the user's file in place of the temporary one.
func (f *File) fail(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	var advice string
	switch {
	case errors.Is(err, errChanged):
		advice = "\n  The file is as that program left it. Run the command again."
	case errors.Is(err, errReadOnly):
		advice = "\n  Allow it with chmod u+w, or write to another file with -o."
	case f.file == nil && errors.Is(err, fs.ErrNotExist):
		advice = "\n  Its folder does not exist."
	case f.file == nil && f.old != nil:
		advice = "\n  The file is as it was. It is replaced by a new one beside it, so its folder must be writable."
	case f.old != nil:
		advice = "\n  The file is as it was."
	}
	return fmt.Errorf("cannot write %s: %w%s", f.name, err, advice)
}
