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

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// This file finds the flags that an input needs. It guesses nothing: it opens the
// input anew under each combination of them, and reads it through.

const (
	// trialSize is how much of a large input speaks for the rest.
	trialSize = 32 << 20
	// recordCost is what a record counts for beside its bytes, and budget what all trials may read.
	recordCost, budget = 256, 4 * trialSize
	// maxEmpties is how many empty records may start a stream. More are only zeros.
	maxEmpties = 16
	// maxHeader is the longest header that is looked for.
	maxHeader = 64
	// convincing is how many sound records show a framing, even if the input goes on.
	convincing = 3
	// plenty is how many show it even if damage follows.
	plenty = 8
)

// grade is how well bytes read as a type.
type grade int

const (
	unreadable  grade = iota
	wellFormed        // as a message of some other type
	mostlyKnown       // as under an older schema
	allKnown          // or there is no type to go by
)

// judge tries the ways to read a source as a type, which may be nil.
type judge struct {
	source *Source
	typ    *dynamic.Type
	spent  int64 // of the budget
}

// reading is one that has succeeded.
type reading struct {
	form.Form
	options          Options
	grade            grade // of the worst record
	records, empties int
	damage           error // that ended it, after plenty of records
}

// compare puts the reading first that is more likely to be meant. Lines would also
// read as one message, and the zeros of a wide length as empty records.
func (r *reading) compare(other *reading) int {
	rank := func(r *reading) []int {
		return []int{count(r.damage != nil), -int(r.grade), count(r.Framing != record.Lines), r.empties}
	}
	return slices.Compare(rank(r), rank(other))
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// framingsToTry has those first that leave less to chance.
var framingsToTry = []record.Framing{
	form.Unframed, record.GRPC, record.U64BE, record.U64LE, record.U32BE, record.U32LE, record.U16BE, record.U16LE, record.Delimited, record.Confluent,
}

// best returns the likeliest reading other than the source's own, or nil. A header is
// the last resort, since the end of many a message is a message too.
func (j *judge) best() (best *reading) {
	contents := j.contents()
	for skip := 0; skip <= maxHeader && j.spent < budget; skip++ {
		for _, content := range contents {
			for _, options := range j.candidates(content, skip) {
				r := j.try(options)
				if r != nil && j.isEvidence(r) && (best == nil || r.compare(best) < 0) {
					best = r
				}
			}
		}
		if j.typ == nil || best != nil && best.grade >= mostlyKnown {
			break
		}
		if skip == 0 {
			contents = slices.DeleteFunc(contents, j.startsAsType)
		}
	}
	return best
}

// startsAsType reports whether a content has no header, and must be damaged further on.
func (j *judge) startsAsType(c content) bool {
	return measure(j.descriptor(), c.head).startKnown || slices.ContainsFunc(framingsToTry[1:], func(framing record.Framing) bool {
		rec, err := record.NewReader(bytes.NewReader(c.head), framing).Next()
		return err == nil && len(rec.Data) > 0 && j.grade(rec.Data) == allKnown
	})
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

// content is the start of what lies inside some encoding and compression.
type content struct {
	options Options
	head    []byte
	perLine bool // whether head is the payload of the first line
}

// contents takes off each encoding and compression that gives anything new.
func (j *judge) contents() (all []content) {
	for _, encoding := range []form.Encoding{"", form.Hex, form.Decimal, form.Base64, form.Escaped} {
		if encoding != "" && !slices.ContainsFunc(all, func(c content) bool { return c.options.Encoding.Value == "" && maySpell(encoding, c.head) }) {
			continue
		}
		for _, compression := range []form.Choice[form.Compression]{{}, form.Given(form.Zlib), form.Given(form.Snappy), form.Given(form.Zstd), {Given: true}} {
			options := Options{Compression: compression, Encoding: form.Choice[form.Encoding]{Value: encoding, Given: encoding != ""}}
			for _, perLine := range []bool{false, true} {
				c := content{options: options, perLine: perLine}
				c.head = j.headOf(c)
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

func (j *judge) headOf(c content) []byte {
	options := c.options
	options.Format, options.Framing = form.Given(dynamic.Binary), form.Given(record.TFRecord) // as any stream
	if c.perLine {
		if !options.Encoding.Given {
			return nil
		}
		options.Framing = form.Given(record.Lines)
	}
	trial, _ := j.open(options)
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
		dynamic.JSON: regexp.MustCompile(`^\s*(\[\s*)?\{\s*["}]`),
		dynamic.Text: regexp.MustCompile(`^(\s*#.*\n)*\s*([A-Za-z_]\w*|\[[\w./]+\])\s*[:{<]`),
	}
})

// candidates returns the options under which a content starts well, past a header.
func (j *judge) candidates(c content, skip int) (all []Options) {
	add := func(format dynamic.Format, framing record.Framing) {
		options := c.options
		options.Format = form.Choice[dynamic.Format]{Value: format, Given: format != form.EndingOf(j.source.Path).Format}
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
	for _, framing := range framingsToTry {
		inLines := c.options.Encoding.Given && framing == record.Confluent || c.perLine && framing == form.Unframed
		switch {
		case inLines != c.perLine || !j.startsWell(c.head[skip:], framing, skip > 0) || isWholeFrames(c.head[:skip], framing):
		case c.perLine && framing == form.Unframed:
			add(dynamic.Binary, record.Lines)
		default:
			add(dynamic.Binary, framing)
		}
	}
	return all
}

// startsWell spares most candidates a trial.
func (j *judge) startsWell(head []byte, framing record.Framing, afterHeader bool) bool {
	if framing == form.Unframed {
		f := measure(j.descriptor(), head)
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

func (j *judge) descriptor() protoreflect.MessageDescriptor {
	if j.typ == nil {
		return nil
	}
	return j.typ.Descriptor()
}

// open opens the source anew. whole is whether the trial has all of it.
func (j *judge) open(options Options) (trial *Source, whole bool) {
	s := j.source
	raw, size, whole := s.again()
	options.MaxSize = min(cmp.Or(s.options.MaxSize, trialSize), trialSize)
	trial = &Source{Name: s.Name, Path: s.Path, Live: true, con: s.con.Muted(), options: options, trial: true}
	if trial.begin(io.LimitReader(raw, trialSize)) != nil {
		return nil, false
	}
	return trial, whole && size <= trialSize
}

// try reads the source under other options, and returns nil if that fails or is nothing new.
func (j *judge) try(options Options) *reading {
	s := j.source
	trial, whole := j.open(options)
	if trial == nil || trial.Form == s.Form && trial.Skipped == s.Skipped &&
		(!s.ValuePerLine() || trial.inner == s.inner && options.SkipBytes == s.options.SkipBytes) {
		return nil
	}
	options.Encoding = form.Choice[form.Encoding]{Value: trial.Encoding, Given: trial.Encoding != ""} // even if the name says it
	r := &reading{Form: trial.Form, options: options, grade: allKnown}
	if r.Format != dynamic.Binary {
		return r // its parser will say what else is wrong
	}
	err := j.readThrough(trial, r)
	if errors.Is(err, record.ErrLimit) && trial.HoldsOne() {
		j.spent += trialSize
	}
	filled := r.records - r.empties
	switch goesOn := errors.Is(err, errEnough) || !whole && err != nil && trial.raw.err != nil; {
	case r.Framing == record.Lines && r.records < 2 && (whole || r.records == 0):
		return nil
	case err == nil:
	case trial.HoldsOne() && (goesOn || errors.Is(err, record.ErrLimit)):
		// Of a message that is too large to try, only the layers have proved themselves.
		start := measure(j.descriptor(), trial.head[min(trial.Skipped, len(trial.head)):])
		if trial.Compression == "" && trial.Encoding == "" || start.malformed || j.typ != nil && !start.startKnown {
			return nil
		}
		r.grade, r.records = mostlyKnown, 1
	case goesOn && filled >= convincing:
	case filled >= plenty && j.typ != nil && r.grade == allKnown:
		r.damage = err
	default:
		return nil
	}
	return r
}

var (
	errEnough     = errors.New("enough has been read")
	errUnreadable = errors.New("the record is no message")
)

// readThrough adds the records of a trial to r, up to the end or the first failure.
func (j *judge) readThrough(trial *Source, r *reading) error {
	for size := 0; size < trialSize; {
		rec, err := trial.Next()
		if err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
			return nil
		} else if err != nil {
			return err
		}
		cost := max(len(rec.Frame), len(rec.Data)) + recordCost
		size, j.spent = size+cost, j.spent+int64(cost)
		if rec.Kind != Message {
			continue
		}
		g := j.grade(rec.Data)
		if g == unreadable || trial.Framing == record.Confluent && rec.SchemaID == 0 && rec.SchemaGUID == [16]byte{} {
			return errUnreadable
		}
		r.grade, r.records, r.empties = min(r.grade, g), r.records+1, r.empties+count(len(rec.Data) == 0)
	}
	return errEnough
}

// isEvidence reports whether a reading is unlikely to have succeeded by chance.
func (j *judge) isEvidence(r *reading) bool {
	filled := r.records - r.empties
	switch {
	case r.Format != dynamic.Binary:
		return true
	case r.options.SkipBytes.Given:
		return r.grade == allKnown && filled > r.empties
	case r.Framing == record.GRPC || r.Framing == record.Confluent || r.Framing == record.TFRecord:
		return r.records > 0 || r.Framing == record.GRPC
	case filled == 0 || r.Framing != record.Lines && r.empties > 2*filled:
		return false
	}
	return r.grade >= mostlyKnown || r.Encoding != "" || r.Compression != j.source.Compression && r.Compression != "" || filled >= plenty
}

func (j *judge) grade(data []byte) grade {
	f := measure(j.descriptor(), data)
	switch {
	case f.cut || f.malformed:
		return unreadable
	case j.typ == nil:
		return allKnown
	case 2*f.known < len(data):
		return wellFormed
	}
	if _, err := j.typ.Decode(dynamic.Binary, data, dynamic.Lend(), dynamic.AllowPartial()); err != nil {
		return wellFormed
	}
	if f.known < len(data) {
		return mostlyKnown
	}
	return allKnown
}
