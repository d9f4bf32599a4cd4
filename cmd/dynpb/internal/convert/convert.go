// Package convert holds the commands that only write: convert and compile.
package convert

import (
	"errors"
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
)

// Run writes the messages of the files in the form that the options choose, and as the target's type if there is one.
func Run(r *feed.Reader, options output.Options, target Target, files []string) error {
	move, err := newMove(r, target)
	if err != nil {
		return err
	}
	w := converter{output.NewWriter(r, options), r, move}
	w.Converts = true
	return w.Finish(w.convert(files))
}

type converter struct {
	*output.Writer
	reader *feed.Reader
	move   *move // nil if the messages keep their type
}

func (w converter) convert(files []string) error {
	r := w.reader
	if last := len(files) - 1; last > 0 && w.Name == "" && r.Limit == 0 && input.IsMissing(files[last]) {
		return fmt.Errorf("%s: no such file\n  If it is the output, give it as -o %[1]s", files[last])
	}
	// Some of the files may never be opened, if --limit is reached first.
	errDropping := fmt.Errorf("--where, --limit, --skip, --sample and --skip-others leave records out, so they will not overwrite the input %s\n  Write to another file with -o", w.Name)
	if r.Chooses() && input.IsAmong(w.Name, files) {
		return errDropping
	}
	err := r.Files(files, nil, func(f *feed.Feed) error {
		if r.Chooses() && f.Is(w.Name) {
			return errDropping
		}
		return w.convertFeed(f, len(files) <= 1 && f.Single)
	})
	switch {
	case err != nil:
		return err
	case r.Damaged() && !r.Selected():
		return console.ErrNo // the damage says why
	}
	return r.NoneChosen()
}

// convertFeed writes one input. single is whether that is one message, and all there is.
func (w converter) convertFeed(f *feed.Feed, single bool) error {
	r := w.reader
	if err := w.checkSchemaless(f); err != nil {
		return err
	}
	first := w.Stream == nil
	mayBeLeftOut := r.Where != nil || r.Skip > 0 || r.Sample > 0 || r.Salvage || r.Input.SkipDamaged
	if err := w.OpenFor(f, single && !mayBeLeftOut, false); err != nil {
		return err
	}
	if first && w.To.Format != form.Binary && !w.Format.Given && w.IsFile() && !form.EndingOf(w.Name).Known {
		r.Console.Notef("writing %s as %v, like the input; --to chooses another format", w.Name, w.To.Format)
	}
	alike := w.To.Format == f.Format && w.To.Framing == f.Framing
	if first && alike && !w.DropsHeaders() && r.Input.SkipBytes.Value > 0 {
		r.Console.Notef("the output keeps the header, like the input; --to-framing leaves it out")
	}
	options := w.EncodeOptions(r, output.JSONStyle{Pretty: single && w.ForPeople()})
	untouched := f.Format == form.Binary && !w.Rewrites() && !r.DiscardUnknown
	return f.Each(w, feed.EachOptions{Serial: w.IsSerial(), Between: true}, func(it feed.Item, sink *feed.Sink) error {
		// Which key a tombstone deletes cannot be told, so a choice of values has none.
		if it.Message == nil && r.Chooses() && it.Kind != input.FileHeader && it.Kind != input.Trailers {
			return nil
		}
		if w.move != nil && it.Message != nil {
			return w.putMoved(sink, it, options)
		}
		return w.Put(sink, output.Item{Message: it.Message, Options: options, From: it.Record, Untouched: untouched && !it.Salvaged, Salvaged: it.Salvaged})
	})
}

// checkSchemaless lets a feed with no schema go from binary to binary, with all its fields.
func (w converter) checkSchemaless(f *feed.Feed) error {
	if f.HasSchema() {
		return nil
	}
	to, err := w.Form(f.Form)
	switch {
	case err != nil:
		return err
	case w.move != nil:
		return errors.New("no schema was given, and a move to another type needs the names of fields\n  Name .proto files with -p")
	case to.Format != form.Binary:
		return errors.New("no schema was given, and JSON and text need the names of fields\n  Name .proto files with -p. dynpb show prints fields by number, and dynpb infer makes a schema")
	case w.reader.DiscardUnknown || w.Canonical || w.SchemaID.Given() && f.Framing != to.Framing:
		return errors.New("no schema was given, and --discard-unknown, --canonical and a new Confluent header need one\n  Name .proto files with -p")
	}
	return nil
}
