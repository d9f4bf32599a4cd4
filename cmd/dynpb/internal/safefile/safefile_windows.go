//go:build windows

package safefile

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// keepOwner does nothing: on Windows, the access list decides.
func keepOwner(*os.File, fs.FileInfo) (owner, group bool) { return true, true }

// keepAttributes gives file the access list of the file named old.
func keepAttributes(file *os.File, old string) error {
	security, err := windows.GetNamedSecurityInfo(old, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil || security == nil {
		return nil //nolint:nilerr // the file system has no access lists
	}
	list, _, err := security.DACL()
	if err != nil {
		return nil //nolint:nilerr // the file has none
	}
	parts := windows.SECURITY_INFORMATION(windows.DACL_SECURITY_INFORMATION)
	if control, _, err := security.Control(); err == nil && control&windows.SE_DACL_PROTECTED != 0 {
		parts |= windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	return windows.SetNamedSecurityInfo(file.Name(), windows.SE_FILE_OBJECT, parts, nil, nil, list, nil)
}

// lock does nothing: Windows renames nothing over a file that another run has open.
func lock(string) (unlock func()) { return func() {} }

func die(sig syscall.Signal) { os.Exit(128 + int(sig)) }
