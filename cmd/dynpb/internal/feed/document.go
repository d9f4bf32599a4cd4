package feed

import (
	"errors"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
)

// This file decodes JSON and text, and warns of what that passes over.

// expect tells the source, before it is read, of a type whose own JSON may be an array.
func (f *Feed) expect(typ *dynamic.Type) {
	f.ArrayIsMessage = typ.String() == "google.protobuf.ListValue" || typ.String() == "google.protobuf.Value"
}

// expectNamed is expect for the type that -t names, if there is one.
func (f *Feed) expectNamed() {
	switch r := f.reader; {
	case f.Format != dynamic.JSON || r.Schema.Type == "":
	case r.Schema.Given():
		typ, _ := r.NamedType() // Open has reported any error
		f.expect(typ)
	default:
		f.expect(r.builtIn(r.Schema.Type))
	}
}

// KeepLayout has the messages from now on keep their documents, and with them all
// that the schema does not know.
func (f *Feed) KeepLayout() {
	f.keeping = append(f.reader.FormatOptions(false), dynamic.Lend(), dynamic.KeepLayout())
	if size := f.reader.Input.MaxSize; size > 0 {
		f.keeping = append(f.keeping, dynamic.MaxSize(int(size)))
	}
}

// decodeItem gives an item its message.
func (f *Feed) decodeItem(typ *dynamic.Type, it *Item) (err error) {
	if f.Format == dynamic.JSON {
		ids, _ := f.hexIDs.Get(typ) // it cannot fail
		if err := ids.Check(it.Record); err != nil {
			return err
		}
	}
	if f.keeping != nil {
		err = f.decodeNoting(typ, it, f.keeping)
		it.KeepsLayout = err == nil
		// What cannot be kept can still be discarded, if no comment goes with the layout.
		if err == nil || !f.reader.DiscardUnknown || it.FirstComment() > 0 {
			return err
		}
	}
	return f.decodeNoting(typ, it, f.options)
}

// decodeNoting decodes, and notes in the item what is passed over without an error.
func (f *Feed) decodeNoting(typ *dynamic.Type, it *Item, options []dynamic.Option) (err error) {
	if f.Format == dynamic.Text || f.keeping != nil {
		it.Message, it.unread = typ.Decode(f.Format, it.Data, append(slices.Clip(options), dynamic.AllErrors())...)
		if it.unread == nil {
			return nil
		}
	}
	it.Message, err = typ.Decode(f.Format, it.Data, options...)
	if err != nil {
		return it.Fail(err)
	}
	return nil
}

// warnUnread warns of a reserved name that is dropped. Of what is kept unread it warns
// only where that may surprise: a likely typo, and an enum's value, whose field reads as
// unset. A newer writer's fields are no news, as in binary.
func (f *Feed) warnUnread(it Item, sink *Sink) {
	all, ok := it.unread.(interface{ Unwrap() []error })
	if !ok || f.reader.DiscardUnknown && !it.KeepsLayout {
		return
	}
	for _, err := range all.Unwrap() {
		text := err.Error()
		format := "%v\n  It is left out."
		switch {
		case !it.KeepsLayout:
		case !strings.Contains(text, "Did you mean") && !strings.Contains(text, " has no value "):
			continue
		case f.reader.DiscardUnknown && it.Selected:
			format = "%v\n  It is discarded."
		default:
			format = "%v\n  It is kept as it stands, unread."
		}
		f.warnOf(it.Record, err, format, sink)
	}
}

// warnOf gives each of the first few different causes one warning.
func (f *Feed) warnOf(rec *input.Record, err error, format string, sink *Sink) {
	const few = 10
	sink.InOrder(func() {
		cause := errors.Unwrap(err).Error()
		if len(f.warned) < few && !slices.Contains(f.warned, cause) {
			f.warned = append(f.warned, cause)
			f.reader.Console.Warnf(format, rec.Fail(err))
		}
	})
}
