package console

import (
	"errors"
	"fmt"
	"runtime"
	"syscall"
)

const (
	exitOK    = 0
	exitNo    = 1
	exitError = 2
	// exitPipe is what a shell reports of a process that SIGPIPE ended.
	exitPipe = 141
)

// ErrNo is a command's plain no: differences, a failed check, no match. It
// exits with status 1 and prints nothing, so the command says why first.
var ErrNo = errors.New("no")

// UsageError is a mistake in the command line itself, which the command's help may clear up.
type UsageError struct{ error }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// List is several errors, each to be reported by itself.
type List []error

func (l List) Error() string { return errors.Join(l...).Error() }

// Report prints a command's error and returns the status that goes with it.
func Report(con *Console, err error) int {
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, ErrNo):
		return exitNo
	case IsClosedPipe(err):
		return exitPipe
	}
	list, ok := errors.AsType[List](err)
	if !ok {
		list = List{err}
	}
	for _, err := range list {
		con.Notef("%v", Explained(err))
	}
	return exitError
}

// IsClosedPipe reports whether err only means that the reader has had enough.
func IsClosedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // as Windows puts it
	return errors.Is(err, syscall.EPIPE) ||
		runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}
