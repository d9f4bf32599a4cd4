package advise

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"sync"
	"unicode"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/layer"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

const (
	// trialRecords is how many records a trial reads at most.
	trialRecords = 1000
	// manyRecords is how many records show a framing even if they have another type, or damage follows.
	manyRecords = 8
)

var (
	// The other compressions are known by their start. The last is for a message that only looks compressed.
	compressionsToTry = []form.Choice[form.Compression]{{}, form.Given(form.Zlib), form.Given(form.Snappy), {Given: true}}
	// Those framings come first that leave less to chance.
	framingsToTry = []record.Framing{
		form.Unframed, record.Lines, record.GRPC, record.U64BE, record.U64LE, record.U32BE, record.U32LE,
		record.U16BE, record.U16LE, record.Delimited, record.Confluent,
	}
)

// reading is a trial that has succeeded.
type reading struct {
	form.Form
	options input.Options
	// filled and empty count the records that hold a message, and misfits those of another type.
	filled, empty, misfits int
	// damaged is whether an error has ended the trial.
	damaged bool
}

// compare puts the likelier reading first. The zeros of a wide length also read as empty records.
func (r *reading) compare(other *reading) int {
	doubts := func(r *reading) (n int) {
		if r.damaged {
			n += 2
		}
		return n + min(r.misfits, 1)
	}
	return cmp.Or(cmp.Compare(doubts(r), doubts(other)), cmp.Compare(r.empty, other.empty))
}

// repeats reports whether r gives the same messages as an earlier reading. One line is one message.
func (r *reading) repeats(earlier *reading) bool {
	isOneLine := r.Framing == record.Lines && r.filled+r.empty == 1
	return r.Form == earlier.Form || isOneLine && earlier.Framing == form.Unframed && earlier.Encoding == r.Encoding
}

// otherReadings returns the ways to read a sample as typ, the likeliest first, but for the form
// that the given options lead to. typ may be nil.
func otherReadings(sample input.Sample, given input.Options, own form.Form, typ *dynamic.Type) (all []*reading) {
	named := form.EndingOf(sample.Path)
	options := input.Options{OpensEnvelope: given.OpensEnvelope}
	options.Format.Given = named.Format != form.Binary
	for _, encoding := range encodingsToTry(sample) {
		options.Encoding.Value = encoding
		options.Encoding.Given = encoding != named.Encoding || encoding != "" && given.Encoding.Given
		for _, options.Compression = range compressionsToTry {
			for _, framing := range framingsToTry {
				options.Framing = form.Choice[record.Framing]{Value: framing, Given: framing != form.Unframed}
				if r := try(sample, options, typ); r != nil && r.Form != own && !slices.ContainsFunc(all, r.repeats) {
					all = append(all, r)
				}
			}
		}
	}
	slices.SortStableFunc(all, (*reading).compare)
	return all
}

// try reads a sample under the options. It returns nil if that fails, or may have succeeded by chance.
func try(sample input.Sample, options input.Options, typ *dynamic.Type) *reading {
	src, err := sample.Records(options)
	if err != nil {
		return nil
	}
	r := &reading{Form: src.Form, options: options}
	if format := formatOfText(src.Head); format != form.Binary && src.Framing == form.Unframed && src.Encoding != form.Escaped {
		r.Format, r.options.Format = format, form.Choice[form.Format]{Value: format, Given: format != form.EndingOf(sample.Path).Format}
		return r
	}
	// Any two letters read as a length, but real lengths of a fixed width are seldom text.
	if IsText(src.Head) && !slices.Contains([]record.Framing{form.Unframed, record.Lines, record.Delimited}, src.Framing) && src.Encoding == "" {
		return nil
	}
	last, err := r.count(src, typ)
	r.damaged = err != nil && !ranOut(src, err)
	// Of a message that is too large to try, the start must do, but only inside some layer.
	hasLayer := src.Encoding != "" || src.Compression != ""
	if ranOut(src, err) && src.Framing == form.Unframed && hasLayer && startsAs(typ, startOf(src, last)) {
		r.filled = 1
	}
	isMarked := r.Encoding != "" || r.Framing == record.GRPC || r.Framing == record.TFRecord
	mayBeChance := r.misfits > 0 && !isMarked
	switch {
	case r.filled == 0 || r.empty > r.filled:
		return nil
	case r.filled < manyRecords && (r.damaged || mayBeChance):
		return nil
	}
	return r
}

