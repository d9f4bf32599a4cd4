package locate

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

func (f *finder) addPath(ctx context.Context, given string) error {
	if given == "" {
		return errors.New("the path of a schema is empty")
	}
	at, info, err := f.lookUp(given)
	if name, ok := f.wellKnownName(at); ok && errors.Is(err, fs.ErrNotExist) {
		f.standard(name, func() *File { return nil }).Named = true
		return nil
	}
	if err != nil {
		return cause(err)
	}
	for dir := range above(f.disk, at) {
		if !slices.Contains(f.around, dir) {
			f.around = append(f.around, dir)
		}
	}
	switch {
	case info.IsDir():
		if f.walk(ctx, at, at) == 0 && ctx.Err() == nil {
			return errors.New("the folder holds no .proto files")
		}
	case isSource(at):
		f.addNamed(at, f.disk.parent(at))
	default:
		return f.addSetFile(at)
	}
	return nil
}

// lookUp finds a path as given or else, as protoc does, below an import path.
func (f *finder) lookUp(given string) (string, fs.FileInfo, error) {
	at, err := f.disk.locate(given)
	if err != nil {
		return "", nil, err
	}
	info, err := f.disk.stat(at)
	if name := path.Clean(given); err != nil && fs.ValidPath(name) {
		for _, dir := range f.importPaths {
			if info, err := f.disk.stat(join(dir, name)); err == nil {
				return join(dir, name), info, nil
			}
		}
	}
	return at, info, err
}

func isSource(name string) bool { return strings.EqualFold(path.Ext(name), ".proto") }

// walk adds the sources below dir, which lies in the named folder top, and
// counts them. A folder that was entered before counts as one.
func (f *finder) walk(ctx context.Context, top, dir string) (count int) {
	id, unresolved := f.disk.real(dir)
	if unresolved != nil {
		id = dir
	}
	if f.walked[id] || ctx.Err() != nil {
		return 1
	}
	f.walked[id] = true
	entries, err := f.disk.readDir(dir)
	if err != nil {
		f.add(&File{Named: true, at: dir, root: f.disk.parent(top), Path: f.disk.show(dir), Err: cause(err)})
		return 1
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		at, mode := join(dir, entry.Name()), entry.Type()
		if mode&fs.ModeSymlink != 0 {
			mode = f.follow(at)
			if mode.IsDir() && unresolved != nil {
				continue // where real paths are unknown, a loop could not be told
			}
		}
		switch {
		case mode.IsDir():
			count += f.walk(ctx, top, at)
		case mode.IsRegular() && isSource(at):
			f.addNamed(at, top)
			count++
		default:
			continue
		}
		f.holders[entry.Name()] = append(f.holders[entry.Name()], dir)
	}
	return count
}

// follow returns the type of a link's target. A broken link counts as a
// regular file, so that reading it reports the fault.
func (f *finder) follow(link string) fs.FileMode {
	info, err := f.disk.stat(link)
	if err != nil {
		return 0
	}
	return info.Mode().Type()
}

// addNamed adds a source that the user named, as such or through the folder top.
func (f *finder) addNamed(at, top string) {
	var file *File
	if name, ok := f.wellKnownName(at); ok {
		file = f.standard(name, func() *File { return f.source(at) })
	} else {
		file = f.source(at)
	}
	if !file.Named {
		file.Named, file.root = true, top
	}
}
