package edit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/output"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
)

// Script is the edits of a command line, and what they have matched so far.
type Script struct {
	reader       *feed.Reader
	output       *output.Options
	edits        []edit
	allowNoMatch bool

	steps feed.PerType[[]*step]
	// matched and whyNot are by edit.
	matched []bool
	whyNot  []error
}

// editFlag gathers the edits of all kinds in the order given.
type editFlag struct {
	verb  verb
	edits *[]edit
}

func (f editFlag) Set(arg string) error {
	*f.edits = append(*f.edits, edit{verb: f.verb, arg: arg})
	return nil
}
func (editFlag) String() string { return "" }
func (editFlag) Type() string   { return "stringArray" }

// Register adds the flags to cmd. r reads the files that edits name, and out says
// where the result goes.
func (s *Script) Register(r *feed.Reader, out *output.Options, cmd *cobra.Command) {
	s.reader, s.output, s.steps.Make, r.Prepare = r, out, s.compile, s.steps.Prepare
	add := func(v verb, help string) { cmd.Flags().Var(editFlag{v, &s.edits}, string(v), help) }
	add(verbSet, "set each place at a path: `PATH=VALUE`")
	add(verbSetFile, "set a string, bytes or a message from a file: `PATH=FILE`")
	add(verbAdd, "append to a list, or put an entry in a map: `PATH=VALUE`")
	add(verbClear, "unset the field, or remove the element or entry, at a `PATH`")
	add(verbMerge, "merge in the message in a `FILE`")
	cmd.Flags().BoolVar(&s.allowNoMatch, "allow-no-match", false, "let an edit match nothing")
}

func (s *Script) compile(typ *dynamic.Type) ([]*step, error) {
	var steps []*step
	for _, e := range s.edits {
		compiled, err := s.compileEdit(e, typ)
		if _, ofFile := errors.AsType[*input.Error](err); ofFile {
			return nil, fmt.Errorf("--%s: %v", e.verb, err) //nolint:errorlint // it is no damage to the input
		}
		if err != nil {
			return nil, console.InPath("--"+string(e.verb)+" ", e.arg, err)
		}
		steps = append(steps, compiled)
	}
	return steps, nil
}

// Empty reports whether the command line has no edit.
func (s *Script) Empty() bool { return len(s.edits) == 0 }

// Result is what the edits made of one message.
type Result struct {
	Message *dynamic.Message
	matched []bool
	whyNot  []error
}

// Matched reports whether any edit has matched.
func (r *Result) Matched() bool { return slices.Contains(r.matched, true) }

// Apply makes every edit in b. With explain, it finds out why an edit has no match.
func (s *Script) Apply(b *dynamic.Builder, warn func(console.Warning), explain bool) (Result, error) {
	steps, err := s.steps.Get(b.Type())
	if err != nil {
		return Result{}, err
	}
	r := Result{matched: make([]bool, len(steps))}
	for i, step := range steps {
		if r.matched[i], err = step.applyTo(b, warn); err != nil {
			return Result{}, blame(step.edit, err)
		}
		if explain {
			var why error
			if !r.matched[i] {
				why = step.path.WhyNot(b)
			}
			r.whyNot = append(r.whyNot, why)
		}
	}
	r.Message, err = b.BuildPartial()
	return r, err
}

// blame names the edit in the cause of an error.
func blame(e edit, err error) error {
	if f, ok := errors.AsType[*errs.Error](err); ok {
		f.Text += " (in " + e.String() + ")"
	}
	return err
}

// Note records which edits have matched.
func (s *Script) Note(r Result) {
	if s.whyNot = r.whyNot; s.matched == nil {
		s.matched = make([]bool, len(s.edits))
	}
	for i, matched := range r.matched {
		s.matched[i] = s.matched[i] || matched
	}
}

// HasUnmatched reports whether CheckMatches would fail.
func (s *Script) HasUnmatched() bool {
	return !s.allowNoMatch && (s.matched == nil || slices.Contains(s.matched, false))
}

// CheckMatches reports each edit that has matched nothing so far.
func (s *Script) CheckMatches() (err error) {
	if s.reader.Damaged() && s.matched == nil {
		return console.ErrNo // the damage says why
	}
	for i, e := range s.edits {
		if s.allowNoMatch || s.matched != nil && s.matched[i] {
			continue
		}
		why := ""
		if s.whyNot != nil && s.whyNot[i] != nil {
			why = ": " + console.Explained(s.whyNot[i]).Error()
		} else if s.matched == nil && s.reader.Where != "" {
			why = ": no record satisfies --where"
		}
		s.reader.Console.Notef("%v matches nothing%s\n  --allow-no-match lets that pass.", e, why)
		err = console.ErrNo
	}
	return err
}
