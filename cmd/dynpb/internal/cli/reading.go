package cli

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/pipeline"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/query"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/suggest"
	"github.com/dynpb/dynpb/internal/wire"
)

// reading is how every command gets its messages: the flags that describe the
// input, and the state that lasts from one file to the next.
type reading struct {
	con *console.Console
	cmd *cobra.Command

	schema         load.Flags
	input          input.Options
	where          string
	limit          int64
	salvage        bool
	discardUnknown bool
	hex            []string
	maxDepth       int

	// schemaOptional lets a feed go without a type if no schema is given.
	schemaOptional bool
	// untyped leaves a feed without a type even if there is a schema.
	untyped bool
	// guessed is the last type that was guessed, and guessOnce keeps it for later files.
	guessed   *dynamic.Type
	guessOnce bool
	// prepare, if set, checks a command's own arguments against a type. It is
	// called as soon as the type is known, even if there proves to be no record.
	prepare func(*dynamic.Type) error

	filters  perType[*path.Filter]
	schemas  map[string]*load.Schema // by the files that a text header names
	selected atomic.Int64            // records that --where and --limit have let through
	damage   errorList               // what --salvage has gone past
}

// register adds the flags for the schema and the input to cmd.
func (r *reading) register(con *console.Console, cmd *cobra.Command) {
	r.registerSchema(con, cmd)
	r.filters.make = func(typ *dynamic.Type) (*path.Filter, error) {
		filter, err := r.dialect().CompileFilter(bridge.Table(typ), r.where, nil)
		return filter, pathError("--where ", r.where, bridge.Error(err))
	}
	flags := cmd.Flags()
	r.input.Format.Register(cmd, "from", form.Formats, "the input's format, if its name does not say")
	r.input.Framing.Register(cmd, "framing", form.Framings, "how binary input is cut into records")
	r.input.Encoding.Register(cmd, "encoding", form.Encodings, "how the input spells its bytes as text")
	flags.StringVar(&r.where, "where", "", "take only the records that satisfy this `FILTER`")
	flags.Int64Var(&r.limit, "limit", 0, "take only the first `N` records; a file of one message is one record")
	flags.BoolVar(&r.salvage, "salvage", false, "use what comes before any damage, and still exit with an error")
	flags.Var(&r.input.MaxSize, "max-size", "the largest message to read (default 256MiB for a record, JSON or text, else 2GiB)")
}

// registerSchema adds the flags that apply even without input.
func (r *reading) registerSchema(con *console.Console, cmd *cobra.Command) {
	r.con, r.cmd = con, cmd
	r.schema.Register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&r.discardUnknown, "discard-unknown", false, "drop the fields and names that the schema does not know")
	flags.StringSliceVar(&r.hex, "hex", nil, "read and write the bytes `FIELD` as hex in JSON, as OpenTelemetry does its ids; repeatable")
	flags.IntVar(&r.maxDepth, "max-depth", wire.DefaultDepth, "the deepest nesting to read, `N` levels")
}

func (r *reading) checkFlags() error {
	switch {
	case r.cmd.Flags().Changed("limit") && r.limit < 1:
		return usageError(r.cmd, "--limit must be at least 1")
	case r.cmd.Flags().Changed("where") && r.where == "":
		return usageError(r.cmd, "--where is empty; leave it out to take every record")
	case r.maxDepth < 1 || r.maxDepth > wire.MaxDepth:
		return usageError(r.cmd, "--max-depth must be from 1 to %d", wire.MaxDepth)
	}
	return nil
}

// options returns what the flags ask of both decoding and encoding. Without
// discard, unknown fields stay even under --discard-unknown.
func (r *reading) options(discard bool) []dynamic.Option {
	options := []dynamic.Option{dynamic.AllowPartial()}
	if r.maxDepth != wire.DefaultDepth {
		options = append(options, dynamic.MaxDepth(r.maxDepth))
	}
	if r.discardUnknown && discard {
		options = append(options, dynamic.DiscardUnknown())
	}
	if len(r.hex) > 0 {
		options = append(options, dynamic.Hex(r.hex...))
	}
	return options
}

// dialect returns what the flags change about the meaning of paths.
func (r *reading) dialect() path.Dialect { return path.Dialect{Hex: r.hex} }

