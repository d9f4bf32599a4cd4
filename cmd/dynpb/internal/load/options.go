// Package load gives a command its schema, from files, a server or a schema registry.
package load

import (
	"io"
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
	Secret      string    // a condition on a field's options that makes it secret too
	Stdin       io.Reader // for -p -

	Comments bool // keep the schema's comments, at some cost in time
	Strict   bool // make an error of every warning
	// OwnFilesFirst is for each of two versions of a schema, which share ImportPaths.
	OwnFilesFirst bool
	// Lazy is for a caller that needs only some of a large schema, though Type names none.
	Lazy bool

	Server   Server
	Registry Registry
}

// Given reports whether a flag or the environment names a schema.
// A registry has many, so it counts only with the id of one.
func (o *Options) Given() bool {
	return o.Reflect != "" || len(o.paths()) > 0 || o.Registry.URL != "" && o.Registry.ID.Given()
}

// HasSource is Given, but also counts a registry of which no one schema is named.
func (o *Options) HasSource() bool { return o.Given() || o.Registry.URL != "" }

// ReadsStdin reports whether standard input holds a part of the schema.
func (o *Options) ReadsStdin() bool { return slices.Contains(o.paths(), "-") }

func (o *Options) isLazy() bool { return !o.Strict && (o.Type != "" || o.Lazy) }

// hasFlag reports whether a flag says where the schema is.
func (o *Options) hasFlag() bool { return len(o.Protos) > 0 || o.Reflect != "" || o.Registry.URL != "" }

func (o *Options) paths() []string {
	if o.hasFlag() {
		return o.Protos
	}
	return slices.DeleteFunc(filepath.SplitList(os.Getenv(EnvProto)), func(path string) bool { return path == "" })
}
