package get

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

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
	switch lines := g.Count || g.Paths || g.table != nil || g.query != nil; {
	case byFlag && (lines || g.printer.raw):
		return console.Usagef("--to and --to-framing write messages, so they take no -r, -j, --count, --paths, --column or --jq")
	case !byFlag && (!byName || lines || g.printer.raw && (!ofMessages || hasOwnJSON(matched))):
	case w.Framing.Value == record.Confluent && w.SchemaID == 0:
		return errors.New("a match has no Confluent header of its own\n  dynpb convert keeps that of a whole value, and --schema-id makes one")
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
	return g.openLines(f)
}

func (g *getter) openLines(f *feed.Feed) error {
	w, ending := g.writer, form.EndingOf(g.writer.Name)
	namedJSON := ending.Known && ending.Format == dynamic.JSON
	namedTable := ending.Foreign == ".csv" || ending.Foreign == ".tsv"
	g.objects = g.table != nil && (g.query != nil || w.Format.Given || namedJSON)
	// A name says nothing against text that has no form of its own.
	format, fits := "", true
	switch {
	case g.table != nil && !g.objects:
		format, fits = "CSV", namedTable
	case !g.printer.raw && !g.Count && (!g.Paths || g.objects):
		format, fits = "JSON, a value a line", namedJSON || w.Format.Given
	}
	out, err := w.OpenLines()
	if err != nil {
		return err
	}
	g.out = out
	if !fits && w.Name != "" && w.Name != "-" && filepath.Ext(w.Name) != "" && ending.Foreign != ".txt" {
		g.reader.Console.Notef("writing %s as %s, whatever its name says", w.Name, format)
	}
	if g.table == nil {
		return nil
	}
	g.spreadColumns(f)
	names := g.table.names(g.place("file", "record", "path"))
	if !g.objects {
		header, _ := g.table.line(names, nil)
		_, err = out.Write(append(header, '\n'))
		return err
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("two columns are named %s, and a JSON object can hold only one\n  Name one as NAME=PATH", name)
		}
	}
	return nil
}

// spreadColumns reads the input ahead, if the columns depend on it.
func (g *getter) spreadColumns(f *feed.Feed) {
	if g.table.hasSpreads() {
		f.Preview(g.files, func(message *dynamic.Message) bool {
			rows, err := g.paths.Get(message.Type())
			return err == nil && g.table.learn(message, rows)
		})
		g.table.spread()
	}
}
