package schema

import (
	"embed"
	"io/fs"

	"github.com/bufbuild/protocompile/wellknownimports"
)

// newer has the files that came with edition 2026, which the compiler lacks.
//
//go:embed builtin
var newer embed.FS

// builtin is the sources of google/protobuf.
type builtin struct{}

func (builtin) Open(name string) (fs.File, error) {
	if file, err := wellknownimports.FS().Open(name); err == nil {
		return file, nil
	}
	return newer.Open("builtin/" + name)
}
