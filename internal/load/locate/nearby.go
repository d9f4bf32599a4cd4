package locate

// This file finds an import's source where no import path says where it is. A clone's folder
// may have any name, so the first folders of an import's path need not be on the disk:
// "etcd/api/kv.proto" may mean etcd-3.6.0/api/kv.proto.

import (
	"errors"
	"io/fs"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/dynpb/dynpb/internal/load/protofile"
)

// fitting returns the sources at ROOT/name, where ROOT is a folder above the importing file, above
// a named path or inside a named folder. If the importing file itself fits, it is returned separately.
func (f *finder) fitting(from *File, name string) (found, itself []candidate) {
	if !isSource(name) {
		return nil, nil // "/" is above every file, so any other name could show "etc/passwd" in an error
	}
	seen := append(make([]string, 0, 8), "")
	top, _, _ := strings.Cut(name, "/")
	for _, roots := range [][]string{f.foldersAbove(from), f.holders[top], f.ancestors} {
		for _, root := range roots {
			if !f.has(root, top) {
				continue
			}
			c := candidate{root: root, at: join(root, name)}
			id := f.probe(c.at)
			switch {
			case slices.Contains(seen, id):
				continue
			case id == from.real:
				itself = append(itself, c)
			default:
				found = append(found, c)
			}
			seen = append(seen, id)
		}
	}
	return found, itself
}

// ownInsteadOf returns the files that OwnFilesFirst puts before the one that the import path p gives.
func (f *finder) ownInsteadOf(given candidate, p importPath, from *File, name string) []candidate {
	if !f.OwnFilesFirst {
		return nil
	}
	// Within the import path's own tree, a file that merely has a fitting path is no other version.
	_, isWithin := below(p.dir, from.at)
	own, _ := f.fitting(from, name)
	own = slices.DeleteFunc(f.withVersions(from, name, append(own, given)), func(c candidate) bool {
		isOwnTree := slices.Contains(f.foldersAbove(from), c.root)
		return !f.isNamed(c) && (!isOwnTree || isWithin && !sharesNames(f.outlineAt(given.at), f.outlineAt(c.at)))
	})
	isGiven := func(c candidate) bool { return f.probe(c.at) == f.probe(given.at) }
	if len(own) == 0 {
		return nil
	}
	if own = f.closest(from, own); isGiven(own[0]) {
		return nil
	}
	return slices.DeleteFunc(own, isGiven)
}

// closest narrows the files that fit to those that were named, if any were, and then to those
// whose root lies above the importing file, if any does. The nearest root comes first.
func (f *finder) closest(from *File, found []candidate) []candidate {
	if len(found) == 1 {
		return found
	}
	isOwnTree := func(c candidate) bool { return slices.Contains(f.foldersAbove(from), c.root) }
	for _, isBetter := range []func(candidate) bool{f.isNamed, isOwnTree} {
		if slices.ContainsFunc(found, isBetter) {
			found = slices.DeleteFunc(found, func(c candidate) bool { return !isBetter(c) })
		}
	}
	if isOwnTree(found[0]) {
		slices.SortStableFunc(found, func(a, b candidate) int { return len(b.root) - len(a.root) })
	}
	found[0].root = "" // several roots fit, so this import does not prove that any of them is an import root
	return found
}

func (f *finder) isNamed(c candidate) bool {
	file := f.byReal[f.probe(c.at)]
	return file != nil && file.Named
}

// withVersions adds the other versions of the files that fit an import: those with the same
// file name that declare some of the same names. They are looked for among the named files,
// and failing those in the importing file's own tree.
func (f *finder) withVersions(from *File, name string, found []candidate) []candidate {
	for _, fit := range found { // the range does not cover what is appended
		outline := f.outlineAt(fit.at)
		try := func(at string) {
			id := f.probe(at)
			isNew := id != "" && id != from.real && !slices.ContainsFunc(found, func(c candidate) bool { return f.probe(c.at) == id })
			if isNew && sharesNames(outline, f.outlineAt(at)) {
				root, _ := withoutSharedEnding(at, name)
				found = append(found, candidate{at: at, root: root})
			}
		}
		for _, file := range f.namesakes[namesake{path.Base(name), outline.Package}] {
			try(file.at)
		}
		if slices.ContainsFunc(found, f.isNamed) {
			continue
		}
		for ending := range endings(name) {
			for _, root := range f.foldersAbove(from) {
				try(join(root, ending))
			}
		}
	}
	return found
}

