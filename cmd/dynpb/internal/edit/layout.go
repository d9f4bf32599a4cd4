package edit

import (
	"bytes"
	"io"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/yaml"
	"github.com/dynpb/dynpb/dynamic"
)

// layout writes JSON, YAML or text back in its own format.
type layout struct {
	feed   *feed.Feed
	reader *feed.Reader
	writer *output.Writer
	script *script
	// style is that of the first records, and serves for those that show none themselves.
	style output.JSONStyle
}

// newLayout returns nil if the output has no use for the feed's documents.
func newLayout(f *feed.Feed, r *feed.Reader, w *output.Writer, s *script) *layout {
	to, err := w.Form(f.Form)
	if err != nil || f.Format == form.Binary || to.Format != f.Format || f.Format == form.Text && (w.Canonical || r.Salvage) {
		return nil
	}
	l := &layout{feed: f, reader: r, writer: w, script: s}
	anew := w.Canonical || r.Salvage || r.Input.SkipDamaged
	if f.Format == form.YAML && (anew || w.JSON != output.JSONOptions{}) {
		return nil
	}
	if f.Format == form.JSON {
		const sample = 16
		var first []*dynamic.Message
		for _, rec := range f.Peek(sample) {
			if !f.Single {
				m, _ := f.Type.Decode(dynamic.JSON, rec.Data, append(r.FormatOptions(false), dynamic.KeepLayout())...) // Each reports it
				first = append(first, m)
			}
			anew = anew || w.AsLines() && (rec.InArray() || bytes.ContainsRune(rec.Data, '\n'))
		}
		l.style = l.styleOf(first...)
		anew = anew || w.JSON != output.JSONOptions{}
	}
	w.KeepsDocuments = !anew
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
	case l.writer.KeepsDocuments && it.KeepsLayout:
		style.ProtoNames = style.ProtoNames && l.goesWith(it.Message, dynamic.ProtoNames())
		style.EnumNumbers = style.EnumNumbers && l.goesWith(it.Message, dynamic.EnumNumbers())
		style.Int64Numbers = style.Int64Numbers && l.goesWith(it.Message, dynamic.Int64Numbers())
	case l.feed.Single && l.feed.Format == form.JSON:
		style = l.styleOf(it.Message)
		style.Pretty = !l.writer.AsLines() && bytes.ContainsRune(it.Data, '\n')
	}
	return style
}

// searches reports whether an edit of the item writes through "..".
func (l *layout) searches(it feed.Item) bool {
	steps, _ := l.script.steps(it.Message.Type()) // they have been applied
	return slices.ContainsFunc(steps, func(s *step) bool { return s != nil && s.path != nil && s.path.Searches })
}

// put writes the message that the edits have made of an item.
func (l *layout) put(w io.Writer, it feed.Item, message *dynamic.Message) error {
	item := output.Item{Message: message, From: it.Record, Untouched: l.writer.KeepsDocuments && !it.Selected}
	if !item.Untouched {
		item.Options = l.writer.EncodeOptions(l.reader, l.styleFor(it))
	}
	if !l.writer.KeepsDocuments {
		item.Options = append(item.Options, dynamic.Canonical())
	}
	if l.feed.Format == form.YAML && !item.Untouched {
		document, err := it.YAML()
		if err == nil {
			item.Text, err = document.Splice(yaml.Edit{
				Message: message, Searched: l.searches(it), Several: len(l.script.Edits) > 1,
				Decoding: append(l.reader.FormatOptions(false), dynamic.KeepLayout()), Encoding: item.Options,
			})
		}
		if err != nil {
			return it.Fail(err)
		}
	}
	return l.writer.Put(w, item)
}
