package locate

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
)

// A candidate is a file that an import may mean.
type candidate struct {
	at   string // its path on the disk
	root string // the folder that the import's path starts from, or as much of that path as fits
	held *File  // set instead of at and root, for a file of a descriptor set or of Request.Sources
}

// resolveImports follows every import. An import whose whole path fits no file waits until the
// others are resolved, so that fallBack does not give it a file that another import names exactly.
func (f *finder) resolveImports(ctx context.Context) error {
	type unresolved struct {
		from *File
		imp  *Import
	}
	var waiting []unresolved
	for next := 0; next < len(f.files) || len(waiting) > 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if next == len(f.files) {
			f.fallBack(waiting[0].from, waiting[0].imp)
			waiting = waiting[1:]
			continue
		}
		from := f.files[next]
		if from.disk != nil && !from.isSource && from.Err == nil {
			if err := f.skimSources(ctx); err != nil {
				return err
			}
		}
		next++
		for i := range from.Imports {
			if imp := &from.Imports[i]; imp.File == nil && !f.resolve(from, imp) {
				waiting = append(waiting, unresolved{from, imp})
			}
		}
	}
	return nil
}

// resolve settles an import, unless its whole path fits no file.
func (f *finder) resolve(from *File, imp *Import) (settled bool) {
	if !fs.ValidPath(imp.Name) || strings.Contains(imp.Name, `\`) {
		imp.Err = fmt.Errorf(`import %q must be a path below an import root, with no ".", ".." or backslash`, imp.Name)
		return true
	}
	if f.isWellKnown(imp.Name) {
		imp.File = f.wellKnownFile(imp.Name, func() *File {
			if found := f.candidates(from, imp.Name); len(found) > 0 {
				return f.open(found[0])
			}
			return nil
		})
		return true
	}
	found := f.candidates(from, imp.Name)
	if len(found) > 0 {
		f.settle(imp, found)
	}
	return len(found) > 0
}

// candidates returns the files that an import may mean, from the first kind of place that has any.
func (f *finder) candidates(from *File, name string) []candidate {
	if file := f.inMemory[name]; file != nil {
		return []candidate{{held: file}}
	}
	for _, p := range f.importPaths {
		if at, ok := p.find(name); ok && (f.probe(at) != "" || slices.Contains(f.unsure, at)) {
			given := candidate{root: p.root(), at: at}
			if own := f.ownInsteadOf(given, p, from, name); len(own) > 0 {
				return own
			}
			return []candidate{given}
		}
	}
	ws := f.workspaceAround(from)
	if found := f.inModules(ws, f.modulesOf(from), name); found != nil {
		return found
	}

	nearby, itself := f.fitting(from, name)
	nearby = f.withVersions(from, name, nearby)
	if slices.ContainsFunc(nearby, f.isNamed) {
		return f.closest(from, nearby)
	}
	var inSets []candidate
	for _, file := range f.inSets[name] {
		inSets = append(inSets, candidate{held: file})
	}
	if inSets != nil {
		return inSets
	}
	if found := f.inModules(ws, ws.cachedDeps(), name); found != nil {
		return found
	}
	if len(nearby) > 0 {
		return f.closest(from, nearby)
	}
	return itself // a file that imports itself is reported as a cycle
}

// settle binds an import to the first of the files. If their contents differ, the import is ambiguous.
func (f *finder) settle(imp *Import, found []candidate) {
	if slices.ContainsFunc(found[1:], func(c candidate) bool { return !f.sameContent(found[0], c) }) {
		var places []string
		for _, c := range found {
			if c.held != nil {
				places = append(places, c.held.Path)
			} else {
				places = append(places, f.disk.show(c.at))
			}
		}
		imp.Err = fmt.Errorf("import %q is ambiguous: it fits %s", imp.Name, strings.Join(places, " and "))
		imp.Advice = "Name only one of them"
		if c := found[0]; c.held == nil {
			imp.Advice = "Choose one with an import path, such as " + f.importPathFor(c.at, imp.Name)
		}
		return
	}
	imp.File = f.open(found[0])
	if !imp.File.imported { // the first import to reach a file names it
		imp.File.Name, imp.File.imported = imp.Name, true
	}
	if c := found[0]; c.root != "" && c.at == join(c.root, imp.Name) {
		f.roots[c.root] = true
	}
}

func (f *finder) open(c candidate) *File {
	if c.held != nil {
		return c.held
	}
	return f.source(c.at)
}

// sameContent compares two sources, or two files of sets.
func (f *finder) sameContent(a, b candidate) bool {
	if a.held != nil {
		first, errFirst := parseFile(a.held.encoded)
		second, errSecond := parseFile(b.held.encoded)
		return errFirst == nil && errSecond == nil && proto.Equal(first, second)
	}
	first, second := f.peek(a.at), f.peek(b.at)
	return first.Text != "" && first.Text == second.Text
}