// A namesake is what the versions of a file have in common.
type namesake struct{ base, pkg string }

// indexNamesakes prepares withVersions. The named sources must have been skimmed.
func (f *finder) indexNamesakes() {
	for _, file := range f.files {
		if file.Named && file.real != "" {
			key := namesake{path.Base(file.at), file.Outline.Package}
			f.namesakes[key] = append(f.namesakes[key], file)
		}
	}
}

func sharesNames(a, b *protofile.Outline) bool {
	names := map[string]bool{}
	for _, name := range a.Names() {
		names[name] = true
	}
	return slices.ContainsFunc(b.Names(), func(name string) bool { return names[name] })
}

// withoutSharedEnding cuts off the ending that a file's path and an import share. For
// etcd-3.6.0/api/kv.proto and etcd/api/kv.proto, it returns etcd-3.6.0 and etcd.
func withoutSharedEnding(at, name string) (root, prefix string) {
	for name != "." && path.Base(at) == path.Base(name) {
		at, name = path.Dir(at), path.Dir(name)
	}
	return at, name
}

// endings yields a path without its first folder, then without its second too, and so on.
func endings(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, rest, more := strings.Cut(name, "/"); more && yield(rest); {
			_, rest, more = strings.Cut(rest, "/")
		}
	}
}

// vague matches an ending that many unrelated files have, such as types.proto or v1/types.proto.
var vague = regexp.MustCompile(`^(v\d\w*/)?[^/]*$`)

// byEnding returns the files that fit the longest ending of an import that any does. Where an
// ending could fit by chance, the importing file must use something that the file declares.
func (f *finder) byEnding(from *File, name string) []candidate {
	for ending := range endings(name) {
		found, _ := f.fitting(from, ending)
		mustUse := vague.MatchString(ending) || IsCommon(name) || f.workspaceAround(from).hasDeps()
		found = slices.DeleteFunc(found, func(c candidate) bool {
			// A file that other imports know by another name lies in another module.
			if file := f.byReal[f.probe(c.at)]; file != nil && file.imported && file.Name != name && file.Name != ending {
				return true
			}
			return mustUse && !from.uses(f.outlineAt(c.at).Names())
		})
		if len(found) > 0 {
			return f.closest(from, found)
		}
	}
	return nil
}

// outlineAt returns the outline of the source at a path. It does not read a skimmed source again.
func (f *finder) outlineAt(at string) *protofile.Outline {
	if file := f.byReal[f.probe(at)]; file != nil && file.isSource {
		return &file.Outline
	}
	return &f.peek(at).Outline
}

// peek returns the source at a path, without adding it to the schema. It is empty if it cannot be read.
func (f *finder) peek(at string) *protofile.File {
	id := f.probe(at)
	if file := f.byReal[id]; file != nil && file.Source != nil {
		return file.Source
	}
	if f.peeked[id] == nil {
		source, err := readSource(f.disk, at, nil)
		if err != nil {
			source = new(protofile.File) // loading it reports the error
		}
		f.peeked[id] = source
	}
	return f.peeked[id]
}

// foldersAbove returns the folders that hold a source, or the target of its link, nearest
// first. It remembers the last answer, as a file has many imports.
func (f *finder) foldersAbove(file *File) []string {
	if f.last.file != file {
		f.last.file, f.last.folders = file, nil
		if file.real != "" {
			for _, start := range slices.Compact([]string{file.at, file.real}) {
				f.last.folders = slices.AppendSeq(f.last.folders, above(f.disk, start))
			}
		}
	}
	return f.last.folders
}

// has reports whether a folder has an entry. It caches the answers, which saves most calls to the disk.
func (f *finder) has(dir, name string) bool {
	// The listing is in lower case, so it can only rule a name out. The disk knows whether case matters.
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
	} else if err != nil && !isAbsence(err) {
		f.unsure = append(f.unsure, at)
	}
	f.probed[at] = id
	return id
}

// isAbsence reports whether an error says that nothing lies at a path. After any other, there is no telling.
func isAbsence(err error) bool {
	is := func(cause error) bool { return errors.Is(err, cause) }
	return slices.ContainsFunc([]error{fs.ErrNotExist, fs.ErrInvalid, syscall.ENOTDIR, syscall.ELOOP, syscall.ENAMETOOLONG}, is)
}
