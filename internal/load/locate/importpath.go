package locate

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
)

// An importPath is a folder to look for imports in: all of them, or those that begin with a prefix.
type importPath struct{ prefix, dir string }

// addImportPaths takes what protoc's -I does: DIR, PREFIX=DIR, or a list of them split like $PATH.
// If a folder exists whose name holds "=" or the list separator, that folder is meant.
func (f *finder) addImportPaths(given string) error {
	list := []string{given}
	if given != "" && !f.exists(given) {
		list = filepath.SplitList(given)
	}
	for _, item := range list {
		if item == "" && len(list) > 1 {
			continue
		}
		prefix, dir, mapped := strings.Cut(item, "=")
		if !mapped || f.exists(item) {
			prefix, dir = "", item
		}
		dir, err := f.disk.locate(dir)
		if err == nil {
			// If a misspelt path were ignored, the search could find other files with the same names.
			_, err = f.disk.stat(dir)
		}
		if err != nil {
			return &PathError{item, fmt.Errorf("the import path cannot be used: %w", cause(err))}
		}
		f.importPaths = append(f.importPaths, importPath{path.Clean(prefix), dir})
	}
	return nil
}

func (f *finder) exists(given string) bool {
	at, err := f.disk.locate(given)
	if err == nil {
		_, err = f.disk.stat(at)
	}
	return err == nil
}

// find returns where the file of an import would lie.
func (p importPath) find(name string) (at string, ok bool) {
	if name == p.prefix {
		return p.dir, true
	}
	rest, ok := below(p.prefix, name)
	return join(p.dir, rest), ok
}

// root returns the folder that a file's whole name starts from, or "" if there is none.
func (p importPath) root() string {
	if p.prefix != "." {
		return ""
	}
	return p.dir
}

// importPathFor returns an import path by which an import would mean the file at a path.
func (f *finder) importPathFor(at, name string) string {
	dir, prefix := withoutSharedEnding(at, name)
	if prefix == "." {
		return f.disk.show(dir)
	}
	return prefix + "=" + f.disk.show(dir)
}
