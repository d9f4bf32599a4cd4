// Package output is the second half of the pipe:
//
//	encode → frame → compress → encode as text → replace the file
//
// Options choose the form. A Writer encodes and frames each message, and its Stream passes the
// bytes through the writers of package layer to standard output or to a safefile.File.
package output

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// Options are what the user has said about the output.
type Options struct {
	Name string // "" or "-" for standard output
	// InPlace is whether Name is the input, whose form then counts for more than its name.
	InPlace bool

	Format      form.Choice[form.Format]
	Framing     form.Choice[record.Framing]
	Compression form.Choice[form.Compression]
	Encoding    form.Choice[form.Encoding]
	SchemaID    load.SchemaID // for new Confluent headers
	Canonical   bool
	JSON        JSONOptions
	// DiscardComments lets text or YAML be written without the comments of the input.
	DiscardComments bool
}

// Form chooses each layer by its flag, else by the output's name, else as the
// input has it. Only binary carries its layers over, and only to binary.
func (o *Options) Form(from form.Form) (form.Form, error) {
	named, to := o.ending(), from
	if !o.InPlace {
		to = o.layers(from, named)
	}
	switch {
	case o.InPlace && !o.agreesWith(from):
		return to, errFormInPlace
	case named.Archive != "":
		return to, errArchive(o.Name, named)
	case named.IsTable() && !o.Format.Given:
		return to, fmt.Errorf("%s: a message has no form as a table\n  dynpb get --column writes CSV", o.Name)
	case named.Foreign != "" && !o.Format.Given && to.Encoding == "":
		return to, fmt.Errorf("%s: %s is not a format of protobuf\n  Give --to binary, json, text or yaml, or --to-encoding base64 or hex", o.Name, named.Foreign)
	case to.Format != form.Binary && to.Framing != form.Unframed:
		return to, fmt.Errorf("--to-framing %v is for binary output, not %v", to.Framing, to.Format)
	case to.Framing == record.Lines && to.Encoding == "":
		return to, errors.New("a line cannot hold binary\n  Give --to-encoding base64, or another --to-framing")
	case o.SchemaID.Given() && to.Framing != record.Confluent:
		return to, errors.New("--schema-id is for --to-framing confluent")
	case to.Framing == record.Confluent && from.Framing != record.Confluent && !o.SchemaID.Given():
		return to, errNoHeader
	}
	return to, nil
}

// ending returns what the output's name asks for, which in place is nothing.
func (o *Options) ending() form.Ending {
	if o.InPlace {
		return form.Ending{}
	}
	return form.EndingOf(o.Name)
}

// agreesWith reports whether the flags ask for nothing other than the form.
func (o *Options) agreesWith(f form.Form) bool {
	framing := o.framing().Or(f.Framing)
	if o.Format == form.Given(form.JSON) && form.IsJSONFraming(framing) {
		framing = form.Unframed
	}
	compression := f.Compression.Flag()
	return o.Format.Or(f.Format) == f.Format && framing == f.Framing &&
		o.Encoding.Or(f.Encoding) == f.Encoding && o.Compression.Or(compression) == compression
}

// KeepSchemaIDForInput is for a run with a registry, where --schema-id also names the schema of
// the input. The id then gives the output no header unless that is binary. byDefault is the
// output's format if neither a flag nor its name says.
func (o *Options) KeepSchemaIDForInput(byDefault form.Format) {
	if named := form.EndingOf(o.Name); named.Known {
		byDefault = named.Format
	}
	if o.Format.Or(byDefault) != form.Binary && o.Framing.Value != record.Confluent {
		o.SchemaID = load.SchemaID{}
	}
}

// IsFile reports whether the output has a name.
func (o *Options) IsFile() bool { return o.Name != "" && o.Name != "-" }

// AsksForMessages reports whether a flag, or else the output's name, asks for binary
// or text format, which only messages have.
func (o *Options) AsksForMessages() (byFlag, byName bool) {
	if o.Format.Given || o.framing().Value != form.Unframed {
		return o.Format.Or(form.Binary) != form.JSON, false
	}
	ending := form.EndingOf(o.Name)
	return false, ending.Known && ending.Format != form.JSON
}

// AsLines reports whether the output's name asks for JSON Lines.
func (o *Options) AsLines() bool { return o.ending().Lines }

