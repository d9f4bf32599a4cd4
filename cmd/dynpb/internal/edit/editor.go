package edit

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/layer"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

// editor edits one file.
type editor struct {
	*script
	writer *output.Writer
	// several is whether other files are edited too, so that this one needs naming.
	several bool

	feed    *feed.Feed
	tally   tally
	options []dynamic.Option
	// keepsFormat is whether JSON, YAML or text is written back in its own format. style is then
	// that of the first records, and serves for those that show none themselves.
	keepsFormat bool
	style       output.JSONStyle
}

func (e *editor) file(name string) error {
	if err := e.reader.Files([]string{name}, e.steps.Prepare, e.editFeed); err != nil {
		return err
	}
	prefix := ""
	if e.several {
		prefix = name + ": "
	}
	return e.checkMatches(e.tally, prefix, e.feed != nil && !e.feed.Single)
}

func (e *editor) editFeed(f *feed.Feed) error {
	w := e.writer
	e.feed = f
	e.chooseLayout()
	each := feed.EachOptions{Unselected: true, Incomplete: true, KeepLayout: e.keepsFormat}
	if e.DryRun {
		out := bufio.NewWriterSize(e.reader.Console.Text(), layer.BufferSize)
		if e.several {
			fmt.Fprintf(out, "# %s\n", f.Name)
		}
		return cmp.Or(f.Each(out, each, e.visit), out.Flush())
	}
	switch {
	case w.InPlace && f.Live:
		return fmt.Errorf("-i needs a file to replace, and %s is a pipe or a device", f.Name)
	case w.InPlace && f.Wrapped:
		return fmt.Errorf("%s is compressed %s, which -i cannot write back\n  Write to another file with -o", f.Name, f.Encoding)
	}
	if err := w.OpenFor(f, f.Single && !e.reader.Salvage, each.KeepLayout); err != nil {
		return err
	}
	e.options = w.EncodeOptions(e.reader, output.JSONStyle{Pretty: f.Single && w.ForPeople()})
	each.Serial = w.IsSerial()
	return f.Each(w, each, e.visit)
}

func (e *editor) visit(it feed.Item, sink *feed.Sink) error {
	f, message, changed := e.feed, it.Message, it.Salvaged
	if it.Message == nil && it.Kind == input.Message {
		if err := e.checkOtherType(it.Record); err != nil {
			return err
		}
	}
	if it.Selected {
		edited, met, err := e.apply(message, !f.Single || e.several, it.Number == 1)
		if err != nil {
			return err
		}
		message, changed = edited, changed || met.matched() > 0
		// Even an edit that matches nothing may remove a shadowed copy of its field.
		if !changed && f.Format == form.Binary {
			changed = edited.Size() != len(it.Data)
		}
		sink.InOrder(func() { e.tally.add(met) })
		switch {
		case edited == nil && (f.IsDocument() || it.InArray()):
			return fmt.Errorf("%v: %w, and only a record of a stream can be removed\n  dynpb convert --where chooses records", it.Record, errRemoved)
		case e.DryRun:
			return e.listChanges(sink, it, edited)
		case edited == nil:
			return nil
		}
	}
	// The output of one message can wait until it is known to be wanted.
	if e.DryRun || f.Single && e.hasUnmatched(e.tally) {
		return nil
	}
	if e.keepsFormat && message != nil {
		return e.putDocument(sink, it, message)
	}
	discards := it.Selected && e.reader.DiscardUnknown
	untouched := !changed && !discards && !e.writer.Rewrites()
	return e.writer.Put(sink, output.Item{Message: message, Options: e.options, From: it.Record, Untouched: untouched, Salvaged: it.Salvaged})
}

// listChanges prints what diff would for a record and its edited message, which is nil if it is removed.
func (e *editor) listChanges(w io.Writer, it feed.Item, after *dynamic.Message) error {
	payloads := []inspect.Option{inspect.Hex(e.reader.Hex...)}
	steps, _ := e.steps(it.Message.Type()) // they have been applied
	for _, step := range steps {
		if step != nil {
			payloads = append(payloads, step.payloads...)
		}
	}
	if after != nil && e.reader.DiscardUnknown {
		var err error
		if after, err = after.ToBuilder().DiscardUnknownFields().BuildPartial(); err != nil {
			return err
		}
	}
	needsTitle := !e.feed.Single || after == nil
	for change, err := range feed.Changes(it.Message, after, payloads...) {
		if err == nil && needsTitle {
			_, err = fmt.Fprintf(w, "# record %d\n", it.Number)
			needsTitle = false
		}
		if err == nil {
			_, err = fmt.Fprintln(w, change)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
