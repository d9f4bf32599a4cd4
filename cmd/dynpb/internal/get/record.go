package get

import (
	"bytes"
	"fmt"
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
	switch {
	case g.Count:
		matches, err = count(it.Message, p)
		if matches == 0 && g.Output.JSON.EmitDefaults.Value {
			if v, ok := p.Default(it.Message); ok && !v.IsWhole() {
				matches = 1
			}
		}
	case g.table != nil:
		matches, err = g.table.printRows(sink, it, p)
	default:
		matches, err = g.printAll(sink, it, p)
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
		case match.Value.IsWhole():
			n += match.Value.Len()
		default:
			n++
		}
	}
	return n, nil
}

// printsAsIs reports whether the strings that p matches get to the output without JSON.
func (g *getter) printsAsIs(p *feed.Path) bool {
	isJSON := func(v dynamic.Value) bool { return v.IsWhole() || v.IsMessage() }
	return g.asMessages || g.printer.raw && g.table == nil && g.query == nil && !slices.ContainsFunc(p.Defaults(), isJSON)
}

func (g *getter) printAll(sink *feed.Sink, it feed.Item, p *feed.Path) (matches int, _ error) {
	for match, err := range it.Message.Select(p.Path) {
		if err != nil {
			return matches, err
		}
		if err := g.format(sink, it, match); err != nil {
			return matches, placed(err, match)
		}
		matches++
	}
	if matches == 0 && g.Output.JSON.EmitDefaults.Value && !g.Paths {
		if v, ok := p.Default(it.Message); ok {
			return 1, g.format(sink, it, dynamic.Match{Value: v})
		}
	}
	return matches, nil
}

// placed makes the path of an error about a match start at the record.
func placed(err error, match dynamic.Match) error {
	if inner, ok := err.(*dynamic.Error); ok { //nolint:errorlint // a wrapped one has been explained already
		inner.Path = errs.JoinPath(match.MaskedPath(), inner.Path)
	}
	return err
}

// printValue holds nothing, since a value may be too large for that.
func (g *getter) printValue(sink *feed.Sink, _ feed.Item, match dynamic.Match) error {
	err := g.printer.print(sink, match.Value)
	if err == nil {
		_, err = sink.Write(strs.UnsafeBytes(g.end()))
	}
	return err
}

func (g *getter) printMessage(sink *feed.Sink, _ feed.Item, match dynamic.Match) error {
	if !match.Value.IsMessage() {
		return feed.ValueErrorf("this is of type %s, and only a message has a form in binary, text or YAML", match.Value.TypeName())
	}
	return g.writer.Put(sink, output.Item{Message: match.Value.Message(), Options: g.printer.options})
}

// compute gives a match to jq.
func (g *getter) compute(sink *feed.Sink, _ feed.Item, match dynamic.Match) (err error) {
	var input any
	if g.Slurp || g.printer.isUntyped(match.Value) {
		input, err = g.jqValue(match.Value)
	} else {
		input, err = g.query.converter.Match(match.Value)
	}
	if err != nil {
		return err
	}
	return g.query.take(sink, input, func() bool { return feed.HoldsSecret(match.Value) })
}

// jqValue returns all of a value as jq takes it.
func (g *getter) jqValue(v dynamic.Value) (any, error) {
	if !g.printer.isUntyped(v) {
		return g.query.converter.Part(v)
	}
	var document bytes.Buffer
	if err := g.printer.json(&document, v); err != nil {
		return nil, err
	}
	return jq.Parse(document.Bytes())
}

// placeNames names what --paths prints: a match's path, and its file and record if there may be others.
func (g *getter) placeNames() []string {
	names := []string{"file", "record", "path"}
	switch {
	case !g.Paths:
		return nil
	case len(g.files) > 1:
		return names
	case g.stream:
		return names[1:]
	}
	return names[2:]
}

// placePart is one of placeNames, and its value: a string or an int.
type placePart struct {
	name  string
	value any
}

func (g *getter) placeOf(it feed.Item, match dynamic.Match) (parts []placePart) {
	if !g.Paths {
		return nil
	}
	names, values := g.placeNames(), []any{it.Source.Name, int(it.Number), match.Path()}
	for i, value := range values[len(values)-len(names):] {
		parts = append(parts, placePart{names[i], value})
	}
	return parts
}

// printPlace prints the line of --paths without a table.
func (g *getter) printPlace(sink *feed.Sink, it feed.Item, match dynamic.Match) error {
	var line []byte
	for _, part := range g.placeOf(it, match) {
		line = append(fmt.Append(line, part.value), '\t')
	}
	line[len(line)-1] = '\n'
	_, err := sink.Write(line)
	return err
}
