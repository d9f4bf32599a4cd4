package feed

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
)

// decode takes a result of Source.Next. Only under --salvage does an error come with an item.
func (p *pass) decode(rec *input.Record, err error) (Item, error) {
	if rec == nil || rec.Data == nil && err != nil {
		return Item{}, p.advise(rec, p.Type, err)
	}
	typ := p.Type
	if typ == nil {
		var typeErr error
		typ, typeErr = p.typeOf(rec)
		if typeErr != nil {
			return Item{}, typeErr
		}
	}
	if err := p.checkKind(rec, typ); err != nil {
		return Item{}, err
	}
	it := Item{Record: rec}
	if err == nil {
		err = p.decodeItem(typ, &it)
	}
	if err == nil {
		if err := p.checkVersion(it); err != nil {
			return Item{}, err
		}
		return it, nil
	}
	err = p.advise(rec, typ, err)
	// A part of a record would pass for a whole one among the others.
	if !p.reader.Salvage || !isDamage(err) || p.Format != dynamic.Binary || !p.HoldsOne() && !p.isSoundButForUTF8(rec, typ) {
		return Item{}, err
	}
	it.Salvaged = true
	it.Message, _ = typ.Decode(dynamic.Binary, rec.Data, append(p.options, dynamic.Salvage())...) // err has the damage
	if it.Message.Size() == 0 {
		return Item{}, err
	}
	return it, err
}

// isSoundButForUTF8 reports whether a record fails to decode, and salvaging keeps all of it.
func (f *Feed) isSoundButForUTF8(rec *input.Record, typ *dynamic.Type) bool {
	if rec == nil || typ == nil || f.Format != dynamic.Binary {
		return false
	}
	message, err := typ.Decode(dynamic.Binary, rec.Data, f.reader.decodeOptions(false, dynamic.Salvage())...)
	return errors.Is(err, dynamic.ErrMalformed) && message.Size() == len(rec.Data)
}

// advise adds the likely cause to an error in reading rec, and the flags that go past it.
// rec and typ may be nil.
func (f *Feed) advise(rec *input.Record, typ *dynamic.Type, err error) error {
	e, ok := errors.AsType[*input.Error](err)
	if !ok {
		return err
	}
	// What follows a few good records is damaged, and not of another kind.
	const few = 3
	if e.Record <= few && !errors.Is(e, dynamic.ErrAmbiguous) {
		e.Advice = cmp.Or(f.Diagnose(typ), e.Advice)
	}
	if e.Advice == "" {
		e.Advice = strings.TrimSpace(f.betterType(rec, typ) + f.whyCut(rec, e) + f.waysPast(rec, typ, e))
	}
	return err
}

// betterType names the types that fit a first binary record which does not decode as typ.
func (f *Feed) betterType(rec *input.Record, typ *dynamic.Type) string {
	if rec == nil || rec.Number > 1 || typ == nil || f.Format != dynamic.Binary || !input.IsMessage(rec.Data) {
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
	case f.Format == dynamic.Binary && f.IsText(): // most text reads as a few fields, and then a cut one
	case rec == nil || f.HoldsOne() || f.Format != dynamic.Binary:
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
	case e.Record > 1 || f.HoldsOne() && f.Format == dynamic.Binary && e.Offset > 0:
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
	rec := it.Record
	if f.Type == nil && f.reader.checkAgainst(it.Message.Type(), f.prepare) != nil {
		return fmt.Errorf("%w\n  This is in %v, which has the type %v of schema %s.", err, rec, it.Message.Type(), rec.SchemaName()) //nolint:staticcheck,revive // advice is a sentence
	}
	inner, ok := err.(*dynamic.Error) //nolint:errorlint // a wrapped one has been explained already
	if !ok {
		return err
	}
	if _, ofData := errors.AsType[*errs.Error](err); !ofData {
		return inner.Err // the output has failed
	}
	return rec.Fail(err)
}
