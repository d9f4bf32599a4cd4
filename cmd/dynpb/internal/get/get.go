// Package get prints what a path matches: as lines of JSON, raw, as a table or as messages.
package get

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// Options say what to print of each match.
type Options struct {
	Raw, Join, Count, Paths bool
	Columns                 []string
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
	paths   feed.PerType[*feed.Path]
	// A match's place includes its file and its record, if there may be others.
	withFile, withRecord bool

	out     output.Committer // nil until opened
	matches int64
	whyNot  error
	// defaults counts the matches that stand for no value, and firstDefault tells of one.
	defaults     int64
	firstDefault string
}

// Run prints what the path expr matches in the files.
func Run(r *feed.Reader, w *output.Writer, o Options, expr string, files []string) error {
	if len(files) == 1 && input.IsMissing(files[0]) && input.IsFile(expr) {
		return fmt.Errorf("%s is a file, but the path comes first\n  Try: dynpb get '%s' %[1]s", expr, files[0])
	}
	if o.Count && (o.Paths || len(o.Columns) > 0) {
		return console.Usagef("--count prints only a number, so it takes no --paths or --column")
	}
	g := &getter{Options: o, reader: r, writer: w, expr: expr, files: files, withFile: len(files) > 1}
	g.paths.Make = g.compile
	g.printer = &printer{reader: r, raw: o.Raw || o.Join, options: w.EncodeOptions(output.JSONStyle{})}
	if len(o.Columns) > 0 {
		g.table = newTable(o.Columns, g.printer, form.EndingOf(w.Name).Foreign == ".tsv")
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

func (g *getter) file(f *feed.Feed) error {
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

// open opens the output: for messages if binary or text format is asked for, and
// otherwise for lines. A name such as w.bin may also be meant for raw bytes.
func (g *getter) open(f *feed.Feed) error {
	w := g.writer
	g.withRecord = g.withFile || !f.Single
	var matched dynamic.Value // not valid if its type varies
	if f.Type != nil {
		p, _ := g.paths.Get(f.Type) // Prepare has reported any error
		matched = p.Prototype
	}
	ofMessages := feed.IsMessage(matched)
	byFlag, byName := w.AsksForMessages()
	switch lines := g.Count || g.Paths || g.table != nil; {
	case byFlag && (lines || g.printer.raw):
		return console.Usagef("--to and --to-framing write messages, so they take no -r, -j, --count, --paths or --column")
	case !byFlag && (!byName || lines || g.printer.raw && (!ofMessages || hasOwnJSON(matched))):
	case w.Framing.Value == record.Confluent:
		return errors.New("a match has no Confluent header of its own\n  dynpb convert keeps that of a whole value")
	case feed.IsWhole(matched):
		return fmt.Errorf("%s is a whole list or map, and only a message has a binary or text form\n  Try %[1]s[*]", g.expr)
	case matched.IsValid() && !ofMessages:
		return fmt.Errorf("%s is of type %s, and only a message has a binary or text form\n  -j writes strings and bytes as they are", g.expr, feed.TypeName(matched))
	default:
		err := w.Open(form.Form{Format: dynamic.JSON}, false)
		if err == nil {
			g.out = w.Out
		}
		return err
	}
	out, err := w.OpenLines()
	if err != nil {
		return err
	}
	g.out = out
	if g.table != nil {
		_, err = out.Write(g.header(f))
	}
	return err
}

// header reads the input ahead, if the columns depend on it.
func (g *getter) header(f *feed.Feed) []byte {
	if g.table.hasSpreads() {
		f.Preview(g.files, func(message *dynamic.Message) bool {
			rows, err := g.paths.Get(message.Type())
			return err == nil && g.table.learn(message, rows)
		})
		g.table.spread()
	}
	return g.table.header(g.place("file", "record", "path"))
}

// finish ends the output, and says why if there is no match.
func (g *getter) finish() error {
	r := g.reader
	if g.Count {
		fmt.Fprintln(g.out, g.matches)
	}
	if g.matches > 0 || g.Count {
		if err := g.out.Commit(); err != nil {
			return err
		}
	}
	switch {
	case g.matches > 0:
		if r.Limit > 0 && g.matches > r.Limit && !g.withRecord {
			r.Console.Warnf("--limit counts records, and the input is one. For the first matches, pipe them to: head -n %d", r.Limit)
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
		return nil, console.InPath("", g.expr, err)
	}
	if g.Count && feed.IsWhole(p.Prototype) {
		g.reader.Console.WarnOncef("%s is a whole list or map, which counts as one; %[1]s[*] counts its elements", g.expr)
	}
	if g.table != nil {
		err = g.table.check(p)
	}
	return p, err
}

// place returns those of its arguments that --paths should print.
func (g *getter) place(file, record, path string) []string {
	switch {
	case !g.Paths:
		return nil
	case g.withFile:
		return []string{file, record, path}
	case g.withRecord:
		return []string{record, path}
	}
	return []string{path}
}

func (g *getter) placeOf(rec *input.Record, match *dynamic.Match) []string {
	if !g.Paths {
		return nil
	}
	return g.place(rec.Source.Name, strconv.FormatInt(rec.Number, 10), match.Path())
}

func (g *getter) visit(it feed.Item, sink *feed.Sink, alone bool) error {
	p, err := g.paths.Get(it.Message.Type())
	if err != nil {
		return err
	}
	var report dynamic.Report
	warn := g.reader.Warner(it.Record, sink)
	if g.Count {
		_, err = it.Message.Count(p.WithReport(&report))
	} else {
		err = g.printAll(sink, it, p.WithReport(&report), warn)
	}
	feed.WarnOf(&report, warn)
	if report.Matches > 0 {
		sink.InOrder(func() { g.count(it.Record, &report) })
	} else if alone && err == nil {
		if why := p.WhyNot(it.Message); why != nil {
			g.whyNot = it.Fail(why)
		}
	}
	return err
}

func (g *getter) count(rec *input.Record, report *dynamic.Report) {
	g.matches += int64(report.Matches)
	g.defaults += int64(report.Defaults)
	if g.firstDefault == "" && report.Default != "" {
		g.firstDefault = fmt.Sprintf("in %v, %s is unset\n  To leave such records out, give --where 'has(%[2]s)'", rec, report.Default)
	}
}

func (g *getter) printAll(w io.Writer, it feed.Item, p *dynamic.Path, warn func(console.Warning)) error {
	for match, err := range it.Message.Select(p) {
		if err != nil {
			return err
		}
		if err := g.print(w, it.Record, &match, warn); err != nil {
			return prependPath(err, &match)
		}
	}
	return nil
}

func (g *getter) print(w io.Writer, rec *input.Record, match *dynamic.Match, warn func(console.Warning)) (err error) {
	switch {
	case g.writer.Out != nil:
		message, err := asMessage(match.Value, "a binary or text form")
		if err != nil {
			return err
		}
		return g.writer.Out.Put(w, output.Item{Message: message, Options: g.printer.options})
	case g.table != nil:
		return g.table.writeRow(w, rec, g.placeOf(rec, match), match.Value, warn)
	case g.Paths:
		_, err = io.WriteString(w, strings.Join(g.placeOf(rec, match), "\t"))
	default:
		err = g.printer.print(w, match.Value, warn)
	}
	if err == nil && (!g.Join || g.Paths) {
		_, err = w.Write(newline)
	}
	return err
}

var newline = []byte{'\n'}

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
