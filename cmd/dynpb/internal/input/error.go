package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// Position is a point in an input, as exact as is known.
type Position struct {
	Record       int64  // from 1; 0 if the input is no stream
	Line, Column int    // from 1; 0 if unknown
	Offset       int64  // -1 if unknown
	Within       string // what Offset counts, if not the file's own bytes
	Path         string
}

// String gives something like "record 2, byte 29, at crates[2]", or "".
func (p Position) String() string {
	var parts []string
	add := func(known bool, format string, args ...any) {
		if known {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(p.Record > 0, "record %d", p.Record)
	add(p.Line > 0, "line %d", p.Line)
	add(p.Column > 0, "column %d", p.Column)
	add(p.Offset >= 0 && p.Within == "", "byte %d", p.Offset)
	add(p.Offset >= 0 && p.Within != "", "byte %d of %s", p.Offset, p.Within)
	add(p.Path != "" && p.Path != ".", "at %s", strs.Abridge(p.Path, strs.LongestPath))
	return strings.Join(parts, ", ")
}

// Error is a failure with its file and place, and what to do about it.
type Error struct {
	Name string
	Position
	Err    error
	Advice string
	// Damage is whether the fault is in the data, so that what lies before it is sound.
	Damage bool
}

func (e *Error) Error() string {
	text := e.Name + ": "
	if place := e.String(); place != "" {
		text += place + ": "
	}
	text += e.Err.Error()
	if e.Advice != "" {
		text += "\n  " + e.Advice
	}
	return text
}

func (e *Error) Unwrap() error { return e.Err }

func (s *Source) tooLarge() error {
	what := "the message"
	if s.Compression != "" {
		what = "after decompression, the message"
	}
	return errs.New(errs.ErrLimit, "%s is over the size limit of %v", what, s.limit())
}

// damage gives its place to an error from a layer or a framer. A place that the error has
// itself overrides the one given. damage passes nil and io.EOF.
func (s *Source) damage(err error, place Position) error {
	if err == nil || err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
		return err
	}
	place.Offset = -1
	e := &Error{Name: s.Name, Position: place, Err: err, Damage: true}
	if framing, ok := errors.AsType[*record.Error](err); ok {
		e.Err = framing.Err
		if place.Line == 0 {
			e.Record, e.Offset, e.Within = framing.Number, framing.Offset, s.within()
		}
	}
	if s.HoldsOne() {
		e.Record = 0
	}
	if inText, ok := errors.AsType[*errs.Error](err); ok && inText.Line > 0 {
		e.Line, e.Column, e.Offset = inText.Line, inText.Column, -1
		e.Advice, e.Err = console.Cause(&dynamic.Error{Err: inText})
		e.Damage = !errors.Is(err, errs.ErrAmbiguous)
	}
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		e.Err = file.Err
	}
	if errors.Is(err, record.ErrLimit) {
		e.Advice = "If it is really so large, --max-size raises the limit."
		if s.limit() == form.Largest {
			e.Advice = "No protobuf message is larger. If this is a stream of messages, give its --framing."
		}
	}
	return e
}

// within says what offsets into the content count.
func (s *Source) within() string {
	switch {
	case s.ValuePerLine():
		return "the value"
	case s.Compression != "":
		return "the decompressed data"
	case s.Encoding != "":
		return "the decoded data"
	}
	return ""
}
