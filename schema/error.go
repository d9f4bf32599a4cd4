package schema

import (
	"errors"
	"fmt"
	"slices"
)

// An Error is one fault in a schema. A failed load reports all that it finds,
// joined as by [errors.Join].
type Error struct {
	File         string // the path by which the user would open it
	Line, Column int    // from 1; 0 if the fault has no place in a source
	Excerpt      string // the source around that place, marked up; may be empty
	Err          error  // the cause; it matches fs.ErrNotExist for a missing file or import
}

// Error returns "file:line:column: cause", and the excerpt on further lines.
func (e *Error) Error() string {
	if e == nil {
		return "no error"
	}
	text := fmt.Sprintf("%s: %v", e.File, e.Err)
	if e.Line > 0 {
		text = fmt.Sprintf("%s:%d:%d: %v", e.File, e.Line, e.Column, e.Err)
	}
	if e.Excerpt != "" {
		text += "\n" + e.Excerpt
	}
	return text
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error {
	if e == nil {
		return nil
	}
	return e.Err
}

// cloneErrors lets a caller have errors without sharing them with a Set.
func cloneErrors(list []*Error) []*Error {
	var clones []*Error
	for _, e := range list {
		clones = append(clones, new(*e))
	}
	return clones
}

func joinErrors(list []*Error) error {
	var errs []error
	for _, e := range cloneErrors(list) {
		errs = append(errs, e)
	}
	return errors.Join(errs...)
}

// withoutRepeats returns list with each error once, since several files may share one.
func withoutRepeats(list []*Error) []*Error {
	seen := map[*Error]bool{}
	return slices.DeleteFunc(slices.Clone(list), func(e *Error) bool {
		isRepeat := seen[e]
		seen[e] = true
		return isRepeat
	})
}

// rootCauses returns list without the errors that only follow from others.
func rootCauses(list []*Error) []*Error {
	return slices.DeleteFunc(withoutRepeats(list), func(e *Error) bool { return errors.Is(e, errBroken) })
}
