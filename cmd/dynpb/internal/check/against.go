package check

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/errs"
)

// against returns what reading a record as the type next would do to its values.
func against(r *feed.Reader, it feed.Item, next *dynamic.Type) (report Report) {
	add := func(e inspect.Effect) {
		if e.Fate == inspect.Renamed && e.Example != "" {
			e.Cause, e.Example = e.Example, "" // each value of an enum has a rename of its own
		}
		if e.Field == e.Path {
			e.Path = "" // the text has it
		}
		report.add(Problem{
			Text: fmt.Sprintf("%v %s: %s", e.Fate, e.Field, e.Cause), Advice: e.Example, First: it.Position(e.Path), Count: e.Count,
			Harmless: e.Fate == inspect.Renamed, kind: kind{format: e.Fate.String(), subject: e.Cause, field: e.Field},
		})
	}
	if it.Source.Format != form.Binary {
		byName(r, it, next, add)
		return report
	}
	for e := range inspect.Against(it.Message, next) { // it fails only on nil
		add(e)
	}
	return report
}

// byName is inspect.Against for a document. That goes by names, so new numbers do no harm, and new names do.
func byName(r *feed.Reader, it feed.Item, next *dynamic.Type, add func(inspect.Effect)) {
	fault := func(effect inspect.Effect, isOfName bool) {
		// The new schema hides only the secrets that it knows of, so the old one is asked for the same names.
		if !feed.IsPublicIn(it.Message, effect.Path) {
			effect.Path, effect.Example = effect.Field, ""
		} else if isOfName {
			effect.Cause, effect.Example = effect.Example, "" // each name is a problem of its own
		}
		add(effect)
	}
	refusal := func(fate inspect.Fate, cause string, err error) {
		_, why := console.Cause(&dynamic.Error{Err: err})
		fault(effectAt(err, fate, cause, why.Error()), errors.Is(err, dynamic.ErrUnknownField) || errors.Is(err, dynamic.ErrName))
	}
	read, err := it.Decode(next, r.DecodeOptions(dynamic.AllErrors())...)
	if err != nil {
		for _, err := range errs.Split(err) {
			refusal(inspect.Unreadable, "the new schema refuses it", err)
		}
		return
	}
	for _, gap := range feed.NewGaps(it.Message, read) {
		effect := effectAt(gap, inspect.Unreadable, "it is required, and not set", "")
		if it.Message.Type().CanHoldSecret() { // the new schema may not know which keys are secret
			effect.Path = errs.PlaceOf(gap).MaskedFrom(0).String()
		}
		add(effect)
	}
	const altered = "it is read as another value"
	meant, err := next.Convert(it.Message, dynamic.AllowPartial())
	if err != nil {
		refusal(inspect.Altered, altered, err)
		return
	}
	for change := range feed.Changes(meant, read) { // the two have one type
		path := cmp.Or(change.OldPath, change.NewPath)
		fault(inspect.Effect{Fate: inspect.Altered, Path: path, Field: change.Field(), Cause: altered, Example: change.String(), Count: 1}, false)
	}
}

// effectAt returns an effect on the one value that an error is about.
func effectAt(err error, fate inspect.Fate, cause, example string) inspect.Effect {
	place := errs.PlaceOf(err)
	return inspect.Effect{Fate: fate, Path: place.String(), Field: place.Starred().String(), Cause: cause, Example: example, Count: 1}
}
