package feed

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/advise"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/schema"
)

// sampled is how many of a stream's records speak for it.
const sampled = 64

// sample returns the first records as the library reads them. typ may be nil.
func (f *Feed) sample(typ *dynamic.Type) (messages [][]byte) {
	for _, rec := range f.Peek(sampled) {
		data, _ := rec.InLibraryFormat(typ) // no type then fits, and Rank says why
		messages = append(messages, data)
	}
	return messages
}

// Rank returns the schema's types that fit the first records, best first. If
// not even one record can be read, it fails for that reason.
func (f *Feed) Rank() (Ranking, error) {
	messages := f.sample(nil)
	if len(messages) == 0 {
		if rec, err := f.Next(); err != nil && err != io.EOF { //nolint:errorlint // io.EOF is never wrapped
			// Only guess can spare the record, and do with a part of it.
			err = f.explain(rec, nil, err)
			if !f.reader.RanksTypes || rec == nil || len(rec.Data) == 0 || !f.reader.salvages(err) {
				return nil, err
			}
			messages = [][]byte{rec.Data}
		}
	}
	if f.Format == form.Binary {
		return inspect.Guess(f.schema.Resolver, messages...), nil
	}
	fits, err := inspect.GuessDocuments(f.schema.Resolver, f.Format.Library(), f.sample(nil), f.options...)
	if err != nil && f.Format == form.YAML { // only a type can say that 007 is text
		fits, err = inspect.GuessDocuments(f.schema.Resolver, dynamic.JSON, f.sample(fits[0].Type), f.options...)
	}
	if err == nil {
		return fits, nil
	}
	closest := fits[0].Type
	for _, rec := range f.Peek(sampled) {
		if _, err := rec.Decode(closest, f.options...); err != nil {
			return nil, fmt.Errorf("%w\n  No type fits, and none gets further than %v.", f.explain(rec, closest, rec.Fail(err)), closest) //nolint:staticcheck,revive // advice is a sentence
		}
	}
	return nil, err
}

// typeByGuess uses the best type if it clearly wins, and says so.
func (f *Feed) typeByGuess() error {
	r := f.reader
	if r.GuessOnce && r.guessed != nil && r.guessed.Resolver() == f.schema.Resolver {
		f.Type = r.guessed
		return f.checkFit()
	}
	fits, err := f.Rank()
	if err != nil {
		return err
	}
	if fits.HasWinner() && r.NeedsType && f.hasSeveralTypes() {
		return fmt.Errorf("%s: an edit does not guess among the types of a schema\n  Give the type with -t. The best fit is: -t %v", f.Name, fits[0].Type)
	}
	if fits.HasWinner() {
		// A run of files of one type gives one note.
		f.Type = fits[0].Type
		if f.Type != r.guessed {
			r.Console.Notef("%s: reading it as %v, which fits best", f.Name, nameOf(f.Type))
		}
		r.guessed = f.Type
		return nil
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s", f.Name, fits.Verdict())
	if other := f.OtherReading(fits); other != "" {
		text.WriteString(other)
	} else if len(fits) > 0 {
		text.WriteString(". Name one with -t:\n")
		fits.Print(&text, fits.Leading(6), "  ", false)
		if fits[0].Likely && fits[0].Fields > 0 {
			fmt.Fprintf(&text, "  To take the first, run the command again with: -t %s", fits[0].Type)
		}
	} else {
		text.WriteString("\n  `dynpb describe` lists the types, and `dynpb show` without -p shows binary data by field number.")
	}
	return errors.New(strings.TrimSuffix(text.String(), "\n"))
}

// OtherReading returns a line that says what else the input seems to be, if no
// type fits it without fault.
func (f *Feed) OtherReading(fits Ranking) string {
	if len(fits) > 0 && fits[0].Likely && fits[0].Objection == "" {
		return ""
	}
	if advice := advise.Diagnose(f.Source, nil); advice != "" {
		return "\n  " + advice
	}
	return ""
}

func (f *Feed) hasSeveralTypes() bool {
	messages := 0
	for _, symbol := range f.schema.Symbols() {
		if symbol.Kind == schema.MessageSymbol {
			messages++
		}
	}
	return messages > 1
}

// checkFit refuses binary data that decodes, but seems to have another type than f.Type.
// Names in JSON and text speak for themselves, and so does an error in decoding.
func (f *Feed) checkFit() error {
	if f.Format != form.Binary || f.reader.Input.Force {
		return nil
	}
	var messages [][]byte
	for _, rec := range f.Peek(sampled) {
		if rec.Envelope != nil && rec.Envelope.Kind != "" {
			return f.checkKind(rec, f.Type)
		}
		if f.otherType == nil || f.otherType(rec) == "" {
			messages = append(messages, rec.Data)
		}
	}
	advice, why := misfit(f.Type, messages...)
	if why == nil || slices.ContainsFunc(messages, f.failsToDecode) {
		return nil
	}
	advice = cmp.Or(advice, advise.Diagnose(f.Source, f.Type), "Check -t.")
	if f.reader.ShowsMisfit {
		f.reader.Console.Warnf("%s: %v\n  %s", f.Name, why, advice)
		return nil
	}
	return fmt.Errorf("%s: %w\n  %s If the schema is only older than the data, give --force.", f.Name, why, advice) //nolint:staticcheck,revive // advice is a sentence
}

func (f *Feed) failsToDecode(data []byte) bool {
	_, err := f.Type.Decode(dynamic.Binary, data, f.options...)
	return err != nil
}

// misfit says why binary messages seem to have another type than typ, and which fit better. why is nil if they do not.
func misfit(typ *dynamic.Type, messages ...[]byte) (advice string, why error) {
	better, err := inspect.CheckType(typ, messages...)
	e, misfits := errors.AsType[*dynamic.Error](err)
	if !misfits {
		return "", nil
	}
	_, why = console.Cause(e)
	var names []string
	for _, typ := range better {
		names = append(names, typ.String())
	}
	const few = 3
	switch {
	case len(better) > few:
		advice = fmt.Sprintf("`dynpb guess` lists %d types that fit better.", len(better))
	case len(better) > 0:
		advice = "Did you mean -t " + strings.Join(names, " or -t ") + "?"
	}
	return advice, why
}
