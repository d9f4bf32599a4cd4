// Package get prints what a path matches: as lines of JSON, raw, as a table or as messages.
package get

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/jq"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
)

// Options say what to print of each match.
type Options struct {
	Raw, Join, Count, Paths bool
	// Spreadsheet guards the text in a table that would be run as a formula.
	Spreadsheet bool
	Columns     []string
	// JQ is an expression to run on each match or row, or with Slurp on the array of all.
	JQ     form.Choice[string]
	Slurp  bool
	Output output.Options
}

// getter is one run.
type getter struct {
	Options
	reader *feed.Reader
	writer *output.Writer

	expr    string
	files   []string
	printer *printer
	table   *tablePrinter // nil without columns
	query   *query        // nil without jq
	paths   feed.PerType[*feed.Path]

	// These are known once the output is open. stream is whether there may be several
	// records, and format writes a match with its line end.
	stream bool
	format func(*feed.Sink, feed.Item, dynamic.Match) error
	// asMessages is whether the output is binary or text format.
	asMessages bool

	matches atomic.Int64
	whyNot  error
}

// Run prints what the path expr matches in the files.
func Run(r *feed.Reader, o Options, expr string, files []string) error {
	if r.Schema.Registry.URL != "" {
		o.Output.KeepSchemaIDForInput(form.JSON)
	}
	g := &getter{Options: o, reader: r, writer: output.NewWriter(r, o.Output), expr: expr, files: files}
	if err := g.prepare(); err != nil {
		return err
	}
	err := r.Files(files, g.paths.Prepare, g.file)
	if err == nil {
		err = g.printEnd()
	} else if g.writer.Stream == nil && input.IsFile(expr) {
		err = fmt.Errorf("%w\n  %s is a file, but the path comes first. For the whole message: dynpb get . %[2]s", console.Explained(err), expr)
	}
	err = g.writer.Finish(err)
	if err == nil || errors.Is(err, console.ErrNo) {
		return g.explain()
	}
	return err
}

// prepare checks the options, and makes what they ask for.
func (g *getter) prepare() (err error) {
	computes := g.JQ.Given || g.Slurp
	switch {
	case g.Count && (g.Paths || len(g.Columns) > 0 || computes):
		return console.Usagef("--count prints only a number, so it takes no --paths or --column, and no --jq or --slurp")
	case g.Spreadsheet && len(g.Columns) == 0:
		return console.Usagef("--spreadsheet is for the table of --column")
	case computes && g.Paths && len(g.Columns) == 0:
		return console.Usagef("--paths prints no values for --jq or --slurp; add --column . for rows that have both")
	}
	g.paths = feed.OncePerType(g.compile)
	// On a terminal, a value is for a person to read.
	indents := !g.writer.IsFile() && g.writer.ForPeople() && len(g.Columns) == 0
	g.printer = &printer{reader: g.reader, raw: g.Raw || g.Join, options: g.Output.EncodeOptions(g.reader, output.JSONStyle{Pretty: indents})}
	if len(g.Columns) > 0 {
		if g.table, err = newTablePrinter(g); err != nil {
			return err
		}
	}
	if !computes {
		return nil
	}
	program, err := jq.Compile(g.JQ.Or("."), g.reader.MaxDepth)
	if err != nil {
		return console.InPath("--jq ", g.JQ.Value, err)
	}
	g.query = &query{
		program: program, converter: program.Converter(jq.StyleOf(g.reader, &g.Output)),
		raw: g.printer.raw, pretty: g.Output.JSON.Pretty.Or(indents), slurp: g.Slurp, end: g.end(),
	}
	return nil
}

// end returns what follows each value.
func (g *getter) end() string {
	if g.Join && !g.Paths && g.table == nil {
		return ""
	}
	return "\n"
}

func (g *getter) file(f *feed.Feed) error {
	if f.Is(g.writer.Name) || g.writer.Stream == nil && input.IsAmong(g.writer.Name, g.files) {
		return fmt.Errorf("-o %s would replace the input with the matches", g.writer.Name)
	}
	if g.writer.Stream == nil {
		if err := g.open(f); err != nil {
			return err
		}
	}
	alone := f.Single && len(g.files) <= 1
	if alone {
		g.writer.Measure()
	}
	var out feed.Output = g.writer
	if g.table != nil {
		out = g.table
	}
	each := feed.EachOptions{Serial: g.writer.IsSerial(), SerialWhile: func() bool { return g.table.awaitsPipe(f) }}
	return f.Each(out, each, func(it feed.Item, sink *feed.Sink) error {
		err := g.visit(it, sink, alone)
		if err != nil || !g.table.awaitsPipe(f) || g.reader.HoldsBack() {
			return err
		}
		_, err = sink.Write(nil) // which lets out the rows that were held back
		return cmp.Or(err, g.table.writeHeader())
	})
}

// printEnd prints what needs all the matches. If there is nothing to keep, it returns console.ErrNo.
func (g *getter) printEnd() (err error) {
	if g.table != nil {
		if err := g.table.writeHeader(); err != nil {
			return err
		}
	}
	switch {
	case g.Count:
		_, err = fmt.Fprintln(g.writer, g.matches.Load())
	case g.Slurp:
		err = g.query.runOnAll(g.writer)
	case g.matches.Load() == 0:
		err = console.ErrNo
	}
	return err
}

// explain warns of what the output does not show, and says why if there is no match.
func (g *getter) explain() error {
	r := g.reader
	switch {
	case g.matches.Load() > 0:
		if g.table != nil {
			g.table.warn()
		}
		return nil
	case g.whyNot != nil:
		r.Console.Notef("%v", g.whyNot)
	case r.NoneChosen() != nil:
	case !r.Selected() && !r.Damaged():
		r.Console.Notef("the input holds no message")
	}
	return console.ErrNo
}

// compileIn compiles a path that the command line showed after lead. It returns nil and no error
// for a version of a type that cannot match.
func (g *getter) compileIn(typ *dynamic.Type, lead, expr string) (*feed.Path, error) {
	p, err := g.reader.Compile(typ, expr)
	if err = g.reader.InPath(typ, lead, expr, err); g.reader.VersionLacks(typ, expr, err) {
		return nil, nil
	}
	return p, err
}

// compile compiles the path of the matches, and tries the columns or jq's names on their type.
func (g *getter) compile(typ *dynamic.Type) (*feed.Path, error) {
	p, err := g.compileIn(typ, "", g.expr)
	if p == nil {
		return nil, err
	}
	if g.table != nil {
		err = console.Explained(g.table.table.Check(typ, p.Path))
	} else if g.query != nil {
		err = g.query.program.CheckNames(p.Defaults(), g.Output.JSON.ProtoNames.Value, g.Slurp)
	}
	return p, err
}
