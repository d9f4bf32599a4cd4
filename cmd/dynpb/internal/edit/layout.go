package edit

import (
	"bytes"
	"cmp"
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
	// style is that of the first records, for those that show none themselves.
	style [3]int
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
				l.style = styleOf(l.style, m)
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

// styleOf returns the style first, and that of m where first has no evidence.
func styleOf(first [3]int, m *dynamic.Message) [3]int {
	names, enums, integers := m.JSONStyle()
	return [3]int{cmp.Or(first[0], names), cmp.Or(first[1], enums), cmp.Or(first[2], integers)}
}

// put writes the message that the edits have made of an item.
func (l *layout) put(w io.Writer, it feed.Item, message *dynamic.Message) (err error) {
	style := styleOf([3]int{}, it.Message)
	for i := range style {
		style[i] = cmp.Or(style[i], l.style[i])
	}
	spliced := l.restorer != nil && it.KeepsLayout
	pretty := !spliced && l.feed.Single && !l.writer.AsLines() && bytes.ContainsRune(it.Data, '\n')
	options := l.writer.EncodeOptions(l.reader, output.JSONStyle{ProtoNames: style[0] > 0, EnumNumbers: style[1] > 0, Int64Numbers: style[2] > 0, Pretty: pretty})
	if l.restorer == nil {
		return l.writer.Put(w, output.Item{Message: message, Options: append(options, dynamic.Canonical()), From: it.Record})
	}
	document := it.Data
	if it.Selected {
		document, err = message.Encode(l.feed.Format, options...)
	}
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
