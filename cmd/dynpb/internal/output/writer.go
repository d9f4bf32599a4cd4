package output

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/layer"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// Writer is a command's output: messages in one form, or lines of text.
type Writer struct {
	Options
	*Stream // nil until opened
	// To is the form of the messages, once the writer is open.
	To form.Form
	// Converts is whether the output is a new file of the messages, and no changed copy of
	// the input. It then takes no spelling from the input, and may leave out what is no message.
	Converts bool
	// KeepsDocuments has JSON or text written back with the text around it, and in its charset.
	KeepsDocuments bool

	reader *feed.Reader
	keep   habits
	// sole is whether exactly one message will come.
	sole bool
	// holds is set if the form has room for one message, and more may come. The first
	// is then held until no other can follow.
	holds bool
	held  *bytes.Buffer
	// first is the one input whose header may start a stream.
	first *input.Source
}

// NewWriter returns a writer of what comes from r. It opens nothing yet.
func NewWriter(r *feed.Reader, options Options) *Writer {
	if r.Schema.Registry.URL != "" {
		options.KeepSchemaIDForInput(form.Binary)
	}
	return &Writer{Options: options, reader: r}
}

// WriteOne writes a message that comes from no input, in binary unless the options say otherwise.
func (w *Writer) WriteOne(message *dynamic.Message, style JSONStyle) error {
	if err := w.Open(form.Form{Format: form.Binary}, true); err != nil {
		return err
	}
	return w.Finish(w.Put(w, Item{Message: message, Options: w.EncodeOptions(w.reader, style)}))
}

// Open opens the output for messages that had a form. sole promises exactly one.
func (w *Writer) Open(from form.Form, sole bool) error {
	to, err := w.Form(from)
	if err := cmp.Or(w.checkTarget(), err); err != nil {
		return err
	}
	if err := w.open(to); err != nil {
		return err
	}
	w.sole, w.holds = sole, to.HoldsOne() && !sole
	for _, warning := range w.surprises(to) {
		w.reader.Console.WarnOncef(strings.ReplaceAll(warning, "%", "%%"))
	}
	return nil
}

// OpenLines opens the output for lines of text, compressed and encoded as the flags
// or its name say. raw is whether they are the content of fields, which may suit any name.
func (w *Writer) OpenLines(raw bool) error {
	named := form.EndingOf(w.Name)
	switch {
	case raw:
	case named.Archive != "":
		return errArchive(w.Name, named)
	case named.Foreign != "" && named.Foreign != ".txt" && !named.IsTable() && !w.Format.Given:
		return fmt.Errorf("%s: dynpb does not write %s\n  Write .jsonl, or .csv with --column. -r and -j write strings and bytes as they are", w.Name, named.Foreign)
	}
	if err := w.checkTarget(); err != nil {
		return err
	}
	if raw && named.Compression != "" && !w.Compression.Given {
		return fmt.Errorf("%s: the values may be compressed already, or be meant to be\n  Say which with --compress none or --compress %s", w.Name, named.Compression.Flag())
	}
	if raw && named.Encoding != "" && !w.Encoding.Given {
		return fmt.Errorf("%s: the values may be %s already, or be meant to be\n  Say which with --to-encoding none or --to-encoding %[2]s", w.Name, named.Encoding)
	}
	// Lines of any kind take the layers that JSON Lines would.
	lines := Options{Format: form.Given(form.JSON), Compression: w.Compression, Encoding: w.Encoding}
	if w.Canonical {
		w.reader.Console.Warn(canonicalIgnored)
	}
	return w.open(lines.layers(form.Form{}, named))
}

func (w *Writer) open(to form.Form) error {
	stream, err := create(w.reader.Console, w.Name, w.reader.Withheld())
	if err != nil {
		return err
	}
	if err := stream.addLayers(to, w.keep); err != nil {
		stream.discard()
		return err
	}
	w.Stream, w.To = stream, to
	return nil
}

