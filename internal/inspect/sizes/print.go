package sizes

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/strs"
)

// Layout says how to print a tree.
type Layout struct {
	Colour strs.Colour
	// Least is the share of the total below which parts are summed up in one line.
	Least float64
	// Width is the length at which a path loses its parent's steps, or 0 for none.
	Width int
	// Untyped is set if there is no schema, so that unknown fields are no news.
	Untyped bool
}

const (
	barWidth = 12
	// figures is the width of all that comes before the path.
	figures = barWidth + 30
)

// Print writes one line for each part. The last of it is the part's path, with
// its own step set off from its parent's.
func (l Layout) Print(w io.Writer, root *Part, title string) {
	l.Header(w, "count")
	l.Row(w, root.Bytes, root.Bytes, strs.Number(root.Count), l.Colour.Paint(strs.Bold, title))
	l.parts(w, root, root.Bytes, "", "")
}

func (l Layout) parts(w io.Writer, p *Part, total int64, margin, path string) {
	shown := 0
	for shown < len(p.Parts) && float64(p.Parts[shown].Bytes) >= l.Least*float64(total) {
		shown++
	}
	switch {
	case shown == 0 && path != "":
		return
	case shown == len(p.Parts)-1:
		shown++
	}
	for i, part := range p.Parts[:shown] {
		branch, below := "├ ", "│ "
		if i == len(p.Parts)-1 {
			branch, below = "└ ", "  "
		}
		name, count := l.Colour.Paint(strs.Faint, margin+branch+part.Name), ""
		if part.Count > 0 || part.Path != "" {
			lead := margin + branch + path
			if l.Width > 0 && path != "" && figures+utf8.RuneCountInString(lead+part.Name) > l.Width {
				lead = margin + branch + "…"
			}
			name, count = l.Colour.Paint(strs.Faint, lead)+part.Name, strs.Number(part.Count)
		}
		if part.Unknown && !p.Unknown && !l.Untyped {
			name += l.Colour.Paint(strs.Faint, " (unknown)")
		}
		l.Row(w, part.Bytes, total, count, name)
		l.parts(w, part, total, margin+below, path+part.Name+".")
	}
	if rest := p.Parts[shown:]; len(rest) > 0 {
		var bytes int64
		for _, part := range rest {
			bytes += part.Bytes
		}
		l.Row(w, bytes, total, "", l.Colour.Paint(strs.Faint, margin+"└ … "+strs.Count(len(rest), "smaller part")))
	}
}

// Header writes the line above the rows, given the name of their fourth column.
func (l Layout) Header(w io.Writer, column string) {
	fmt.Fprintln(w, l.Colour.Paint(strs.Faint, fmt.Sprintf("%10s %6s %*s %9s  %s", "size", "share", barWidth, "", column, "path")))
}

// Row writes a size, its share of the total in figures and as a bar, and two texts.
func (l Layout) Row(w io.Writer, bytes, total int64, column, name string) {
	share := float64(bytes) / float64(max(total, 1))
	eighths := int(share*barWidth*8 + 0.5)
	bar, width := strings.Repeat("█", eighths/8), eighths/8
	if eighths%8 > 0 {
		bar, width = bar+string([]rune("▏▎▍▌▋▊▉")[eighths%8-1]), width+1
	}
	fmt.Fprintf(w, "%10s %6s %s%*s %9s  %s\n",
		strs.Size(bytes), strs.Percent(share), l.Colour.Paint(strs.Cyan, bar), barWidth-width, "", column, name)
}
