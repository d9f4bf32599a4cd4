package safefile

import (
	"os"
	"testing"

	"github.com/pkg/xattr"
	"golang.org/x/sys/unix"
)

func TestAttributesStayAsTheyWere(t *testing.T) {
	// user::rw- user:1234:rw- group::--- mask::rw- other::---, in the kernel's layout.
	// Without it, the mask would become the group's own rights.
	const acl = "\x02\x00\x00\x00" + "\x01\x00\x06\x00\xff\xff\xff\xff" + "\x02\x00\x06\x00\xd2\x04\x00\x00" +
		"\x04\x00\x00\x00\xff\xff\xff\xff" + "\x10\x00\x06\x00\xff\xff\xff\xff" + "\x20\x00\x00\x00\xff\xff\xff\xff"
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", nil, 0o600), os.WriteFile("plain", nil, 0o640))
	attributes := map[string]string{"user.origin": "harbour", accessList: acl}
	for name, value := range attributes {
		if err := unix.Setxattr("file", name, []byte(value), 0); err != nil {
			t.Skipf("the file system takes no %s: %v", name, err)
		}
	}
	must(t, unix.Setxattr(".", "system.posix_acl_default", []byte(acl), 0))
	must(t, start(t, "file").Commit(), start(t, "plain").Commit())
	for name, want := range attributes {
		if got, err := xattr.Get("file", name); string(got) != want {
			t.Errorf("%s is %q, %v", name, got, err)
		}
	}
	if _, err := unix.Getxattr("plain", accessList, nil); err == nil {
		t.Error("a file without an ACL took its folder's")
	}
}
