package input

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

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
	// minRecords is how many sound records show a framing, even if the input goes on.
	minRecords = 3
	// manyRecords is how many show it even if damage follows.
	manyRecords = 8
	// minFields is how many bytes of declared fields are seldom there by chance.
	minFields = 4
)

// grade is how well bytes read as a type.
type grade int

const (
	unreadable  grade = iota
	wellFormed        // as a message of some other type
	mostlyKnown       // as under an older schema
	allKnown          // or there is no type to go by
)

// advisor tries the ways to read a source as a type, which may be nil.
type advisor struct {
	source *Source
	typ    *dynamic.Type
	spent  int64 // of the budget
	// repaired stands in for the source's bytes, unless it is nil.
	repaired []byte
}

// reading is one that has succeeded.
type reading struct {
	form.Form
	options          Options
	grade            grade // of the worst record
	records, empties int
	damage           error // that ended it, after enough records
	strays           int   // lines that hold no message, or damaged TFRecords
	doubtful         int   // Confluent headers that may be the start of their message
	firstTag         byte  // of the first record that has one
	quoted           bool  // whether a line has quotes that only a line may have
}

// compare puts the reading first that is more likely to be meant. Lines would also
// read as one message, and the zeros of a wide length as empty records.
func (r *reading) compare(other *reading) int {
	rank := func(r *reading) []int {
		return []int{count(r.damage != nil || r.strays > 0), -int(r.grade), count(r.Framing != record.Lines), r.empties}
	}
	return slices.Compare(rank(r), rank(other))
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// best returns the likeliest reading other than the source's own, or nil. A header is
// the last resort, since the end of many a message is a message too.
func (a *advisor) best() (best *reading) {
	contents := a.contents()
	// Text that is read as text has none, though its last bytes may happen to be a field.
	mayHaveHeader := a.typ != nil && a.repaired == nil && (a.source.Format == dynamic.Binary || !isPrintable(headAsText(a.source.head)))
	for skip := 0; skip <= maxHeader && a.spent < budget; skip++ {
		for _, content := range contents {
			for _, options := range a.candidates(content, skip) {
				r := a.try(options)
				switch {
				case r == nil || !a.isEvidence(r):
				case a.holdsFields(content.head[:skip], r.firstTag):
					return best // a longer header would drop them too
				case best == nil || r.compare(best) < 0:
					best = r
				}
			}
		}
		if !mayHaveHeader || best != nil && best.grade >= mostlyKnown {
			break
		}
		if skip == 0 {
			contents = slices.DeleteFunc(contents, a.startsAsType)
		}
	}
	return best
}

func (a *advisor) descriptor() protoreflect.MessageDescriptor {
	if a.typ == nil {
		return nil
	}
	return a.typ.Descriptor()
}

// open opens the source anew. whole is whether the trial has all of it.
func (a *advisor) open(options Options) (trial *Source, whole bool) {
	s := a.source
	raw, size, whole := s.again()
	if a.repaired != nil {
		raw, size = bytes.NewReader(a.repaired), int64(len(a.repaired))
	}
	options.MaxSize = min(cmp.Or(s.options.MaxSize, trialSize), trialSize)
	trial = &Source{Name: s.Name, Path: s.Path, Live: true, con: s.con.Muted(), options: options, trial: true}
	if trial.begin(io.LimitReader(raw, trialSize)) != nil {
		return nil, false
	}
	return trial, whole && size <= trialSize
}

// try reads the source under other options, and returns nil if that fails or is nothing new.
func (a *advisor) try(options Options) *reading {
	s := a.source
	trial, whole := a.open(options)
	if trial == nil || a.repaired == nil && trial.Form == s.Form && trial.Skipped == s.Skipped &&
		(!s.ValuePerLine() || trial.inner == s.inner && options.SkipBytes == s.options.SkipBytes) {
		return nil
	}
	options.Encoding = form.Choice[form.Encoding]{Value: trial.Encoding, Given: trial.Encoding != ""} // even if the name says it
	r := &reading{Form: trial.Form, options: options, grade: allKnown}
	if r.Format != dynamic.Binary {
		return r // its parser will say what else is wrong
	}
	err := a.readThrough(trial, r)
	if errors.Is(err, record.ErrLimit) && trial.HoldsOne() {
		a.spent += trialSize
	}
	filled := r.records - r.empties
	switch goesOn := errors.Is(err, errEnough) || !whole && err != nil && trial.raw.err != nil; {
	case r.Framing == record.Lines && r.records < 2 && (whole && !r.quoted || r.records == 0):
		return nil
	case r.strays > 0 && !options.SkipDamaged && (filled < minRecords*r.strays || a.typ == nil || r.grade < allKnown):
		return nil
	case err == nil:
	case trial.HoldsOne() && (goesOn || errors.Is(err, record.ErrLimit)):
		// Of a message that is too large to try, only the layers have proved themselves.
		start := measure(a.descriptor(), trial.head[min(trial.Skipped, len(trial.head)):])
		if trial.Compression == "" && trial.Encoding == "" || start.malformed || a.typ != nil && !start.startKnown {
			return nil
		}
		r.grade, r.records = mostlyKnown, 1
	case goesOn && filled >= minRecords:
	case filled >= manyRecords && a.typ != nil && r.grade == allKnown:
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
// It goes past a few bad lines, since a log holds more than payloads.
func (a *advisor) readThrough(trial *Source, r *reading) error {
	for size := 0; size < trialSize; {
		rec, err := trial.Next()
		if err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
			return nil
		} else if rec == nil || err != nil && !trial.ValuePerLine() && !r.options.SkipDamaged {
			return err
		}
		cost := max(len(rec.Frame), len(rec.Data)) + recordCost
		size, a.spent = size+cost, a.spent+int64(cost)
		if rec.Kind != Message {
			continue
		}
		g := a.grade(rec.Data)
		switch hasNoID := trial.Framing == record.Confluent && rec.SchemaID == 0 && rec.SchemaGUID == [16]byte{}; {
		case err == nil && g > unreadable && !hasNoID:
			r.grade, r.records, r.empties = min(r.grade, g), r.records+1, r.empties+count(len(rec.Data) == 0)
			r.doubtful += count(trial.Framing == record.Confluent && a.mayStartInHeader(rec))
			r.quoted = trial.Framing == record.Lines && trial.Encoding != form.Escaped && bytes.HasPrefix(bytes.TrimSpace(rec.Text), []byte(`"`))
			if r.firstTag == 0 && len(rec.Data) > 0 {
				r.firstTag = rec.Data[0]
			}
		case trial.ValuePerLine() && r.strays < r.records, r.options.SkipDamaged && err != nil:
			r.strays++
		default:
			return cmp.Or(err, errUnreadable)
		}
	}
	return errEnough
}

// isEvidence reports whether a reading is unlikely to have succeeded by chance.
func (a *advisor) isEvidence(r *reading) bool {
	filled := r.records - r.empties
	switch {
	case r.Format != dynamic.Binary:
		return true
	case r.doubtful > 0 && r.doubtful == r.records:
		return false
	case r.options.SkipBytes.Given:
		return r.grade == allKnown && filled > r.empties
	case r.Framing == record.GRPC || r.Framing == record.Confluent || r.Framing == record.TFRecord:
		return r.records > 0 || r.Framing == record.GRPC
	case filled == 0 || r.Framing != record.Lines && r.empties > 2*filled:
		return false
	}
	return r.grade >= mostlyKnown || r.Encoding != "" || r.Compression != a.source.Compression && r.Compression != "" || filled >= manyRecords
}

// mayStartInHeader reports whether what passes for a Confluent header may be a shorter
// header and the first fields. Any bytes make an id or a GUID, so only an index list proves much.
func (a *advisor) mayStartInHeader(rec *Record) bool {
	hasList := len(rec.Indexes) > 0
	if a.typ == nil {
		return !hasList && rec.SchemaGUID != [16]byte{}
	}
	last := rec.FramingSize() - 1
	if hasList && a.grade(rec.Data) == allKnown {
		last = rec.FramingSize() - minFields
	}
	for at := rec.Prefix + 1; at <= last; at++ {
		if a.grade(rec.Frame[at:]) == allKnown {
			return true
		}
	}
	return false
}

// holdsFields reports whether what might be a header has fields in it that start as
// the record after it does. It is then rather records, in a framing that is unknown.
func (a *advisor) holdsFields(header []byte, firstTag byte) bool {
	for start, tag := range header {
		for end := start + minFields; tag == firstTag && end <= len(header); end++ {
			if a.grade(header[start:end]) == allKnown {
				return true
			}
		}
	}
	return false
}

func (a *advisor) grade(data []byte) grade {
	f := measure(a.descriptor(), data)
	switch {
	case f.cut || f.malformed:
		return unreadable
	case a.typ == nil:
		return allKnown
	case 2*f.known < len(data):
		return wellFormed
	}
	if _, err := a.typ.Decode(dynamic.Binary, data, dynamic.Lend(), dynamic.AllowPartial()); err != nil {
		return wellFormed
	}
	if f.known < len(data) {
		return mostlyKnown
	}
	return allKnown
}
