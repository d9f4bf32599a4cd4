package locate

// Generated code records each import as its author spelt it, and each file under the name
// that it was compiled by. The two often disagree, so this file finds the import of a
// descriptor by the types that it needs.

import (
	"path"
	"slices"

	"github.com/dynpb/dynpb/internal/load/declare"
)

// references returns the full names of the types that a descriptor refers to.
func (file *File) references() []string {
	descriptor, err := parseFile(file.encoded)
	if err != nil {
		return nil // opening it reports the error
	}
	return declare.Referenced(descriptor)
}

// uses reports whether the file refers to any of the full names.
func (file *File) uses(names []string) bool {
	if file.isSource {
		source, err := file.text()
		return err == nil && source.Uses(names) // opening it reports the error
	}
	return slices.ContainsFunc(file.references(), func(name string) bool { return slices.Contains(names, name) })
}

// byType returns the file for a descriptor's missing import, or nil. It looks for a type that the
// importing file uses and cannot see, and that exactly one other descriptor declares.
func (f *finder) byType(from *File, name string) *File {
	if from.encoded == nil {
		return nil
	}
	visible := map[*File]bool{from: true}
	var otherMissing []string
	for _, imp := range from.Imports {
		imp.File.addWithPublicImports(visible)
		if imp.File == nil && imp.Name != name {
			otherMissing = append(otherMissing, path.Base(imp.Name))
		}
	}
	var found *File
	for _, reference := range from.references() {
		homes := f.homesOf(reference)
		if len(homes) != 1 || visible[homes[0]] || homes[0].encoded == nil {
			continue
		}
		switch base := path.Base(homes[0].Name); {
		case base == path.Base(name):
			return homes[0]
		case found == nil && !slices.Contains(otherMissing, base):
			found = homes[0]
		}
	}
	return found
}

// addWithPublicImports adds the file, which may be nil, and those that it passes on to its importers.
func (file *File) addWithPublicImports(files map[*File]bool) {
	if file == nil || files[file] {
		return
	}
	files[file] = true
	descriptor, _ := parseFile(file.encoded) // a source has none, nor has a damaged descriptor
	for _, i := range descriptor.GetPublicDependency() {
		if 0 <= i && int(i) < len(file.Imports) {
			file.Imports[i].File.addWithPublicImports(files)
		}
	}
}

// homesOf returns the files that declare a message or an enum.
func (f *finder) homesOf(name string) []*File {
	if f.homes == nil {
		f.homes = map[string][]*File{}
		for _, file := range f.files {
			for _, declared := range slices.Concat(file.Outline.Messages, file.Outline.Enums) {
				f.homes[declared] = append(f.homes[declared], file)
			}
		}
	}
	return f.homes[name]
}