// OpenFor opens the output for a feed, unless it is open, after refusing to overwrite the
// feed's own file with less than it holds. keepsLayout is as in feed.EachOptions.
func (w *Writer) OpenFor(f *feed.Feed, sole, keepsLayout bool) error {
	over := f.Is(w.Name)
	switch {
	case over && w.reader.Salvage:
		return fmt.Errorf("--salvage drops what follows the damage, so it will not overwrite %s\n  Write to another file with -o", f.Name)
	case over && w.reader.Input.SkipDamaged:
		return fmt.Errorf("--skip-damaged drops records, so it will not overwrite %s\n  Write to another file with -o", f.Name)
	}
	err := f.CheckOverwrite(w.Name, keepsLayout)
	if err == nil && w.Stream == nil {
		err = w.openFirst(f, sole)
	}
	if err == nil && over && w.file != nil {
		w.file.Source = f.Info()
	}
	return err
}

func (w *Writer) openFirst(f *feed.Feed, sole bool) error {
	from := f.Form
	from.FramePerLine = w.InPlace && f.HasFramePerLine()
	to, _ := w.Form(from) // Open returns the error
	keepsLines := from.ValuePerLine() && to.ValuePerLine() && to.Encoding == from.Encoding
	if !w.Converts && (w.InPlace || keepsLines) {
		w.keep.spelling = f.Spelling()
	}
	// A run that may stop early has not seen all the margins.
	if f.Compression != "" && to == f.Form && (!w.Converts || !w.reader.Chooses()) {
		w.keep.margins = &f.Margins
	}
	if w.KeepsDocuments || w.InPlace && from.ValuePerLine() {
		w.keep.charset = layer.CharsetOf(f.Head)
	}
	w.first = f.Source
	err := w.Open(from, sole)
	if err == nil && sole {
		w.Measure()
	}
	return err
}

// checkTarget refuses to overwrite a file that the run has read for another purpose.
func (w *Writer) checkTarget() error {
	if use := w.reader.UseOf(w.Name); use != "" && !w.InPlace {
		return fmt.Errorf("%s is read as %s, so it is not overwritten\n  Write to another file with -o", w.Name, use)
	}
	return nil
}

// IsSerial reports whether Put is unsafe for concurrent use.
func (w *Writer) IsSerial() bool { return w.holds }

// ForPeople reports whether one message of JSON is best indented: on a terminal,
// or in a .json file.
func (w *Writer) ForPeople() bool {
	if w.IsFile() {
		ending := form.EndingOf(w.Name)
		return ending.Format == form.JSON && !ending.Lines
	}
	return console.IsTerminal(w.reader.Console.Out)
}

// Rewrites reports whether the flags for the output change even a message that nothing else has.
func (w *Writer) Rewrites() bool {
	restyles := w.To.Format.FollowsJSON() && w.JSON != JSONOptions{}
	return w.Canonical || restyles
}

// Finish commits the output if err is nil, and otherwise drops it.
func (w *Writer) Finish(err error) error {
	if w.Stream == nil {
		return err
	}
	defer w.discard()
	if err == nil {
		err = w.checkTarget() // a file may be read as late as the last record
	}
	switch {
	case err != nil:
		return err
	case w.holds && w.held == nil:
		return errors.New("the input holds no message, and empty output would read as one")
	case !w.used && w.file != nil && w.isKnownByContent():
		return errors.New("no record is left, and an empty file of this name would read as one message\n  Name it .tfrecord, or give --framing tfrecord, now and when you read it")
	case w.holds:
		_, _ = w.held.WriteTo(w.Stream) // commit returns the error
	}
	if w.file != nil {
		w.file.Withheld = w.reader.Withheld()
	}
	if err := w.commit(); err != nil {
		return err
	}
	if w.file != nil && w.file.OwnerLost {
		w.con.Warnf("%s now belongs to you, since you may not give it its old owner and group", w.Name)
	}
	if w.keep.margins != nil && w.keep.margins.Indexed {
		w.con.Warnf("the input had an index of its zstd frames, which the output lacks")
	}
	return nil
}

// isKnownByContent reports whether the output is a TFRecord that neither a flag nor its name says is one.
func (w *Writer) isKnownByContent() bool {
	byFlag := w.Framing.Given || w.reader.Input.Framing.Given
	return w.To.Framing == record.TFRecord && !byFlag && !form.EndingOf(w.Name).IsEmptyTFRecord()
}
