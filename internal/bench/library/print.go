package library

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/dynpb/dynpb/internal/bench/report"
)

// headlines are the rows of the summary, and their work in plain words.
var headlines = []struct{ row, work string }{
	{"build-generated", "Build a small message and encode it"},
	{"small-build", "Build a small message and encode it"},
	{"loop-all", "Loop over a list of a decoded message"},
	{"get-name", "Read a field of a decoded message"},
	{"edit", "Set a field of a generated message, with `Edit`"},
	{"set-field", "`SetField`"},
	{"clear-field", "`SetField` and `ClearField`"},
	{"add-repeated", "`AddRepeatedField`"},
	{"request", "Serve a request: decode, read 5 fields, write 4, encode"},
	{"read", "Decode a file, and read a field of every element"},
	{"set", "Decode a file, set one field, encode"},
	{"set-all", "Decode a file, set a field in every element, encode"},
	{"to-json", "Convert a file to JSON"},
}

// printSummary writes the range of each headline over its samples, the worst first.
func (p Plan) printSummary(w io.Writer, results map[string][]result) {
	type line struct {
		work, peer string
		low, high  float64
	}
	var lines []line
	for _, h := range headlines {
		ratios := ratiosOf(results[h.row])
		if len(ratios) == 0 {
			return // only a part of the benchmark has run
		}
		r := p.rows[slices.IndexFunc(p.rows, func(r row) bool { return r.name == h.row })]
		lines = append(lines, line{h.work, r.peer, slices.Min(ratios), slices.Max(ratios)})
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.low, b.low) })
	report.Header(w, "Work", "Peer", "On the worst sample", "On the best")
	for _, l := range lines {
		report.Row(w, l.work, l.peer, report.Ratio(l.low), report.Ratio(l.high))
	}
	fmt.Fprint(w, "\n## The library\n\n")
}

// print writes the summary, and a table for each suite with the row that has the worst ratio first.
func (p Plan) print(w io.Writer, results map[string][]result) {
	p.printSummary(w, results)
	fmt.Fprintf(w, "%s. One core, best of %d turns of %v.\n", report.Machine(), p.rounds, p.turn)
	worst := func(r row) float64 { return slices.Min(ratiosOf(results[r.name])) }
	byWorst := func(a, b row) int { return cmp.Compare(worst(a), worst(b)) }
	type part struct{ chosen, all suite }
	var parts []part
	for _, all := range suites {
		if s := p.chosen(all); len(s.rows) > 0 && len(s.samples) > 0 {
			slices.SortStableFunc(s.rows, byWorst)
			parts = append(parts, part{s, all})
		}
	}
	slices.SortStableFunc(parts, func(a, b part) int { return byWorst(a.chosen.rows[0], b.chosen.rows[0]) })
	for _, part := range parts {
		part.chosen.print(w, results, part.all.samples)
	}
}

func ratiosOf(results []result) (ratios []float64) {
	for _, result := range results {
		ratios = append(ratios, result.ratio())
	}
	return ratios
}

// print writes the table of a part of the suite whose samples are all.
func (s suite) print(w io.Writer, results map[string][]result, all []Sample) {
	var names []string
	for _, sample := range s.samples {
		names = append(names, sample.Name)
	}
	fmt.Fprintf(w, "\n%s, how many times as fast as the peer. The time and the allocations are dynpb's, on %s.\n\n", s.title, names[0])
	report.Header(w, slices.Concat([]string{"Row", "Work", "Peer"}, names, []string{"Time", "Allocations", "Target"})...)
	for _, r := range s.rows {
		cells, ratios, first := []string{"`" + r.name + "`", r.work, r.peer}, ratiosOf(results[r.name]), results[r.name][0]
		for _, ratio := range ratios {
			cells = append(cells, report.Ratio(ratio))
		}
		report.Row(w, append(cells, report.Time(first.ours), strconv.Itoa(first.allocations), r.verdict(ratios, all))...)
	}
}

// verdict states the row's target, and whether it is met if all the samples were measured.
func (r row) verdict(ratios []float64, all []Sample) string {
	if r.target == 0 {
		return "none"
	}
	target, met := fmt.Sprintf("%v×", r.target), ratios[0] >= r.target
	switch {
	case r.firstOnly:
		target += " on " + all[0].Name
	case r.everywhere:
		met = slices.Min(ratios) >= r.target
	default:
		target += " on average"
		met = met && report.GeometricMean(ratios) >= r.target
	}
	if len(ratios) < len(all) {
		return target
	}
	return target + ", " + report.Verdict(met)
}
