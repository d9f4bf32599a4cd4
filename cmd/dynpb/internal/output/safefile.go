package output

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// This file replaces a file all at once. Whatever happens on the way, the file
// holds its old content or its new content, whole.

// safeFile is the new content of a file, written beside it until Commit.
type safeFile struct {
	name   string // as the user gave it
	target string // where links lead; "" if file is the target itself
	file   *os.File
	old    fs.FileInfo // nil for a new file
	done   bool

	// source is the file as it was read, if the new content is made from it.
	source fs.FileInfo
	// backUp asks Commit to keep the old content, and backup is where it then is.
	backUp bool
	backup string
	// ownerLost is whether Commit could not give the file its old owner and group.
	ownerLost bool
}

// createFile starts to replace or create the named file, following symbolic links.
// A device or a named pipe cannot be replaced, and is written directly. So is a
// file that is named by its open descriptor, such as /dev/stderr.
func createFile(name string) (*safeFile, error) {
	f := &safeFile{name: name}
	old, err := os.Stat(name)
	switch {
	case err == nil && old.IsDir():
		err = errors.New("it is a folder")
	case err == nil && !old.Mode().IsRegular():
		f.file, err = os.OpenFile(name, os.O_WRONLY, 0)
	case err == nil && descriptorName.MatchString(name):
		f.file, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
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
func (f *safeFile) Device() *os.File {
	if f.Hidden() {
		return nil
	}
	return f.file
}

func (f *safeFile) createBeside() (err error) {
	f.target, err = follow(f.name)
	if err != nil {
		return err
	}
	// A new file gets what the umask allows. A copy of an old one may be
	// private, so it is private until it has the old one's owner and mode.
	mode := fs.FileMode(0o666)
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
func (f *safeFile) Hidden() bool { return f.target != "" }

// Write adds to the new content.
func (f *safeFile) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	if err != nil {
		err = f.fail(err)
	}
	return n, err
}

// Commit puts the new content on disk and then in the file's place, with the old
// file's mode and attributes and, where that is allowed, its owner.
func (f *safeFile) Commit() error {
	defer f.Discard()
	var err error
	if f.old != nil {
		err = f.keepAccess(f.file)
	}
	if err == nil && f.target != "" {
		err = f.file.Sync()
	}
	if err == nil {
		err = f.file.Close()
	}
	if err == nil && f.target != "" {
		err = f.replace()
	}
	if err != nil {
		return f.fail(err)
	}
	f.done = true
	if f.target != "" {
		folder, _ := filepath.Split(f.target)
		syncFolder(folder + ".")
	}
	return nil
}

// keepAccess lets the same people use file as could use the old one.
func (f *safeFile) keepAccess(file *os.File) error {
	f.ownerLost = !keepOwner(file, f.old)
	err := keepAttributes(file, f.target)
	if err == nil {
		err = file.Chmod(f.old.Mode())
	}
	// Some file systems have no modes to set, and then none to lose.
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

var errChanged = errors.New("another program has changed it since it was read")

// replace renames the new content over the target. The lock makes one step of the
// check and the rename, so that of two runs that read the same content, one fails.
func (f *safeFile) replace() error {
	if f.source != nil {
		defer lock(f.target)()
		now, err := os.Stat(f.target)
		if err != nil || !os.SameFile(now, f.source) || now.Size() != f.source.Size() || !now.ModTime().Equal(f.source.ModTime()) {
			return errChanged
		}
	}
	if f.backUp && f.old != nil {
		if err := f.makeBackup(); err != nil {
			return fmt.Errorf("its old content cannot be kept: %s", err.Error())
		}
	}
	err := pending.rename(f.file, f.target)
	if err != nil && f.backup != "" {
		_ = os.Remove(f.backup) // the file itself is still there
	}
	return err
}

// makeBackup keeps the old file as NAME.bak, or else NAME.bak.2 and so on.
func (f *safeFile) makeBackup() error {
	for n, name := 2, f.target+".bak"; ; n, name = n+1, fmt.Sprintf("%s.bak.%d", f.target, n) {
		err := os.Link(f.target, name)
		if err != nil && !errors.Is(err, fs.ErrExist) { // not every file system has links
			err = f.copyTo(name)
		}
		if err == nil {
			f.backup = name
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

func (f *safeFile) copyTo(name string) error {
	old, err := os.Open(f.target)
	if err != nil {
		return err
	}
	defer old.Close() //nolint:errcheck // it is only read
	backup, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(backup, old)
	err = cmp.Or(err, f.keepAccess(backup), backup.Sync(), backup.Close())
	if err != nil {
		destroy(backup)
	}
	return err
}

// Discard drops the new content. After Commit it does nothing.
func (f *safeFile) Discard() {
	if f.done {
		return
	}
	f.done = true
	if f.target == "" {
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
func (f *safeFile) fail(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	var advice string
	switch {
	case errors.Is(err, errChanged):
		advice = "\n  The file is as that program left it. Run the command again."
	case f.file == nil && errors.Is(err, fs.ErrNotExist):
		advice = "\n  Its folder does not exist."
	case f.file == nil && f.old != nil:
		advice = "\n  The file is as it was. It is replaced by a new one beside it, so its folder must be writable."
	case f.old != nil:
		advice = "\n  The file is as it was."
	}
	return fmt.Errorf("cannot write %s: %w%s", f.name, err, advice)
}
