package view

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/internal/strs"
)

// chart says how to print sizes.
type chart struct {
	colour console.Colour
	// minShare is the share of the total below which parts are summed up in one line.
	minShare float64
	// width is the length at which a path loses its parent's steps, or 0 for none.
	width int
	// untyped is set if there is no schema, so that unknown fields are no news.
	untyped bool
}

const (
	barWidth = 12
	// figures is the width of all that comes before the path.
	figures = barWidth + 30
)

// print writes one line for each part. The last of it is the part's path, with
// its own step set off from its parent's.
func (c chart) print(w io.Writer, root *size, title string) {
	c.header(w, "count")
	c.row(w, root.Bytes, root.Bytes, strs.Number(root.Count), c.colour.Paint(console.Bold, title))
	c.parts(w, root, root.Bytes, "", "")
}

func (c chart) parts(w io.Writer, p *size, total int64, margin, path string) {
	shown := 0
	for shown < len(p.Parts) && float64(p.Parts[shown].Bytes) >= c.minShare*float64(total) {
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
		name, count := c.colour.Paint(console.Faint, margin+branch+part.Name), ""
		if part.Count > 0 || part.Path != "" {
			lead := margin + branch + path
			if c.width > 0 && path != "" && figures+utf8.RuneCountInString(lead+part.Name) > c.width {
				lead = margin + branch + "…"
			}
			name, count = c.colour.Paint(console.Faint, lead)+part.Name, strs.Number(part.Count)
		}
		if part.Unknown && !p.Unknown && !c.untyped {
			name += c.colour.Paint(console.Faint, " (unknown)")
		}
		c.row(w, part.Bytes, total, count, name)
		c.parts(w, part, total, margin+below, path+part.Name+".")
	}
	if rest := p.Parts[shown:]; len(rest) > 0 {
		var bytes int64
		for _, part := range rest {
			bytes += part.Bytes
		}
		c.row(w, bytes, total, "", c.colour.Paint(console.Faint, margin+"└ … "+strs.Count(len(rest), "smaller part")))
	}
}

// header writes the line above the rows, given the name of their fourth column.
func (c chart) header(w io.Writer, column string) {
	fmt.Fprintln(w, c.colour.Paint(console.Faint, fmt.Sprintf("%10s %6s %*s %9s  %s", "size", "share", barWidth, "", column, "path")))
}

// row writes a size, its share of the total in figures and as a bar, and two texts.
func (c chart) row(w io.Writer, bytes, total int64, column, name string) {
	share := float64(bytes) / float64(max(total, 1))
	eighths := int(share*barWidth*8 + 0.5)
	bar, width := strings.Repeat("█", eighths/8), eighths/8
	if eighths%8 > 0 {
		bar, width = bar+string([]rune("▏▎▍▌▋▊▉")[eighths%8-1]), width+1
	}
	fmt.Fprintf(w, "%10s %6s %s%*s %9s  %s\n",
		strs.Size(bytes), strs.Percent(share), c.colour.Paint(console.Cyan, bar), barWidth-width, "", column, name)
}
