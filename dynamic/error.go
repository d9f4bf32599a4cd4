package dynamic

import (
	"errors"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// The kinds of [Error], for [errors.Is].
var (
	// ErrPath is a path with bad syntax, or a path or descriptor that does not
	// fit the message or the operation.
	ErrPath error
	// ErrName is a type, field or oneof that the schema does not have.
	ErrName error
	// ErrAmbiguous is a name that fits several types, or a path that matches
	// several places where one is needed.
	ErrAmbiguous error
	// ErrValue is a value that does not fit its field, the Go type asked for, or
	// the output format. A nil argument or receiver is one too.
	ErrValue error
	// ErrNotFound is a missing element or key, or an Any of another type.
	ErrNotFound error
	// ErrMalformed is input that is not valid in its format. If it only ends too
	// soon, the error is also [io.ErrUnexpectedEOF].
	ErrMalformed error
	// ErrRequired is a message that lacks required fields.
	ErrRequired error
	// ErrUnknownField is data that the schema does not know and that would be lost:
	// unknown fields on the way to JSON or text, unknown names on the way in.
	ErrUnknownField error
	// ErrUnresolved is an Any whose type the schema does not have.
	ErrUnresolved error
	// ErrLimit is a message, a record or a path that is too large or too deeply nested.
	ErrLimit error
	// ErrDetached is the use of a child builder whose message has been cleared,
	// replaced or removed.
	ErrDetached error
)

// The kinds are set here, so that the documentation shows no internal name.
func init() {
	ErrPath = errs.ErrPath
	ErrName = errs.ErrName
	ErrAmbiguous = errs.ErrAmbiguous
	ErrValue = errs.ErrValue
	ErrNotFound = errs.ErrNotFound
	ErrMalformed = errs.ErrMalformed
	ErrRequired = errs.ErrRequired
	ErrUnknownField = errs.ErrUnknownField
	ErrUnresolved = errs.ErrUnresolved
	ErrLimit = errs.ErrLimit
	ErrDetached = errs.ErrDetached
}

// Error is what went wrong, and where.
type Error struct {
	// Op is the function or method that failed, such as "SetField".
	Op string
	// Path is the place in the message, or "" if it is the message as a whole.
	// If a path could not be compiled, it is that path.
	Path string
	// Offset is the place in binary input, or -1.
	Offset int
	// Line and Column are the place in JSON or text input. If a path could not be
	// compiled, Column alone is the place in it. They count from 1, in
	// characters, and are 0 otherwise.
	Line, Column int
	// Err is the cause. It is one of this package's kinds under [errors.Is],
	// unless it came from a writer.
	Err error
}

// Error gives the operation, the place and the cause.
func (e *Error) Error() string {
	if e == nil || e.Err == nil {
		return "no error"
	}
	var place []string
	if e.Offset >= 0 {
		place = append(place, "byte "+strconv.Itoa(e.Offset))
	}
	if e.Line > 0 {
		place = append(place, "line "+strconv.Itoa(e.Line))
	}
	// A column adds nothing to a path that is one name.
	inPath := e.Line == 0 && e.Column > 0 && (e.Column > 1 || strings.ContainsAny(e.Path, ".["))
	if e.Line > 0 || inPath {
		place = append(place, "column "+strconv.Itoa(e.Column))
	}
	if path := strs.Abridge(e.Path, strs.LongestPath); path != "" {
		if inPath {
			place[len(place)-1] += " of " + path
		} else {
			place = append(place, "at "+path)
		}
	}
	if place == nil {
		return e.Op + ": " + e.Err.Error()
	}
	return e.Op + ": " + strings.Join(place, ", ") + ": " + e.Err.Error()
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error {
	if e == nil {
		return nil
	}
	return e.Err
}

// failed turns an error from the machinery into an *Error.
func failed(op string, err error) error {
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[*Error](err); ok {
		return err
	}
	return errorOf(op, err)
}

// errorOf returns an error of the machinery, or of a writer, with its place and without the secrets there.
func errorOf(op string, err error) *Error {
	out := &Error{Op: op, Err: wire.Conceal(err)}
	out.Path, out.Offset, out.Line, out.Column = errs.Whereabouts(err)
	return out
}

func errNil(what string) error {
	return errs.New(ErrValue, "the %s is nil or a zero value", what)
}
