package locate

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
)

// evidence is what speaks for a candidate.
type evidence uint8

const (
	named   evidence = 1 << iota // the user named the file
	ownTree                      // its root lies above the importing file
	proved                       // that root is the only one to fit some other import
)

// A candidate is a file that an import may mean.
type candidate struct {
	root, at string
	inSet    *File
	evidence evidence
}

// resolveImports follows every import. One that several files fit, or none, waits
// until the others have shown which folders are roots.
func (f *finder) resolveImports(ctx context.Context) error {
	type choice struct {
		from *File
		imp  *Import
	}
	var waiting []choice
	for next := 0; next < len(f.files) || len(waiting) > 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if next == len(f.files) {
			f.choose(waiting[0].from, waiting[0].imp)
			waiting = waiting[1:]
			continue
		}
		from := f.files[next]
		if from.disk != nil && !from.skimmed {
			if err := f.skimSources(ctx); err != nil {
				return err
			}
		}
		next++
		for i := range from.Imports {
			if imp := &from.Imports[i]; imp.File == nil && !f.resolve(from, imp) {
				waiting = append(waiting, choice{from, imp})
			}
		}
	}
	return nil
}

// resolve settles an import, unless several files fit it or none does.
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
	if len(found) != 1 {
		return false
	}
	f.bind(imp, found[0])
	if found[0].root != "" {
		f.roots[found[0].root] = true
	}
	return true
}

// choose picks among several files. One wins if all the evidence for any of
// them also speaks for it, and any other such file has the same content.
func (f *finder) choose(from *File, imp *Import) {
	found := f.candidates(from, imp.Name)
	if len(found) == 0 {
		f.fallBack(from, imp)
		return
	}
	var all evidence
	for i, c := range found {
		if c.evidence&ownTree != 0 && f.roots[c.root] {
			found[i].evidence |= proved
		}
		all |= found[i].evidence
	}
	best := slices.DeleteFunc(slices.Clone(found), func(c candidate) bool { return c.evidence != all })
	if len(best) == 0 {
		best = found
	}
	if !slices.ContainsFunc(best[1:], func(c candidate) bool { return !f.sameContent(best[0], c) }) {
		f.bind(imp, best[0])
		return
	}
	imp.Err = f.ambiguous(imp, best)
}

func (f *finder) ambiguous(imp *Import, found []candidate) error {
	var places []string
	for _, c := range found {
		if c.inSet != nil {
			places = append(places, c.inSet.Path)
		} else {
			places = append(places, f.disk.show(c.at))
		}
	}
	return fmt.Errorf("import %q is ambiguous: it fits %s", imp.Name, strings.Join(places, " and "))
}

// candidates returns the different files that an import may mean. The first
// import path or buf module that has one decides. Otherwise a root is a folder
// above the importing file, above a named path or inside a named folder. A
// descriptor set supplies what no source does.
func (f *finder) candidates(from *File, name string) []candidate {
	for _, p := range f.importPaths {
		if at, ok := p.find(name); ok && f.probe(at) != "" {
			return []candidate{{root: p.root(), at: at}}
		}
	}
	for _, root := range f.modulesOf(from) {
		if at := join(root, name); isSource(name) && !f.workspaceAround(from).excludes(at) && f.probe(at) != "" {
			return []candidate{{root: root, at: at}}
		}
	}

	var found, itself []candidate
	seen := append(make([]string, 0, 8), "")
	top, _, _ := strings.Cut(name, "/")
	// "/" is above every file, so any other name could show "etc/passwd" in an error.
	searched := isSource(name)
	try := func(root string, e evidence) {
		if !searched || !f.has(root, top) {
			return
		}
		at := join(root, name)
		id := f.probe(at)
		if slices.Contains(seen, id) {
			return
		}
		seen = append(seen, id)
		if file := f.byReal[id]; file != nil && file.Named {
			e |= named
		}
		if c := (candidate{root: root, at: at, evidence: e}); id == from.real {
			itself = append(itself, c)
		} else {
			found = append(found, c)
		}
	}
	if from.real != "" {
		for _, start := range slices.Compact([]string{from.at, from.real}) {
			for _, root := range f.foldersAbove(start) {
				try(root, ownTree)
			}
		}
	}
	for _, roots := range [][]string{f.holders[top], f.ancestors} {
		for _, root := range roots {
			try(root, 0)
		}
	}

	// A named set beats a source that merely lies nearby.
	if inSets := f.inSets[name]; len(inSets) > 0 && !slices.ContainsFunc(found, candidate.isNamed) {
		found = nil
		for _, file := range inSets {
			found = append(found, candidate{inSet: file})
		}
	}
	if len(found) == 0 {
		return itself
	}
	return found
}

// foldersAbove returns what above yields. It remembers the last answer, as a file has many imports.
func (f *finder) foldersAbove(at string) []string {
	if f.last.at != at {
		f.last.at, f.last.folders = at, slices.Collect(above(f.disk, at))
	}
	return f.last.folders
}

func (c candidate) isNamed() bool { return c.evidence&named != 0 }

// has reports whether a folder may have an entry, which spares most probes.
func (f *finder) has(dir, name string) bool {
	// Only the disk knows whether case counts.
	if names, ok := f.listed[dir]; ok && !names[strings.ToLower(name)] {
		return false
	}
	found, known := f.hasEntry[entry{dir, name}]
	if !known {
		_, err := f.disk.stat(join(dir, name))
		found = err == nil
		f.hasEntry[entry{dir, name}] = found
	}
	return found
}

// probe returns the real path of the regular file at a path, or "".
func (f *finder) probe(at string) string {
	id, ok := f.probed[at]
	if ok {
		return id
	}
	if info, err := f.disk.stat(at); err == nil && info.Mode().IsRegular() {
		id = f.identify(at)
	}
	f.probed[at] = id
	return id
}

func (f *finder) open(c candidate) *File {
	if c.inSet != nil {
		return c.inSet
	}
	return f.source(c.at)
}

// bind binds an import to a file. The first import to reach a file names it.
func (f *finder) bind(imp *Import, c candidate) {
	imp.File = f.open(c)
	if !imp.File.imported {
		imp.File.Name, imp.File.imported = imp.Name, true
	}
}

// sameContent compares two sources, or two files of sets.
func (f *finder) sameContent(a, b candidate) bool {
	if a.inSet != nil {
		first, errFirst := parseFile(a.inSet.encoded)
		second, errSecond := parseFile(b.inSet.encoded)
		return errFirst == nil && errSecond == nil && proto.Equal(first, second)
	}
	first, errFirst := readSource(f.disk, a.at, nil)
	second, errSecond := readSource(f.disk, b.at, nil)
	return errFirst == nil && errSecond == nil && first.Text == second.Text
}
