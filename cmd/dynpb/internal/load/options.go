// Package load gives a command its schema, from files or from a server.
package load

import (
	"os"
	"path/filepath"
	"slices"
)

// EnvProto names the variable that stands in for -p.
const EnvProto = "DYNPB_PROTO"

// Options say where the schema is, and which type is wanted.
type Options struct {
	Protos      []string
	ImportPaths []string
	Type        string
	Reflect     string

	Comments bool // keep the schema's comments, at some cost in time
	Strict   bool // make an error of every warning

	Server Server
}

// Given reports whether a flag or the environment names a schema.
func (o *Options) Given() bool { return o.Reflect != "" || len(o.paths()) > 0 }

func (o *Options) paths() []string {
	if len(o.Protos) > 0 || o.Reflect != "" {
		return o.Protos
	}
	return slices.DeleteFunc(filepath.SplitList(os.Getenv(EnvProto)), func(path string) bool { return path == "" })
}

// Beside finds the schema that a text file's header names, by a path from the
// file's folder or one above it. Failing that, it returns proto as it is.
func Beside(textFile, proto string) string {
	abs, err := filepath.Abs(textFile)
	if err != nil || proto == "" || filepath.IsAbs(proto) {
		return proto
	}
	for dir := filepath.Dir(textFile); abs != filepath.Dir(abs); dir, abs = filepath.Join(dir, ".."), filepath.Dir(abs) {
		if _, err := os.Stat(filepath.Join(dir, proto)); err == nil {
			return filepath.Join(dir, proto)
		}
	}
	return proto
}
