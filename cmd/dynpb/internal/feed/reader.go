// Package feed gives a command its messages. It joins a schema to an input, chooses
// the type, decodes the records, and applies --where, --limit and --salvage.
package feed

import (
	"errors"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/usage"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/wire"
)

// Flags are what the command line says about the input.
type Flags struct {
	Where          string
	Limit          int64
	Salvage        bool
	DiscardUnknown bool
	Hex            []string

	schema   load.Flags
	input    input.Options
	maxDepth int
}

// Reader is how a command gets its messages: the flags that describe the input,
// and the state that lasts from one file to the next.
type Reader struct {
	Console *console.Console
	Command *cobra.Command
	Flags

	// SchemaOptional lets a feed go without a type if no schema is given.
	SchemaOptional bool
	// Untyped leaves a feed without a type even if there is a schema.
	Untyped bool
	// GuessOnce keeps the type that is guessed for the first file for later ones.
	GuessOnce bool
	// Prepare, if set, checks a command's own arguments against a type. It is
	// called as soon as the type is known, even if there proves to be no record.
	Prepare func(*dynamic.Type) error

	guessed   *dynamic.Type // the last type that was guessed
	filters   PerType[*path.Filter]
	schemas   map[string]*load.Schema // by the files that a text header names
	selected  atomic.Int64            // records that --where and --limit have let through
	damage    console.List            // what --salvage has gone past
	stdinUsed atomic.Bool
}

// Register adds the flags for the schema and the input to cmd.
func (r *Reader) Register(con *console.Console, cmd *cobra.Command) {
	r.RegisterSchema(con, cmd)
	r.filters.Make = func(typ *dynamic.Type) (*path.Filter, error) {
		filter, err := r.Dialect().CompileFilter(bridge.Table(typ), r.Where, nil)
		return filter, console.InPath("--where ", r.Where, bridge.Error(err))
	}
	flags := cmd.Flags()
	r.input.Format.Register(cmd, "from", form.Formats, "the input's format, if its name does not say")
	r.input.Framing.Register(cmd, "framing", form.Framings, "how binary input is cut into records")
	r.input.Encoding.Register(cmd, "encoding", form.Encodings, "how the input spells its bytes as text")
	flags.StringVar(&r.Where, "where", "", "take only the records that satisfy this `FILTER`")
	flags.Int64Var(&r.Limit, "limit", 0, "take only the first `N` records; a file of one message is one record")
	flags.BoolVar(&r.Salvage, "salvage", false, "use what comes before any damage, and still exit with an error")
	flags.Var(&r.input.MaxSize, "max-size", "the largest message to read (default 256MiB for a record, JSON or text, else 2GiB)")
}

// RegisterSchema adds the flags that apply even without input.
func (r *Reader) RegisterSchema(con *console.Console, cmd *cobra.Command) {
	r.Console, r.Command = con, cmd
	r.schema.Register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&r.DiscardUnknown, "discard-unknown", false, "drop the fields and names that the schema does not know")
	flags.StringSliceVar(&r.Hex, "hex", nil, "read and write the bytes `FIELD` as hex in JSON, as OpenTelemetry does its ids; repeatable")
	flags.IntVar(&r.maxDepth, "max-depth", wire.DefaultDepth, "the deepest nesting to read, `N` levels")
}

func (r *Reader) checkFlags() error {
	switch {
	case r.Command.Flags().Changed("limit") && r.Limit < 1:
		return usage.Errorf(r.Command, "--limit must be at least 1")
	case r.Command.Flags().Changed("where") && r.Where == "":
		return usage.Errorf(r.Command, "--where is empty; leave it out to take every record")
	case r.maxDepth < 1 || r.maxDepth > wire.MaxDepth:
		return usage.Errorf(r.Command, "--max-depth must be from 1 to %d", wire.MaxDepth)
	}
	return nil
}

