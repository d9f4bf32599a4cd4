package cli

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/get"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/usage"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/wire"
)

type getCommand struct {
	reader                   feed.Reader
	writer                   output.Writer
	raw, join, count, places bool
	columns                  []string

	expr    string
	files   []string
	printer get.Printer
	options []dynamic.Option // for matches that are written as messages
	table   *get.Table       // nil without --column
	paths   feed.PerType[*get.Path]
	// A match's place includes its file and its record, if there may be others.
	withFile, withRecord bool

	out     output.Committer // nil until opened
	matches int64
	whyNot  error
}

func newGet(con *console.Console) *cobra.Command {
	var c getCommand
	cmd := &cobra.Command{
		Use:        "get PATH [FILE...]",
		Short:      "Print the values at a path, as JSON, raw, CSV or messages",
		SuggestFor: []string{"query", "select", "grep", "extract"},
		Example: examples(`
			# The name of each convolution
			dynpb get -r 'graph.node[op_type == "Conv"].name' model.onnx -p onnx/ -t ModelProto

			# Every email field, at any depth, and where each is
			dynpb get ..email orders.bin -p shop.proto -t Order --framing delimited
			dynpb get ..email orders.bin -p shop.proto -t Order --framing delimited --paths

			# One tensor, as a message of its own
			dynpb get 'graph.initializer[0]' model.onnx -p onnx/ -t ModelProto -o tensor.binpb

			# Every feature of a tf.Example as a column of CSV
			dynpb get . train.tfrecord -p tensorflow/ -t Example -r --column '*=features.feature[*]..value[0]'

			# TensorBoard's losses as CSV
			dynpb get . run.tfevents -p tensorflow/ -t Event --where 'summary.value[*].tag == "loss"' \
			    --column step --column 'loss=summary.value[0].simple_value'`),
		Long: `A path has fields (a.b), elements (a[0], a["key"]), all of them (a[*]), filters (a[n > 1]), searches (..name)
and payloads (a.as(Type)); "." is the whole message. The exit status is 1 if nothing matches.`,
		Args: usage.Operands(1, -1),
		RunE: func(_ *cobra.Command, args []string) error { return c.reader.Outcome(c.run(args[0], args[1:])) },
	}
	flags := cmd.Flags()
	flags.BoolVarP(&c.raw, "raw", "r", false, "print strings and bytes as they are, not as JSON")
	flags.BoolVarP(&c.join, "join", "j", false, "like -r, with no newline after each value")
	flags.BoolVar(&c.count, "count", false, "print the number of matches")
	flags.BoolVar(&c.places, "paths", false, "print the path of each match")
	flags.StringArrayVar(&c.columns, "column", nil, "print CSV, with a column for this `PATH` from each match; also len(PATH), has(PATH), NAME=PATH, and *=MAP[*] for one column for each key; repeatable")
	c.writer.Register(&c.reader, cmd)
	c.reader.Register(con, cmd)
	return cmd
}

func (c *getCommand) run(expr string, files []string) (err error) {
	r := &c.reader
	if len(files) == 1 && usage.IsMissing(files[0]) && usage.IsFile(expr) {
		return fmt.Errorf("%s is a file, but the path comes first\n  Try: dynpb get '%s' %[1]s", expr, files[0])
	}
	if c.count && (c.places || len(c.columns) > 0) {
		return usage.Errorf(r.Command, "--count prints only a number, so it takes no --paths or --column")
	}
	c.expr, c.files, c.withFile = expr, files, len(files) > 1
	c.paths.Make, r.Prepare = c.compile, c.paths.Prepare
	c.printer = get.Printer{Raw: c.raw || c.join, Options: c.writer.PrintOptions()}
	if len(c.columns) > 0 {
		c.table = get.NewTable(c.columns, c.printer, r.Dialect(), form.EndingOf(c.writer.Name).Foreign == ".tsv")
	}
	defer func() {
		if c.out != nil {
			c.out.Discard()
		}
	}()
	if err := r.Files(files, c.file); err != nil {
		return err
	}
	return c.finish()
}

func (c *getCommand) file(f *feed.Feed) error {
	if f.Is(c.writer.Name) || c.out == nil && usage.IsAmong(c.writer.Name, c.files) {
		return fmt.Errorf("-o %s would replace the input with the matches", c.writer.Name)
	}
	if c.out == nil {
		if err := c.open(f); err != nil {
			return err
		}
	}
	alone := f.Single && !c.withFile
	if f.Serial = c.writer.Out != nil && c.writer.Out.HoldsOne(); alone {
		c.out.Measure()
	}
	return f.Each(c.out, func(it feed.Item, sink *feed.Sink) error { return c.visit(it, sink, alone) })
}

// open opens the output: for messages if binary or text format is asked for, and
// otherwise for lines. A name such as w.bin may also be meant for raw bytes.
func (c *getCommand) open(f *feed.Feed) error {
	w := &c.writer
	c.withRecord = c.withFile || !f.Single
	var (
		matched *wire.Field // nil if its type varies
		whole   bool
	)
	if f.Type != nil {
		p, _ := c.paths.Get(f.Type) // Prepare has reported any error
		matched, whole = p.Result()
	}
	ofMessages := matched != nil && matched.Message != nil && !whole
	byFlag, byName := w.AsksForMessages()
	switch lines := c.count || c.places || c.table != nil; {
	case byFlag && (lines || c.printer.Raw):
		return usage.Errorf(c.reader.Command, "--to and --to-framing write messages, so they take no -r, -j, --count, --paths or --column")
	case !byFlag && (!byName || lines || c.printer.Raw && (!ofMessages || matched.Message.WellKnown != wire.Ordinary)):
	case w.Framing.Value == record.Confluent:
		return errors.New("a match has no Confluent header of its own\n  dynpb convert keeps that of a whole value")
	case whole:
		return fmt.Errorf("%s is a whole list or map, and only a message has a binary or text form\n  Try %[1]s[*]", c.expr)
	case matched != nil && !ofMessages:
		return fmt.Errorf("%s is of type %s, and only a message has a binary or text form\n  -j writes strings and bytes as they are", c.expr, matched.TypeName())
	default:
		err := w.Open(form.Form{Format: dynamic.JSON}, false)
		if err == nil {
			c.out, c.options = w.Out, w.EncodeOptions(output.JSONStyle{})
		}
		return err
	}
	out, err := w.OpenLines()
	if err != nil {
		return err
	}
	if c.out = out; c.table != nil {
		_, err = out.Write(c.header(f))
	}
	return err
}

