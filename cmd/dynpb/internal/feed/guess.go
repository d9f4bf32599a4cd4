package feed

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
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
func (f *Feed) Rank() (Ranking, error) {
	messages := f.sample()
	if len(messages) == 0 {
		if rec, err := f.Next(); err != nil && err != io.EOF { //nolint:errorlint // io.EOF is never wrapped
			// Only guess can spare the record, and do with a part of it.
			err = f.advise(rec, nil, err)
			if !f.reader.RanksTypes || rec == nil || len(rec.Data) == 0 || !f.reader.salvages(err) {
				return nil, err
			}
			messages = [][]byte{rec.Data}
		}
	}
	if f.Format == dynamic.Binary {
		return inspect.Guess(f.schema.Resolver, messages...), nil
	}
	fits, err := inspect.GuessDocuments(f.schema.Resolver, f.Format, f.sample(), f.options...)
	if err == nil {
		return fits, nil
	}
	closest := fits[0].Type
	for _, rec := range f.Peek(sampled) {
		if _, err := closest.Decode(f.Format, rec.Data, f.options...); err != nil {
			return nil, fmt.Errorf("%w\n  No type fits, and none gets further than %v.", f.advise(rec, closest, rec.Fail(err)), closest) //nolint:staticcheck,revive // advice is a sentence
		}
	}
	return nil, err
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
	messages := f.sample()
	better, err := inspect.CheckType(f.Type, messages...)
	if advice := f.envelopeAdvice(); advice != "" && (err != nil || isKubernetesObject(f.Type)) {
		f.misfit = true
		f.reader.Console.Warnf("%s: Kubernetes' prefix is followed by an envelope, runtime.Unknown, and not by %v\n  %s", f.Name, f.Type, advice)
		return
	}
	if err != nil {
		// Text in an old character set is damage, and no sign of another type.
		for i, data := range messages {
			messages[i] = bytes.Clone(data)
			maskLegacyText(f.Type.Descriptor(), messages[i], DefaultDepth)
		}
		better, err = inspect.CheckType(f.Type, messages...)
	}
	e, misfits := errors.AsType[*dynamic.Error](err)
	if !misfits {
		return
	}
	_, why := console.Cause(e)
	var names []string
	for _, typ := range better {
		names = append(names, typ.String())
	}
	const few = 3
	var advice string
	switch first := f.Peek(1); {
	case len(first) > 0 && !input.IsMessage(first[0].Data) && f.Diagnose(first[0], f.Type) != "":
		// No type would mend it, and its error says what would.
	case len(better) > few:
		advice = fmt.Sprintf(". `dynpb guess` lists %d types that fit better", len(better))
	case len(better) > 0:
		advice = ". Did you mean -t " + strings.Join(names, " or -t ") + "?"
	default:
		advice = f.OtherReading(nil)
	}
	f.misfit = true
	f.reader.Console.Warnf("%s: %v%s", f.Name, why, advice)
}

// maskLegacyText overwrites what is not ASCII in the strings of a message that are text, but not UTF-8.
func maskLegacyText(desc protoreflect.MessageDescriptor, fields []byte, depth int) {
	for len(fields) > 0 && depth > 0 {
		number, wireType, size := protowire.ConsumeField(fields)
		if size < 0 {
			return
		}
		_, _, tagSize := protowire.ConsumeTag(fields)
		value, _ := protowire.ConsumeBytes(fields[tagSize:size])
		fields = fields[size:]
		switch field := desc.Fields().ByNumber(number); {
		case field == nil || wireType != protowire.BytesType:
		case field.Kind() == protoreflect.MessageKind:
			maskLegacyText(field.Message(), value, depth-1)
		case field.Kind() == protoreflect.StringKind && isLegacyText(value):
			for i, b := range value {
				if b >= utf8.RuneSelf {
					value[i] = 'x'
				}
			}
		}
	}
}

// isLegacyText reports whether b is not UTF-8, but mostly ASCII and free of control characters.
func isLegacyText(b []byte) bool {
	ascii := 0
	for _, c := range b {
		if c < ' ' && c != '\t' && c != '\n' && c != '\r' {
			return false
		}
		if c < utf8.RuneSelf {
			ascii++
		}
	}
	return 2*ascii >= len(b) && !utf8.Valid(b)
}
