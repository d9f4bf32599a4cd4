package wire

import (
	"errors"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file keeps the values of secret fields out of errors.

// Conceal removes from err any value that it quotes from a secret field, and returns err. It finds the field in
// err's place, so it works for the errors of every reader and writer.
func Conceal(err error) error {
	e, ok := errors.AsType[*errs.Error](err)
	if !ok {
		return err
	}
	place := e.Place()
	first := place.FirstSecret()
	if first < 0 {
		return err
	}
	secret := place[first].Field.(*Field)
	innermost := secret
	for _, step := range place[first:] {
		if f, ok := step.Field.(*Field); ok && f.Parent != nil {
			innermost = f
		}
	}
	e.MoveTo(place.MaskedFrom(first)...)
	conceal(e, strs.Quote(secret.Name)+" is a secret field", innermost)
	return err
}

// Conceal is the function Conceal for an error about a value of f that lies at the depth.
func (f *Field) Conceal(err error, depth Depth) error {
	if !f.IsSecret() && !depth.Secret {
		return Conceal(err)
	}
	if e, ok := errors.AsType[*errs.Error](err); ok && !isInPathText(e) {
		e.MoveTo(e.Place().MaskedFrom(0)...)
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
	case e.IsMasked:
		return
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
