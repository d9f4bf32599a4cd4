// Package view is the commands that look and change nothing: show, diff, du, guess,
// infer and describe. It lays out for a terminal what package inspect finds.
package view

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/strs"
)

// The lines for the records of a stream, and the bounds on the length of a line.
const maxLines, narrowest, widest = 200, 40, 100

type showRun struct {
	reader  *feed.Reader
	full    bool
	parts   *parts
	options []inspect.Option
	colour  console.Colour
	out     *bufio.Writer
	// several is whether each file needs its name above it.
	several bool
	// written and shortened are about all the output so far.
	written, shortened bool
}

// Show prints the messages of the files for people.
func Show(r *feed.Reader, o Options, files []string) error {
	con := r.Console
	s := showRun{reader: r, full: o.Full, parts: newParts(r, o.At), colour: con.Colour(), out: bufio.NewWriter(con.Data()), several: len(files) > 1}
	if o.Full {
		s.options = append(s.options, inspect.Full())
	}
	if console.IsTerminal(con.Out) {
		s.options = append(s.options, inspect.Highlight(s.highlight), inspect.Width(max(min(cmp.Or(con.Columns(), widest), widest), narrowest)))
	}
	err := r.Files(files, s.parts.paths.Prepare, func(f *feed.Feed) error { return cmp.Or(s.file(f), s.out.Flush()) })
	if err == nil && s.shortened {
		con.Notef("this view is shortened: --full shows everything, and --at PATH one part")
	}
	if err == nil {
		return s.parts.noneFound()
	}
	return err
}

func (s *showRun) highlight(class, text string) string {
	s.shortened = s.shortened || class == "omitted" || class == "masked"
	return s.colour.Highlight(class, text)
}

// lineCounter counts the lines that pass through it.
type lineCounter struct {
	io.Writer
	lines int
}

func (w *lineCounter) Write(p []byte) (int, error) {
	w.lines += bytes.Count(p, []byte("\n"))
	return w.Writer.Write(p)
}

// file shows the records of a stream, or their parts, until they fill maxLines, and counts
// the rest. A pipe may never end, so all of its records are shown.
func (s *showRun) file(f *feed.Feed) error {
	var (
		every         = s.full || s.parts.expr == "" && (s.reader.Limit > 0 || f.Live)
		out           = new(lineCounter)
		records, rest int64
		size          int
	)
	err := f.Each(s.out, feed.EachOptions{Serial: true}, func(it feed.Item, sink *feed.Sink) error {
		records++
		out.Writer = sink
		titled := false
		return s.parts.in(it.Message, func(part dynamic.Match) error {
			switch {
			case !every && out.lines >= maxLines:
				rest, size = rest+1, size+len(it.Data)
				return nil
			case !titled:
				s.heading(out, f, it)
				titled = true
			}
			return s.part(out, part)
		})
	})
	switch {
	case rest > 0 && s.parts.expr != "":
		s.remark(s.out, fmt.Sprintf("… %s. A slice such as [100:200] shows others", strs.Count(rest, "more part")))
	case rest > 0:
		s.remark(s.out, fmt.Sprintf("\n… %s (%s). --limit N shows the first N", strs.Count(rest, "more record"), strs.Size(size)))
	case records == 0 && err == nil && !s.reader.Chooses():
		s.reader.Console.Notef("%s: no records to show", f.Name)
	}
	return err
}

// part shows a record, or what --at has matched in one.
func (s *showRun) part(out *lineCounter, part dynamic.Match) error {
	message := part.Value.Message()
	if message == nil {
		const longest = 120
		text := strs.Shorten(part.Value.String(), longest)
		if s.full {
			plain, err := part.Value.Encode(dynamic.Text)
			if err != nil {
				return err
			}
			text = strings.TrimSuffix(string(plain), "\n")
		}
		_, err := fmt.Fprintf(out, "%s: %s\n", s.colour.Highlight("name", s.pathOf(part)), console.Escape(text))
		return err
	}
	if s.parts.expr != "" {
		fmt.Fprintln(out, s.colour.Paint(console.Bold, "# "+s.pathOf(part)))
	}
	before := out.lines
	err := inspect.Show(out, message, s.options...)
	if out.lines == before {
		s.remark(out, "(empty)")
	}
	return err
}

func (s *showRun) pathOf(part dynamic.Match) string {
	if s.full {
		return console.Escape(part.Path())
	}
	return console.Escape(part.MaskedPath())
}

// heading says which message follows, if there may be others.
func (s *showRun) heading(w io.Writer, f *feed.Feed, it feed.Item) {
	var title string
	switch {
	case !f.Single && s.several:
		title = fmt.Sprintf("%s: record %d", f.Name, it.Number)
	case !f.Single:
		title = fmt.Sprintf("record %d", it.Number)
	case s.several:
		title = f.Name
	default:
		return
	}
	if f.Type == nil {
		title += ", " + it.Message.Type().String()
	}
	if s.written {
		fmt.Fprintln(w)
	}
	s.written = true
	fmt.Fprintln(w, s.colour.Paint(console.Bold, "# "+console.Escape(title)))
}

func (s *showRun) remark(w io.Writer, text string) {
	fmt.Fprintln(w, s.colour.Paint(console.Faint, text))
}
