// Package errs is the error that the machinery raises and package dynamic
// hands on, and the place in a message that an error or a report is about. An error
// gathers its place as the stack unwinds, so that work which succeeds never pays for one.
package errs

import (
	"errors"
	"fmt"
	"io"
	"slices"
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
	// IsMasked promises that Text quotes no secret, so that it need not be reworded in a secret field.
	IsMasked bool

	way          *way
	Offset       int // -1 if there is none
	Line, Column int // 0 if there is none
}

// way is a Place as a linked list, so that a step can go before it cheaply and copies of an error can share it.
type way struct {
	Step
	next *way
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

// Masked sets IsMasked, and returns err.
func Masked(err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		e.IsMasked = true
	}
	return err
}

// Place returns where in its message the error lies.
func (e *Error) Place() (place Place) {
	for w := e.way; w != nil; w = w.next {
		place = append(place, w.Step)
	}
	return place
}

// MoveTo replaces the error's place.
func (e *Error) MoveTo(steps ...Step) {
	e.way = nil
	e.Prepend(steps...)
}

// Prepend puts steps in front of the error's place.
func (e *Error) Prepend(steps ...Step) {
	for _, step := range slices.Backward(steps) {
		e.way = &way{step, e.way}
	}
}

// PrependPath is Prepend for any error, or nil. It returns err.
func PrependPath(err error, steps ...Step) error {
	if e, ok := errors.AsType[*Error](err); ok {
		e.Prepend(steps...)
	}
	return err
}

// PlaceOf is Place for any error. One that is not of this package has no place.
func PlaceOf(err error) Place {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Place()
	}
	return nil
}

// Whereabouts returns where an error lies, as the fields of a dynamic.Error have it.
func Whereabouts(err error) (path string, offset, line, column int) {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return "", -1, 0, 0
	}
	if path = e.Place().String(); path == "." {
		path = ""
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
