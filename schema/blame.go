package schema

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/internal/load/locate"
)

// errBroken marks a fault that only follows from those of another file.
var errBroken = errors.New("has errors")

// A missingType is a name that a file uses and cannot find.
type missingType struct {
	name string // as written
	line int    // 0 in a descriptor
}

func (t missingType) String() string {
	if t.line == 0 {
		return t.name
	}
	return fmt.Sprintf("%s (line %d)", t.name, t.line)
}

// blameImports reports each absent import once, in place of the many errors that it causes.
func (u *unit) blameImports(lenient bool) {
	absent := u.absent[:min(len(u.absent), maxErrors)]
	culprit, sure := u.needs.culprit(absent)
	var faults []*Error
	for i, imp := range absent {
		err := imp.Err
		if imp.to != nil {
			err = fmt.Errorf("import %q %w", imp.Name, errBroken)
		}
		switch {
		case u.needs.name == "":
		case !sure:
			err = fmt.Errorf("%w, which may be why %v is not defined", err, u.needs)
		case i == culprit:
			err = fmt.Errorf("%w, so %v is not defined", err, u.needs)
		}
		switch {
		case lenient && u.linked != nil:
			err = fmt.Errorf("%w; no type needs it, so it is left out with any options it defines", err)
		case imp.to == nil && !errors.Is(err, errCycle):
			err = fmt.Errorf("%w. %s", err, cmp.Or(imp.Advice, u.importAdvice()))
		}
		faults = append(faults, u.errorAt(imp.Offset, err))
	}
	if sure { // the command shows only the first fault of a file, so the culprit goes first
		faults = slices.Concat(faults[culprit:culprit+1], faults[:culprit], faults[culprit+1:])
	}
	u.errs = slices.Concat(faults, u.errs, u.warnings)
}

func (u *unit) importAdvice() string {
	switch u.Origin {
	case locate.InSet:
		return "Build the set with its imports included, or name the import's root as an import path"
	case locate.InMemory:
		return "If the file is a server's, load its source instead. Otherwise name the import's root as an import path"
	case locate.InProgram:
		return "Name the code or the .proto file that has it as well"
	}
	return "Name its root as an import path"
}

// culprit returns the one absent import that is likelier than the others to define the type.
func (t missingType) culprit(absent []edge) (index int, sure bool) {
	best := -1
	for i, imp := range absent {
		switch score := t.likelihood(imp); {
		case score > best:
			index, best, sure = i, score, true
		case score == best:
			sure = false
		}
	}
	return index, sure && t.name != ""
}

// likelihood rates how likely an import is to define the type. It only picks the wording of an
// error. A broken file's outline shows what it declares. For a missing file there is only the
// path, which usually spells the package and often the type.
func (t missingType) likelihood(imp edge) (score int) {
	if imp.to != nil {
		if hasMatch(t.name, imp.to.Outline.Messages, imp.to.Outline.Enums) {
			return 1 << 30
		}
		return 0
	}
	fold := strings.NewReplacer("_", "", "-", "").Replace
	dir, base := path.Split(fold(strings.ToLower(strings.TrimSuffix(imp.Name, ".proto"))))
	for part := range strings.SplitSeq(fold(strings.ToLower(t.name)), ".") {
		switch {
		case part == "" || base == "":
		case strings.Contains(part, base) || strings.Contains(base, part):
			score += 2
		case slices.Contains(strings.Split(dir, "/"), part):
			score++
		}
	}
	return 1 + score
}
