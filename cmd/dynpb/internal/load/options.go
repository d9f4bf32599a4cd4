// Package load gives a command its schema, from files, a server or a schema registry.
package load

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// KeepApartFrom makes the schema take its own files first if an import path seems to be meant for another
// version, which has the paths. That is so if the import path lies nearer to those than to the schema's own.
func (o *Options) KeepApartFrom(paths []string) {
	for _, list := range o.ImportPaths {
		for _, entry := range filepath.SplitList(list) {
			folder := entry[strings.IndexByte(entry, '=')+1:]
			o.OwnFilesFirst = o.OwnFilesFirst || sharedFolders(folder, paths) > sharedFolders(folder, o.paths())
		}
	}
}

// sharedFolders returns the most folders, from the root down, that a path has in common with one of some others.
func sharedFolders(path string, others []string) (most int) {
	names := func(path string) []string {
		whole, _ := filepath.Abs(path) // without a working folder, no file loads
		return strings.Split(whole, string(filepath.Separator))
	}
	for _, other := range others {
		a, b, n := names(path), names(other), 0
		for n < min(len(a), len(b)) && a[n] == b[n] {
			n++
		}
		most = max(most, n)
	}
	return most
}
