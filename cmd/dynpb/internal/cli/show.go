package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/internal/inspect/show"
	"github.com/dynpb/dynpb/internal/strs"
)

type showCommand struct {
	reader  *feed.Reader
	input   feed.Options
	options show.Options
	out     *bufio.Writer
	// several is whether each file needs its name above it.
	several bool
	// written and shortened are about all the output so far.
	written, shortened bool
}

func newShow(con *console.Console) *cobra.Command {
	var c showCommand
	cmd := &cobra.Command{
		Use:        "show [FILE...]",
		Short:      "Print a message for people, with or without its schema",
		SuggestFor: []string{"cat", "print", "view", "dump", "decode", "inspect"},
		Example: examples(`
			# A model of any size, in a few screens
			dynpb show model.onnx -p onnx/ -t ModelProto

			# With no schema, by field number
			echo CgVwZWFycxAM | dynpb show --encoding base64

			# All of the first two records of a stream
			dynpb show train.tfrecord.gz -p tensorflow/ -t Example --limit 2 --full`),
		Long: `Long lists and values are shortened, each with a count of what is hidden, and fields marked debug_redact are
masked. The layout is for people and may change: programs should use get or convert.`,
		RunE: withReader(con, &c.input, func(r *feed.Reader, args []string) error {
			c.reader = r
			return onlyFiles("show", args, c.run(args))
		}),
	}
	cmd.Flags().BoolVar(&c.options.Full, "full", false, "shorten and mask nothing")
	c.input.SchemaOptional = true
	addInputFlags(cmd, &c.input)
	return cmd
}

func (c *showCommand) run(files []string) error {
	con := c.reader.Console
	c.options.Colour, c.options.Width = strs.Colour(con.Colour()), lineWidth(con)
	c.out, c.several = bufio.NewWriter(con.Data()), len(files) > 1
	err := c.reader.Files(files, nil, func(f *feed.Feed) error { return cmp.Or(c.file(f), c.out.Flush()) })
	if err == nil && c.shortened && console.IsTerminal(con.Out) {
		con.Notef("this view is shortened: --full shows everything, and dynpb get PATH one part")
	}
	return err
}

// file shows the records of a stream until they fill a few screens, and counts
// the rest. A pipe may never end, so all of its records are shown.
func (c *showCommand) file(f *feed.Feed) error {
	if err := f.OrUntyped(); err != nil {
		return err
	}
	var (
		every               = c.options.Full || c.reader.Limit > 0 || f.Live
		lines               int
		records, rest, size int64
	)
	err := f.Each(c.out, feed.EachOptions{Serial: true}, func(it feed.Item, sink *feed.Sink) error {
		if records++; !every && lines >= show.Lines {
			rest, size = rest+1, size+int64(len(it.Data))
			return nil
		}
		c.heading(sink, f, it)
		report, err := show.Write(sink, bridge.Tree(it.Message), c.options)
		if report.Lines == 0 {
			c.remark(sink, "(empty)")
		}
		lines, c.shortened = lines+report.Lines+2, c.shortened || report.Shortened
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
func (c *showCommand) heading(w io.Writer, f *feed.Feed, it feed.Item) {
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
	fmt.Fprintln(w, c.options.Colour.Paint(strs.Bold, "# "+console.Escape(title)))
}

func (c *showCommand) remark(w io.Writer, text string) {
	fmt.Fprintln(w, c.options.Colour.Paint(strs.Faint, text))
}

// lineWidth returns the length for lines that people read.
func lineWidth(con *console.Console) int {
	const narrowest = 40
	return max(min(cmp.Or(con.Columns(), show.Width), show.Width), narrowest)
}