// Options returns what the flags ask of both decoding and encoding. Without
// discard, unknown fields stay even under --discard-unknown.
func (r *Reader) Options(discard bool) []dynamic.Option {
	options := []dynamic.Option{dynamic.AllowPartial()}
	if r.maxDepth != wire.DefaultDepth {
		options = append(options, dynamic.MaxDepth(r.maxDepth))
	}
	if r.DiscardUnknown && discard {
		options = append(options, dynamic.DiscardUnknown())
	}
	if len(r.Hex) > 0 {
		options = append(options, dynamic.Hex(r.Hex...))
	}
	return options
}

// Dialect returns what the flags change about the meaning of paths.
func (r *Reader) Dialect() path.Dialect { return path.Dialect{Hex: r.Hex, Compares: r.CheckBytes} }

// Files calls use with a feed of each named file in turn, or of standard input.
// With --salvage it goes on after damage, which Outcome then reports.
func (r *Reader) Files(names []string, use func(*Feed) error) error {
	if len(names) == 0 {
		names = []string{input.Stdin}
	}
	for _, name := range names {
		if r.limitReached() {
			break
		}
		f, err := r.Open(name)
		if err != nil {
			return err
		}
		err = input.Guard(func() error { return use(f) }, f.Source)
		if closeErr := f.Close(); err == nil {
			err = closeErr
		}
		if err != nil && !r.salvages(err) {
			return err
		}
	}
	return nil
}

func (r *Reader) limitReached() bool { return r.Limit > 0 && r.selected.Load() >= r.Limit }

// Selected reports whether --where and --limit have let any record through.
func (r *Reader) Selected() bool { return r.selected.Load() > 0 }

// Damaged reports whether --salvage has gone past any damage.
func (r *Reader) Damaged() bool { return len(r.damage) > 0 }

// salvages reports whether err is damage that --salvage goes past, and keeps it for Outcome.
func (r *Reader) salvages(err error) bool {
	if damage, ok := errors.AsType[*input.Error](err); !ok || !damage.Damage || !r.Salvage {
		return false
	}
	r.damage = append(r.damage, err)
	return true
}

// Outcome returns the result of a command that has written its output. Damage
// outranks err if that is only a plain no.
func (r *Reader) Outcome(err error) error {
	switch {
	case len(r.damage) == 0:
		return err
	case err == nil || errors.Is(err, console.ErrNo):
		return r.damage
	}
	return append(r.damage, err)
}

// Open opens one file and settles its schema and type. Close the feed, and touch
// its records only inside input.Guard; Files does both.
func (r *Reader) Open(name string) (*Feed, error) {
	if err := r.checkFlags(); err != nil {
		return nil, err
	}
	// A fault in the schema or in a path should not have to wait for a pipe.
	text := r.input.Format.Or(form.EndingOf(name).Format) == dynamic.Text
	if r.schema.Given() || !text && !r.SchemaOptional && r.schema.Type == "" {
		if _, err := r.load(nil); err != nil {
			return nil, err
		}
	}
	if r.schema.Given() && r.schema.Type != "" {
		typ, err := r.NamedType()
		if err == nil {
			err = r.checkAgainst(typ)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := r.claim(name); err != nil {
		return nil, err
	}
	src, err := input.Open(r.Console, name, r.input)
	if err != nil {
		return nil, err
	}
	f := newFeed(r, src)
	if err = input.Guard(f.findType, src); err == nil {
		err = r.checkAgainst(f.Type)
	}
	if err != nil {
		return nil, errors.Join(err, src.Close())
	}
	return f, nil
}

// checkAgainst finds the faults in --where and in the command's paths. typ may be nil.
func (r *Reader) checkAgainst(typ *dynamic.Type) error {
	if typ != nil && r.Where != "" {
		if _, err := r.filters.Get(typ); err != nil {
			return err
		}
	}
	if typ != nil && r.Prepare != nil {
		return r.Prepare(typ)
	}
	return nil
}

// Warner returns a function that prints the first warning of each kind in the
// whole run, when the record's turn comes, or at once if sink is nil.
func (r *Reader) Warner(rec *input.Record, sink *Sink) func(console.Warning) {
	return func(w console.Warning) {
		if format := "%v: " + w.Format; !r.Console.Said(format) {
			sink.InOrder(func() { r.Console.WarnOncef(format, append([]any{rec}, w.Args...)...) })
		}
	}
}
