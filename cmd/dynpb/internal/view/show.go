// Package view is the commands that look at messages and change nothing: show, diff,
// du, guess and infer. It lays out for a terminal what package inspect finds.
package view

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/strs"
)

// The room for the records of a stream, and the bounds on the length of a line.
const screens, narrowest, widest = 200, 40, 100

type shower struct {
	reader  *feed.Reader
	full    bool
	options []inspect.Option
	colour  console.Colour
	out     *bufio.Writer
	// several is whether each file needs its name above it.
	several bool
	// written and shortened are about all the output so far.
	written, shortened bool
}

// Show prints the messages of the files for people.
func Show(r *feed.Reader, full bool, files []string) error {
	con := r.Console
	c := shower{reader: r, full: full, colour: console.Colour(con.Colour()), out: bufio.NewWriter(con.Data()), several: len(files) > 1}
	if full {
		c.options = append(c.options, inspect.Full())
	}
	if console.IsTerminal(con.Out) {
		c.options = append(c.options, inspect.Highlight(c.highlight), inspect.Width(max(min(cmp.Or(con.Columns(), widest), widest), narrowest)))
	}
	err := r.Files(files, nil, func(f *feed.Feed) error { return cmp.Or(c.file(f), c.out.Flush()) })
	if err == nil && c.shortened {
		con.Notef("this view is shortened: --full shows everything, and dynpb get PATH one part")
	}
	return err
}

func (c *shower) highlight(class, text string) string {
	c.shortened = c.shortened || class == "omitted" || class == "masked"
	return c.colour.Highlight(class, text)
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

// file shows the records of a stream until they fill a few screens, and counts
// the rest. A pipe may never end, so all of its records are shown.
func (c *shower) file(f *feed.Feed) error {
	if err := f.OrUntyped(); err != nil {
		return err
	}
	var (
		every               = c.full || c.reader.Limit > 0 || f.Live
		lines               int
		records, rest, size int64
	)
	err := f.Each(c.out, feed.EachOptions{Serial: true}, func(it feed.Item, sink *feed.Sink) error {
		records++
		if !every && lines >= screens {
			rest, size = rest+1, size+int64(len(it.Data))
			return nil
		}
		c.heading(sink, f, it)
		counter := lineCounter{Writer: sink}
		err := inspect.Show(&counter, it.Message, c.options...)
		if counter.lines == 0 {
			c.remark(sink, "(empty)")
		}
		lines += counter.lines + 2
		return err
	})
	switch {
	case rest > 0:
		c.remark(c.out, fmt.Sprintf("\n… %s (%s). --limit N shows the first N", strs.Count(rest, "more record"), strs.Size(size)))
	case records == 0 && err == nil:
		c.reader.Console.Notef("%s: no records to show", f.Name)
	}
	return err
}

// heading says which message follows, if there may be others.
func (c *shower) heading(w io.Writer, f *feed.Feed, it feed.Item) {
	var title string
	switch {
	case !f.Single && c.several:
		title = fmt.Sprintf("%s: record %d", f.Name, it.Number)
	case !f.Single:
		title = fmt.Sprintf("record %d", it.Number)
	case c.several:
		title = f.Name
	default:
		return
	}
	if f.Type == nil {
		title += ", " + it.Message.Type().String()
	}
	if c.written {
		fmt.Fprintln(w)
	}
	c.written = true
	fmt.Fprintln(w, c.colour.Paint(console.Bold, "# "+console.Escape(title)))
}

func (c *shower) remark(w io.Writer, text string) {
	fmt.Fprintln(w, c.colour.Paint(console.Faint, text))
}
