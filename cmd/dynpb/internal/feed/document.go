package feed

import (
	"errors"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
)

// This file decodes JSON and text, and warns of what that passes over.

// decodeItem gives an item its message.
func (p *pass) decodeItem(typ *dynamic.Type, it *Item) (err error) {
	if p.Format == dynamic.JSON {
		ids, _ := p.reader.hexIDs(typ) // it cannot fail
		if err := ids.Check(it.Record); err != nil {
			return err
		}
	}
	if p.KeepLayout {
		err = p.decodeNoting(typ, it, p.keeping)
		it.KeepsLayout = err == nil
		// What cannot be kept can still be discarded, if no comment goes with the layout.
		if err == nil || !p.reader.DiscardUnknown || it.FirstComment() > 0 {
			return err
		}
	}
	return p.decodeNoting(typ, it, p.options)
}

// decodeNoting decodes, and notes in the item what is passed over without an error.
func (p *pass) decodeNoting(typ *dynamic.Type, it *Item, options []dynamic.Option) (err error) {
	// To look for typos takes a second reading, so the first records stand for the rest.
	discards := p.reader.DiscardUnknown && !p.KeepLayout && p.Format != dynamic.Binary && it.Number <= sampled
	if p.Format == dynamic.Text || p.KeepLayout || discards {
		noting := options
		if discards {
			noting = p.reader.decodeOptions(false)
		}
		it.Message, it.unread = typ.Decode(p.Format, it.Data, append(noting, dynamic.AllErrors())...)
		if it.unread == nil {
			return nil
		}
	}
	it.Message, err = typ.Decode(p.Format, it.Data, options...)
	if err != nil {
		return it.Fail(err)
	}
	return nil
}

// warnUnread warns of a reserved name that is dropped. Of what is kept unread it warns
// only where that may surprise: a likely typo, and an enum's value, whose field reads as
// unset. A newer writer's fields are no news, as in binary.
func (p *pass) warnUnread(it Item, sink *Sink) {
	const maxCauses = 10 // each of which gets one warning
	rec := it.Record
	all, ok := it.unread.(interface{ Unwrap() []error })
	if !ok {
		return
	}
	for _, err := range all.Unwrap() {
		text := err.Error()
		format := "%v\n  It is left out."
		switch {
		case !it.KeepsLayout && !p.reader.DiscardUnknown:
		case !strings.Contains(text, "Did you mean") && !strings.Contains(text, " has no value "):
			continue
		case p.reader.DiscardUnknown && (it.Selected || !it.KeepsLayout):
			format = "%v\n  It is discarded."
		default:
			format = "%v\n  It is kept as it stands, unread."
		}
		sink.InOrder(func() {
			if cause := errors.Unwrap(err).Error(); len(p.warned) < maxCauses && !slices.Contains(p.warned, cause) {
				p.warned = append(p.warned, cause)
				p.reader.Console.Warnf(format, rec.Fail(err))
			}
		})
	}
}

// faults returns all that is wrong with a record, of which decoding has found at most
// the first. Only JSON and text can have more, and text even if it has decoded: a
// reserved name is passed over. first may be nil, and rec if first is not.
func (f *Feed) faults(rec *input.Record, first *input.Error) (faults []*input.Error) {
	if rec != nil && (f.Format == dynamic.Text || f.Format == dynamic.JSON && first != nil) {
		_, err := f.Type.Decode(f.Format, rec.Data, append(f.options, dynamic.AllErrors())...)
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			for _, err := range joined.Unwrap() {
				faults = append(faults, rec.Fail(err))
			}
		}
	}
	if first == nil {
		return faults
	}
	// The first has advice that the others lack, and may come from outside the decoder.
	if i := slices.IndexFunc(faults, func(e *input.Error) bool { return e.Position == first.Position }); i >= 0 {
		faults[i] = first
		return faults
	}
	return []*input.Error{first}
}
