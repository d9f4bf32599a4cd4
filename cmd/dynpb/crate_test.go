package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/test/testenv"
)

// yard defines Crate{label, mass} and Load{route, crates}.
var yard = testenv.Repo("testdata", "cases", "truncated-file", "proto")

func crate(label string, mass int) []byte {
	data := protowire.AppendString([]byte{0x0a}, label)
	return protowire.AppendVarint(append(data, 0x10), uint64(mass))
}

func delimited(data []byte) []byte { return protowire.AppendBytes(nil, data) }

func gzipped(t *testing.T, data []byte) []byte {
	var out bytes.Buffer
	zw := gzip.NewWriter(&out)
	_, err := zw.Write(data)
	must(t, errors.Join(err, zw.Close()))
	return out.Bytes()
}

func tempFile(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, data, 0o666))
	return path
}
