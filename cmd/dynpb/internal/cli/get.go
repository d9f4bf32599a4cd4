package cli

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/pipeline"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/query"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/fault"
	"github.com/dynpb/dynpb/internal/print"
	"github.com/dynpb/dynpb/internal/tree"
)

type getCommand struct {
	reading                  reading
	json                     jsonFlags
	output                   string
	raw, join, count, places bool
	columnFlags              []string

	expr        string
	columns     []*query.Column
	printer     query.Printer
	paths       perType[*query.Path]
	columnPaths perType[[]*query.Path]
	// A match's place includes its file and its record, if there may be others.
	withFile, withRecord bool

	out     *output.Stream
	matches int64
	whyNot  error
}

func newGet(con *console.Console) *cobra.Command {
	var c getCommand
	cmd := &cobra.Command{
		Use:        "get PATH [FILE...]",
		Short:      "Print the values at a path, as JSON, raw or CSV",
		SuggestFor: []string{"query", "select", "grep", "extract"},
		Example: examples(`
			# The name of each convolution
			dynpb get -r 'graph.node[op_type == "Conv"].name' model.onnx -p onnx/ -t ModelProto

			# Every email field, at any depth, and where each is
			dynpb get ..email orders.bin -p shop.proto -t Order --framing delimited
			dynpb get ..email orders.bin -p shop.proto -t Order --framing delimited --paths

			# TensorBoard's losses as CSV
			dynpb get . run.tfevents -p tensorflow/ -t Event --where 'summary.value[*].tag == "loss"' \
			    --column step --column 'loss=summary.value[0].simple_value'`),
		Long: `A path has fields (a.b), elements (a[0], a["key"]), all of them (a[*]), filters (a[n > 1]), searches (..name)
and payloads (a.as(Type)); "." is the whole message. The exit status is 1 if nothing matches.`,
		Args: operands(1, -1),
		RunE: func(_ *cobra.Command, args []string) error { return c.reading.outcome(c.run(args[0], args[1:])) },
	}
	flags := cmd.Flags()
	flags.BoolVarP(&c.raw, "raw", "r", false, "print strings and bytes as they are, not as JSON")
	flags.BoolVarP(&c.join, "join", "j", false, "like -r, with no newline after each value")
	flags.BoolVar(&c.count, "count", false, "print the number of matches")
	flags.BoolVar(&c.places, "paths", false, "print the path of each match")
	flags.StringArrayVar(&c.columnFlags, "column", nil, "print CSV, with a column for this `PATH` from each match; also len(PATH), has(PATH) and NAME=PATH; repeatable")
	flags.StringVarP(&c.output, "output", "o", "", "write to this `FILE`")
	c.json.register(cmd)
	c.reading.register(con, cmd)
	return cmd
}

func (c *getCommand) run(expr string, files []string) (err error) {
	r := &c.reading
	for _, arg := range c.columnFlags {
		c.columns = append(c.columns, query.NewColumn(arg))
	}
	if len(files) == 1 && isMissing(files[0]) && isFile(expr) {
		return fmt.Errorf("%s is a file, but the path comes first\n  Try: dynpb get '%s' %[1]s", expr, files[0])
	}
	if c.count && (c.places || len(c.columns) > 0) {
		return usageError(r.cmd, "--count prints only a number, so it takes no --paths or --column")
	}
	c.expr, c.withFile = expr, len(files) > 1
	c.paths.make, c.columnPaths.make = c.compile, c.compileColumns
	r.prepare = c.paths.prepare
	c.printer = query.Printer{Raw: c.raw || c.join, Options: print.Options{
		ProtoNames: c.json.protoNames, EmitDefaults: c.json.emitDefaults, EnumNumbers: c.json.enumNumbers,
		Int64Numbers: c.json.int64Numbers, Multiline: c.json.pretty, DiscardUnknown: r.discardUnknown, Hex: r.hex,
	}}
	if c.out, err = output.CreateText(r.con, c.output); err != nil {
		return err
	}
	defer c.out.Discard()
	first := true
	if err := r.files(files, func(f *feed) error {
		if f.Is(c.output) {
			return fmt.Errorf("-o %s would replace the input with the matches", c.output)
		}
		if first {
			first, c.withRecord = false, c.withFile || !f.single
			c.printHeader()
		}
		if f.single && !c.withFile {
			c.out.Measure()
		}
		return f.each(c.out, func(it item, sink *pipeline.Sink) error { return c.visit(it, sink, f.single && !c.withFile) })
	}); err != nil {
		return err
	}
	if c.count {
		fmt.Fprintln(c.out, c.matches)
	}
	if c.matches > 0 || c.count {
		err = c.out.Commit()
	}
	for _, column := range c.columns {
		if err == nil && c.matches > 0 && !column.Filled() {
			r.con.Warnf("the column %s is empty in every row", column.Name)
		}
	}
	if err == nil && c.matches == 0 {
		if c.whyNot != nil {
			r.con.Notef("%v", c.whyNot)
		} else if r.selected.Load() == 0 && r.where == "" && len(r.damage) == 0 {
			r.con.Notef("the input holds no message")
		}
		return errNo
	}
	return err
}

