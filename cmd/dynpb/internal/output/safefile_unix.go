//go:build unix

package output

import (
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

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
