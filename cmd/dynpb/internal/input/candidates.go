package input

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"sync"
	"unicode"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// This file lists the flags that are worth a trial.

// framingsToTry has those first that leave less to chance.
var framingsToTry = []record.Framing{
	form.Unframed, record.GRPC, record.U64BE, record.U64LE, record.U32BE, record.U32LE, record.U16BE, record.U16LE, record.Delimited, record.Confluent,
}

// content is the start of what lies inside some encoding and compression.
type content struct {
	options Options
	head    []byte
	perLine bool // whether head is the payload of the first line
}

// contents takes off each encoding and compression that gives anything new.
func (a *advisor) contents() (all []content) {
	for _, encoding := range []form.Encoding{"", form.Hex, form.Decimal, form.Base64, form.Escaped} {
		if encoding != "" && !slices.ContainsFunc(all, func(c content) bool { return c.options.Encoding.Value == "" && maySpell(encoding, c.head) }) {
			continue
		}
		for _, compression := range []form.Choice[form.Compression]{{}, form.Given(form.Zlib), form.Given(form.Snappy), form.Given(form.Zstd), {Given: true}} {
			options := Options{Compression: compression, Encoding: form.Choice[form.Encoding]{Value: encoding, Given: encoding != ""}}
			for _, perLine := range []bool{false, true} {
				c := content{options: options, perLine: perLine}
				c.head = a.headOf(c)
				if len(c.head) > 0 && !slices.ContainsFunc(all, c.repeats) {
					all = append(all, c)
				}
			}
		}
	}
	return all
}

func (c content) repeats(other content) bool {
	return c.options.Encoding == other.options.Encoding && c.perLine == other.perLine && bytes.Equal(c.head, other.head)
}

func maySpell(encoding form.Encoding, head []byte) bool {
	text := headAsText(head)
	return isPrintable(text) && (encoding != form.Escaped || bytes.ContainsRune(text, '\\'))
}

func isPrintable(text []byte) bool {
	return !bytes.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

func (a *advisor) headOf(c content) []byte {
	options := c.options
	options.Format, options.Framing = form.Given(dynamic.Binary), form.Given(record.TFRecord) // as any stream
	if c.perLine {
		if !options.Encoding.Given {
			return nil
		}
		options.Framing = form.Given(record.Lines)
	}
	trial, _ := a.open(options)
	switch {
	case trial == nil:
		return nil
	case c.perLine:
		for rec := range trial.Ahead {
			if len(rec.Frame) > 0 {
				return rec.Frame
			}
		}
		return nil
	}
	return trial.head
}

var textFormats = sync.OnceValue(func() map[dynamic.Format]*regexp.Regexp {
	return map[dynamic.Format]*regexp.Regexp{
		dynamic.JSON: regexp.MustCompile(`^(\s|//.*\n|/\*(?s:.*?)\*/)*(\[\s*)?\{\s*(["}]|//|/\*)`),
		dynamic.Text: regexp.MustCompile(`^(\s*#.*\n)*\s*([A-Za-z_]\w*|\[[\w./]+\])\s*[:{<]`),
	}
})

// candidates returns the options under which a content starts well, past a header.
func (a *advisor) candidates(c content, skip int) (all []Options) {
	add := func(format dynamic.Format, framing record.Framing) {
		options := c.options
		options.Format = form.Choice[dynamic.Format]{Value: format, Given: format != form.EndingOf(a.source.Path).Format}
		options.Framing = form.Choice[record.Framing]{Value: framing, Given: framing != form.Unframed}
		options.SkipBytes = form.Choice[int]{Value: skip, Given: skip > 0}
		all = append(all, options)
	}
	if skip >= len(c.head) {
		return nil
	}
	if skip == 0 && !c.perLine {
		text := headAsText(c.head)
		for _, format := range form.Formats {
			if start := textFormats()[format]; start != nil && isPrintable(text) && start.Match(text) {
				add(format, form.Unframed)
			}
		}
	}
	if skip == 0 && !c.perLine && startsWithDamagedTFRecord(c.head) {
		add(dynamic.Binary, record.TFRecord)
		all[len(all)-1].SkipDamaged = true
	}
	for _, framing := range framingsToTry {
		inLines := c.options.Encoding.Given && framing == record.Confluent || c.perLine && framing == form.Unframed
		switch {
		case inLines != c.perLine || !a.startsWell(c.head[skip:], framing, skip > 0) || isWholeFrames(c.head[:skip], framing):
		case c.perLine && framing == form.Unframed:
			add(dynamic.Binary, record.Lines)
		default:
			add(dynamic.Binary, framing)
		}
	}
	return all
}

// startsWell spares most candidates a trial.
func (a *advisor) startsWell(head []byte, framing record.Framing, afterHeader bool) bool {
	if framing == form.Unframed {
		f := measure(a.descriptor(), head)
		return record.IsTFRecord(head) || bytes.HasPrefix(head, []byte(kubernetesMagic)) || !f.malformed && (f.startKnown || !afterHeader)
	}
	for rec, err := range record.NewReader(bytes.NewReader(head), framing).All() {
		if err != nil {
			// A long first record may run past the head, and a call may have failed.
			return !afterHeader && (framing == record.GRPC || errors.Is(err, io.ErrUnexpectedEOF) && len(head) == bufferSize)
		}
		if len(rec.Data) > 0 || rec.Number > maxEmpties {
			return len(rec.Data) > 0 && !measure(nil, rec.Data).malformed
		}
	}
	return framing == record.GRPC || framing == record.Confluent
}

// startsAsType reports whether a content has no header, and must be damaged further on.
func (a *advisor) startsAsType(c content) bool {
	return measure(a.descriptor(), c.head).startKnown || startsWithDamagedTFRecord(c.head) || slices.ContainsFunc(framingsToTry[1:], func(framing record.Framing) bool {
		rec, err := record.NewReader(bytes.NewReader(c.head), framing).Next()
		return err == nil && len(rec.Data) > 0 && a.grade(rec.Data) == allKnown && (framing != record.Confluent || !a.mayStartInHeader(&Record{Record: rec}))
	})
}

// startsWithDamagedTFRecord reports whether a sound TFRecord comes after bytes that are too
// many for a header, or that still have the length or a checksum of a record.
func startsWithDamagedTFRecord(head []byte) bool {
	const lengthSize = 8
	at := 0
	for at < len(head) && !record.IsTFRecord(head[at:]) {
		at++
	}
	if at == len(head) || at < tfRecordHeader+tfRecordTrailer {
		return false
	}
	var sound bytes.Buffer
	end := at - tfRecordTrailer
	_ = record.NewWriter(&sound, record.TFRecord).Write(record.Record{Data: head[tfRecordHeader:end]}) // it writes to memory
	agrees := func(from, to int) bool { return bytes.Equal(head[from:to], sound.Bytes()[from:to]) }
	return at > maxHeader || agrees(0, lengthSize) || agrees(lengthSize, tfRecordHeader) || agrees(end, at)
}

// isWholeFrames reports whether what might be a header is rather some damaged records.
func isWholeFrames(header []byte, framing record.Framing) bool {
	filled := false
	for rec, err := range record.NewReader(bytes.NewReader(header), framing).All() {
		if err != nil {
			return false
		}
		filled = filled || len(rec.Data) > 0
	}
	return filled && framing != record.Confluent
}
