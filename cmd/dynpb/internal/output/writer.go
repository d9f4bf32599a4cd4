package output

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
)

// Writer is how a command puts out its messages.
type Writer struct {
	Options
	Out *Messages // nil until opened

	// Converting is whether the output is a new file of the messages, and no changed
	// copy of the input. It then takes no spelling from the input.
	Converting bool

	reader *feed.Reader
}

// NewWriter returns a writer of what comes from r. It opens nothing yet.
func NewWriter(r *feed.Reader, options Options) *Writer { return &Writer{Options: options, reader: r} }

// Open opens the output, unless it is open. sole promises exactly one message.
func (w *Writer) Open(from form.Form, sole bool) error {
	if w.Out != nil {
		return nil
	}
	to, err := w.Form(from)
	if err != nil {
		return err
	}
	if err := w.checkTarget(); err != nil {
		return err
	}
	w.Out, err = CreateMessages(w.reader.Console, w.Name, to, sole)
	if err != nil {
		return err
	}
	w.Out.schemaID, w.Out.bare, w.Out.respell = w.SchemaID, w.Framing.Given && !w.InPlace, w.Converting
	w.Out.salvaging = w.reader.Salvage
	w.warn(to)
	return nil
}

func (w *Writer) warn(to form.Form) {
	for _, warning := range w.surprises(to) {
		w.reader.Console.WarnOncef(strings.ReplaceAll(warning, "%", "%%"))
	}
}

// checkTarget refuses to overwrite a file that the run has read for another purpose.
func (w *Writer) checkTarget() error {
	if use := w.reader.UseOf(w.Name); use != "" && !w.InPlace {
		return fmt.Errorf("%s is read as %s, so it is not overwritten\n  Write to another file with -o", w.Name, use)
	}
	return nil
}

// KeepBackup has Finish keep the file that it replaces, as FILE.bak or the like.
func (w *Writer) KeepBackup() {
	if w.Out != nil && w.Out.file != nil {
		w.Out.file.backUp = true
	}
}

// OpenLines opens the output for lines of text, compressed and encoded as the flags
// or its name say.
func (w *Writer) OpenLines() (*Stream, error) {
	named := form.EndingOf(w.Name)
	switch {
	case w.Raw:
	case named.Archive != "":
		return nil, errArchive(w.Name, named)
	case named.Foreign != "" && !slices.Contains([]string{".csv", ".tsv", ".txt"}, named.Foreign) && !w.Format.Given:
		return nil, fmt.Errorf("%s: dynpb does not write %s\n  Write .jsonl, or .csv with --column. -r and -j write strings and bytes as they are", w.Name, named.Foreign)
	}
	if err := w.checkTarget(); err != nil {
		return nil, err
	}
	to := form.Form{Format: dynamic.Text, Compression: w.Compression.Or(named.Compression), Encoding: w.Encoding.Value}
	if to.Compression == form.Snappy {
		to.Compression = form.SnappyStream
	}
	to.Wrapped = named.Wrapped && to.Compression != "" && to.Encoding != ""
	if w.Canonical {
		w.reader.Console.Warnf("%s", canonicalIgnored)
	}
	return create(w.reader.Console, w.Name, to)
}

// AsksForMessages reports whether a flag, or else the output's name, asks for binary
// or text format, which only messages have.
func (w *Writer) AsksForMessages() (byFlag, byName bool) {
	if w.Format.Given || w.framing().Value != form.Unframed {
		return w.Format.Or(dynamic.Binary) != dynamic.JSON, false
	}
	ending := form.EndingOf(w.Name)
	return false, ending.Known && ending.Format != dynamic.JSON
}

// OpenFor opens the output for a feed, after refusing to overwrite the feed's
// own file with less than it holds.
func (w *Writer) OpenFor(f *feed.Feed, sole bool) error {
	over, first := f.Is(w.Name), w.Out == nil
	switch {
	case over && w.reader.Salvage:
		return fmt.Errorf("--salvage drops what follows the damage, so it will not overwrite %s\n  Write to another file with -o", f.Name)
	case over && w.reader.SkipDamaged:
		return fmt.Errorf("--skip-damaged drops records, so it will not overwrite %s\n  Write to another file with -o", f.Name)
	}
	if err := f.CheckOverwrite(w.Name); err != nil {
		return err
	}
	if err := w.Open(f.Form, sole); err != nil {
		return err
	}
	out := w.Out
	if sole {
		out.Measure()
	}
	if over && out.file != nil {
		out.file.source = f.Info()
	}
	if !first {
		return nil
	}
	out.first = f.Source
	// A run that may stop early has not seen all the margins.
	if f.Compression != "" && out.Form == f.Form && (!w.Converting || !w.reader.Chooses()) {
		return out.keepMargins(&f.Margins)
	}
	return nil
}

// ForPeople reports whether one message of JSON is best indented: on a terminal,
// or in a .json file.
func (w *Writer) ForPeople() bool {
	if name := w.Name; name != "" && name != "-" {
		ending := form.EndingOf(name)
		return ending.Format == dynamic.JSON && !ending.Lines
	}
	return console.IsTerminal(w.reader.Console.Out)
}

// AsLines reports whether the output's name asks for JSON Lines.
func (w *Writer) AsLines() bool { return !w.InPlace && form.EndingOf(w.Name).Lines }

// EncodeOptions returns what the flags ask of encoding, with defaults for the style of JSON.
func (w *Writer) EncodeOptions(defaults JSONStyle) []dynamic.Option {
	options := append(w.reader.FormatOptions(true), w.JSON.options(defaults)...)
	if w.Canonical {
		options = append(options, dynamic.Canonical())
	}
	return options
}

// Rewrites reports whether the flags change even a message that nothing else has.
func (w *Writer) Rewrites() bool {
	return w.Canonical || w.reader.DiscardUnknown || w.Out.Format == dynamic.JSON && w.JSON != JSONOptions{}
}

// Finish commits the output if err is nil, and otherwise drops it.
func (w *Writer) Finish(err error) error {
	if w.Out != nil {
		defer w.Out.Discard()
		if err == nil {
			err = w.checkTarget() // a file may be read as late as the last record
		}
		if err == nil {
			err = w.Out.Commit()
		}
	}
	return err
}
