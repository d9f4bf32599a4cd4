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
	w := g.writer
	g.stream = len(g.files) > 1 || !f.Single
	var matched dynamic.Value // not valid if its type varies
	if f.Type != nil {
		p, _ := g.paths(f.Type) // Prepare has reported any error
		matched = p.Prototype
	}
	ofMessages := matched.IsMessage()
	if g.reader.Schema.Registry.URL != "" {
		w.KeepSchemaIDForInput(form.JSON)
	}
	byFlag, byName := w.AsksForMessages()
	switch lines := g.Count || g.Paths || g.table != nil || g.query != nil; {
	case byFlag && (lines || g.printer.raw):
		return console.Usagef("--to and --to-framing write messages, so they take no -r, -j, --count, --paths, --column or --jq")
	case !byFlag && (!byName || lines || g.printer.raw && (!ofMessages || hasOwnJSON(matched))):
	case w.Framing.Value == record.Confluent && !w.SchemaID.Given():
		return errors.New("a match has no Confluent header of its own\n  dynpb convert keeps that of a whole value, and --schema-id makes one")
	case matched.IsWhole():
		return fmt.Errorf("%s is a whole list or map, and only a message has a form in binary, text or YAML\n  Try %[1]s[*]", g.expr)
	case matched.IsValid() && !ofMessages:
		return fmt.Errorf("%s is of type %s, and only a message has a form in binary, text or YAML\n  -j writes strings and bytes as they are", g.expr, matched.TypeName())
	default:
		g.format, g.asMessages = g.printMessage, true
		return w.Open(form.Form{Format: form.JSON}, false)
	}
	return g.openLines()
}

func (g *getter) openLines() error {
	w, ending := g.writer, form.EndingOf(g.writer.Name)
	if err := w.OpenLines(g.printer.raw); err != nil {
		return err
	}
	asksForJSON := ending.Known && ending.Format == form.JSON || w.Format.Given
	objects := g.table != nil && (g.query != nil || asksForJSON)
	// A name says nothing against text that has no form of its own.
	switch {
	case !w.IsFile() || filepath.Ext(w.Name) == "" || ending.Foreign == ".txt":
	case g.table != nil && !objects:
		if !ending.IsTable() {
			g.reader.Console.Notef("writing %s as CSV, whatever its name says", w.Name)
		}
	case !g.printer.raw && !g.Count && (!g.Paths || objects) && !asksForJSON:
		g.reader.Console.Notef("writing %s as JSON, a value a line, whatever its name says", w.Name)
	}
	switch {
	case g.table != nil:
		return g.table.start(objects)
	case g.Paths:
		g.format = g.printPlace
	case g.query != nil:
		g.format = g.compute
	default:
		g.format = g.printValue
	}
	return nil
}
