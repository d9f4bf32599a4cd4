package edit

import (
	"bytes"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
)

// layout writes JSON or text back in its own format.
type layout struct {
	feed   *feed.Feed
	reader *feed.Reader
	writer *output.Writer
	// restorer is nil if the flags ask for JSON to be laid out anew.
	restorer *input.Restorer
	// style is that of the first records, and serves for those that show none themselves.
	style output.JSONStyle
}

// newLayout returns nil if the output has no use for the feed's documents.
func newLayout(f *feed.Feed, r *feed.Reader, w *output.Writer) *layout {
	to, err := w.Form(f.Form)
	if err != nil || f.Format == dynamic.Binary || to.Format != f.Format || f.Format == dynamic.Text && (w.Canonical || r.Salvage) {
		return nil
	}
	l := &layout{feed: f, reader: r, writer: w}
	anew := w.Canonical || r.Salvage || r.Input.SkipDamaged
	if f.Format == dynamic.JSON {
		const sample = 16
		var first []*dynamic.Message
		for _, rec := range f.Peek(sample) {
			if !f.Single {
				m, _ := f.Type.Decode(dynamic.JSON, rec.Data, append(r.FormatOptions(false), dynamic.KeepLayout())...) // Each reports it
				first = append(first, m)
			}
			anew = anew || w.AsLines() && (f.IsArray() || bytes.ContainsRune(rec.Data, '\n'))
		}
		l.style = l.styleOf(first...)
		anew = anew || w.JSON != output.JSONOptions{}
	}
	if !anew {
		l.restorer = f.Restorer(!w.IsFile() && console.IsTerminal(r.Console.Out))
	}
	return l
}

// styleOf returns the style of some records of JSON. The first that shows a choice decides it.
func (l *layout) styleOf(records ...*dynamic.Message) output.JSONStyle {
	writtenWith := func(option dynamic.Option) bool {
		for _, m := range records {
			if !l.goesWith(m, option) {
				return false
			}
			if l.changes(option, m, dynamic.Canonical(), dynamic.DiscardUnknown()) {
				return true
			}
		}
		return false
	}
	return output.JSONStyle{
		ProtoNames:   writtenWith(dynamic.ProtoNames()),
		EnumNumbers:  writtenWith(dynamic.EnumNumbers()),
		Int64Numbers: writtenWith(dynamic.Int64Numbers()),
	}
}

// goesWith reports whether the document of m is not against an option, which would lay it out anew.
func (l *layout) goesWith(m *dynamic.Message, option dynamic.Option) bool {
	return !l.changes(option, m)
}

// changes reports whether an option makes a difference to the JSON of m, beside some others.
func (l *layout) changes(option dynamic.Option, m *dynamic.Message, others ...dynamic.Option) bool {
	others = append(others, l.reader.CommonOptions(false)...)
	without, _ := m.Encode(dynamic.JSON, others...) // an error is reported when the record is written
	with, _ := m.Encode(dynamic.JSON, append(others, option)...)
	return !bytes.Equal(with, without)
}

// styleFor returns the style for an item's edited message. A record that keeps its layout
// follows its own examples first.
func (l *layout) styleFor(it feed.Item) output.JSONStyle {
	style := l.style
	switch {
	case l.restorer != nil && it.KeepsLayout:
		style.ProtoNames = style.ProtoNames && l.goesWith(it.Message, dynamic.ProtoNames())
		style.EnumNumbers = style.EnumNumbers && l.goesWith(it.Message, dynamic.EnumNumbers())
		style.Int64Numbers = style.Int64Numbers && l.goesWith(it.Message, dynamic.Int64Numbers())
	case l.feed.Single && l.feed.Format == dynamic.JSON:
		style = l.styleOf(it.Message)
		style.Pretty = !l.writer.AsLines() && bytes.ContainsRune(it.Data, '\n')
	}
	return style
}

// put writes the message that the edits have made of an item.
func (l *layout) put(w io.Writer, it feed.Item, message *dynamic.Message) error {
	if l.restorer != nil && !it.Selected {
		return l.restorer.Write(w, it.Record, it.Data)
	}
	options := l.writer.EncodeOptions(l.reader, l.styleFor(it))
	if l.restorer == nil {
		return l.writer.Put(w, output.Item{Message: message, Options: append(options, dynamic.Canonical()), From: it.Record})
	}
	document, err := message.Encode(l.feed.Format, options...)
	if err != nil {
		return err
	}
	return l.restorer.Write(w, it.Record, document)
}

// finish writes what follows the last record.
func (l *layout) finish() error {
	if l == nil || l.restorer == nil {
		return nil
	}
	return l.restorer.Finish(l.writer)
}