// compile also tries the columns on the path's type, where that is known.
func (c *getCommand) compile(typ *dynamic.Type) (*query.Path, error) {
	p, err := query.Compile(typ, c.expr, c.reading.hex)
	if err != nil {
		if isFile(c.expr) {
			return nil, fmt.Errorf("%s is a file, but the path comes first\n  For the whole message: dynpb get . %[1]s", c.expr)
		}
		return nil, pathError("", c.expr, err)
	}
	f, whole := p.Result()
	for _, column := range c.columns {
		if err := column.Check(f, whole); err != nil && column.IsMatch() {
			return nil, err
		}
	}
	switch {
	case c.count && whole:
		c.reading.con.WarnOncef("%s is a whole list or map, which counts as one; %[1]s[*] counts its elements", c.expr)
	case f == nil || !c.needsMessage():
	case whole:
		return nil, fmt.Errorf("%s is a whole list or map, and --column needs a message for each row\n  Try %[1]s[*]", c.expr)
	case f.Message == nil:
		return nil, fmt.Errorf("%s is of type %s, which has no fields for --column\n  The column . is the match itself", c.expr, f.TypeName())
	default:
		err = c.columnPaths.prepare(bridge.Type(f.Message))
	}
	return p, err
}

func (c *getCommand) needsMessage() bool {
	return slices.ContainsFunc(c.columns, func(column *query.Column) bool { return !column.IsMatch() })
}

func (c *getCommand) compileColumns(typ *dynamic.Type) ([]*query.Path, error) {
	var paths []*query.Path
	for _, column := range c.columns {
		p, err := query.Compile(typ, column.Expr, c.reading.hex)
		if err != nil {
			return nil, pathError("--column ", column.Expr, err)
		}
		if err := column.Check(p.Result()); err != nil {
			return nil, err
		}
		paths = append(paths, p)
	}
	return paths, nil
}

func (c *getCommand) printHeader() {
	if len(c.columns) == 0 {
		return
	}
	row := output.Row{Raw: c.printer.Raw}
	for _, name := range c.place("file", "record", "path") {
		row.Text([]byte(name))
	}
	for _, column := range c.columns {
		row.Text([]byte(column.Name))
	}
	_, _ = c.out.Write(row.End()) // an error stays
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

func (c *getCommand) visit(it item, sink *pipeline.Sink, alone bool) error {
	p, err := c.paths.get(it.message.Type())
	if err != nil {
		return err
	}
	warn := c.reading.warner(it.Record, sink)
	var matches int64
	if c.count {
		matches, err = p.Count(it.message, warn)
	} else {
		matches, err = c.printAll(sink, it, p, warn)
	}
	if n := matches; n > 0 {
		sink.InOrder(func() { c.matches += n })
	} else if alone && err == nil {
		if why := p.WhyNot(it.message); why != nil {
			c.whyNot = it.Fail(why)
		}
	}
	return err
}

func (c *getCommand) printAll(w io.Writer, it item, p *query.Path, warn func(query.Warning)) (matches int64, _ error) {
	for match, err := range it.message.Select(p.Watch(warn, nil)) {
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

func (c *getCommand) print(w io.Writer, rec *input.Record, match *dynamic.Match, warn func(query.Warning)) (err error) {
	switch {
	case len(c.columns) > 0:
		return c.printRow(w, rec, match, warn)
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

func (c *getCommand) printRow(w io.Writer, rec *input.Record, match *dynamic.Match, warn func(query.Warning)) error {
	row := output.Row{Raw: c.printer.Raw}
	for _, part := range c.placeOf(rec, match) {
		row.Text([]byte(part))
	}
	var (
		message *dynamic.Message
		paths   = make([]*query.Path, len(c.columns))
		err     error
	)
	if c.needsMessage() {
		if message, err = dynamic.As[*dynamic.Message](match.Value); err != nil {
			return err
		}
		if paths, err = c.columnPaths.get(message.Type()); err != nil {
			return err
		}
	}
	values := make([]tree.Value, 0, 1)
	for i, column := range c.columns {
		if values, err = column.Values(values[:0], &match.Value, message, paths[i], warn); err != nil {
			return err
		}
		if err := c.printer.Cell(&row, column, values, warn); err != nil {
			return err
		}
	}
	_, err = w.Write(row.End())
	return err
}

// under makes the path of an error inside a match start at the record.
func under(err error, match *dynamic.Match) error {
	if inner, ok := err.(*dynamic.Error); ok { //nolint:errorlint // a wrapped one has been explained already
		inner.Path = fault.Join(match.Path(), inner.Path)
	}
	return err
}
