package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/guess"
	"github.com/dynpb/dynpb/internal/human"
	"github.com/dynpb/dynpb/internal/raw"
	"github.com/dynpb/dynpb/internal/wire"
)

// sampled is how many of a stream's records speak for it.
const sampled = 64

func (f *feed) sample() (messages [][]byte) {
	for _, rec := range f.Peek(sampled) {
		messages = append(messages, rec.Data)
	}
	return messages
}

// rank returns the schema's types that fit the first records, best first. If
// not even one record can be read, it fails for that reason.
func (f *feed) rank() ([]guess.Fit, error) {
	schema, messages := bridge.Schema(f.schema.Resolver), f.sample()
	if len(messages) == 0 {
		if rec, err := f.Next(); err != nil && err != io.EOF { //nolint:errorlint // io.EOF is never wrapped
			// Only guess can spare the record, and do with a part of it.
			if err = f.advise(rec, nil, err); !f.reading.untyped || !f.reading.salvage || rec == nil || len(rec.Data) == 0 {
				return nil, err
			}
			messages, f.reading.damage = [][]byte{rec.Data}, append(f.reading.damage, err)
		}
	}
	if f.Format == dynamic.Binary {
		return guess.NewSample(messages...).Rank(schema), nil
	}
	return f.rankDocuments(schema)
}

// rankDocuments is rank for JSON and text. If every type fails on them, the
// likely cause is a slip, so it gives the error of the type that gets furthest.
func (f *feed) rankDocuments(schema *wire.Schema) ([]guess.Fit, error) {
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
func (f *feed) typeByGuess() error {
	r := f.reading
	if r.guessOnce && r.guessed != nil && r.guessed.Resolver() == f.schema.Resolver {
		f.typ = r.guessed
		f.checkFit()
		return nil
	}
	fits, err := f.rank()
	if err != nil {
		return err
	}
	if best := guess.Winner(fits); best != nil {
		// A run of files of one type gives one note.
		if f.typ = bridge.Type(best.Table); f.typ != r.guessed {
			r.con.Notef("%s: reading it as %v, which fits best", f.Name, f.typ)
		}
		r.guessed = f.typ
		return nil
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s", f.Name, verdict(fits))
	if other := f.otherReading(fits); other != "" {
		text.WriteString(other)
	} else if len(fits) > 0 {
		text.WriteString(". Name one with -t:\n")
		printFits(&text, fits, len(leading(fits, 6)), "  ", false)
		if fits[0].Fits() && fits[0].Fields > 0 {
			fmt.Fprintf(&text, "  To take the first, run the command again with: -t %s", fits[0].Table.Name())
		}
	} else {
		text.WriteString("\n  `dynpb describe` lists the types, and `dynpb show` without -p shows binary data by field number.")
	}
	return errors.New(strings.TrimSuffix(text.String(), "\n"))
}

// otherReading returns a line that says what else the input seems to be, if no
// type fits it without fault.
func (f *feed) otherReading(fits []guess.Fit) string {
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

// checkFit warns if binary data seems to have another type than f.typ. Names
// in JSON and text speak for themselves.
func (f *feed) checkFit() {
	if f.Format != dynamic.Binary {
		return
	}
	sample := guess.NewSample(f.sample()...)
	fit := sample.Judge(bridge.Table(f.typ))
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
	text := "no field matched " + f.typ.String()
	if fit.Share >= 0.5 || fit.Invalid {
		text = fmt.Sprintf("the data does not look like %v: %s", f.typ, fit.Objection)
	} else if fit.Known > 0 {
		text = fmt.Sprintf("most of the data does not fit %v, which explains %s of it", f.typ, human.Percent(fit.Share))
	}
	const few = 3
	switch {
	case len(better) > few:
		text += fmt.Sprintf(". `dynpb guess` lists %d types that fit better", len(better))
	case len(better) > 0:
		text += ". Did you mean -t " + strings.Join(better, " or -t ") + "?"
	case fit.Known > 0 || fit.Invalid || !f.decodesFirst() || f.typ.String() == raw.TypeName:
		return
	default:
		text += f.otherReading(nil)
	}
	f.misfit = true
	f.reading.con.Warnf("%s: %s", f.Name, text)
}

func (f *feed) decodesFirst() bool {
	first := f.Peek(1)
	return len(first) > 0 && wire.IsMessage(first[0].Data, wire.Top)
}