// EncodeOptions returns what the flags ask of encoding, with defaults for the style of JSON.
func (o *Options) EncodeOptions(r *feed.Reader, defaults JSONStyle) []dynamic.Option {
	options := append(r.WithDiscard(r.CommonOptions()), o.JSON.Options(defaults)...)
	if o.Canonical {
		options = append(options, dynamic.Canonical())
	}
	return options
}

// framing is that of the flags, of which --schema-id implies one.
func (o *Options) framing() form.Choice[record.Framing] {
	if o.SchemaID.Given() && !o.Framing.Given {
		return form.Given(record.Confluent)
	}
	return o.Framing
}

// layers is Form for output that does not replace its input in place.
func (o *Options) layers(from form.Form, named form.Ending) form.Form {
	to, framing := form.Form{Format: from.Format}, o.framing()
	framesJSONLines := named.Lines && form.IsJSONFraming(framing.Value)
	switch {
	case o.Format.Given:
		to.Format = o.Format.Value
	case framing.Value != form.Unframed && !framesJSONLines:
		to.Format = form.Binary
	case named.Known:
		to.Format = named.Format
	}
	if to.Format == form.Binary && from.Format == form.Binary {
		to = from
	}

	if to.Format == form.Binary && named.TFRecord {
		to.Framing = record.TFRecord
	}
	to.Framing = framing.Or(to.Framing)
	if to.Format == form.JSON && form.IsJSONFraming(to.Framing) {
		to.Framing = form.Unframed
	}

	if !to.ValuePerLine() {
		to.Encoding = ""
	}
	to.Encoding = cmp.Or(named.Encoding, to.Encoding)
	if to.Framing == record.Lines {
		to.Encoding = cmp.Or(to.Encoding, form.Base64)
	}
	to.Encoding = o.Encoding.Or(to.Encoding)

	// An encoding is for pasting, so it takes no compression from the input.
	becomesLines := to.Framing == record.Lines && from.Framing != record.Lines
	if named.Known || named.Compression != "" || o.Encoding.Value != "" || becomesLines {
		to.Compression = named.Compression
	}
	if o.Compression.Given && o.Compression.Value != to.Compression.Flag() {
		to.Compression = o.Compression.Value
	}
	to.Wrapped = named.Wrapped && to.Compression != "" && to.Encoding != "" && !to.ValuePerLine()
	// A block must be held whole, and has no magic number.
	if to.Compression == form.Snappy && (!to.HoldsOne() || to.Wrapped) {
		to.Compression = form.SnappyStream
	}
	return to
}

const canonicalIgnored = "--canonical is for binary output, and has no effect here"

// surprises returns what a form does not do, although the output's name or a flag says so.
func (o *Options) surprises(to form.Form) (warnings []string) {
	add := func(surprising bool, format string, args ...any) {
		if surprising {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	named := o.ending()
	const text = "the name %s promises %v, but a flag asks for %v"
	add(named.Known && named.Encoding == "" && to.Format != named.Format, text, o.Name, named.Format, to.Format)
	add(named.TFRecord && to.Format == form.Binary && to.Framing != record.TFRecord, text, o.Name, record.TFRecord, "another framing")
	add(named.Compression != "" && to.Compression.Flag() != named.Compression.Flag(), text, o.Name, named.Compression.Flag(), cmp.Or(to.Compression.Flag(), "no compression"))
	add(named.Encoding != "" && to.Encoding != named.Encoding, text, o.Name, named.Encoding, cmp.Or(to.Encoding, "no encoding"))
	add(o.Canonical && to.Format != form.Binary, "%s", canonicalIgnored)
	for _, flag := range o.JSON.given() {
		add(!to.Format.FollowsJSON(), "%s is for JSON, and has no effect on %v output", flag, to.Format)
	}
	return warnings
}

func errArchive(name string, named form.Ending) error {
	return fmt.Errorf("%s: dynpb does not write %s\n  Use .gz or .zst, or pipe the output to a program that does", name, named.Archive)
}

var errNoHeader = errors.New("a Confluent header holds an id that only the schema registry can give\n  Give it with --schema-id, or keep it from input that is read with --framing confluent")

var errFormInPlace = errors.New("-i keeps the file's format, framing, compression and encoding\n  To change them, write to another file with -o")
