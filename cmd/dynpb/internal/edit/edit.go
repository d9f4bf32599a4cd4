// Package edit makes the edits of the command line: in the messages of a file, or in a new one.
package edit

import (
	"errors"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
)

// Options say what to change, and where the result goes.
type Options struct {
	Edits        []Edit
	AllowNoMatch bool
	DryRun       bool
	Output       output.Options
}

// Run edits the files, of which only InPlace and DryRun take more than one. Each is
// all or nothing, and a failure does not stop the next.
func Run(r *feed.Reader, o Options, files []string) error {
	switch {
	case len(o.Edits) == 0:
		return console.Usagef("there is no edit to make: give --set, --set-file, --add, --insert, --update, --clear or --merge")
	case !o.Output.InPlace:
	case len(files) == 0 || slices.Contains(files, input.Stdin):
		return console.Usagef("-i needs a file to replace")
	case o.Output.Name != "":
		return console.Usagef("-i and -o both say where to write; give one")
	case r.Salvage:
		return console.Usagef("--salvage drops what follows the damage, so it refuses -i; write another file with -o")
	}
	if len(files) == 0 {
		files = []string{input.Stdin}
	}
	s := newScript(r, o)
	var failures console.List
	var unmatched error
	for _, name := range files {
		if o.Output.InPlace {
			o.Output.Name = name
		}
		e := &editor{Options: o, reader: r, writer: output.NewWriter(r, o.Output), script: s, several: len(files) > 1}
		switch err := e.writer.Finish(e.file(name)); {
		case errors.Is(err, console.ErrNo):
			unmatched = err
		case err != nil && !e.several:
			return err
		case err != nil && !slices.ContainsFunc(failures, func(other error) bool { return other.Error() == err.Error() }):
			failures = append(failures, err)
		}
	}
	if len(failures) > 0 {
		return failures
	}
	return unmatched
}

// New makes the edits in an empty message.
func New(r *feed.Reader, o Options) error {
	typ, err := r.NamedType()
	if err != nil {
		return err
	}
	empty, err := typ.Decode(dynamic.Binary, nil, r.FormatOptions(false)...) // which gives it the depth limit
	if err != nil {
		return err
	}
	s := newScript(r, o)
	made, err := s.apply(empty, r.Console.WarnOncef, true)
	if err != nil {
		return err
	}
	var t tally
	t.add(made)
	if err := s.checkMatches(&t, ""); err != nil {
		return err
	}
	if missing := made.message.MissingRequired(); len(missing) > 0 {
		r.Console.Warnf("%s", console.MissingRequired(missing))
	}
	w := output.NewWriter(r, o.Output)
	return w.WriteOne(made.message, output.JSONStyle{Pretty: w.ForPeople()})
}
