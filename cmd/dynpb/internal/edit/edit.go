// Package edit makes the edits of the command line: in the messages of a file, or in a new one.
package edit

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
)

// Options say what to change, and where the result goes.
type Options struct {
	Edits        []Edit
	AllowNoMatch bool
	AllowPartial bool
	DryRun       bool
	Output       output.Options
}

// passesUnchosen reports whether records that are chosen by their place may be meant as all of the output, or
// as all that needs clearing. A file that is edited in place plainly keeps its other records.
func (o *Options) passesUnchosen(r *feed.Reader) bool {
	choosesByPlace := r.Limit > 0 || r.Skip > 0 || r.Sample > 0
	if o.DryRun || !choosesByPlace {
		return false
	}
	return !o.Output.InPlace || slices.ContainsFunc(o.Edits, func(e Edit) bool { return e.Verb == Clear })
}

// Run edits the files, of which only InPlace and DryRun take more than one. Each is
// all or nothing, and a failure does not stop the next.
func Run(r *feed.Reader, o Options, files []string) error {
	switch {
	case len(o.Edits) == 0:
		return console.Usagef("there is no edit to make: give --set, --set-file, --add, --insert, --update, --clear or --merge")
	case r.SkipOthers:
		return console.Usagef("an edit drops nothing, so it takes no --skip-others; dynpb convert does")
	case o.passesUnchosen(r):
		return console.Usagef("--limit, --skip and --sample would choose the records that change, and the others would pass through as they are\n" +
			"  To keep only the chosen records, take them with dynpb convert first. To change only some, choose them with --where")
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
	if _, err := r.CheckFlags(files[0], s.steps.Prepare); err != nil {
		return err // which every file would meet
	}
	var failures console.List
	var unmatched error
	for _, name := range onceEach(files) {
		if o.Output.InPlace {
			o.Output.Name = name
		}
		e := &editor{script: s, writer: output.NewWriter(r, o.Output), several: len(files) > 1}
		switch err := e.writer.Finish(e.file(name)); {
		case errors.Is(err, console.ErrNo):
			unmatched = err
		case err != nil && !e.several, console.IsClosedPipe(err) && !o.Output.InPlace:
			return err
		case err != nil && !slices.ContainsFunc(failures, func(other error) bool { return errors.Is(err, other) }):
			failures = append(failures, err)
		}
	}
	if len(failures) > 0 {
		return failures
	}
	return unmatched
}

// onceEach leaves out the names that lead to the same file as an earlier one, which would be edited twice. A hard link
// stays, since to replace the file of one name does not change that of another.
func onceEach(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		place, err := filepath.EvalSymlinks(name)
		if err == nil {
			place, err = filepath.Abs(place)
		}
		if err != nil {
			return false // to open it will say what is wrong
		}
		isRepeated := seen[place]
		seen[place] = true
		return isRepeated
	})
}
