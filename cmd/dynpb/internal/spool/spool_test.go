package spool

import (
	"bytes"
	"io"
	"slices"
	"testing"
)

func TestAllComesBackAfterAnOverflow(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var s Spool
	defer s.Reset()
	want := bytes.Repeat([]byte("0123456"), maxInMemory/7+1000)
	for chunk := range slices.Chunk(want, 4096) {
		if _, err := s.Write(chunk); err != nil {
			t.Fatal(err)
		}
	}
	if s.size > 1<<20 {
		t.Errorf("%d bytes are still in memory", s.size)
	}
	if got, err := io.ReadAll(s.Reader()); !bytes.Equal(got, want) {
		t.Errorf("got %d bytes of %d, %v", len(got), len(want), err)
	}
}
