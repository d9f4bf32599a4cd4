package guess

import (
	"fmt"
	"io"
	"strings"

	"github.com/dynpb/dynpb/internal/strs"
)

// Leading returns at most n of ranked fits, and no poor one after a good one.
func Leading(fits []Fit, n int) []Fit {
	for i := range min(len(fits), n) {
		if i >= n/2 && fits[i].Rank != fits[i-1].Rank || fits[0].Fits() && !fits[i].Fits() {
			return fits[:i]
		}
	}
	return fits[:min(len(fits), n)]
}

// Print writes the first n of ranked fits, one a line.
func Print(w io.Writer, fits []Fit, n int, margin string, colour strs.Colour) {
	width := 0
	for _, fit := range fits[:n] {
		width = max(width, len(fit.Name()))
	}
	for i, fit := range fits[:n] {
		mark, style, name := " ", strs.Plain, fit.Name()
		if i > 0 && fits[i-1].Rank == fit.Rank || i+1 < len(fits) && fits[i+1].Rank == fit.Rank {
			mark = "="
		}
		if fit.Rank == 1 {
			style = strs.Bold
		}
		fmt.Fprintf(w, "%s%d%s %s%s  %s\n", margin, fit.Rank, mark, colour.Paint(style, name),
			strings.Repeat(" ", max(0, width-len(name)+1-len(fmt.Sprint(fit.Rank)))), colour.Paint(strs.Faint, fit.Evidence()))
	}
	if n < len(fits) {
		fmt.Fprintln(w, margin+colour.Paint(strs.Faint, "… "+strs.Count(len(fits)-n, "more type")))
	}
}

// Verdict says why ranked fits have no winner.
func Verdict(fits []Fit) string {
	switch {
	case len(fits) == 0 || !fits[0].Fits():
		return "no type in the schema fits the data"
	case fits[0].Fields == 0:
		return "the data is empty, so every type fits"
	}
	return "no type is clearly the best"
}
