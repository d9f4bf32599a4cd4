package wire

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file keeps the values of secret fields out of errors.

// pathStep matches one step of a path: as(type), (extension), a name, a number, or a pair of brackets.
var pathStep = regexp.MustCompile(`^\.*(?:as\(([\w.]+)\)|\(([\w.]+)\)|(\w+)|\[(?:"(?:\\.|[^"\\])*"|[^\]"])*\]+)`)

// Conceal removes from err any value that it quotes from a secret field, and returns err. It finds the field by
// following err's path from a message of the type t, so it works for the errors of every reader and writer. t may
// be nil.
func (t *Table) Conceal(err error) error {
	if err == nil {
		return nil
	}
	e, ok := errors.AsType[*errs.Error](err)
	if !ok || t == nil || isInPathText(e) {
		return err
	}
	var secret, innermost *Field
	schema, shown := t.Schema, 0
	for at := 0; at < len(e.Path); {
		step := pathStep.FindStringSubmatch(e.Path[at:])
		if step == nil {
			break
		}
		at += len(step[0])
		var f *Field
		switch number, notNumber := strconv.ParseInt(step[3], 10, 32); {
		case step[1] != "":
			t, _ = schema.Lookup(step[1])
		case t == nil:
		case step[2] != "":
			f, _ = t.Extension(step[2])
		case notNumber == nil:
			f = t.Field(protowire.Number(number))
		case step[3] != "":
			f = t.Named(step[3])
		}
		if f != nil {
			t, innermost = f.Element().Message, f
		}
		if f != nil && secret == nil && f.IsSecret() {
			secret, shown = f, at
		}
	}
	if secret != nil {
		// Keys are values too.
		if i := strings.IndexByte(e.Path[shown:], '['); i >= 0 {
			e.Path = e.Path[:shown+i]
		}
		conceal(e, strs.Quote(secret.Name)+" is a secret field", innermost)
	}
	return err
}

// Conceal is Table.Conceal for an error about a value of f that lies at the depth.
func (f *Field) Conceal(err error, depth Depth) error {
	if !f.IsSecret() && !depth.Secret {
		return f.Element().Message.Conceal(err)
	}
	if e, ok := errors.AsType[*errs.Error](err); ok && !isInPathText(e) {
		e.Path, _, _ = strings.Cut(e.Path, "[") // keys are values too
		conceal(e, "it lies in a secret field", f)
	}
	return err
}

func isInPathText(e *errs.Error) bool { return e.Line == 0 && e.Column > 0 }

// conceal rewords an error about a value of the field f, which is secret or lies inside a secret field.
func conceal(e *errs.Error, why string, f *Field) {
	inner := f.Element().Message
	var cause string
	switch {
	case e.Offset >= 0 && e.Line == 0: // it is about the framing of binary input
		return
	case (e.Is(errs.ErrName) || e.Is(errs.ErrUnknownField)) && inner != nil && inner.WellKnown == Ordinary: // it is about a field's name
		return
	case e.Is(errs.ErrUnresolved):
		cause, e.Subject = "the schema does not define the type that an Any holds", ""
	case e.Is(errs.ErrNotFound):
		cause = "there is no such element or key"
	case e.Is(errs.ErrValue), e.Is(errs.ErrMalformed), e.Is(errs.ErrName), e.Is(errs.ErrUnknownField):
		cause = "the value is not a valid " + f.WholeTypeName()
		if f.Desc == nil { // f is a whole message, and the value is somewhere inside it
			cause = "invalid value"
		}
	default:
		return
	}
	e.Text = cause + ". No more is said, since " + why
}
