package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/internal/test/testenv"
)

func TestGrowModel(t *testing.T) {
	const (
		version, opset = "\x08\x08", "\x42\x02\x10\x11"
		nodes          = "\x0a\x03\x1a\x01a" + "\x0a\x03\x1a\x01b"
		name, input    = "\x12\x01g", "\x5a\x00"
	)
	var got bytes.Buffer
	if err := growModel(&got, []byte(version+"\x3a\x0f"+nodes+name+input+opset), 2); err != nil {
		t.Fatal(err)
	}
	if want := version + "\x3a\x1b" + nodes + nodes + name + input + input + opset; got.String() != want {
		t.Errorf("got %q, want %q", &got, want)
	}
	if err := growModel(io.Discard, []byte("\x3a\x05"), 2); err == nil {
		t.Error("a model that is cut short was grown")
	}
}

// Shell commands stand in for dynpb and the peer.
func TestMeasureChecksTheAnswers(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the benchmark reads /proc")
	}
	b := bench{dynpb: testenv.Program(t, "sh"), inputs: t.TempDir(), scratch: t.TempDir(), scaling: true}
	if err := os.WriteFile(filepath.Join(b.inputs, "in"), []byte("1\n2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	script := func(text string) []string { return []string{"-c", "sleep 0.1; " + text} }
	for _, c := range []struct {
		ours, peer string
		digest     reducer
		counts     bool
		want       string // in the error
	}{
		{"cat", "cat $FILE", exactDigest, false, ""},
		{"wc -l", "echo 2", exactDigest, true, ""},
		{"wc -l", "echo ' 2.0'", jsonDigest, true, ""},
		{"wc -l", "echo 3", jsonDigest, true, "the answers differ"},
		{"cat", "sort -r", exactDigest, false, "the answers differ"},
		{"cat", "sort -r", reducer(exactDigest).after(t.Context(), []string{"sort"}), false, ""},
		{"true", "true", exactDigest, false, "the answers differ"},
		{"cat; exit 3", "cat", exactDigest, false, "exit status 3"},
		{"head -n 2", "cat", exactDigest, false, "at scale 3"},
		{"echo 2", "echo 2", exactDigest, true, "at scale 3"},
	} {
		r, err := b.measure(t.Context(), job{
			file: "$INPUTS/in", ours: script(c.ours), peer: slices.Concat([]string{b.dynpb}, script(c.peer)),
			digest: c.digest, counts: c.counts, scale: 3, grow: repeat,
		})
		switch {
		case c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want)):
			t.Errorf("%q against %q gave %v, want %q", c.ours, c.peer, err, c.want)
		case c.want == "" && (err != nil || r.ours.heap == 0 || r.larger.resident < r.larger.heap):
			t.Errorf("%q against %q gave %v, with %+v and %+v", c.ours, c.peer, err, r.ours, r.larger)
		}
	}
}
