package get

import (
	"bytes"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/jq"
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
		matches, err = count(it.Message, p)
	} else {
		matches, err = g.printAll(sink, &row{Item: it, sink: sink}, p)
	}
	if matches > 0 {
		g.matches.Add(int64(matches))
	} else if alone && err == nil {
		if why := p.WhyNot(it.Message); why != nil {
			g.whyNot = it.Fail(why)
		}
	}
	return err
}

// count returns the number of matches, in which a whole list or map stands for its elements.
func count(message *dynamic.Message, p *feed.Path) (n int, _ error) {
	if !p.MayBeWhole {
		return message.Count(p.Path)
	}
	for match, err := range message.Select(p.Path) {
		switch {
		case err != nil:
			return 0, err
		case feed.IsWhole(match.Value):
			n += match.Value.Len()
		default:
			n++
		}
	}
	return n, nil
}

// printsAsIs reports whether the strings that p matches get to the output without JSON.
func (g *getter) printsAsIs(p *feed.Path) bool {
	isJSON := func(v dynamic.Value) bool { return feed.IsWhole(v) || feed.IsMessage(v) }
	return g.asMessages || g.printer.raw && g.table == nil && g.query == nil && !slices.ContainsFunc(p.Defaults(), isJSON)
}

func (g *getter) printAll(sink *feed.Sink, from *row, p *feed.Path) (matches int, _ error) {
	for match, err := range from.Message.Select(p.Path) {
		if err != nil {
			return matches, err
		}
		from.match, from.message = match, nil
		err = g.format(sink, from)
		if inner, ok := err.(*dynamic.Error); ok { //nolint:errorlint // a wrapped one has been explained already
			inner.Path = errs.JoinPath(from.match.Path(), inner.Path)
		}
		if err != nil {
			return matches, feed.HideKeys(err, match.Value)
		}
		matches++
	}
	if matches == 0 && g.printer.emitsDefaults && g.table == nil && !g.Paths {
		if v, ok := p.Default(from.Message); ok {
			from.match = dynamic.Match{Value: v}
			return 1, g.format(sink, from)
		}
	}
	return matches, nil
}

// printValue holds nothing, since a value may be too large for that.
func (g *getter) printValue(sink *feed.Sink, from *row) error {
	err := g.printer.print(sink, from.match.Value)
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

// printLines returns a format that prints the line of each match.
func printLines(lineOf func(*row) ([]byte, error)) func(*feed.Sink, *row) error {
	return func(sink *feed.Sink, from *row) error {
		line, err := lineOf(from)
		if err == nil {
			_, err = sink.Write(append(line, '\n'))
		}
		return err
	}
}

// compute gives a match, or its row, to jq.
func (g *getter) compute(sink *feed.Sink, from *row) (err error) {
	var input any
	given := []dynamic.Value{from.match.Value}
	switch {
	case g.table != nil:
		given = given[:0]
		input, err = g.table.input(from, func(v dynamic.Value) (any, error) {
			given = append(given, v)
			return g.jqValue(v)
		})
	case g.Slurp || g.reader.IsUntyped(feed.TypeOf(from.match.Value)):
		input, err = g.jqValue(from.match.Value)
	default:
		input, err = g.query.converter.Match(from.match.Value)
	}
	if err != nil {
		return err
	}
	return g.query.take(sink, input, func() bool { return slices.ContainsFunc(given, feed.HoldsSecret) })
}

// jqValue returns all of a value as jq takes it.
func (g *getter) jqValue(v dynamic.Value) (any, error) {
	if !g.reader.IsUntyped(feed.TypeOf(v)) {
		return g.query.converter.Part(v)
	}
	var document bytes.Buffer
	if err := g.printer.byNumber(&document, v); err != nil {
		return nil, err
	}
	return jq.Parse(document.Bytes())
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
