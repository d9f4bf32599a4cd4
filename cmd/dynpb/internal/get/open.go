package get

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// open opens the output: for messages if binary, text format or YAML is asked for, and
// otherwise for lines. A name such as w.bin may also be meant for raw bytes.
func (g *getter) open(f *feed.Feed) error {
	g.stream = len(g.files) > 1 || !f.Single
	var matched dynamic.Value // not valid if its type varies
	if f.Type != nil {
		p, _ := g.paths(f.Type) // Prepare has reported any error
		matched = p.Prototype
	}
	byFlag, byName := g.writer.AsksForMessages()
	printsMatches := !g.Count && !g.Paths && g.table == nil && g.query == nil
	printsBare := g.printer.raw && !isObject(matched)
	switch {
	case byFlag && (!printsMatches || g.printer.raw):
		return console.Usagef("--to and --to-framing write messages, so they take no -r, -j, --count, --paths, --column or --jq")
	case byFlag, byName && printsMatches && !printsBare:
		return g.openMessages(matched)
	}
	return g.openLines()
}

func (g *getter) openMessages(matched dynamic.Value) error {
	switch w := g.writer; {
	case w.Framing.Value == record.Confluent && !w.SchemaID.Given():
		return errors.New("a match has no Confluent header of its own\n  dynpb convert keeps that of a whole value, and --schema-id makes one")
	case matched.IsWhole():
		return fmt.Errorf("%s is a whole list or map, and only a message has a form in binary, text or YAML\n  Try %[1]s[*]", g.expr)
	case matched.IsValid() && !matched.IsMessage():
		return fmt.Errorf("%s is of type %s, and only a message has a form in binary, text or YAML\n  -j writes strings and bytes as they are", g.expr, matched.TypeName())
	}
	g.format, g.asMessages = g.printMessage, true
	return g.writer.Open(form.Form{Format: form.JSON}, false)
}

func (g *getter) openLines() error {
	w, ending := g.writer, form.EndingOf(g.writer.Name)
	if err := w.OpenLines(g.printer.raw); err != nil {
		return err
	}
	asksForJSON := ending.Format == form.JSON || w.Format.Given
	writesCSV := g.table != nil && g.query == nil && !asksForJSON
	listsPaths := g.Paths && g.table == nil
	// A name says nothing against text that has no form of its own.
	switch {
	case !w.IsFile() || filepath.Ext(w.Name) == "" || ending.Foreign == ".txt":
	case writesCSV && !ending.IsTable():
		g.reader.Console.Notef("writing %s as CSV, whatever its name says", w.Name)
	case !writesCSV && !g.printer.raw && !g.Count && !listsPaths && !asksForJSON:
		g.reader.Console.Notef("writing %s as JSON, a value a line, whatever its name says", w.Name)
	}
	switch {
	case g.table != nil:
		return g.table.start(!writesCSV)
	case g.Paths:
		g.format = g.printPlace
	case g.query != nil:
		g.format = g.compute
	default:
		g.format = g.printValue
	}
	return nil
}
