package get

import (
	"bytes"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file prints the matches of one record.

// visit does so. alone is whether the record is all the input.
func (g *getter) visit(it feed.Item, sink *feed.Sink, alone bool) error {
	p, err := g.paths(it.Message.Type())
	if p == nil || err != nil {
		return err
	}
	if it.Salvaged && !g.printsAsIs(p) {
		it.Message = feed.ValidText(it.Message)
	}
	var matches int
	if g.Count {
		matches, err = it.Message.Count(p.Path)
	} else {
		matches, err = g.printAll(sink, &row{Item: it, warnf: g.reader.Warner(it.Record, sink)}, p.Path)
	}
	if matches > 0 {
		sink.InOrder(func() { g.matches += int64(matches) })
	} else if alone && err == nil {
		if why := p.WhyNot(it.Message); why != nil {
			g.whyNot = it.Fail(why)
		}
	}
	return err
}

// printsAsIs reports whether the strings that p matches get to the output without JSON.
func (g *getter) printsAsIs(p *feed.Path) bool {
	isJSON := func(v dynamic.Value) bool { return feed.IsWhole(v) || feed.IsMessage(v) }
	return g.asMessages || g.printer.raw && g.table == nil && g.query == nil && !slices.ContainsFunc(p.Defaults(), isJSON)
}

func (g *getter) printAll(sink *feed.Sink, from *row, p *dynamic.Path) (matches int, _ error) {
	for match, err := range from.Message.Select(p) {
		if err != nil {
			return matches, err
		}
		from.match, from.message = match, nil
		err = g.format(sink, from)
		if inner, ok := err.(*dynamic.Error); ok { //nolint:errorlint // a wrapped one has been explained already
			inner.Path = errs.JoinPath(from.match.Path(), inner.Path)
		}
		if err != nil {
			return matches, err
		}
		matches++
	}
	return matches, nil
}

// printValue holds nothing, since a value may be too large for that.
func (g *getter) printValue(sink *feed.Sink, from *row) error {
	err := g.printer.print(sink, from.match.Value, from.warnf)
	if err == nil {
		_, err = sink.Write(strs.UnsafeBytes(g.end()))
	}
	return err
}

func (g *getter) printMessage(sink *feed.Sink, from *row) error {
	message, err := asMessage(from.match.Value, "a binary or text form")
	if err != nil {
		return err
	}
	return g.writer.Put(sink, output.Item{Message: message, Options: g.printer.options})
}

// printLines returns a format that prints the line of each match, or gives it to jq.
func (g *getter) printLines(lineOf func(*row) ([]byte, error)) func(*feed.Sink, *row) error {
	return func(sink *feed.Sink, from *row) error {
		line, err := lineOf(from)
		switch {
		case err != nil:
		case g.query != nil:
			err = g.query.take(sink, line)
		default:
			_, err = sink.Write(append(line, '\n'))
		}
		return err
	}
}

func (g *getter) document(from *row) ([]byte, error) {
	var document bytes.Buffer
	err := g.printer.json(&document, from.match.Value, from.warnf)
	return document.Bytes(), err
}

// placeLine is the line of --paths without a table.
func placeLine(columns []*column) func(*row) ([]byte, error) {
	return func(from *row) (line []byte, _ error) {
		for _, c := range columns {
			line = append(append(line, c.place(from).computed...), '\t')
		}
		return line[:len(line)-1], nil
	}
}
