//go:build unix

package output

import (
	"io/fs"
	"os"
	"os/signal"
	"syscall"
)

// keepOwner gives file the owner of old, or failing that its group, if allowed.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}

// die lets the signal end the process, which is how a shell knows to stop its loop.
func die(sig syscall.Signal) {
	signal.Reset(sig)
	if sig == syscall.SIGQUIT || syscall.Kill(os.Getpid(), sig) != nil {
		os.Exit(128 + int(sig))
	}
}
