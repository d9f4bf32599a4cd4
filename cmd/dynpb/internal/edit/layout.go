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
	// first are the first records, whose style serves for those that show none themselves.
	first []*dynamic.Message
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
		for _, rec := range f.Peek(sample) {
			if !f.Single {
				m, _ := f.Type.Decode(dynamic.JSON, rec.Data, append(r.FormatOptions(false), dynamic.KeepLayout())...) // Each reports it
				l.first = append(l.first, m)
			}
			anew = anew || w.AsLines() && (f.IsArray() || bytes.ContainsRune(rec.Data, '\n'))
		}
		anew = anew || w.JSON != output.JSONOptions{}
	}
	if !anew {
		l.restorer = f.Restorer(!w.IsFile() && console.IsTerminal(r.Console.Out))
	}
	return l
}

// writtenWith reports whether m is written as under an option, or else the first record that tells.
func (l *layout) writtenWith(m *dynamic.Message, option dynamic.Option) bool {
	with, ok := m.WrittenWith(option)
	for i := 0; !ok && i < len(l.first); i++ {
		with, ok = l.first[i].WrittenWith(option)
	}
	return with
}

// put writes the message that the edits have made of an item.
func (l *layout) put(w io.Writer, it feed.Item, message *dynamic.Message) error {
	if l.restorer != nil && !it.Selected {
		return l.restorer.Write(w, it.Record, it.Data)
	}
	spliced := l.restorer != nil && it.KeepsLayout
	pretty := !spliced && l.feed.Single && !l.writer.AsLines() && bytes.ContainsRune(it.Data, '\n')
	options := l.writer.EncodeOptions(l.reader, output.JSONStyle{
		ProtoNames:   l.writtenWith(it.Message, dynamic.ProtoNames()),
		EnumNumbers:  l.writtenWith(it.Message, dynamic.EnumNumbers()),
		Int64Numbers: l.writtenWith(it.Message, dynamic.Int64Numbers()),
		Pretty:       pretty,
	})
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
