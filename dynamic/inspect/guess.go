package inspect

import (
	"cmp"
	"errors"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/inspect/guess"
	"github.com/dynpb/dynpb/internal/wire"
)

// Fit is how well a type explains some data.
type Fit struct {
	// Type is the type that the data was held against.
	Type *dynamic.Type
	// Rank counts from 1. Types that the data cannot tell apart share theirs.
	Rank int
	// Share is the part of the bytes that the type explains, from 0 to 1.
	Share float64
	// Winner is set on the first Fit alone, if it is likely and well ahead of the next.
	Winner bool
	// Evidence is for people: what fits, and the weightiest thing that does not.
	Evidence string
	// Fields counts the different fields that the data has, read as the type.
	Fields int
	// Likely is set if the type fits well enough to be the right one.
	Likely bool
	// Objection is the part of Evidence that speaks against the type, or "".
	Objection string
}

// Guess ranks the types of a load by how well binary messages of one unknown
// type fit them, best first. It leaves out types that explain none of the bytes.
// It reads a bounded sample, so it does not promise that the messages decode.
//
// The order of close fits may change between releases.
func Guess(types *dynamic.Resolver, messages ...[]byte) []Fit {
	if types == nil {
		return nil
	}
	return fitsOf(guess.NewSample(messages...).Rank(schemaOf(types)))
}

// GuessDocuments is [Guess] for JSON or text, where the names decide: it ranks the
// types that decode every document under the options.
//
// If none does, the likely cause is a slip. The error is then that of the type which
// gets furthest, and the only Fit has that Type and no Rank.
func GuessDocuments(types *dynamic.Resolver, format dynamic.Format, documents [][]byte, options ...dynamic.Option) ([]Fit, error) {
	if types == nil {
		return nil, nil
	}
	var (
		closest  *dynamic.Type
		document int
		furthest *dynamic.Error
	)
	ranked := guess.RankDocuments(schemaOf(types), documents, func(t *wire.Table, i int) ([]byte, bool) {
		m, err := typeOf(t).Decode(format, documents[i], options...)
		e, fails := errors.AsType[*dynamic.Error](err)
		if !fails {
			return open(m).Bytes(), true
		}
		if furthest == nil || cmp.Or(i-document, e.Line-furthest.Line, e.Column-furthest.Column) > 0 {
			closest, document, furthest = typeOf(t), i, e
		}
		return nil, false
	})
	if len(ranked) == 0 && furthest != nil {
		return []Fit{{Type: closest}}, furthest
	}
	return fitsOf(ranked), nil
}

// CheckType tells whether binary messages seem to have another type than typ, which
// decoding cannot: it takes what does not fit for unknown fields. The error says
// why they do, as [dynamic.ErrUnknownField], and better has the types of the same
// load that fit best. Data that is only newer than its schema passes, as does damage.
func CheckType(typ *dynamic.Type, messages ...[]byte) (better []*dynamic.Type, err error) {
	if tableOf(typ) == nil {
		return nil, failed("CheckType", errs.New(dynamic.ErrValue, "the Type is nil or a zero value"))
	}
	why, tables := guess.Misfit(tableOf(typ), messages)
	if why == "" {
		return nil, nil
	}
	for _, t := range tables {
		better = append(better, typeOf(t))
	}
	return better, failed("CheckType", errs.New(dynamic.ErrUnknownField, "%s", why))
}

func fitsOf(ranked []guess.Fit) (fits []Fit) {
	for i, fit := range ranked {
		fits = append(fits, Fit{
			Type: typeOf(fit.Table), Rank: fit.Rank, Share: fit.Share, Winner: i == 0 && guess.HasWinner(ranked),
			Evidence: fit.Evidence(), Fields: fit.Fields, Likely: fit.Fits(), Objection: fit.Objection,
		})
	}
	return fits
}
