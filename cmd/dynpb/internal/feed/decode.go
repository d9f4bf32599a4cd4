package feed

import (
	"errors"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
)

// decode takes a result of Source.Next. Only under --salvage does an error come with an item.
func (p *pass) decode(rec *input.Record, err error) (Item, error) {
	if rec == nil || rec.Data == nil && err != nil {
		return Item{}, p.explain(rec, p.Type, err)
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
	if err == nil && p.reader.hasVersions() {
		if err := p.checkVersion(it); err != nil {
			return Item{}, err
		}
	}
	if err == nil {
		return it, nil
	}
	err = p.explain(rec, typ, err)
	if !p.reader.Salvage || !isDamage(err) || p.Format != form.Binary {
		return Item{}, err
	}
	// A part of a record would pass for a whole one among the others.
	if !p.HoldsOne() && !p.isSoundButForUTF8(rec, typ) {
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
	if rec == nil || typ == nil || f.Format != form.Binary {
		return false
	}
	message, err := typ.Decode(dynamic.Binary, rec.Data, f.reader.recordOptions(dynamic.Salvage())...)
	return errors.Is(err, dynamic.ErrMalformed) && message.Size() == len(rec.Data)
}

// decodeItem gives an item its message.
func (p *pass) decodeItem(typ *dynamic.Type, it *Item) (err error) {
	if p.KeepLayout {
		it.Message, err = p.decodeRecord(it.Record, typ, p.keeping)
		if it.KeepsLayout = err == nil; it.KeepsLayout {
			return nil
		}
		// What cannot be kept can still be discarded, if no comment goes with the layout.
		if !p.reader.DiscardUnknown || it.Source.Format == form.Text && it.HasComments() {
			return err
		}
	}
	it.Message, err = p.decodeRecord(it.Record, typ, p.options)
	return err
}

// decodeRecord is Record.Decode with the check for ids in hex, and with the place on its error.
func (f *Feed) decodeRecord(rec *input.Record, typ *dynamic.Type, options []dynamic.Option) (*dynamic.Message, error) {
	if f.Format.FollowsJSON() {
		ids, _ := f.reader.hexIDs(typ) // it cannot fail
		if err := ids.Check(rec, typ); err != nil {
			return nil, err
		}
	}
	message, err := rec.Decode(typ, options...)
	if err != nil {
		return nil, rec.Fail(err)
	}
	return message, nil
}

// faults returns all that is wrong with a record, of which decoding has found the first.
// Only a document can have more. rec may be nil.
func (f *Feed) faults(rec *input.Record, first *input.Error) (faults []*input.Error) {
	if rec != nil && f.Format != form.Binary {
		_, err := rec.Decode(f.Type, append(f.options, dynamic.AllErrors())...)
		for _, err := range errs.Split(err) {
			faults = append(faults, rec.Fail(err))
		}
	}
	// The first has advice that the others lack, and may come from outside the decoder.
	if i := slices.IndexFunc(faults, func(e *input.Error) bool { return e.Position == first.Position }); i >= 0 {
		faults[i] = first
		return faults
	}
	return []*input.Error{first}
}
