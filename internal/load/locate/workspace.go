package locate

import (
	"path"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/dynpb/dynpb/internal/load/protofile"
)

const (
	bufModule    = "buf.yaml"
	bufWorkspace = "buf.work.yaml"
)

// bufConfig holds the settings of buf.yaml and buf.work.yaml that locate files, for all their versions.
type bufConfig struct {
	Directories []string // buf.work.yaml
	Deps        []string
	Modules     []struct {
		Path               string
		Includes, Excludes []string
	} // v2
	Build struct{ Roots, Excludes []string } // v1beta1 and v1
}

// A workspace is the modules that buf would build together. A nil one has none.
type workspace struct {
	modules  []string // the roots of the modules, which may import from each other
	included []string // the folders whose files belong to a module
	excluded []string
	deps     *bufDeps
}

// workspaceOf returns the workspace that a folder lies in, or nil.
func (f *finder) workspaceOf(dir string) *workspace {
	ws, known := f.workspaces[dir]
	if known {
		return ws
	}
	if parent := f.disk.parent(dir); parent != dir {
		ws = f.workspaceOf(parent)
	}
	switch {
	case f.has(dir, bufWorkspace):
		ws = &workspace{deps: new(bufDeps)}
		var config bufConfig
		f.readYAML(join(dir, bufWorkspace), &config)
		for _, module := range config.Directories {
			f.addModules(ws, path.Join(dir, module))
		}
	case f.has(dir, bufModule) && !ws.holds(dir):
		ws = &workspace{deps: new(bufDeps)}
		f.addModules(ws, dir)
	}
	f.workspaces[dir] = ws
	return ws
}

// addModules adds what the buf.yaml of a folder describes. Without one, the folder is a module.
func (f *finder) addModules(ws *workspace, dir string) {
	var config bufConfig
	if f.has(dir, bufModule) {
		f.readYAML(join(dir, bufModule), &config)
		f.addDeps(ws, dir, config.Deps)
	}
	add := func(to *[]string, names ...string) {
		for _, name := range names {
			*to = append(*to, path.Join(dir, name))
		}
	}
	roots := config.Build.Roots
	if len(roots)+len(config.Modules) == 0 {
		roots = []string{"."}
	}
	add(&ws.modules, roots...)
	add(&ws.included, roots...)
	add(&ws.excluded, config.Build.Excludes...)
	for _, module := range config.Modules {
		if len(module.Includes) == 0 {
			module.Includes = []string{module.Path}
		}
		add(&ws.modules, module.Path)
		add(&ws.included, module.Includes...)
		add(&ws.excluded, module.Excludes...)
	}
	// Modules may share a folder, each leaving out what the other takes.
	ws.excluded = slices.DeleteFunc(ws.excluded, func(excluded string) bool { return anyBelow(excluded, ws.included) })
}

// anyBelow reports whether any of the paths is dir or lies below it.
func anyBelow(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(at string) bool { return covers([]string{dir}, at) })
}

// covers reports whether at is one of the folders or lies below one.
func covers(dirs []string, at string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		_, ok := below(dir, at)
		return ok || dir == at
	})
}

// readYAML decodes a file into config. If that fails, it adds the file to the schema as a broken
// one, so that the fault is reported like any other.
func (f *finder) readYAML(at string, config any) {
	data, err := read(f.disk, at, nil, protofile.MaxSize, protofile.ErrTooLarge)
	if err == nil {
		err = yaml.Unmarshal(data, config)
	}
	if err != nil {
		f.add(&File{Name: at, Path: f.disk.show(at), Err: err, at: at, imported: true})
	}
}

func (ws *workspace) holds(at string) bool { return ws != nil && covers(ws.included, at) }

// excludes reports whether at is, or lies in, a folder that buf leaves out.
func (ws *workspace) excludes(at string) bool { return ws != nil && covers(ws.excluded, at) }

// workspaceAround returns the workspace of a source, or nil.
func (f *finder) workspaceAround(file *File) *workspace {
	if file.real == "" {
		return nil
	}
	return f.workspaceOf(f.disk.parent(file.at))
}

// modulesOf returns the import roots that buf gives a source: its own module's, and then the others'.
func (f *finder) modulesOf(file *File) []string {
	ws := f.workspaceAround(file)
	if !ws.holds(file.at) || ws.excludes(file.at) {
		return nil
	}
	own := slices.DeleteFunc(slices.Clone(ws.modules), func(root string) bool { return !covers([]string{root}, file.at) })
	return append(own, ws.modules...)
}

// inModules returns the file of an import below the first of a workspace's roots that has one, or nil.
func (f *finder) inModules(ws *workspace, roots []string, name string) []candidate {
	for _, root := range roots {
		if at := join(root, name); isSource(name) && !ws.excludes(at) && f.probe(at) != "" {
			return []candidate{{root: root, at: at}}
		}
	}
	return nil
}

// dropRivalsOfModules leaves out a file that lies outside a workspace's modules and defines a
// message that a module also defines. The file stays if the user named it or its own folder.
func (f *finder) dropRivalsOfModules() {
	inModules := map[string]bool{}
	var outside []*File
	for _, file := range f.files {
		switch ws := f.workspaceAround(file); {
		case ws.holds(file.at):
			for _, name := range file.Outline.Messages {
				inModules[name] = true
			}
		case ws != nil && anyBelow(file.root, ws.modules) && !file.imported:
			outside = append(outside, file)
		}
	}
	for _, file := range outside {
		if slices.ContainsFunc(file.Outline.Messages, func(name string) bool { return inModules[name] }) {
			delete(f.byReal, file.real)
			f.files = slices.DeleteFunc(f.files, func(other *File) bool { return other == file })
		}
	}
}
