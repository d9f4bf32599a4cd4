package feed

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/advise"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
)

// This file adds the place, the likely cause and the next step to an error.

// explain adds the likely cause to an error in reading rec, and the flags that go past it.
// rec and typ may be nil.
func (f *Feed) explain(rec *input.Record, typ *dynamic.Type, err error) error {
	e, ok := errors.AsType[*input.Error](err)
	if !ok {
		return err
	}
	// What follows a few good records is damaged, and not of another kind.
	const few = 3
	if e.Record <= few && !errors.Is(e, dynamic.ErrAmbiguous) {
		e.Advice = cmp.Or(advise.Diagnose(f.Source, typ), e.Advice)
	}
	if e.Advice == "" {
		e.Advice = strings.TrimSpace(f.betterType(rec, typ) + f.whyCut(rec, e) + f.waysPast(rec, typ, e))
	}
	return err
}

// betterType names the types that fit a first binary record which does not decode as typ.
func (f *Feed) betterType(rec *input.Record, typ *dynamic.Type) string {
	if rec == nil || rec.Number > 1 || typ == nil || f.Format != form.Binary || !input.IsMessage(rec.Data) {
		return ""
	}
	advice, _ := misfit(typ, rec.Data)
	return advice
}

// whyCut explains an input that ends too soon.
func (f *Feed) whyCut(rec *input.Record, e *input.Error) string {
	switch {
	case !errors.Is(e, io.ErrUnexpectedEOF):
	case rec != nil && f.ValuePerLine():
		return "The line looks cut short."
	case f.Format == form.Binary && advise.IsText(f.Head): // most text reads as a few fields, and then a cut one
	case rec == nil || f.HoldsOne() || f.Format != form.Binary:
		return "The file looks cut short."
	}
	return ""
}

// waysPast names the flags that would go past the damage.
func (f *Feed) waysPast(rec *input.Record, typ *dynamic.Type, e *input.Error) (advice string) {
	switch {
	case !e.Damage || f.reader.Salvage || f.reader.Input.SkipDamaged:
		return ""
	case f.isSoundButForUTF8(rec, typ):
		advice = " --salvage reads past it, so that show marks the string and edit can set or clear it."
	case e.Record > 1 || f.HoldsOne() && f.Format == form.Binary && e.Offset > 0:
		advice = " --salvage gives what comes before."
	}
	resyncs := f.Framing == record.TFRecord && errors.Is(e, record.ErrMalformed) && !errors.Is(e, io.ErrUnexpectedEOF)
	if resyncs || rec != nil && !f.Single {
		advice += " --skip-damaged goes on past it."
	}
	return advice
}

// withPlace gives its place in the input to an error of the work on an item.
func (f *Feed) withPlace(it Item, err error) error {
	if f.Type == nil && f.reader.checkAgainst(it.Message.Type(), f.prepare) != nil {
		return inValue(err, it)
	}
	inner, ok := err.(*dynamic.Error) //nolint:errorlint // a wrapped one has been explained already
	if !ok {
		return err
	}
	if _, ofData := errors.AsType[*errs.Error](err); !ofData {
		return inner.Err // the output has failed
	}
	return it.Fail(err)
}
