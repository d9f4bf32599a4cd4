package cli

import (
	"bufio"
	"cmp"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/inspect/sizes"
	"github.com/dynpb/dynpb/internal/strs"
)

type duCommand struct {
	reader     *feed.Reader
	input      feed.Options
	json, full bool
	largest    sizes.Largest

	total sizes.Total
	// framing counts the bytes around the messages.
	framing int64
	// typ is that of every message, unless mixed is set.
	typ            *dynamic.Type
	mixed, streams bool
}

func newDu(con *console.Console) *cobra.Command {
	var c duCommand
	cmd := &cobra.Command{
		Use:        "du [FILE...]",
		Short:      "Show which fields take the bytes, with or without a schema",
		SuggestFor: []string{"size", "sizes", "stats", "usage"},
		Example: examples(`
			# Why is this model so big?
			dynpb du model.onnx -p onnx/ -t ModelProto

			# Its ten largest elements, with their paths
			dynpb du model.onnx -p onnx/ -t ModelProto --largest 10

			# Summed over the records of many files, by field number
			dynpb du train-*.tfrecord.gz`),
		Long: `Sizes are those of the binary format, uncompressed, with tags and lengths. They are summed over the elements of
lists, over records and over files, and the parts add up to the whole.`,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("largest") && c.largest.N < 1 {
				return console.Usagef("--largest must be at least 1")
			}
			return nil
		},
		RunE: withReader(con, &c.input, func(r *feed.Reader, args []string) error {
			c.reader = r
			return onlyFiles("du", args, c.run(args))
		}),
	}
	flags := cmd.Flags()
	flags.IntVar(&c.largest.N, "largest", 0, "list the `N` largest single elements instead")
	flags.BoolVar(&c.full, "full", false, "list the parts below 1% too, and shorten no path")
	flags.BoolVar(&c.json, "json", false, "print the whole tree as JSON, or with --largest a line of JSON for each")
	c.input.SchemaOptional = true
	addInputFlags(cmd, &c.input)
	return cmd
}

func (c *duCommand) run(files []string) error {
	r := c.reader
	out := bufio.NewWriter(r.Console.Data())
	if err := r.Files(files, nil, func(f *feed.Feed) error {
		if err := f.OrUntyped(); err != nil {
			return err
		}
		if f.Format != dynamic.Binary {
			r.Console.WarnOncef("%s is %v, and these are its sizes in binary format", f.Name, f.Format)
		}
		c.streams = c.streams || !f.Single
		return f.Each(out, feed.EachOptions{Serial: true}, func(it feed.Item, _ *feed.Sink) error {
			c.add(f, it, len(files) > 1)
			return nil
		})
	}); err != nil {
		return err
	}
	return cmp.Or(c.print(out), out.Flush())
}

func (c *duCommand) add(f *feed.Feed, it feed.Item, named bool) {
	v := bridge.Tree(it.Message)
	c.total.Add(v.Table(), v.Bytes(), v.Depth)
	c.mixed, c.typ = c.mixed || c.typ != nil && c.typ != it.Message.Type(), it.Message.Type()
	c.framing += int64(it.FramingSize())
	if c.largest.N > 0 {
		var (
			file   string
			record int64
		)
		if named {
			file = f.Name
		}
		if !f.Single {
			record = it.Number
		}
		c.largest.Add(v, file, record)
	}
}

func (c *duCommand) print(out io.Writer) error {
	root := c.total.Tree()
	if c.framing > 0 {
		root.Bytes, root.Parts = root.Bytes+c.framing, append(root.Parts, &sizes.Part{Name: "(framing)", Bytes: c.framing})
		root.Sort()
	}
	layout := sizes.Layout{Colour: strs.Colour(c.reader.Console.Colour()), Least: 0.01, Untyped: c.typ.String() == schemaless.TypeName}
	if layout.Width = c.reader.Console.Columns(); c.full {
		layout.Least, layout.Width = 0, 0
	}
	switch {
	case c.largest.N > 0:
		return c.printLargest(out, layout, root.Bytes)
	case c.json:
		return writeJSON(out, root)
	case c.typ == nil || c.mixed || layout.Untyped:
		layout.Print(out, root, ".")
	default:
		layout.Print(out, root, ". ("+c.typ.String()+")")
	}
	return nil
}

func (c *duCommand) printLargest(out io.Writer, layout sizes.Layout, total int64) error {
	switch {
	case c.json:
	case c.streams:
		layout.Header(out, "record")
	default:
		layout.Header(out, "")
	}
	for _, e := range c.largest.Elements() {
		if c.json {
			if err := writeJSON(out, e); err != nil {
				return err
			}
			continue
		}
		record, name := "", e.Path
		if e.Record > 0 {
			record = strconv.FormatInt(e.Record, 10)
		}
		if e.Label != "" {
			name += layout.Colour.Paint(strs.Faint, " ("+e.Label+")")
		}
		if e.File != "" {
			name += " in " + console.Escape(e.File)
		}
		layout.Row(out, int64(e.Bytes), total, record, name)
	}
	return nil
}
