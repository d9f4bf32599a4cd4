package locate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/internal/load/compiled"
)

// addProgram adds the descriptors in one piece of compiled code.
func (f *finder) addProgram(from container, data []byte) error {
	var found compiled.Scanner
	if err := found.Search(from.at, data); err != nil {
		return err
	}
	return f.addScanned(from, &found)
}

// addCompiledFolder adds the descriptors in the classes, jars and Python modules of a folder.
func (f *finder) addCompiledFolder(ctx context.Context, dir string, modules []string) error {
	var found compiled.Scanner
	for _, at := range modules {
		if err := ctx.Err(); err != nil {
			return nil //nolint:nilerr // Find reports it
		}
		if err := f.search(&found, at); err != nil {
			return fmt.Errorf("%s: %w", f.disk.show(at), err)
		}
	}
	return f.addScanned(container{at: dir, shown: f.disk.show(dir)}, &found)
}

func (f *finder) search(found *compiled.Scanner, at string) error {
	data, err := read(f.disk, at, nil, compiled.MaxSize, compiled.ErrTooLarge)
	if err != nil {
		return err
	}
	f.inputs = append(f.inputs, f.disk.show(at))
	return found.Search(at, data)
}

func (f *finder) addScanned(from container, found *compiled.Scanner) error {
	encoded, err := found.Descriptors()
	if err != nil {
		return err
	}
	from.origin = InProgram
	files, err := f.addEncoded(from, encoded)
	// Every program holds files of google/protobuf. They count as named only if it holds nothing else.
	isRuntime := !slices.ContainsFunc(files, func(file *File) bool { return !strings.HasPrefix(file.Name, "google/protobuf/") })
	for _, file := range files {
		file.root = from.at
		if standard := f.wellKnown[file.Name]; standard != nil {
			wasNamedBefore := standard != file && standard.Named
			standard.Named = isRuntime || wasNamedBefore
		}
	}
	return err
}

// siblingModule returns the file that a Python module imports from another beside it, or nil.
func (f *finder) siblingModule(from *File, name string) *File {
	if from.Origin != InProgram || !compiled.IsPython(from.root) {
		return nil
	}
	for dir := range above(f.disk, from.root) {
		at := join(dir, compiled.PythonModule(name))
		var found compiled.Scanner
		if f.probe(at) == "" || f.visited[f.identify(at)] {
			continue
		}
		f.visited[f.identify(at)] = true
		if err := f.search(&found, at); err != nil {
			continue
		}
		if err := f.addScanned(container{at: at, shown: f.disk.show(at)}, &found); err != nil {
			continue
		}
		for _, file := range f.inSets[name] {
			file.Named = false
			return file
		}
	}
	return nil
}