// header reads the input ahead, if the columns depend on it.
func (c *getCommand) header(f *feed.Feed) []byte {
	if c.table.Spreads() {
		f.Preview(c.files, func(message *dynamic.Message) bool {
			rows, err := c.paths.Get(message.Type())
			return err == nil && c.table.Learn(message, rows)
		})
		c.table.Spread()
	}
	return c.table.Header(c.place("file", "record", "path"))
}

// finish ends the output, and says why if there is no match.
func (c *getCommand) finish() error {
	r := &c.reader
	if c.count {
		fmt.Fprintln(c.out, c.matches)
	}
	if c.matches > 0 || c.count {
		if err := c.out.Commit(); err != nil {
			return err
		}
	}
	switch {
	case c.matches > 0:
		if r.Limit > 0 && c.matches > r.Limit && !c.withRecord {
			r.Console.Warnf("--limit counts records, and the input is one. For the first matches, pipe them to: head -n %d", r.Limit)
		}
		for _, name := range c.table.Unfilled() {
			r.Console.Warnf("the column %s is empty in every row", name)
		}
		return nil
	case c.whyNot != nil:
		r.Console.Notef("%v", c.whyNot)
	case !r.Selected() && r.Where == "" && !r.Damaged():
		r.Console.Notef("the input holds no message")
	}
	return console.ErrNo
}

// compile also tries the columns on the path's type, where that is known.
func (c *getCommand) compile(typ *dynamic.Type) (*get.Path, error) {
	p, err := get.Compile(typ, c.expr, c.reader.Dialect())
	if err != nil {
		if usage.IsFile(c.expr) {
			return nil, fmt.Errorf("%s is a file, but the path comes first\n  For the whole message: dynpb get . %[1]s", c.expr)
		}
		return nil, console.InPath("", c.expr, err)
	}
	if _, whole := p.Result(); c.count && whole {
		c.reader.Console.WarnOncef("%s is a whole list or map, which counts as one; %[1]s[*] counts its elements", c.expr)
	}
	if c.table != nil {
		err = c.table.Check(p)
	}
	return p, err
}

// place returns those of its arguments that --paths should print.
func (c *getCommand) place(file, record, path string) []string {
	switch {
	case !c.places:
		return nil
	case c.withFile:
		return []string{file, record, path}
	case c.withRecord:
		return []string{record, path}
	}
	return []string{path}
}

func (c *getCommand) placeOf(rec *input.Record, match *dynamic.Match) []string {
	if !c.places {
		return nil
	}
	return c.place(rec.Source.Name, strconv.FormatInt(rec.Number, 10), match.Path())
}

func (c *getCommand) visit(it feed.Item, sink *feed.Sink, alone bool) error {
	p, err := c.paths.Get(it.Message.Type())
	if err != nil {
		return err
	}
	warn := c.reader.Warner(it.Record, sink)
	var matches int64
	if c.count {
		matches, err = p.Count(it.Message, warn)
	} else {
		matches, err = c.printAll(sink, it, p, warn)
	}
	if n := matches; n > 0 {
		sink.InOrder(func() { c.matches += n })
	} else if alone && err == nil {
		if why := p.WhyNot(it.Message); why != nil {
			c.whyNot = it.Fail(why)
		}
	}
	return err
}

func (c *getCommand) printAll(w io.Writer, it feed.Item, p *get.Path, warn func(console.Warning)) (matches int64, _ error) {
	for match, err := range it.Message.Select(p.Watch(warn, nil)) {
		if err != nil {
			return matches, err
		}
		if err := c.print(w, it.Record, &match, warn); err != nil {
			return matches, under(err, &match)
		}
		matches++
	}
	return matches, nil
}

func (c *getCommand) print(w io.Writer, rec *input.Record, match *dynamic.Match, warn func(console.Warning)) (err error) {
	switch {
	case c.writer.Out != nil:
		message, err := get.Message(match.Value, "a binary or text form")
		if err != nil {
			return err
		}
		return c.writer.Out.Put(w, output.Item{Message: message, Options: c.options})
	case c.table != nil:
		return c.table.WriteRow(w, rec, c.placeOf(rec, match), match.Value, warn)
	case c.places:
		_, err = io.WriteString(w, strings.Join(c.placeOf(rec, match), "\t"))
	default:
		err = c.printer.Print(w, match.Value, warn)
	}
	if err == nil && (!c.join || c.places) {
		_, err = w.Write(newline)
	}
	return err
}

var newline = []byte{'\n'}

// under makes the path of an error inside a match start at the record.
func under(err error, match *dynamic.Match) error {
	if inner, ok := err.(*dynamic.Error); ok { //nolint:errorlint // a wrapped one has been explained already
		inner.Path = errs.JoinPath(match.Path(), inner.Path)
	}
	return err
}
