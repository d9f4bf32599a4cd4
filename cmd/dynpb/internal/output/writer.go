package output

import (
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
)

// Writer is how a command puts out its messages.
type Writer struct {
	Options
	Out *Messages // nil until opened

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
	w.Out, err = CreateMessages(w.reader.Console, w.Name, to, sole)
	return err
}

// OpenLines opens the output for lines of text, compressed and encoded as the flags
// or its name say.
func (w *Writer) OpenLines() (*Stream, error) {
	compression := w.Compression.Or(form.EndingOf(w.Name).Compression)
	return create(w.reader.Console, w.Name, form.Form{Format: dynamic.Text, Compression: compression, Encoding: w.Encoding.Value})
}

// AsksForMessages reports whether a flag, or else the output's name, asks for binary
// or text format, which only messages have.
func (w *Writer) AsksForMessages() (byFlag, byName bool) {
	if w.Format.Given || w.Framing.Value != form.Unframed {
		return w.Format.Or(dynamic.Binary) != dynamic.JSON, false
	}
	ending := form.EndingOf(w.Name)
	return false, ending.Known && ending.Format != dynamic.JSON
}

// OpenFor opens the output for a feed, after refusing to overwrite the feed's
// own file with less than it holds.
func (w *Writer) OpenFor(f *feed.Feed, sole bool) error {
	if f.Is(w.Name) && w.reader.Salvage {
		return fmt.Errorf("--salvage drops what follows the damage, so it will not overwrite %s\n  Write to another file with -o", f.Name)
	}
	if err := f.CheckOverwrite(w.Name); err != nil {
		return err
	}
	if err := w.Open(f.Form, sole); err != nil {
		return err
	}
	if sole {
		w.Out.Measure()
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
			err = w.Out.Commit()
		}
	}
	return err
}
