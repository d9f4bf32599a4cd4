package encoding

import (
	"bytes"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// A stray quote ends a secret early, as in "hun"ter2", and the reader then takes the rest
// for syntax. The path of that fault does not lead to the secret, so wire.Conceal
// cannot see it. This file keeps such text out of the error.

// lastSecret is a secret field, and the level of its message. It holds from the name of
// the field to the next name of a field outside it.
type lastSecret struct {
	field *wire.Field
	level int16
}

// noteField is called for each field that the document names.
func (r *Reader) noteField(m *Member) {
	switch {
	case r.secret.field != nil && r.depth.Level > r.secret.level:
	case m.IsSecret():
		r.secret = lastSecret{m.Field, r.depth.Level}
	case r.secret.field != nil:
		r.secret.field = nil
	}
}

// concealStray rewords a fault at the offset, if what it quotes may be the rest of a secret.
// A string cannot span lines, so the first word of a line is not.
func (r *Reader) concealStray(at int, err *errs.Error) {
	isSyntax := err.Is(errs.ErrMalformed) && !err.Cut
	isWord := err.Is(errs.ErrUnknownField) && !r.json
	if r.secret.field == nil || !isSyntax && !isWord {
		return
	}
	before := bytes.TrimRight(r.Src[:at], " \t")
	if len(before) > 0 && !bytes.ContainsAny(before[len(before)-1:], "\n{<") {
		err.Text = "unexpected text follows the secret field " + strs.Quote(r.secret.field.Name) + ". It is not quoted, since it may be part of the secret"
		err.Advice, err.Option = "", ""
	}
}

// ConcealStop rewords the fault of syntax that has just ended the reading, if that was a look ahead
// for the type of an Any. Until the type is known, any of its fields may be secret.
func (r *Reader) ConcealStop() {
	if err := r.Faults[len(r.Faults)-1].err; err.Is(errs.ErrMalformed) && !err.Cut {
		err.Text = "this is not valid JSON. It is not quoted, since it comes before the type of its Any, which may have secrets"
	}
}
