//go:build unix

package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/pkg/xattr"
	"golang.org/x/sys/unix"
)

// keepOwner gives file the owner of old, or failing that its group, and reports
// which of the two it has.
func keepOwner(file *os.File, old fs.FileInfo) (owner, group bool) {
	stat, ok := old.Sys().(*syscall.Stat_t)
	if !ok || file.Chown(int(stat.Uid), int(stat.Gid)) == nil {
		return true, true
	}
	_ = file.Chown(-1, int(stat.Gid))
	// A file system with no owners refuses even the ones that a file has.
	info, err := file.Stat()
	if err != nil {
		return false, false
	}
	now, ok := info.Sys().(*syscall.Stat_t)
	return ok && now.Uid == stat.Uid, ok && now.Gid == stat.Gid
}

// lock keeps other runs from replacing the named file until unlock is called. A
// run holds the lock for an instant, so one that is held for long is someone
// else's, such as that of a flock(1) around this very run, and is not waited for.
func lock(name string) (unlock func()) {
	const timeout, pause = 2 * time.Second, 2 * time.Millisecond
	file, err := os.Open(name)
	if err != nil {
		return func() {}
	}
	for start := time.Now(); time.Since(start) < timeout; time.Sleep(pause) {
		if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			break
		}
	}
	return func() { _ = file.Close() }
}

// die lets the signal end the process, which is how a shell knows to stop its loop.
func die(sig syscall.Signal) {
	signal.Reset(sig)
	if sig == syscall.SIGQUIT || syscall.Kill(os.Getpid(), sig) != nil {
		os.Exit(128 + int(sig))
	}
}

// accessList is the attribute in which Linux keeps a file's ACL.
const accessList = "system.posix_acl_access"

// ofContent are the attributes that hold only for the old content.
var ofContent = []string{"security.ima", "security.evm", "security.capability", "com.apple.decmpfs"}

// keepAttributes gives file the extended attributes of the file named old.
func keepAttributes(file *os.File, old string) error {
	// A new file takes an ACL from its folder, which the old one may not have had.
	_ = xattr.FRemove(file, accessList)
	names, _ := xattr.List(old) // the file system may have no attributes, or the file be gone
	for _, name := range names {
		if slices.Contains(ofContent, name) {
			continue
		}
		value, err := xattr.Get(old, name)
		if err == nil {
			err = xattr.FSet(file, name, value)
		}
		// The system labels files as it sees fit, and may not let a user do so.
		isLabel := strings.HasPrefix(name, "security.") || strings.HasPrefix(name, "com.apple.")
		if err != nil && !isLabel && !errors.Is(err, errors.ErrUnsupported) {
			return fmt.Errorf("its attribute %s cannot be kept: %w", name, errors.Unwrap(err))
		}
	}
	return nil
}
