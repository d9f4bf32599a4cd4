package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// against returns what reading a record as the type next would do to its values.
func against(r *feed.Reader, it feed.Item, next *dynamic.Type) (report Report) {
	add := func(e inspect.Effect) {
		if e.Fate == inspect.Renamed && e.Example != "" {
			e.Cause, e.Example = e.Example, "" // each value of an enum has a rename of its own
		}
		field := strs.ReplaceSubscripts(e.Path, "[*]")
		if field == e.Path {
			e.Path = "" // the text has it
		}
		report.add(Problem{
			Text: fmt.Sprintf("%v %s: %s", e.Fate, field, e.Cause), Advice: e.Example, First: it.Position(e.Path), Count: e.Count,
			Harmless: e.Fate == inspect.Renamed, kind: kind{format: e.Fate.String(), subject: e.Cause, field: field},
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
	fault := func(fate inspect.Fate, e *dynamic.Error) {
		_, why := console.Cause(e)
		effect := inspect.Effect{Fate: fate, Path: cmp.Or(e.Path, "."), Cause: "the new schema refuses it", Example: why.Error(), Count: 1}
		if fate == inspect.Altered {
			effect.Cause = "it is read as another value"
		}
		// The new schema's error hides only the secrets that the new schema knows of.
		if old, err := it.Message.GetField(effect.Path); err != nil || old.IsSecret() {
			effect.Path, effect.Example = strs.ReplaceSubscripts(effect.Path, "[*]"), ""
		} else if errors.Is(e, dynamic.ErrUnknownField) || errors.Is(e, dynamic.ErrName) {
			effect.Cause, effect.Example = effect.Example, "" // each name is a problem of its own
		}
		add(effect)
	}
	read, err := it.Decode(next, r.DecodeOptions(dynamic.AllErrors())...)
	if err != nil {
		for _, err := range errs.Split(err) {
			e, ok := errors.AsType[*dynamic.Error](err)
			if !ok {
				e = &dynamic.Error{Err: err}
			}
			fault(inspect.Unreadable, e)
		}
		return
	}
	missing := it.Message.MissingRequired()
	for _, path := range read.MissingRequired() {
		if !slices.Contains(missing, path) {
			add(inspect.Effect{Fate: inspect.Unreadable, Path: path, Cause: "it is required, and not set", Count: 1})
		}
	}
	meant, err := next.Convert(it.Message, dynamic.AllowPartial())
	if e, ok := errors.AsType[*dynamic.Error](err); ok {
		fault(inspect.Altered, e)
		return
	}
	for change := range feed.Changes(meant, read) { // the two have one type
		fault(inspect.Altered, &dynamic.Error{Path: cmp.Or(change.OldPath, change.NewPath), Err: errors.New(change.String())})
	}
}
