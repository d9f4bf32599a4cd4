// Package get prints what a path matches: as lines of JSON, raw, as a table or as messages.
package get

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/jq"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// Options say what to print of each match.
type Options struct {
	Raw, Join, Count, Paths bool
	Columns                 []string
	// JQ is an expression to run on each match or row, or with Slurp on the array of all.
	JQ    form.Choice[string]
	Slurp bool
}

// getter is one run.
type getter struct {
	Options
	reader *feed.Reader
	writer *output.Writer

	expr    string
	files   []string
	printer *printer
	table   *table // nil without columns
	query   *query // nil without jq
	paths   feed.PerType[*feed.Path]
	bound   sync.Pool // of *reportingPath
	// A match's place includes its file and its record, if there may be others.
	withFile, withRecord bool

	out     output.Committer // nil until opened
	matches int64
	whyNot  error
	// objects is whether the rows of a table are JSON.
	objects bool
	// defaults counts the matches that stand for no value, and firstDefault tells of one.
	defaults     int64
	firstDefault string
}

// Run prints what the path expr matches in the files.
func Run(r *feed.Reader, w *output.Writer, o Options, expr string, files []string) error {
	if len(files) == 1 && input.IsMissing(files[0]) && input.IsFile(expr) {
		return fmt.Errorf("%s is a file, but the path comes first\n  Try: dynpb get '%s' %[1]s", expr, files[0])
	}
	g := &getter{Options: o, reader: r, writer: w, expr: expr, files: files, withFile: len(files) > 1}
	if err := g.prepare(); err != nil {
		return err
	}
	defer func() {
		if g.out != nil {
			g.out.Discard()
		}
	}()
	if err := r.Files(files, g.paths.Prepare, g.file); err != nil {
		return err
	}
	return g.finish()
}

// prepare checks the options, and makes what they ask for.
func (g *getter) prepare() error {
	computes := g.JQ.Given || g.Slurp
	switch {
	case g.Count && (g.Paths || len(g.Columns) > 0 || computes):
		return console.Usagef("--count prints only a number, so it takes no --paths or --column, and no --jq or --slurp")
	case computes && g.Paths && len(g.Columns) == 0:
		return console.Usagef("--paths prints no values for --jq or --slurp; add --column . for rows that have both")
	}
	if g.writer.JSON != (output.JSONOptions{}) && (g.Count || g.Paths && len(g.Columns) == 0) {
		g.reader.Console.Warnf("--count and --paths print no values, so the flags for JSON have no effect")
	}
	g.paths.Make = g.compile
	// Where jq is to compute, a number must be one: to it, "3" * 2 is "33".
	g.printer = &printer{reader: g.reader, raw: g.Raw || g.Join, options: g.writer.EncodeOptions(output.JSONStyle{Int64Numbers: computes})}
	if len(g.Columns) > 0 {
		separator := byte(',')
		if form.EndingOf(g.writer.Name).Foreign == ".tsv" {
			separator = '\t'
		}
		g.table = newTable(g.Columns, g.printer, separator)
	}
	if !computes {
		return nil
	}
	program, err := jq.Compile(g.JQ.Or("."))
	g.query = &query{program: program, raw: g.printer.raw, pretty: g.writer.JSON.Pretty.Value, slurp: g.Slurp, end: g.end()}
	return console.InPath("--jq ", g.JQ.Value, err)
}

// end returns what follows each value.
func (g *getter) end() string {
	if g.Join && !g.Paths && g.table == nil {
		return ""
	}
	return "\n"
}

func (g *getter) file(f *feed.Feed) error {
	if err := f.OrUntyped(); err != nil {
		return err
	}
	g.printer.untyped = f.IsUntyped()
	if f.Is(g.writer.Name) || g.out == nil && input.IsAmong(g.writer.Name, g.files) {
		return fmt.Errorf("-o %s would replace the input with the matches", g.writer.Name)
	}
	if g.out == nil {
		if err := g.open(f); err != nil {
			return err
		}
	}
	alone := f.Single && !g.withFile
	if alone {
		g.out.Measure()
	}
	each := feed.EachOptions{Serial: g.writer.Out != nil && g.writer.Out.HoldsOne()}
	return f.Each(g.out, each, func(it feed.Item, sink *feed.Sink) error { return g.visit(it, sink, alone) })
}

// finish ends the output, and says why if there is no match.
func (g *getter) finish() error {
	r := g.reader
	if g.Count {
		fmt.Fprintln(g.out, g.matches)
	}
	if g.query != nil {
		if err := g.query.finish(g.out); err != nil {
			return err
		}
	}
	if g.matches > 0 || g.Count || g.Slurp {
		if err := g.out.Commit(); err != nil {
			return err
		}
	}
	switch {
	case g.matches > 0:
		if r.Limit > 0 && g.matches > r.Limit && !g.withRecord {
			r.Console.Warnf("--limit counts records, and the input is one. For the first matches, take a slice, such as [:%d], or pipe them to: head -n %[1]d", r.Limit)
		}
		if g.defaults == 1 {
			r.Console.Warnf("1 value is only a default: %s", g.firstDefault)
		} else if g.defaults > 1 {
			r.Console.Warnf("%s values are only defaults. The first: %s", strs.Number(g.defaults), g.firstDefault)
		}
		if g.table != nil {
			g.table.warn(r.Console)
		}
		return nil
	case g.whyNot != nil:
		r.Console.Notef("%v", g.whyNot)
	case !r.Selected() && r.Where == "" && !r.Damaged():
		r.Console.Notef("the input holds no message")
	}
	return console.ErrNo
}

