package feed

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/inspect/guess"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// sampled is how many of a stream's records speak for it.
const sampled = 64

func (f *Feed) sample() (messages [][]byte) {
	for _, rec := range f.Peek(sampled) {
		messages = append(messages, rec.Data)
	}
	return messages
}

// Rank returns the schema's types that fit the first records, best first. If
// not even one record can be read, it fails for that reason.
func (f *Feed) Rank() ([]guess.Fit, error) {
	schema, messages := bridge.Schema(f.schema.Resolver), f.sample()
	if len(messages) == 0 {
		if rec, err := f.Next(); err != nil && err != io.EOF { //nolint:errorlint // io.EOF is never wrapped
			// Only guess can spare the record, and do with a part of it.
			if err = f.advise(rec, nil, err); !f.reader.Untyped || !f.reader.Salvage || rec == nil || len(rec.Data) == 0 {
				return nil, err
			}
			messages, f.reader.damage = [][]byte{rec.Data}, append(f.reader.damage, err)
		}
	}
	if f.Format == dynamic.Binary {
		return guess.NewSample(messages...).Rank(schema), nil
	}
	return f.rankDocuments(schema)
}

// rankDocuments is rank for JSON and text. If every type fails on them, the
// likely cause is a slip, so it gives the error of the type that gets furthest.
func (f *Feed) rankDocuments(schema *wire.Schema) ([]guess.Fit, error) {
	var (
		records  = f.Peek(sampled)
		furthest *input.Error
		closest  *dynamic.Type
		failed   *input.Record
	)
	fits := guess.RankDocuments(schema, f.sample(), func(t *wire.Table, i int) ([]byte, bool) {
		m, err := bridge.Type(t).Decode(f.Format, records[i].Data, f.options...)
		if err == nil {
			return bridge.Tree(m).Bytes(), true
		}
		if e := records[i].Fail(err); furthest == nil || cmp.Or(e.Line-furthest.Line, e.Column-furthest.Column) > 0 {
			furthest, closest, failed = e, bridge.Type(t), records[i]
		}
		return nil, false
	})
	if len(fits) > 0 || furthest == nil {
		return fits, nil
	}
	return nil, fmt.Errorf("%w\n  No type fits, and none gets further than %v.", f.advise(failed, closest, furthest), closest) //nolint:staticcheck,revive // advice is a sentence
}

// typeByGuess uses the best type if it clearly wins, and says so.
func (f *Feed) typeByGuess() error {
	r := f.reader
	if r.GuessOnce && r.guessed != nil && r.guessed.Resolver() == f.schema.Resolver {
		f.Type = r.guessed
		f.checkFit()
		return nil
	}
	fits, err := f.Rank()
	if err != nil {
		return err
	}
	if best := guess.Winner(fits); best != nil {
		// A run of files of one type gives one note.
		if f.Type = bridge.Type(best.Table); f.Type != r.guessed {
			r.Console.Notef("%s: reading it as %v, which fits best", f.Name, best.Name())
		}
		r.guessed = f.Type
		return nil
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s", f.Name, guess.Verdict(fits))
	if other := f.OtherReading(fits); other != "" {
		text.WriteString(other)
	} else if len(fits) > 0 {
		text.WriteString(". Name one with -t:\n")
		guess.Print(&text, fits, len(guess.Leading(fits, 6)), "  ", false)
		if fits[0].Fits() && fits[0].Fields > 0 {
			fmt.Fprintf(&text, "  To take the first, run the command again with: -t %s", fits[0].Table.Name())
		}
	} else {
		text.WriteString("\n  `dynpb describe` lists the types, and `dynpb show` without -p shows binary data by field number.")
	}
	return errors.New(strings.TrimSuffix(text.String(), "\n"))
}

// OtherReading returns a line that says what else the input seems to be, if no
// type fits it without fault.
func (f *Feed) OtherReading(fits []guess.Fit) string {
	if len(fits) > 0 && fits[0].Fits() && fits[0].Objection == "" {
		return ""
	}
	var first *input.Record
	if records := f.Peek(1); len(records) > 0 {
		first = records[0]
	}
	if advice := f.Diagnose(first, nil); advice != "" {
		return "\n  " + advice
	}
	return ""
}

// checkFit warns if binary data seems to have another type than f.Type. Names
// in JSON and text speak for themselves.
func (f *Feed) checkFit() {
	if f.Format != dynamic.Binary {
		return
	}
	sample := guess.NewSample(f.sample()...)
	fit := sample.Judge(bridge.Table(f.Type))
	if fit.Share >= 0.5 && !fit.Clashes || !sample.IsProtobuf() {
		return
	}
	// A file that is newer than its schema fits badly too, but no other type
	// fits it better. Damage is left to the decoder, which knows its place.
	fits := sample.Rank(bridge.Schema(f.schema.Resolver))
	var better []string
	for _, other := range fits {
		if other.Rank == 1 && other.Fits() && !other.Clashes && other.Share >= fit.Share && other.Table != fit.Table {
			better = append(better, other.Table.Name())
		}
	}
	text := "no field matched " + f.Type.String()
	if fit.Share >= 0.5 || fit.Invalid {
		text = fmt.Sprintf("the data does not look like %v: %s", f.Type, fit.Objection)
	} else if fit.Known > 0 {
		text = fmt.Sprintf("most of the data does not fit %v, which explains %s of it", f.Type, strs.Percent(fit.Share))
	}
	const few = 3
	switch {
	case len(better) > few:
		text += fmt.Sprintf(". `dynpb guess` lists %d types that fit better", len(better))
	case len(better) > 0:
		text += ". Did you mean -t " + strings.Join(better, " or -t ") + "?"
	case fit.Known > 0 || fit.Invalid || !f.decodesFirst() || f.Type.String() == schemaless.TypeName:
		return
	default:
		text += f.OtherReading(nil)
	}
	f.misfit = true
	f.reader.Console.Warnf("%s: %s", f.Name, text)
}

func (f *Feed) decodesFirst() bool {
	first := f.Peek(1)
	return len(first) > 0 && wire.IsMessage(first[0].Data, wire.Top)
}
