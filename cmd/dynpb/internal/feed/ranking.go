package feed

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/strs"
)

// Ranking is types by how well an input fits them, best first.
type Ranking []inspect.Fit

// HasWinner reports whether the first type is clearly the best.
func (fits Ranking) HasWinner() bool { return len(fits) > 0 && fits[0].Winner }

// nameOf returns a type's full name, and its file if others define the name too.
func nameOf(typ *dynamic.Type) string {
	if _, err := typ.Resolver().Type("." + typ.String()); errors.Is(err, dynamic.ErrAmbiguous) {
		return typ.String() + " of " + typ.Descriptor().ParentFile().Path()
	}
	return typ.String()
}

// Leading returns how many types to list: at most n, and no poor one after a good one.
func (fits Ranking) Leading(n int) int {
	for i := range min(len(fits), n) {
		isEnough := i >= n/2 && !fits.tiesWithPrevious(i)
		turnsPoor := fits[0].Likely && !fits[i].Likely
		if isEnough || turnsPoor {
			return i
		}
	}
	return min(len(fits), n)
}

func (fits Ranking) tiesWithPrevious(i int) bool {
	return 0 < i && i < len(fits) && fits[i].Rank == fits[i-1].Rank
}

// Print writes the first n types, one a line.
func (fits Ranking) Print(w io.Writer, n int, margin string, colour console.Colour) {
	width := 0
	for _, fit := range fits[:n] {
		width = max(width, len(nameOf(fit.Type)))
	}
	for i, fit := range fits[:n] {
		mark, style, name := " ", console.Plain, nameOf(fit.Type)
		if fits.tiesWithPrevious(i) || fits.tiesWithPrevious(i+1) {
			mark = "="
		}
		if fit.Rank == 1 {
			style = console.Bold
		}
		fmt.Fprintf(w, "%s%d%s %s%s  %s\n", margin, fit.Rank, mark, colour.Paint(style, name),
			strings.Repeat(" ", max(0, width-len(name)+1-len(fmt.Sprint(fit.Rank)))), colour.Paint(console.Faint, fit.Evidence))
	}
	if n < len(fits) {
		fmt.Fprintln(w, margin+colour.Paint(console.Faint, "… "+strs.Count(len(fits)-n, "more type")))
	}
}

// Verdict says why there is no winner.
func (fits Ranking) Verdict() string {
	switch {
	case len(fits) == 0 || !fits[0].Likely:
		return "no type in the schema fits the data"
	case fits[0].Fields == 0:
		return "the data is empty, so every type fits"
	}
	return "no type is clearly the best"
}
