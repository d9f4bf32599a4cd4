package schema

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

var errEmptied = errors.New("the file has become empty. If that is meant, remove it")

// DamageSince returns what has gone wrong since an earlier load of the same schema: the result
// wraps an [*Error] for each file that has become empty, and for each fault of a file that
// has become broken. It is nil if there is none. A new or removed file does not count.
//
// A lazy Set compiles the files that have changed and those that import them. If the earlier
// load had [Loader.Reread], its text may be gone, so every fault of those files counts as new.
func (s *Set) DamageSince(earlier *Set) error {
	if s.isEmpty() || earlier.isEmpty() {
		return nil
	}
	// A build's list of units never changes, nor does what was located, so those need no lock.
	before := map[string]*unit{}
	for _, u := range earlier.build.units {
		before[u.Path] = u
	}
	var damage []*Error
	for _, u := range changedUnits(s.build.units, before) {
		old := before[u.Path]
		if old == nil {
			damage = append(damage, s.faultsOfFolder(u, earlier)...)
			continue
		}
		faults, isLinked := s.outcomeOf(u)
		if len(faults) == 0 {
			if u.isBlank() && !old.isBlank() {
				damage = append(damage, &Error{File: u.Path, Err: errEmptied})
			}
			continue
		}
		if earlier.rereads {
			damage = append(damage, faults...)
			continue
		}
		oldFaults, wasLinked := earlier.outcomeOf(old)
		isWorse := !isLinked || len(faults) > len(oldFaults)
		if wasLinked && isWorse {
			damage = append(damage, faults...)
		}
	}
	if causes := rootCauses(damage); len(causes) > 0 {
		damage = causes
	}
	return joinErrors(damage)
}

// faultsOfFolder returns the faults of a new unit if it stands for a folder that cannot be read, and had files earlier.
func (s *Set) faultsOfFolder(u *unit, earlier *Set) []*Error {
	isInside := func(old *unit) bool {
		return strings.HasPrefix(filepath.ToSlash(old.Path), filepath.ToSlash(u.Path)+"/")
	}
	if u.Err == nil || !slices.ContainsFunc(earlier.build.units, isInside) {
		return nil
	}
	faults, _ := s.outcomeOf(u)
	return faults
}

// changedUnits returns the units that differ from those before, or import one that does.
func changedUnits(units []*unit, before map[string]*unit) (changed []*unit) {
	sameTarget := func(a, b edge) bool {
		if a.to == nil || b.to == nil {
			return a.to == b.to
		}
		return a.to.Path == b.to.Path
	}
	isChanged := map[*unit]bool{}
	for _, u := range slices.SortedStableFunc(slices.Values(units), func(a, b *unit) int { return a.wave - b.wave }) {
		old := before[u.Path]
		importsChanged := slices.ContainsFunc(u.imports, func(imp edge) bool { return isChanged[imp.to] })
		if old == nil || old.Sum != u.Sum || importsChanged || !slices.EqualFunc(old.imports, u.imports, sameTarget) {
			isChanged[u], changed = true, append(changed, u)
		}
	}
	return changed
}

// outcomeOf returns a unit's faults and whether it is linked. It compiles the unit if need be.
func (s *Set) outcomeOf(u *unit) (faults []*Error, isLinked bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.build.runNow(u)
	return u.errs, u.linked != nil
}

func (u *unit) isBlank() bool { return len(u.Outline.Names())+len(u.Outline.Imports) == 0 }
