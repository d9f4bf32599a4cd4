package inspect

import (
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/inspect/guess"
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
	ranked := guess.NewSample(messages...).Rank(schemaOf(types))
	var fits []Fit
	for i, fit := range ranked {
		fits = append(fits, Fit{
			Type: typeOf(fit.Table), Rank: fit.Rank, Share: fit.Share,
			Winner: i == 0 && guess.Winner(ranked) != nil, Evidence: fit.Evidence(),
		})
	}
	return fits
}
