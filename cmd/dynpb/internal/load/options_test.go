package load_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
)

func TestBeside(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.MkdirAll("repo/data/deep", 0o777), os.MkdirAll("repo/protos", 0o777), os.WriteFile("repo/protos/a.proto", nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	for proto, want := range map[string]string{
		"protos/a.proto": "repo/protos/a.proto", "../../protos/a.proto": "repo/protos/a.proto", "gone.proto": "gone.proto", "": "",
	} {
		if got := filepath.ToSlash(load.Beside("repo/data/deep/a.txtpb", proto)); got != want {
			t.Errorf("Beside(%q) = %q, want %q", proto, got, want)
		}
	}
}
