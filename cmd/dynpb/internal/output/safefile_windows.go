//go:build windows

package output

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner does nothing: a new file takes its folder's access rules.
func keepOwner(*os.File, fs.FileInfo) {}

func die(sig syscall.Signal) { os.Exit(128 + int(sig)) }