// files calls use with a feed of each named file in turn, or of standard input.
// With --salvage it goes on after damage, which outcome then reports.
func (r *reading) files(names []string, use func(*feed) error) error {
	if len(names) == 0 {
		names = []string{input.Stdin}
	}
	for _, name := range names {
		if r.limitReached() {
			break
		}
		f, err := r.open(name)
		if err != nil {
			return err
		}
		err = input.Guard(func() error { return use(f) }, f.Source)
		if closeErr := f.Close(); err == nil {
			err = closeErr
		}
		if damage, ok := errors.AsType[*input.Error](err); ok && damage.Damage && r.salvage {
			r.damage = append(r.damage, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) limitReached() bool { return r.limit > 0 && r.selected.Load() >= r.limit }

// outcome returns the result of a command that has written its output. Damage
// outranks err if that is only a plain no.
func (r *reading) outcome(err error) error {
	switch {
	case len(r.damage) == 0:
		return err
	case err == nil || errors.Is(err, errNo):
		return r.damage
	}
	return append(r.damage, err)
}

// open opens one file and settles its schema and type. Close the feed, and touch
// its records only inside input.Guard; files does both.
func (r *reading) open(name string) (*feed, error) {
	if err := r.checkFlags(); err != nil {
		return nil, err
	}
	// A fault in the schema or in a path should not have to wait for a pipe.
	text := r.input.Format.Or(form.EndingOf(name).Format) == dynamic.Text
	if r.schema.Given() || !text && !r.schemaOptional && r.schema.Type == "" {
		if _, err := r.load(nil); err != nil {
			return nil, err
		}
	}
	if r.schema.Given() && r.schema.Type != "" {
		typ, err := r.namedType()
		if err == nil {
			err = r.checkAgainst(typ)
		}
		if err != nil {
			return nil, err
		}
	}
	src, err := input.Open(r.con, name, r.input)
	if err != nil {
		return nil, err
	}
	f := newFeed(r, src)
	if err = input.Guard(f.findType, src); err == nil {
		err = r.checkAgainst(f.typ)
	}
	if err != nil {
		return nil, errors.Join(err, src.Close())
	}
	return f, nil
}

// checkAgainst finds the faults in --where and in the command's paths. typ may be nil.
func (r *reading) checkAgainst(typ *dynamic.Type) error {
	if typ != nil && r.where != "" {
		if _, err := r.filters.get(typ); err != nil {
			return err
		}
	}
	if typ != nil && r.prepare != nil {
		return r.prepare(typ)
	}
	return nil
}

// load loads, once, the schema of the flags or else the files of a text header.
func (r *reading) load(headerFiles []string) (*load.Schema, error) {
	flags := r.schema
	if flags.Given() {
		headerFiles = nil
	} else {
		flags.Protos = headerFiles
	}
	key := strings.Join(headerFiles, "\n")
	if schema := r.schemas[key]; schema != nil {
		return schema, nil
	}
	schema, err := flags.Load(r.cmd.Context(), func(warning string) { r.con.Warnf("%s", warning) })
	if err == nil {
		err = checkHexNames(schema.Resolver, r.hex)
	}
	if err != nil {
		return nil, err
	}
	if r.schemas == nil {
		r.schemas = map[string]*load.Schema{}
	}
	r.schemas[key] = schema
	return schema, nil
}

// checkHexNames refuses a misspelt --hex, which would leave its field in base64.
func checkHexNames(resolver *dynamic.Resolver, names []string) error {
	for _, name := range names {
		var known []string
		found := false
		for typ := range resolver.Types() {
			for _, f := range bridge.Table(typ).Fields {
				if f.Element().Class == wire.Bytes {
					known, found = append(known, string(f.Desc.Name())), found || f.Element().IsHex([]string{name})
				}
			}
		}
		if !found {
			return fmt.Errorf("--hex: the schema has no bytes field %q%s", name, suggest.Hint(name, known))
		}
	}
	return nil
}

// warner returns a function that prints the first warning of each kind in the
// whole run, when the record's turn comes.
func (r *reading) warner(rec *input.Record, sink *pipeline.Sink) func(query.Warning) {
	return func(w query.Warning) {
		if format := "%v: " + w.Format; !r.con.Said(format) {
			sink.InOrder(func() { r.con.WarnOncef(format, append([]any{rec}, w.Args...)...) })
		}
	}
}

// namedType returns the type of -t, for a command that has no input to go by.
func (r *reading) namedType() (*dynamic.Type, error) {
	if err := r.checkFlags(); err != nil {
		return nil, err
	}
	if typ := r.builtIn(r.schema.Type); typ != nil {
		return typ, nil
	}
	schema, err := r.load(nil)
	if err != nil {
		return nil, err
	}
	return schema.Type(r.schema.Type)
}

// builtIn returns the well-known type of the name if no schema is given, or nil.
func (r *reading) builtIn(name string) *dynamic.Type {
	if r.schema.Given() {
		return nil
	}
	typ, _ := dynamic.NewResolver().Type(name)
	return typ
}
