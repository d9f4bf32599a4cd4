package feed

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
)

// decode takes a result of Source.Next. Only under --salvage does an error come
// with an item, which is the sound start of a message that is alone in its file.
func (f *Feed) decode(rec *input.Record, err error) (Item, error) {
	if rec == nil || rec.Data == nil && err != nil {
		return Item{}, f.advise(rec, f.Type, err)
	}
	typ, typeErr := f.typeOf(rec)
	if typeErr != nil {
		return Item{}, typeErr
	}
	it := Item{Record: rec}
	if err == nil && typ != nil {
		err = f.decodeItem(typ, &it)
	}
	if err == nil {
		return it, nil
	}
	err = f.advise(rec, typ, err)
	if damage, ok := errors.AsType[*input.Error](err); !ok || !damage.Damage || !f.reader.Salvage || !f.HoldsOne() || f.Format != dynamic.Binary {
		return Item{}, err
	}
	it.Salvaged = true
	if typ != nil {
		it.Message, _ = typ.Decode(dynamic.Binary, rec.Data, append(slices.Clip(f.options), dynamic.Salvage())...) // err has the damage
		if it.Message.Size() == 0 {
			return Item{}, err
		}
	}
	return it, err
}

// advise adds the likely cause to an error in reading rec, which may be nil.
func (f *Feed) advise(rec *input.Record, typ *dynamic.Type, err error) error {
	e, ok := errors.AsType[*input.Error](err)
	if !ok {
		return err
	}
	// What follows a few good records is damaged, and not of another kind.
	const few = 3
	if e.Record <= few {
		if advice := f.Diagnose(rec, typ); advice != "" {
			e.Advice = advice
			return err
		}
	}
	var advice []string
	switch cut := errors.Is(err, io.ErrUnexpectedEOF); {
	case e.Advice != "":
	case cut && rec == nil && f.IsNewlineAt(e.Offset):
		advice = append(advice, "These are whole records with a newline after them, as echo or an editor adds.")
	case cut && f.ValuePerLine() && rec != nil:
		advice = append(advice, "The line looks cut short.")
	case cut && (rec == nil || f.HoldsOne() || f.Format != dynamic.Binary):
		advice = append(advice, "The file looks cut short.")
	}
	if e.Advice != "" {
		return err
	}
	r := f.reader
	before := e.Record > 1 || f.HoldsOne() && f.Format == dynamic.Binary && e.Offset > 0
	switch {
	case !e.Damage || r.Salvage || r.SkipDamaged:
	case f.HoldsOne() && f.Format == dynamic.Binary && strings.Contains(e.Err.Error(), "not valid UTF-8"):
		advice = append(advice, "--salvage reads past it, so that show marks the string and edit can set or clear it.")
	case before:
		advice = append(advice, "--salvage gives what comes before.")
	}
	goesOn := rec != nil && !f.Single || f.Framing == record.TFRecord && !errors.Is(err, io.ErrUnexpectedEOF) && errors.Is(err, record.ErrMalformed)
	if e.Damage && goesOn && !r.Salvage && !r.SkipDamaged {
		advice = append(advice, "--skip-damaged goes on past it.")
	}
	e.Advice = strings.Join(advice, " ")
	return err
}

// placed gives an error from package dynamic its place in the input.
func placed(rec *input.Record, err error) error {
	inner, ok := err.(*dynamic.Error) //nolint:errorlint // a wrapped one has been explained already
	if !ok {
		return err
	}
	if _, ofData := errors.AsType[*errs.Error](err); !ofData {
		return inner.Err // the output has failed
	}
	return rec.Fail(err)
}
