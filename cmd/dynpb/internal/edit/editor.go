package edit

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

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
	Options
	reader *feed.Reader
	writer *output.Writer
	script *script
	// several is whether other files are edited too, so that this one needs naming.
	several bool

	tally   tally
	options []dynamic.Option
	// layout is nil unless JSON or text is written back in its own format.
	layout *layout
}

func (e *editor) file(name string) error {
	if err := e.reader.Files([]string{name}, e.script.steps.Prepare, e.editFeed); err != nil {
		return err
	}
	prefix := ""
	if e.several {
		prefix = name + ": "
	}
	return e.script.checkMatches(&e.tally, prefix)
}

func (e *editor) editFeed(f *feed.Feed) error {
	if !f.Single {
		e.tally.whyNotIn = "in record 1, "
	}
	w := e.writer
	e.layout = newLayout(f, e.reader, w, e.script)
	each := feed.EachOptions{Unselected: true, Incomplete: true, KeepLayout: e.layout != nil}
	visit := func(it feed.Item, sink *feed.Sink) error { return e.visit(f, it, sink) }
	if e.DryRun {
		out := bufio.NewWriterSize(e.reader.Console.Text(), layer.BufferSize)
		if e.several {
			fmt.Fprintf(out, "# %s\n", f.Name)
		}
		return cmp.Or(f.Each(out, each, visit), out.Flush())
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
	return f.Each(w, each, visit)
}

func (e *editor) visit(f *feed.Feed, it feed.Item, sink *feed.Sink) error {
	w, message, changed := e.writer, it.Message, it.Salvaged
	if it.Message == nil && it.Kind == input.Message {
		if err := e.script.checkOtherType(it.Record); err != nil {
			return err
		}
	}
	if it.Selected {
		made, err := e.script.apply(message, !f.Single || e.several, it.Number == 1)
		if err != nil {
			return err
		}
		sink.InOrder(func() { e.tally.add(made) })
		if made.message == nil {
			return e.remove(f, it, sink)
		}
		// Even an edit that matches nothing may remove a shadowed copy of its field.
		message, changed = made.message, changed || slices.Contains(made.matched, true) ||
			f.Format == form.Binary && made.message.Size() != len(it.Data)
		if e.DryRun {
			return listChanges(sink, it, message, !f.Single, made.payloads...)
		}
	}
	// The output of one message can wait until it is known to be wanted.
	if e.DryRun || f.Single && e.script.hasUnmatched(&e.tally) {
		return nil
	}
	if e.layout != nil && message != nil {
		return e.layout.put(sink, it, message)
	}
	out := output.Item{Message: message, Options: e.options, From: it.Record, Untouched: !changed && !w.Rewrites(), Salvaged: it.Salvaged}
	return w.Put(sink, out)
}

// remove leaves a record out of a stream.
func (e *editor) remove(f *feed.Feed, it feed.Item, sink *feed.Sink) error {
	switch {
	case f.HoldsOne() || it.InArray():
		return fmt.Errorf("%v: %w, and only a record of a stream can be removed\n  dynpb convert --where chooses records", it.Record, errRemoved)
	case e.DryRun:
		return listChanges(sink, it, nil, true)
	}
	return nil
}

// listChanges prints what diff would for a record and its edited message.
func listChanges(w io.Writer, it feed.Item, after *dynamic.Message, stream bool, options ...inspect.Option) error {
	for change, err := range inspect.DiffSeq(it.Message, after, options...) {
		if err == nil && stream {
			_, err = fmt.Fprintf(w, "# record %d\n", it.Number)
			stream = false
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
