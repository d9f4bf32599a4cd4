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

// This file writes JSON, YAML or text back in its own format.

// chooseLayout finds out whether the output has a use for the feed's documents, and whether it keeps their text.
func (e *editor) chooseLayout() {
	f, r, w := e.feed, e.reader, e.writer
	if to, err := w.Form(f.Form); err != nil || to.Format != f.Format {
		return
	}
	anew, restyled := w.Canonical || r.Salvage || r.Input.SkipDamaged, w.JSON != output.JSONOptions{}
	switch f.Format {
	case form.Text:
		e.keepsFormat = !w.Canonical && !r.Salvage
	case form.YAML:
		e.keepsFormat = !anew && !restyled
	case form.JSON:
		const sample = 16
		var first []*dynamic.Message
		for _, rec := range f.Peek(sample) {
			if !f.Single {
				m, _ := f.Type.Decode(dynamic.JSON, rec.Data, r.DecodeOptions(dynamic.KeepLayout())...) // Each reports it
				first = append(first, m)
			}
			if w.AsLines() && (rec.InArray() || bytes.ContainsRune(rec.Data, '\n')) {
				anew = true
			}
		}
		e.keepsFormat, e.style, anew = true, e.styleOf(first...), anew || restyled
	}
	w.KeepsDocuments = e.keepsFormat && !anew
}

// styleOf returns the style of some records of JSON. The first that shows a choice decides it.
func (e *editor) styleOf(records ...*dynamic.Message) output.JSONStyle {
	writtenWith := func(option dynamic.Option) bool {
		for _, m := range records {
			if !e.goesWith(m, option) {
				return false
			}
			if e.changes(option, m, dynamic.Canonical(), dynamic.DiscardUnknown()) {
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
func (e *editor) goesWith(m *dynamic.Message, option dynamic.Option) bool {
	return !e.changes(option, m)
}

// changes reports whether an option makes a difference to the JSON of m, beside some others.
func (e *editor) changes(option dynamic.Option, m *dynamic.Message, others ...dynamic.Option) bool {
	others = append(others, e.reader.CommonOptions()...)
	without, _ := m.Encode(dynamic.JSON, others...) // an error is reported when the record is written
	with, _ := m.Encode(dynamic.JSON, append(others, option)...)
	return !bytes.Equal(with, without)
}

// styleFor returns the style for an item's edited message. A record that keeps its layout
// follows its own examples first.
func (e *editor) styleFor(it feed.Item) output.JSONStyle {
	style := e.style
	switch {
	case e.writer.KeepsDocuments && it.KeepsLayout:
		style.ProtoNames = style.ProtoNames && e.goesWith(it.Message, dynamic.ProtoNames())
		style.EnumNumbers = style.EnumNumbers && e.goesWith(it.Message, dynamic.EnumNumbers())
		style.Int64Numbers = style.Int64Numbers && e.goesWith(it.Message, dynamic.Int64Numbers())
	case e.feed.Single && e.feed.Format == form.JSON:
		style = e.styleOf(it.Message)
		style.Pretty = !e.writer.AsLines() && bytes.ContainsRune(it.Data, '\n')
	}
	return style
}

// putDocument writes the message that the edits have made of an item.
func (e *editor) putDocument(w io.Writer, it feed.Item, message *dynamic.Message) error {
	item := output.Item{Message: message, From: it.Record, Untouched: e.writer.KeepsDocuments && !it.Selected}
	if !item.Untouched {
		item.Options = e.writer.EncodeOptions(e.reader, e.styleFor(it))
	}
	if !e.writer.KeepsDocuments {
		item.Options = append(item.Options, dynamic.Canonical())
	}
	if e.feed.Format == form.YAML && !item.Untouched {
		document, err := it.YAML()
		if err == nil {
			item.Text, err = document.Splice(yaml.Edit{
				Message: message, Searched: slices.ContainsFunc(e.Edits, Edit.searches), Several: len(e.Edits) > 1,
				Decoding: e.reader.DecodeOptions(dynamic.KeepLayout()), Encoding: item.Options,
			})
		}
		if err != nil {
			return it.Fail(err)
		}
	}
	return e.writer.Put(w, item)
}
