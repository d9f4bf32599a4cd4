package load_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
)

func TestBeside(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.MkdirAll("repo/data/deep", 0o777))
	check(t, os.MkdirAll("repo/protos", 0o777))
	check(t, os.WriteFile("repo/protos/a.proto", nil, 0o666))
	for proto, want := range map[string]string{
		"protos/a.proto": "repo/protos/a.proto", "../../protos/a.proto": "repo/protos/a.proto", "gone.proto": "gone.proto", "": "",
	} {
		if got := filepath.ToSlash(load.Beside("repo/data/deep/a.txtpb", proto)); got != want {
			t.Errorf("Beside(%q) = %q, want %q", proto, got, want)
		}
	}
}
