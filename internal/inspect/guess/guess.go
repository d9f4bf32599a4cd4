// Package guess ranks message types by how well data fits them. It goes by the
// wire format and the habits of encoders alone, and knows no schema by name.
package guess

import (
	"cmp"
	"slices"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Fit is how well a type explains the data.
type Fit struct {
	Table *wire.Table
	// Rank counts from 1. Types that the data cannot tell apart share theirs.
	Rank  int
	Score float64
	// Share is the part of the bytes that the type explains.
	Share float64
	// Fields counts the different fields in the data, and Known the type's own.
	Fields, Known int
	// Objection is the weightiest evidence against the type, if there is any.
	Objection string
	// Clashes is set if no version of the type would have been written so, and
	// Invalid if the data would not even decode.
	Clashes, Invalid bool
	// Cut is set if the data ends in the middle of a field, whatever the type.
	Cut bool
}

// Evidence puts the fit in words.
func (f *Fit) Evidence() string {
	if f.Fields == 0 {
		return "the data is empty"
	}
	text := strs.Number(f.Known) + " of " + strs.Count(f.Fields, "field") + ", " + strs.Percent(f.Share) + " of the bytes"
	if f.Objection != "" {
		text += "; " + f.Objection
	}
	if f.Cut {
		text += "; the data is cut short"
	}
	return text
}

// Fits reports whether the type is a likely one. With no clash, it need not
// explain most of the bytes, since a newer version may have added large fields.
func (f *Fit) Fits() bool {
	const convincing = 20
	switch {
	case 2*f.Known < f.Fields:
		return false
	case f.Clashes:
		return f.Share >= 0.5 && f.Score >= convincing
	}
	return f.Share >= 0.5 || f.Share >= 0.25 && f.Known >= 2 || f.Score >= convincing
}

// Sample is the part of some binary messages of one type that types are judged
// by. It shares their bytes, and is not safe for concurrent use.
type Sample struct{ root shape }

// NewSample reads messages that need not be well formed.
func NewSample(messages ...[]byte) *Sample {
	s := &Sample{shape{budget: new(allRecords)}}
	index := map[uint64]*slot{}
	for _, b := range messages {
		s.root.read(b, len(messages) == 1, index)
	}
	s.root.sort()
	return s
}

// Judge returns the fit of one type, with no Rank.
func (s *Sample) Judge(t *wire.Table) Fit {
	j := judge{Fit: Fit{Table: t, Cut: s.root.cut}}
	j.Share = j.message(t, &s.root)
	if s.root.broken > 0 {
		j.object(invalid, "the data is not well formed")
		j.Share *= 1 - float64(s.root.broken)/float64(s.root.messages)
	}
	return j.Fit
}

// Rank returns the types that explain any of the data, best first. That is all
// of them if the data is empty.
func (s *Sample) Rank(schema *wire.Schema) []Fit {
	var fits []Fit
	for t := range schema.Tables() {
		if fit := s.Judge(t); fit.Share > 0 {
			fits = append(fits, fit)
		}
	}
	return rank(schema, fits)
}

const (
	// tie is the difference in score that counts for nothing.
	tie = 1
	// clearly is the lead that a type needs to be used without being named.
	clearly = 2
)

func rank(schema *wire.Schema, fits []Fit) []Fit {
	held := map[*wire.Table]bool{}
	for t := range schema.Tables() {
		for _, f := range t.Fields {
			if inner := f.Element().Message; inner != t {
				held[inner] = true
			}
		}
	}
	for i := range fits {
		if !held[fits[i].Table] && fits[i].Fields > 0 {
			fits[i].Score += outermost
		}
	}
	slices.SortStableFunc(fits, func(a, b Fit) int { return cmp.Compare(b.Score, a.Score) })
	first := 0
	for i := range fits {
		if fits[first].Score-fits[i].Score >= tie {
			first = i
		}
		fits[i].Rank = first + 1
	}
	return fits
}

// HasWinner reports whether the first of ranked fits is likely, and clearly the best.
// Being outermost is a habit and no evidence, so it cannot decide alone.
func HasWinner(fits []Fit) bool {
	return len(fits) > 0 && fits[0].Fits() && (len(fits) == 1 || fits[0].Score-fits[1].Score > clearly+1e-9)
}
