//go:build linux || darwin

package output

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// accessList is the attribute in which Linux keeps a file's ACL.
const accessList = "system.posix_acl_access"

// keepAttributes gives file the extended attributes of the file named old.
func keepAttributes(file *os.File, old string) error {
	fd := int(file.Fd())
	// A new file takes an ACL from its folder, which the old one may not have had.
	_ = unix.Fremovexattr(fd, accessList)
	names, err := sized(func(buf []byte) (int, error) { return unix.Listxattr(old, buf) })
	if err != nil {
		return nil // the file system has no attributes, or the file is gone
	}
	for name := range strings.FieldsFuncSeq(string(names), func(r rune) bool { return r == 0 }) {
		if describesContent(name) {
			continue
		}
		value, err := sized(func(buf []byte) (int, error) { return unix.Getxattr(old, name, buf) })
		if err == nil {
			err = unix.Fsetxattr(fd, name, value, 0)
		}
		// The system labels files as it sees fit, and may not let a user do so.
		isLabel := strings.HasPrefix(name, "security.") || strings.HasPrefix(name, "com.apple.")
		if err != nil && !isLabel && !errors.Is(err, errors.ErrUnsupported) {
			return fmt.Errorf("its attribute %s cannot be kept: %w", name, err)
		}
	}
	return nil
}

// describesContent reports whether an attribute holds only for the old content.
func describesContent(name string) bool {
	return name == "security.ima" || name == "security.evm" || name == "security.capability" || name == "com.apple.decmpfs"
}

// sized calls get to learn the size of its result, and again for the result.
func sized(get func([]byte) (int, error)) ([]byte, error) {
	size, err := get(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buf := make([]byte, size)
	size, err = get(buf)
	return buf[:max(size, 0)], err
}