// count adds the records of a trial to r, up to the first that is no message. That comes with the error.
func (r *reading) count(src *input.Source, typ *dynamic.Type) (*input.Record, error) {
	for size, n := 0, 0; size < input.SampleSize && n < trialRecords; n++ {
		rec, err := src.Next()
		switch {
		case err == io.EOF: //nolint:errorlint // io.EOF is never wrapped
			return nil, nil
		case rec != nil && rec.MergesLines():
			return rec, errMerged
		case err != nil:
			return rec, err
		case rec.Kind != input.Message:
		case len(rec.Data) == 0:
			r.empty++
		case fits(typ, rec.Data):
			r.filled++
		case input.IsMessage(rec.Data):
			r.filled, r.misfits = r.filled+1, r.misfits+1
		default:
			return rec, dynamic.ErrMalformed
		}
		size += len(rec.Data)
	}
	return nil, nil
}

// ranOut reports whether err only means that the input is larger than a trial reads.
func ranOut(src *input.Source, err error) bool {
	return errors.Is(err, input.ErrSampleEnd) || src.HoldsOne() && errors.Is(err, record.ErrLimit)
}

// startOf returns as much as is known of a message that is too large for a trial. rec may be nil.
func startOf(src *input.Source, rec *input.Record) []byte {
	if rec != nil {
		return rec.Data
	}
	return src.Head
}

// fits reports whether b is a message in which the fields of typ take most of the bytes. If typ is nil, any message does.
func fits(typ *dynamic.Type, b []byte) bool {
	if typ == nil || typ.Descriptor().Fields().Len() == 0 {
		return input.IsMessage(b)
	}
	message, err := typ.Decode(dynamic.Binary, b, dynamic.Lend(), dynamic.AllowPartial())
	return err == nil && 2*len(message.UnknownFields()) <= len(b)
}

// startsAs reports whether b may be the start of a message whose first field typ declares. If typ is nil, any field does.
func startsAs(typ *dynamic.Type, b []byte) bool {
	if len(b) == 0 || !input.MayStartMessage(b) {
		return false
	}
	if typ == nil || typ.Descriptor().Fields().Len() == 0 {
		return true
	}
	number, _, _ := protowire.ConsumeTag(b)
	return typ.Descriptor().Fields().ByNumber(number) != nil
}

// encodingsToTry spares most encodings their trials. A string literal without quotes would take any text.
func encodingsToTry(sample input.Sample) []form.Encoding {
	// Under these options, which cannot fail, only a compression around the text is taken off.
	src, _ := sample.Records(input.Options{Format: form.Given(form.Binary), Framing: form.Given(record.Lines)})
	switch text := layer.AsUTF8(src.Head); {
	case !IsText(text) || len(bytes.TrimSpace(text)) == 0:
		return []form.Encoding{""}
	case bytes.ContainsRune(text, '\\') && formatOfText(text) == form.Binary:
		return []form.Encoding{"", form.Hex, form.Decimal, form.Base64, form.Escaped}
	}
	return []form.Encoding{"", form.Hex, form.Decimal, form.Base64}
}

// signsOfFormats are tried in order, since YAML starts as text format does.
var signsOfFormats = sync.OnceValue(func() []signOfFormat {
	return []signOfFormat{
		{form.JSON, regexp.MustCompile(`^(\s|//.*\n)*(\[\s*)?\{\s*["}/]`)},
		{form.YAML, regexp.MustCompile(`^(\s*#.*\n)*\s*(---\s|(\w+: .*\n\s*)*\w+:\s*\n\s*(- |["'@\w]+:))`)},
		{form.Text, regexp.MustCompile(`^(\s*#.*\n)*\s*([A-Za-z_]\w*|\[[\w./]+\])\s*[:{<]`)},
	}
})

type signOfFormat struct {
	format form.Format
	start  *regexp.Regexp
}

// formatOfText returns the format that content starts in: JSON, YAML, text, or else binary.
func formatOfText(head []byte) form.Format {
	const enough = 4 << 10 // for a licence in comments
	if text := layer.AsUTF8(head[:min(len(head), enough)]); IsText(text) {
		for _, sign := range signsOfFormats() {
			if sign.start.Match(text) {
				return sign.format
			}
		}
	}
	return form.Binary
}

// IsText reports whether b has no control characters but white space.
func IsText(b []byte) bool {
	return !bytes.ContainsFunc(b, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}
