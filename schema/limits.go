package schema

// For each source, the compiler lists every file that the source imports, directly or not, and
// copies every name that the source can see. So the cost of a long chain of imports is quadratic,
// and so is that of many sources which import one wide file. This file bounds both.

import (
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/load/declare"
)

const (
	// maxImportDepth bounds a chain of imports below one source.
	maxImportDepth = 500

	// These bound the sum over all the files that are compiled together. Each stands for
	// some seconds of work and about a gigabyte.
	maxImportedFiles = 5_000_000
	maxImportedNames = 100_000_000
)

var errImportDepth = fmt.Errorf("its imports are nested deeper than the limit of %d files", maxImportDepth)

// An importCount sums up what the files of one run import.
type importCount struct {
	files, names int
	imported     map[protoreflect.FileDescriptor]*importedFile
}

type importedFile struct {
	names   int   // how many it declares
	filesOf *unit // the last importer whose files included this one
	namesOf *unit // the last importer whose names included this file's
}

// add counts the imports of a wave, once the earlier waves are linked. If a sum passes its
// limit, add returns an error at the file that it was counting.
func (c *importCount) add(wave []*unit) *Error {
	for _, u := range wave {
		for _, imp := range u.imports {
			if to := imp.target(); to != nil {
				c.addFile(u, to.linked, true)
			}
		}
		switch {
		case c.files > maxImportedFiles:
			return pastLimit(u, maxImportedFiles, "files, directly or not")
		case c.names > maxImportedNames:
			return pastLimit(u, maxImportedNames, "names")
		}
	}
	return nil
}

// addFile counts a file and its imports. isVisible says whether the importer can use the file's
// names. A descriptor is not compiled, so it pays only for the files that are visible.
func (c *importCount) addFile(importer *unit, file protoreflect.FileDescriptor, isVisible bool) {
	isCompiled := importer.Source != nil
	if !isCompiled && !isVisible {
		return
	}
	entry := c.entry(file)
	isNew := entry.filesOf != importer
	if isNew {
		entry.filesOf = importer
		c.files++
	}
	if isCompiled && isVisible && entry.namesOf != importer {
		entry.namesOf, isNew = importer, true
		c.names += entry.names
	}
	if !isNew {
		return
	}
	imports := file.Imports()
	for i := range imports.Len() {
		imp := imports.Get(i)
		c.addFile(importer, imp.FileDescriptor, isVisible && imp.IsPublic)
	}
}

func (c *importCount) entry(file protoreflect.FileDescriptor) *importedFile {
	entry := c.imported[file]
	if entry == nil {
		entry = new(importedFile)
		for range declare.All(file) {
			entry.names++
		}
		c.imported[file] = entry
	}
	return entry
}

func pastLimit(u *unit, limit int, what string) *Error {
	const text = "this file and the others that are compiled with it import more than the limit of %d million %s. " +
		"Name fewer files, or ask for just one type"
	return &Error{File: u.Path, Err: fmt.Errorf(text, limit/1_000_000, what)}
}
