package feed

import (
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
)

// This file decodes JSON and text.

// decodeItem gives an item its message.
func (p *pass) decodeItem(typ *dynamic.Type, it *Item) (err error) {
	if p.Format == dynamic.JSON {
		ids, _ := p.reader.hexIDs(typ) // it cannot fail
		if err := ids.Check(it.Record); err != nil {
			return err
		}
	}
	if p.KeepLayout {
		it.Message, err = typ.Decode(p.Format, it.Data, p.keeping...)
		it.KeepsLayout = err == nil
		if err == nil {
			return nil
		}
		// What cannot be kept can still be discarded, if no comment goes with the layout.
		if !p.reader.DiscardUnknown || it.FirstComment() > 0 {
			return it.Fail(err)
		}
	}
	it.Message, err = typ.Decode(p.Format, it.Data, p.options...)
	if err != nil {
		return it.Fail(err)
	}
	return nil
}

// faults returns all that is wrong with a record, of which decoding has found the first.
// Only JSON and text can have more. rec may be nil.
func (f *Feed) faults(rec *input.Record, first *input.Error) (faults []*input.Error) {
	if rec != nil && f.Format != dynamic.Binary {
		_, err := f.Type.Decode(f.Format, rec.Data, append(f.options, dynamic.AllErrors())...)
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			for _, err := range joined.Unwrap() {
				faults = append(faults, rec.Fail(err))
			}
		}
	}
	// The first has advice that the others lack, and may come from outside the decoder.
	if i := slices.IndexFunc(faults, func(e *input.Error) bool { return e.Position == first.Position }); i >= 0 {
		faults[i] = first
		return faults
	}
	return []*input.Error{first}
}
