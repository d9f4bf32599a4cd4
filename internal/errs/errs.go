// Package errs is the error that the machinery raises and package dynamic
// hands on. It gathers its path as the stack unwinds, so that work which
// succeeds never pays for one.
package errs

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// The kinds of error. Package dynamic exports and documents them, and package
// record shares two.
var (
	ErrPath         = errors.New("invalid path")
	ErrName         = errors.New("no such name")
	ErrAmbiguous    = errors.New("ambiguous")
	ErrValue        = errors.New("invalid value")
	ErrNotFound     = errors.New("not found")
	ErrMalformed    = errors.New("malformed input")
	ErrRequired     = errors.New("missing required fields")
	ErrUnknownField = errors.New("unknown fields")
	ErrUnresolved   = errors.New("unresolved Any")
	ErrLimit        = errors.New("limit exceeded")
	ErrDetached     = errors.New("detached builder")
)

// Error is a cause and its place.
type Error struct {
	Kind error
	Text string
	// Format is what Text was made from, and Subject the name that the error is about, if it is
	// about one. Errors that share both are the same fault, whatever their places and figures.
	Format, Subject string
	// Option names the option of package dynamic that would lift the error. It
	// is kept apart from Text so that the command can name its flag instead.
	Option string
	// Advice is a sentence on what to do, or "".
	Advice string
	// Cut reports that the input ended too soon.
	Cut bool
	// LacksType reports that the schema has no message type of a name, for no known reason.
	LacksType bool

	Path         string
	Offset       int // -1 if there is none
	Line, Column int // 0 if there is none
}

// New returns an error of the given kind that has no place yet.
func New(kind error, format string, args ...any) *Error {
	return &Error{Kind: kind, Text: fmt.Sprintf(format, args...), Format: format, Offset: -1}
}

// Truncated returns the error for input that ends too soon.
func Truncated(format string, args ...any) *Error {
	e := New(ErrMalformed, format, args...)
	e.Cut = true
	return e
}

// Lifted records the option that would lift e, and returns e.
func (e *Error) Lifted(option string) *Error {
	e.Option = option
	return e
}

// About records the subject of e, and returns e.
func (e *Error) About(subject string) *Error {
	e.Subject = strings.Clone(subject) // to outlast the input
	return e
}

// Error gives the cause without the place.
func (e *Error) Error() string {
	text := e.Text
	if e.Advice != "" {
		text += ". " + strings.TrimSuffix(e.Advice, ".")
	}
	if e.Option != "" {
		text += " (see the " + e.Option + " option)"
	}
	return text
}

// Is matches the error's kind, and io.ErrUnexpectedEOF if the input was cut.
func (e *Error) Is(target error) bool {
	return target == e.Kind || e.Cut && target == io.ErrUnexpectedEOF
}

// LacksType reports whether err says that the schema has no message type of a name. That is
// not so if the type is ambiguous, or if its file or its server has failed.
func LacksType(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e != nil && e.LacksType
}

// PrependPath puts steps in front of err's path, and returns err.
func PrependPath(err error, steps string) error {
	if e, ok := errors.AsType[*Error](err); ok {
		e.Path = JoinPath(steps, e.Path)
	}
	return err
}

// JoinPath appends one path to another. Either may be empty or ".".
func JoinPath(outer, inner string) string {
	switch {
	case outer == "" || outer == ".":
		return inner
	case inner == "" || inner == ".":
		return outer
	case strings.HasPrefix(inner, "[") || strings.HasPrefix(inner, "."):
		return outer + inner
	}
	return outer + "." + inner
}

// PlaceOf returns where an error lies, as the fields of a dynamic.Error have it.
func PlaceOf(err error) (path string, offset, line, column int) {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return "", -1, 0, 0
	}
	if e.Path != "." {
		path = e.Path
	}
	return path, e.Offset, e.Line, e.Column
}

// Split returns the errors that err has joined, or else err alone. It returns none for nil.
func Split(err error) []error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return joined.Unwrap()
	}
	if err == nil {
		return nil
	}
	return []error{err}
}
