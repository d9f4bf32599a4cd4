package locate

import (
	"path"
	"slices"
	"strings"
)

// assignNames gives every file a name of its own. A file that is imported, or
// comes from a set, has asked for one already.
func (f *finder) assignNames() {
	wanting := map[string][]*File{}
	for _, file := range f.files {
		if !file.imported {
			file.Name = f.naturalName(file)
		}
		wanting[file.Name] = append(wanting[file.Name], file)
	}

	// If sources with different text want one name, each gets a longer name, so that errors can
	// tell them apart. Other files that want one name are probably copies, and the first keeps it.
	taken := map[string]bool{}
	var displaced []*File
	for _, file := range f.files {
		rivals := wanting[file.Name]
		keeps := file == rivals[0] && !slices.ContainsFunc(rivals[1:], file.differsFrom)
		if standard := f.wellKnown[file.Name]; standard != nil {
			keeps = file == standard
		}
		if keeps {
			taken[file.Name] = true
		} else {
			displaced = append(displaced, file)
		}
	}
	for _, file := range displaced {
		file.Name = lengthen(file.Name, file.at, taken)
		taken[file.Name] = true
	}
}

func (file *File) differsFrom(other *File) bool {
	return file.isSource && other.isSource && file.Sum != other.Sum
}

// naturalName returns a file's path below the first import path or buf module
// that holds it, or else the nearest root of an import, or else the folder that was named.
func (f *finder) naturalName(file *File) string {
	for _, p := range f.importPaths {
		if name, ok := below(p.dir, file.at); ok {
			return path.Join(p.prefix, name)
		}
	}
	roots := slices.Clone(f.modulesOf(file))
	for dir := range above(f.disk, file.at) {
		if f.roots[dir] {
			roots = append(roots, dir)
		}
	}
	for _, root := range append(roots, file.root) {
		if name, ok := below(root, file.at); ok {
			return name
		}
	}
	return path.Base(file.at)
}

// lengthen puts the folders of a file's path before its name, one by one, until the name is free.
func lengthen(name, at string, taken map[string]bool) string {
	folders := strings.FieldsFunc(strings.TrimSuffix(at, name), func(r rune) bool { return r == '/' })
	for {
		folder := "_"
		if last := len(folders) - 1; last >= 0 {
			folder, folders = folders[last], folders[:last]
		}
		name = folder + "/" + name
		if !taken[name] {
			return name
		}
	}
}
