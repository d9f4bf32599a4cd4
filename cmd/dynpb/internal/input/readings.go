package input

import (
	"bytes"
	"cmp"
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

// This file finds the other ways to read an input, by trying each encoding, compression and
// framing on its start. The number of trials and the size of each are fixed, and so is their time.

const (
	// A trial takes at most trialSize bytes of the input, and ends once it has yielded as many, or trialRecords.
	trialSize, trialRecords = 1 << 20, 1000
	// manyRecords is how many records show a framing even if they have another type, or damage follows.
	manyRecords = 8
)

var (
	encodingsToTry = []form.Encoding{"", form.Hex, form.Decimal, form.Base64, form.Escaped}
	// The other compressions are known by their start.
	compressionsToTry = []form.Choice[form.Compression]{{}, form.Given(form.Zlib), form.Given(form.Snappy)}
	// Those framings come first that leave less to chance.
	framingsToTry = []record.Framing{
		form.Unframed, record.Lines, record.GRPC, record.U64BE, record.U64LE, record.U32BE, record.U32LE,
		record.U16BE, record.U16LE, record.Delimited, record.Confluent,
	}
)

// reading is a way to read an input that has succeeded.
type reading struct {
	form.Form
	options Options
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

// readings returns the ways other than its own to read the source as typ, the likeliest first. typ may be nil.
func (s *Source) readings(typ *dynamic.Type) (all []*reading) {
	sample, whole := s.sample()
	named := form.EndingOf(s.Path)
	for _, encoding := range encodingsToTry {
		if encoding != "" && !s.mayBeSpeltIn(encoding, sample) {
			continue
		}
		for _, compression := range compressionsToTry {
			for _, framing := range framingsToTry {
				options := Options{Compression: compression, MaxSize: trialSize, OpensEnvelope: s.options.OpensEnvelope}
				options.Encoding = form.Choice[form.Encoding]{Value: encoding, Given: encoding != named.Encoding || encoding != "" && s.options.Encoding.Given}
				options.Framing = form.Choice[record.Framing]{Value: framing, Given: framing != form.Unframed}
				options.Format = form.Choice[dynamic.Format]{Value: dynamic.Binary, Given: named.Format != dynamic.Binary}
				if framing == record.Lines && encoding == "" {
					continue
				}
				r := s.try(options, sample, whole, typ)
				isNew := r != nil && r.Form != s.Form && !slices.ContainsFunc(all, r.repeats)
				if isNew {
					all = append(all, r)
				}
			}
		}
	}
	slices.SortStableFunc(all, (*reading).compare)
	return all
}

// repeats reports whether r gives the same messages as an earlier reading. One line is one message.
func (r *reading) repeats(earlier *reading) bool {
	isOneLine := r.Framing == record.Lines && r.filled+r.empty == 1
	return r.Form == earlier.Form || isOneLine && earlier.Framing == form.Unframed && earlier.Encoding == r.Encoding
}

// sample returns the start of the source's own bytes, and whether that is all of them.
func (s *Source) sample() (start []byte, whole bool) {
	raw, size, whole := s.again()
	start, _ = io.ReadAll(io.LimitReader(raw, trialSize)) // a part will do
	return start, whole && size <= trialSize
}

// try reads a sample under the options. It returns nil if that fails, or may have succeeded by chance.
func (s *Source) try(options Options, sample []byte, whole bool, typ *dynamic.Type) *reading {
	trial := &Source{Name: s.Name, Path: s.Path, Live: true, options: options, trial: true}
	raw := &cutOff{Reader: bytes.NewReader(sample)}
	if !whole {
		raw.size = trialSize - len(sample)
	}
	if trial.begin(raw) != nil {
		return nil
	}
	r := &reading{Form: trial.Form, options: options}
	if format := formatOfText(trial.head); format != dynamic.Binary && trial.Framing == form.Unframed && trial.Encoding != form.Escaped {
		r.Format, r.options.Format = format, form.Choice[dynamic.Format]{Value: format, Given: format != form.EndingOf(s.Path).Format}
		return r
	}
	err := r.count(trial, typ)
	ranOut := errors.Is(err, errTrialEnd) || trial.HoldsOne() && errors.Is(err, record.ErrLimit)
	if ranOut && trial.HoldsOne() {
		// Of a message that is too large to try, the start must do.
		start := trial.head[min(trial.Skipped, len(trial.head)):]
		if !startsAs(typ, start) || trial.Framing != form.Unframed || trial.Encoding == "" && trial.Compression == "" {
			return nil
		}
		r.filled = 1
	}
	r.damaged = err != nil && !ranOut
	isMarked := r.Encoding != "" || r.Framing == record.GRPC || r.Framing == record.TFRecord
	switch {
	case r.filled == 0 || r.empty > r.filled:
		return nil
	case r.filled < manyRecords && (r.damaged || r.misfits > 0 && !isMarked):
		return nil
	}
	return r
}

// count adds the records of a trial to r, up to the first that is no message.
func (r *reading) count(trial *Source, typ *dynamic.Type) error {
	for size, n := 0, 0; size < trialSize && n < trialRecords; n++ {
		rec, err := trial.Next()
		switch {
		case err == io.EOF: //nolint:errorlint // io.EOF is never wrapped
			return nil
		case rec != nil && errors.Is(err, errTrialEnd) && trial.mergesLines(rec):
			return errMerged
		case err != nil:
			return err
		case rec.Kind != Message:
		case trial.mergesLines(rec):
			return errMerged
		case len(rec.Data) == 0:
			r.empty++
		case fits(typ, rec.Data):
			r.filled++
		case IsMessage(rec.Data):
			r.filled, r.misfits = r.filled+1, r.misfits+1
		default:
			return dynamic.ErrMalformed
		}
		size += len(rec.Data)
	}
	return nil
}

// mayBeSpeltIn spares most encodings their trials. A string literal without quotes would take any text.
func (s *Source) mayBeSpeltIn(encoding form.Encoding, sample []byte) bool {
	content := buffered(bytes.NewReader(sample))
	trial := &Source{trial: true}
	text := headAsText(peekBuffered(trial.decompress(trial.compressionOfText(content), content)))
	if encoding == form.Escaped && (!bytes.ContainsRune(text, '\\') || formatOfText(text) != dynamic.Binary) {
		return false
	}
	return isPrintable(text) && len(bytes.TrimSpace(text)) > 0
}

// errTrialEnd ends what a trial may read of a larger input.
var errTrialEnd = errors.New("the trial has read enough")

// cutOff reads at most trialSize bytes, and then fails with errTrialEnd.
type cutOff struct {
	io.Reader
	size int
}

func (c *cutOff) Read(p []byte) (int, error) {
	if c.size >= trialSize {
		return 0, errTrialEnd
	}
	n, err := c.Reader.Read(p)
	c.size += n
	return n, err
}

var startsOfDocuments = sync.OnceValue(func() map[dynamic.Format]*regexp.Regexp {
	return map[dynamic.Format]*regexp.Regexp{
		dynamic.JSON: regexp.MustCompile(`^(\s|//.*\n)*(\[\s*)?\{\s*["}/]`),
		dynamic.Text: regexp.MustCompile(`^(\s*#.*\n)*\s*([A-Za-z_]\w*|\[[\w./]+\])\s*[:{<]`),
	}
})

// formatOfText returns the format that content starts in: JSON, text, or else binary.
func formatOfText(head []byte) dynamic.Format {
	const enough = 4 << 10 // for a licence in comments
	if text := headAsText(head[:min(len(head), enough)]); isPrintable(text) {
		for format, start := range startsOfDocuments() {
			if start.Match(text) {
				return format
			}
		}
	}
	return dynamic.Binary
}

func isPrintable(text []byte) bool {
	return !bytes.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

func headAsText(head []byte) []byte {
	text, _ := io.ReadAll(utf8Text(bytes.NewReader(head))) // it reads memory
	return text
}
