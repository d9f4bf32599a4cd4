package view

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"github.com/rivo/uniseg"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/strs"
)

// gutter is the width of what stands left of a path: its figures, or a histogram.
const gutter = 18

// profile prints the result of inspect.Stats for people.
type profile struct {
	w      io.Writer
	colour console.Colour
	// room is the width right of the gutter. Paths are cut to that only on a terminal.
	room      int
	cutsPaths bool
}

func printProfile(w io.Writer, con *console.Console, all []inspect.Stat) {
	p := profile{w, con.Colour(), max(cmp.Or(con.Columns(), 100)-gutter, 30), con.Columns() > 0}
	if len(all) == 0 {
		fmt.Fprintln(w, "no records")
		return
	}
	fmt.Fprintln(w, p.colour.Paint(console.Faint, fmt.Sprintf("%5s %10s  %s", "set", "values", "path")))
	for i := range all {
		s, below := &all[i], inside(all, i)
		// A message with nothing to say shows in the paths below it, if those can tell how often it is set.
		isPlain := s.Depth > 0 && len(below) > 0 && s.Lengths == nil && len(s.NeverSet)+len(s.Unknown) == 0
		switch {
		case isPlain && s.Set == s.Of:
		case isPlain && len(inside(below, 0)) == len(below)-1 && below[0].Set == below[0].Of:
			below[0].Set, below[0].Of = s.Set, s.Of
		default:
			p.heading(s)
			p.details(s)
			if isEmpty := len(below)+len(s.NeverSet)+len(s.Unknown) == 0 && s.Distinct+s.NotFinite == 0; isEmpty && !s.Secret && s.Count > 0 {
				p.line(nil, console.Faint, "always empty")
			}
		}
	}
	if slices.ContainsFunc(all, func(s inspect.Stat) bool { return s.Estimated }) {
		fmt.Fprintln(w, p.colour.Paint(console.Faint, "~ marks an estimate. All other figures are exact."))
	}
}

// inside returns the stats of the paths below that of all[i].
func inside(all []inspect.Stat, i int) []inspect.Stat {
	rest := all[i+1:]
	end := slices.IndexFunc(rest, func(s inspect.Stat) bool { return s.Depth <= all[i].Depth })
	if end < 0 {
		return rest
	}
	return rest[:end]
}

// These match what comes before the last part of a full name, in a type and in the step to a payload.
var (
	packageName    = regexp.MustCompile(`[\w.]+\.`)
	payloadPackage = regexp.MustCompile(`\bas\([\w.]+\.`)
)

func (p profile) heading(s *inspect.Stat) {
	path, typ := s.Path, s.Type
	if path != "." || len(".  ")+len(typ) > p.room {
		typ = packageName.ReplaceAllString(typ, "")
	}
	if p.cutsPaths {
		path = payloadPackage.ReplaceAllString(path, "as(")
	}
	// The steps that go first are those that the lines above have too.
	for rest := path; p.cutsPaths && uniseg.StringWidth(path)+2+len(typ) > p.room; {
		var found bool
		if _, rest, found = strs.CutPath(rest, "."); !found || rest == "" {
			break
		}
		path = "…" + rest
	}
	if p.cutsPaths {
		path = strs.Abridge(path, p.room-1)
	}
	fmt.Fprintf(p.w, "%5s %10s  %s", share(s.Set, s.Of), strs.Number(s.Count), p.colour.Paint(console.Bold, path))
	if p.cutsPaths && uniseg.StringWidth(path)+2+len(typ) > p.room {
		fmt.Fprintln(p.w)
		p.line(nil, console.Faint, typ)
	} else {
		fmt.Fprintln(p.w, "  "+p.colour.Paint(console.Faint, typ))
	}
}

func share(part, whole int64) string { return strs.Percent(float64(part) / float64(max(whole, 1))) }