// compile also tries the columns on the path's type, where that is known.
func (g *getter) compile(typ *dynamic.Type) (*feed.Path, error) {
	p, err := g.reader.Compile(typ, g.expr)
	if err != nil {
		if input.IsFile(g.expr) {
			return nil, fmt.Errorf("%s is a file, but the path comes first\n  For the whole message: dynpb get . %[1]s", g.expr)
		}
		return nil, g.reader.InPath("", g.expr, err)
	}
	if g.Count && feed.IsWhole(p.Prototype) {
		g.reader.Console.WarnOncef("%s is a whole list or map, which counts as one; %[1]s[*] counts its elements", g.expr)
	}
	if g.table != nil {
		err = g.table.check(typ, p)
	} else if g.query != nil {
		err = g.query.program.CheckNames(p.Prototypes(), g.writer.JSON.ProtoNames.Value)
	}
	return p, err
}

// reportingPath is the path with a report of its own. Binding the two allocates more
// than a small record does, so they are pooled.
type reportingPath struct {
	*feed.Path
	typ       *dynamic.Type
	reporting *dynamic.Path
	report    dynamic.Report
}

func (g *getter) visit(it feed.Item, sink *feed.Sink, alone bool) (err error) {
	p, _ := g.bound.Get().(*reportingPath)
	if typ := it.Message.Type(); p == nil || p.typ != typ {
		path, err := g.paths.Get(typ)
		if err != nil {
			return err
		}
		p = &reportingPath{Path: path, typ: typ}
		p.reporting = path.WithReport(&p.report)
	}
	defer g.bound.Put(p)
	p.report = dynamic.Report{}
	if it.Salvaged && !g.printer.raw {
		it.Message = feed.ValidText(it.Message)
	}
	warn := g.reader.Warner(it.Record, sink)
	if g.Count {
		_, err = it.Message.Count(p.reporting)
	} else {
		err = g.printAll(sink, it, p.reporting, warn)
	}
	feed.WarnOf(&p.report, warn)
	if rec, matches, defaults, unset := it.Record, p.report.Matches, p.report.Defaults, p.report.Default; matches > 0 {
		sink.InOrder(func() { g.count(rec, matches, defaults, unset) })
	} else if alone && err == nil {
		if why := p.WhyNot(it.Message); why != nil {
			g.whyNot = it.Fail(why)
		}
	}
	return err
}

// count adds a record's matches, of which some are defaults because a place is unset.
func (g *getter) count(rec *input.Record, matches, defaults int, unset string) {
	g.matches += int64(matches)
	g.defaults += int64(defaults)
	if g.firstDefault == "" && unset != "" {
		place := rec.Source.Name
		if g.withRecord {
			place += fmt.Sprintf(", record %d", rec.Number)
		}
		g.firstDefault = fmt.Sprintf("in %s, %s is unset\n  To leave such records out, give --where 'has(%[2]s)'", place, unset)
	}
}

func (g *getter) printAll(sink *feed.Sink, it feed.Item, p *dynamic.Path, warn func(console.Warning)) error {
	from := &source{Item: it, match: new(dynamic.Match)}
	for match, err := range it.Message.Select(p) {
		if err != nil {
			return err
		}
		*from.match, from.message = match, nil
		if err := g.print(sink, from, warn); err != nil {
			return prependPath(err, from.match)
		}
	}
	return nil
}

func (g *getter) print(sink *feed.Sink, from *source, warn func(console.Warning)) (err error) {
	var line []byte
	switch v := from.match.Value; {
	case g.writer.Out != nil:
		message, err := asMessage(v, "a binary or text form")
		if err != nil {
			return err
		}
		return g.writer.Out.Put(sink, output.Item{Message: message, Options: g.printer.options})
	case g.objects:
		line, err = g.table.object(from, g.placeMembers(from), warn)
	case g.table != nil:
		line, err = g.table.csv(from, g.placeOf(from), warn)
	case g.Paths:
		line = []byte(strings.Join(g.placeOf(from), "\t"))
	case g.query != nil:
		var document bytes.Buffer
		err = g.printer.json(&document, v, warn)
		line = document.Bytes()
	default:
		err = g.printer.print(sink, v, warn) // which may be too large to hold
	}
	switch {
	case err != nil:
		return err
	case g.query != nil:
		return g.query.take(sink, line)
	case line != nil:
		_, err = sink.Write(append(line, '\n'))
	default:
		_, err = sink.Write(strs.UnsafeBytes(g.end()))
	}
	return err
}

// prependPath makes the path of an error inside a match start at the record.
func prependPath(err error, match *dynamic.Match) error {
	if inner, ok := err.(*dynamic.Error); ok { //nolint:errorlint // a wrapped one has been explained already
		inner.Path = errs.JoinPath(match.Path(), inner.Path)
	}
	return err
}

// asMessage returns a match that has to be a message, since only a message has what is needed.
func asMessage(match dynamic.Value, needed string) (*dynamic.Message, error) {
	if !feed.IsMessage(match) {
		return nil, &dynamic.Error{Offset: -1, Err: errs.New(errs.ErrValue, "this is of type %s, and only a message has %s", feed.TypeName(match), needed)}
	}
	return dynamic.As[*dynamic.Message](match)
}
