package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/change"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/query"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/fault"
	"github.com/dynpb/dynpb/internal/parse"
)

// editing is the edits that edit and new share.
type editing struct {
	reading      *reading
	edits        []change.Edit
	allowNoMatch bool

	steps   perType[[]*change.Step]
	stdinMu sync.Mutex
	// stdinUsed is whether the input or an edit has taken standard input.
	stdinUsed bool
	// matched and whyNot are by edit.
	matched []bool
	whyNot  []error
}

// editFlag gathers the edits of all kinds in the order given.
type editFlag struct {
	verb  change.Verb
	edits *[]change.Edit
}

func (f editFlag) Set(arg string) error {
	*f.edits = append(*f.edits, change.Edit{Verb: f.verb, Arg: arg})
	return nil
}
func (editFlag) String() string { return "" }
func (editFlag) Type() string   { return "stringArray" }

func (e *editing) register(r *reading, cmd *cobra.Command) {
	e.reading, e.steps.make, r.prepare = r, e.compile, e.steps.prepare
	add := func(verb change.Verb, usage string) { cmd.Flags().Var(editFlag{verb, &e.edits}, string(verb), usage) }
	add(change.Set, "set each place at a path: `PATH=VALUE`")
	add(change.SetFile, "set a string, bytes or a message from a file: `PATH=FILE`")
	add(change.Add, "append to a list, or put an entry in a map: `PATH=VALUE`")
	add(change.Clear, "unset the field, or remove the element or entry, at a `PATH`")
	add(change.Merge, "merge in the message in a `FILE`")
	cmd.Flags().BoolVar(&e.allowNoMatch, "allow-no-match", false, "let an edit match nothing")
}

func (e *editing) compile(typ *dynamic.Type) ([]*change.Step, error) {
	var steps []*change.Step
	for _, edit := range e.edits {
		step, err := edit.Compile(typ, e, parse.Options{DiscardUnknown: e.reading.discardUnknown, Hex: e.reading.hex})
		if _, ofFile := errors.AsType[*input.Error](err); ofFile {
			return nil, fmt.Errorf("--%s: %v", edit.Verb, err) //nolint:errorlint // it is no damage to the input
		}
		if err != nil {
			return nil, pathError("--"+string(edit.Verb)+" ", edit.Arg, err)
		}
		if step.Doubt != "" {
			e.reading.con.WarnOncef("%v: %s", edit, step.Doubt)
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// result is what the edits made of one message.
type result struct {
	message *dynamic.Message
	matched []bool
	whyNot  []error
}

// apply makes every edit in b. With explain, it finds out why an edit has no match.
func (e *editing) apply(b *dynamic.Builder, warn func(query.Warning), explain bool) (result, error) {
	steps, err := e.steps.get(b.Type())
	if err != nil {
		return result{}, err
	}
	r := result{matched: make([]bool, len(steps))}
	for i, step := range steps {
		if r.matched[i], err = step.Apply(b, warn); err != nil {
			return result{}, blame(step.Edit, err)
		}
		if explain {
			var why error
			if !r.matched[i] {
				why = step.WhyNot(b)
			}
			r.whyNot = append(r.whyNot, why)
		}
	}
	r.message, err = b.BuildPartial()
	return r, err
}

// blame names the edit in the cause of an error.
func blame(edit change.Edit, err error) error {
	if f, ok := errors.AsType[*fault.Error](err); ok {
		f.Text += " (in " + edit.String() + ")"
	}
	return err
}

// note records which edits have matched.
func (e *editing) note(r result) {
	if e.whyNot = r.whyNot; e.matched == nil {
		e.matched = make([]bool, len(e.edits))
	}
	for i, matched := range r.matched {
		e.matched[i] = e.matched[i] || matched
	}
}

// wanting reports whether checkMatches would fail.
func (e *editing) wanting() bool {
	return !e.allowNoMatch && (e.matched == nil || slices.Contains(e.matched, false))
}

// checkMatches reports each edit that has matched nothing so far.
func (e *editing) checkMatches() (err error) {
	for i, edit := range e.edits {
		if e.allowNoMatch || e.matched != nil && e.matched[i] {
			continue
		}
		why := ""
		if e.whyNot != nil && e.whyNot[i] != nil {
			why = ": " + explained(e.whyNot[i]).Error()
		} else if e.matched == nil && e.reading.where != "" {
			why = ": no record satisfies --where"
		}
		e.reading.con.Notef("%v matches nothing%s\n  --allow-no-match lets that pass.", edit, why)
		err = errNo
	}
	return err
}

// takeStdin refuses a second use of standard input, which would find it empty.
func (e *editing) takeStdin(name string) error {
	e.stdinMu.Lock()
	defer e.stdinMu.Unlock()
	if name == input.Stdin && e.stdinUsed {
		return errors.New("standard input can be read only once, and is named twice")
	}
	e.stdinUsed = e.stdinUsed || name == input.Stdin
	return nil
}

// Bytes is part of change.Files.
func (e *editing) Bytes(name string) ([]byte, error) {
	if err := e.takeStdin(name); err != nil {
		return nil, err
	}
	if name == input.Stdin {
		return io.ReadAll(e.reading.con.In)
	}
	return os.ReadFile(name)
}

// Message is part of change.Files. The flags that describe the input do not apply.
func (e *editing) Message(name string, typ *dynamic.Type) (message *dynamic.Message, err error) {
	if err := e.takeStdin(name); err != nil {
		return nil, err
	}
	src, err := input.Open(e.reading.con, name, input.Options{MaxSize: e.reading.input.MaxSize})
	if err != nil {
		return nil, err
	}
	f := newFeed(e.reading, src)
	f.typ, f.schema = typ, &load.Schema{Resolver: typ.Resolver()}
	flags := e.reading.cmd.Flags()
	err = input.Guard(func() error {
		if f.checkFit(); f.misfit && flags.Changed("in-place") {
			return fmt.Errorf("%s does not seem to have the type %v, so -i does not take it in\n  Write to another file with -o", src.Name, typ)
		}
		if err := f.guard(flags.Lookup("output").Value.String()); err != nil {
			return err
		}
		rec, err := src.Next()
		if _, after := src.Next(); errors.Is(err, io.EOF) || err == nil && !errors.Is(after, io.EOF) {
			return fmt.Errorf("%s must hold exactly one message", src.Name)
		}
		if err == nil {
			rec.Data = bytes.Clone(rec.Data) // to outlast the file
			message, err = f.decodeAs(typ, rec)
		}
		return err
	}, src)
	return message, errors.Join(err, src.Close())
}