func (p profile) details(s *inspect.Stat) {
	if s.Secret {
		p.line(nil, console.Red, "secret, so only counted")
	}
	if r := s.Lengths; r != nil && len(r.Histogram) > 1 {
		p.span("length ", r, "")
	} else if r != nil && s.Of > 1 && r.Least.String() != "1" {
		p.line(nil, console.Plain, "length always "+r.Least.String())
	}
	if s.Range != nil && len(s.Range.Histogram) > 1 && !s.IsMap {
		p.span("", s.Range, "")
	}
	// A few different strings are categories, whose sizes say little.
	const few = 20
	if r := s.Sizes; r != nil && len(r.Histogram) > 1 && s.Distinct > few && !s.IsMap {
		p.span("", r, " bytes")
	}
	if s.NotFinite > 0 {
		p.line(nil, console.Yellow, strs.Number(s.NotFinite)+" NaN, infinite or out of range")
	}
	if s.Distinct > 0 {
		p.commonest(s)
	}
	if len(s.NeverSet) > 0 {
		p.line(nil, console.Faint, labelled("never set: ", s.NeverSet)...)
	}
	var unknown []string
	for _, number := range slices.Sorted(maps.Keys(s.Unknown)) {
		name := "others"
		if number > 0 {
			name = fmt.Sprint(number)
		}
		unknown = append(unknown, name+" ("+strs.Count(s.Unknown[number], "time")+")")
	}
	if unknown != nil {
		p.line(nil, console.Yellow, labelled("unknown fields: ", unknown)...)
	}
}

func labelled(label string, items []string) []string {
	return append([]string{label + items[0]}, items[1:]...)
}

func (p profile) span(label string, r *inspect.Range, unit string) {
	p.line(r.Histogram, console.Plain, label+r.Least.String()+" to "+r.Greatest.String()+unit, "mean "+r.Mean.String())
}

// commonest prints the number of distinct values, and the commonest ones. Numbers get a line, since they
// have a histogram too. Names and text get up to three.
func (p profile) commonest(s *inspect.Stat) {
	about, noun := "", " distinct"
	if s.Estimated {
		about = "~"
	}
	if s.IsMap {
		noun += " keys"
	}
	label := about + strs.Number(s.Distinct) + noun
	switch {
	case len(s.Commonest) == 0 || s.Distinct > int64(len(s.Commonest)) && s.Commonest[0].Count == 1:
		p.line(nil, console.Plain, label, "such as "+strs.Abridge(s.Example.String(), p.room-10))
		return
	case s.Distinct > 1:
		label += ": "
	case s.IsMap:
		label = "only the key "
	case s.Count > 1:
		label = "always "
	default:
		label = ""
	}
	room := p.room
	if s.Range == nil {
		room = 3*p.room - 30
	}
	var items []string
	for _, c := range s.Commonest {
		text := strs.Abridge(c.Value.String(), p.room-12)
		if s.Distinct > 1 {
			text += " (" + about + share(c.Count, s.Count) + ")"
		}
		isRare := c.Count == 1 && s.Distinct > int64(len(s.Commonest))
		if isRare || items != nil && uniseg.StringWidth(label+strings.Join(append(items, text), ", ")) > room {
			break
		}
		items = append(items, text)
	}
	if uniseg.StringWidth(label+items[0]) >= p.room {
		p.line(nil, console.Plain, strings.TrimSpace(label))
		label = ""
	}
	p.line(nil, console.Plain, labelled(label, items)...)
}

// line prints items with commas between them, on as many lines as they need, and a histogram beside the first.
func (p profile) line(histogram []int64, style console.Style, items ...string) {
	for len(items) > 0 {
		text := items[0]
		for items = items[1:]; len(items) > 0 && uniseg.StringWidth(text+", "+items[0])+min(len(items)-1, 1) <= p.room; items = items[1:] {
			text += ", " + items[0]
		}
		if len(items) > 0 {
			text += ","
		}
		for line := range strings.SplitSeq(wordwrap.WrapString(text, uint(p.room)), "\n") { // one item may be too long
			fmt.Fprintf(p.w, "%*s%s  %s\n", gutter-2-len(histogram), "", p.colour.Paint(console.Cyan, bars(histogram)), p.colour.Paint(style, line))
			histogram = nil
		}
	}
}

// bars draws a histogram. Only an empty bin has no bar, so that an outlier shows.
func bars(counts []int64) string {
	heights := []rune(" ▁▂▃▄▅▆▇█")
	drawn := make([]rune, len(counts))
	for i, count := range counts {
		drawn[i] = heights[int(math.Ceil(8*float64(count)/float64(slices.Max(counts))))]
	}
	return string(drawn)
}
