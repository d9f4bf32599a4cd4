package locate

import (
	"maps"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/internal/load/protofile"
)

// addMemoryPath adds the entry of Request.Sources that a path names, which may be a set or a program too.
func (f *finder) addMemoryPath(name string) error {
	if f.visited[inMemory+":"+name] {
		return nil
	}
	f.visited[inMemory+":"+name] = true
	content := f.Sources[name]
	if !isSource(name) {
		return f.addStream(container{InSet, name, name}, strings.NewReader(content), int64(len(content)))
	}
	f.addMemorySource(name, content)
	return nil
}

// addOtherSources adds the entries of Request.Sources that no path has named.
func (f *finder) addOtherSources() {
	for _, name := range slices.Sorted(maps.Keys(f.Sources)) {
		if !f.visited[inMemory+":"+name] {
			f.addMemorySource(name, f.Sources[name])
		}
	}
}

func (f *finder) addMemorySource(name, text string) {
	add := func() *File {
		file := &File{Name: name, Path: name, at: name, imported: true, Err: protofile.ErrTooLarge}
		if len(text) <= protofile.MaxSize {
			file.setSource(protofile.Skim([]byte(text)), nil)
		}
		return f.add(file)
	}
	if f.isWellKnown(name) {
		f.inMemory[name] = f.wellKnownFile(name, add)
	} else {
		f.inMemory[name] = add()
	}
	f.inMemory[name].Named = true
}
