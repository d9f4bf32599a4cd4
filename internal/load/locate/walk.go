package locate

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/internal/load/compiled"
)

func (f *finder) addPath(ctx context.Context, given string) error {
	if given == "" {
		return errors.New("the path of a schema is empty")
	}
	if _, ok := f.Sources[given]; ok {
		return f.addMemoryPath(given)
	}
	at, info, err := f.lookUp(given)
	if name, ok := f.wellKnownName(at); ok && errors.Is(err, fs.ErrNotExist) {
		f.wellKnownFile(name, func() *File { return nil }).Named = true
		return nil
	}
	if err != nil {
		return cause(err)
	}
	for dir := range above(f.disk, at) {
		if !slices.Contains(f.ancestors, dir) {
			f.ancestors = append(f.ancestors, dir)
		}
	}
	switch {
	case info.IsDir():
		return f.addFolder(ctx, at)
	case isSource(at):
		f.addNamed(at, f.disk.parent(at))
		if file := f.byReal[f.identify(at)]; file != nil {
			file.isPipe = !info.Mode().IsRegular()
		}
		return nil
	}
	return f.addContainer(at)
}

// addFolder adds the sources below a named folder or, if it has none, the compiled code.
func (f *finder) addFolder(ctx context.Context, at string) error {
	w := &walk{finder: f, top: at}
	w.enter(ctx, at, f.identify(at), f.workspaceOf(at))
	switch {
	case w.sources > 0 || ctx.Err() != nil:
		return nil //nolint:nilerr // the caller reports the context's error
	case len(w.compiled) > 0:
		return f.addCompiledFolder(ctx, at, w.compiled)
	}
	return errors.New("the folder holds no .proto files")
}

// lookUp finds a path as given or else, as protoc does, below an import path.
func (f *finder) lookUp(given string) (string, fs.FileInfo, error) {
	at, err := f.disk.locate(given)
	if err != nil {
		return "", nil, err
	}
	info, err := f.disk.stat(at)
	if name := path.Clean(given); err != nil && fs.ValidPath(name) {
		for _, p := range f.importPaths {
			inside, ok := p.find(name)
			if !ok {
				continue
			}
			if info, err := f.disk.stat(inside); err == nil {
				return inside, info, nil
			}
		}
	}
	return at, info, err
}

func isSource(name string) bool { return strings.EqualFold(path.Ext(name), ".proto") }

// A walk adds the sources below a named folder.
type walk struct {
	*finder
	top      string
	sources  int      // how many were found; a folder that was entered before counts as one
	compiled []string // the classes, jars and Python modules
}

// enter walks dir, whose real path is id. ws is the buf workspace around it, or nil.
func (w *walk) enter(ctx context.Context, dir, id string, ws *workspace) {
	if w.visited[id] || ctx.Err() != nil {
		w.sources++
		return
	}
	w.visited[id] = true
	entries, err := w.disk.readDir(dir)
	if err != nil {
		w.unreadable(dir, err)
		return
	}
	names := make(map[string]bool, len(entries))
	for _, entry := range entries {
		names[strings.ToLower(entry.Name())] = true
	}
	w.listed[dir] = names
	if names[bufModule] || names[bufWorkspace] {
		ws = w.workspaceOf(dir)
	}
	w.workspaces[dir] = ws
	for _, entry := range entries {
		at, realPath, mode := join(dir, entry.Name()), join(id, entry.Name()), entry.Type()
		isExcluded := ws.excludes(at) && !ws.excludes(w.top) // to name an excluded folder overrides buf.yaml
		if isExcluded || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if mode&fs.ModeSymlink != 0 {
			mode = w.follow(at)
			realPath, err = w.disk.real(at)
			if err != nil && mode.IsDir() {
				if !isAbsence(err) {
					w.unreadable(at, err)
				}
				continue // without its real path, a loop of links could not be detected
			}
		}
		switch {
		case mode.IsDir():
			w.enter(ctx, at, realPath, ws)
		case mode.IsRegular() && isSource(at):
			if entry.Type().IsRegular() {
				w.probed[at] = realPath
			}
			w.addNamed(at, w.top)
			w.sources++
		default:
			if mode.IsRegular() && compiled.IsModule(at) {
				w.compiled = append(w.compiled, at)
			}
			continue
		}
		w.holders[entry.Name()] = append(w.holders[entry.Name()], dir)
	}
}

// unreadable adds a folder as a broken file, so that its fault is reported like any other.
func (w *walk) unreadable(dir string, err error) {
	w.add(&File{Named: true, at: dir, root: w.disk.parent(w.top), Path: w.disk.show(dir), Err: cause(err)})
	w.sources++
}

// follow returns the type of a link's target. A broken link counts as a regular file, and one that
// cannot be followed now as a folder, so that reading it reports the fault.
func (f *finder) follow(link string) fs.FileMode {
	switch info, err := f.disk.stat(link); {
	case err == nil:
		return info.Mode().Type()
	case !isAbsence(err):
		return fs.ModeDir
	}
	return 0
}

// addNamed adds a source that the user named, either directly or by naming the folder top.
func (f *finder) addNamed(at, top string) {
	var file *File
	if name, ok := f.wellKnownName(at); ok {
		file = f.wellKnownFile(name, func() *File { return f.source(at) })
	} else {
		file = f.source(at)
	}
	if !file.Named {
		file.Named, file.root = true, top
	}
}
