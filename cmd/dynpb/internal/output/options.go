// Package output writes what a command makes: it chooses the form, frames and
// compresses messages, and sends them to standard output or safely to a file.
package output

import (
	"errors"
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// Options are what the user has said about the output.
type Options struct {
	Name string // "" or "-" for standard output
	// InPlace is whether Name is the input, whose form then counts for more than its name.
	InPlace bool

	Format      form.Choice[dynamic.Format]
	Framing     form.Choice[record.Framing]
	Compression form.Choice[form.Compression]
	Encoding    form.Choice[form.Encoding]
	Canonical   bool
	JSON        JSONOptions
}

// Form chooses each layer by its flag, else by the output's name, else as the
// input has it. Only binary carries its layers over, and only to binary.
func (o *Options) Form(from form.Form) (form.Form, error) {
	var named form.Ending
	if !o.InPlace {
		named = form.EndingOf(o.Name)
	}
	to := form.Form{Format: from.Format}
	switch {
	case o.Format.Given:
		to.Format = o.Format.Value
	case o.Framing.Value != form.Unframed && (o.Framing.Value != record.Delimited || !named.Lines):
		to.Format = dynamic.Binary
	case named.Known:
		to.Format = named.Format
	}
	binary := to.Format == dynamic.Binary
	if o.InPlace && to.Format == from.Format || binary && from.Format == dynamic.Binary {
		to = from
	}
	if named.TFRecord && binary {
		to.Framing = record.TFRecord
	}
	if named.Known || named.Compression != "" {
		to.Compression = named.Compression
	}
	to.Framing, to.Compression = o.Framing.Or(to.Framing), o.Compression.Or(to.Compression)
	if !o.InPlace && !to.ValuePerLine() {
		to.Encoding = ""
	}
	to.Encoding = o.Encoding.Or(to.Encoding)
	if o.Encoding.Value != "" && !o.Compression.Given && !o.InPlace {
		to.Compression = named.Compression
	}

	switch {
	case o.InPlace && to != from:
		return to, errors.New("-i keeps the file's format, framing, compression and encoding\n  To change them, write to another file with -o")
	case (named.Foreign == ".csv" || named.Foreign == ".tsv") && !o.Format.Given:
		return to, fmt.Errorf("%s: a message has no form as a table\n  dynpb get --column writes CSV", o.Name)
	case named.Foreign != "" && !o.Format.Given && to.Encoding == "":
		return to, fmt.Errorf("%s: %s is not a format of protobuf\n  Give --to binary, json or text", o.Name, named.Foreign)
	case to.Format == dynamic.JSON && to.Framing == record.Delimited: // as JSON Lines are
		to.Framing = form.Unframed
	case !binary && to.Framing != form.Unframed:
		return to, fmt.Errorf("--to-framing %v is for binary output, not %v", to.Framing, to.Format)
	case to.Framing == record.Confluent && from.Framing != record.Confluent:
		return to, errNoHeader
	}
	return to, nil
}

var errNoHeader = errors.New("a Confluent header holds an id that only the schema registry can give, so it can only be kept from input read with --framing confluent")
