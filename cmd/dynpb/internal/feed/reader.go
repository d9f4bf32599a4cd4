// Package feed gives a command its messages. It joins a schema to an input, chooses
// the type, decodes the records, chooses among them, and goes past damage if asked to.
package feed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// The default and the most for Options.MaxDepth, as dynamic.MaxDepth has them.
const (
	DefaultDepth = 100
	DepthLimit   = 10_000
)

// Options say what a Reader reads, and how.
type Options struct {
	Schema          load.Options
	Input           input.Options
	Where           string
	Limit           int64
	Skip            int64
	Sample          float64 // the share of records to take, or 0 for all
	Seed            uint64
	Salvage         bool
	SkipDamaged     bool
	DiscardUnknown  bool
	AllowUnresolved bool
	Hex             []string
	MaxDepth        int

	// SchemaOptional lets a feed go without a type if no schema is given.
	SchemaOptional bool
	// Untyped leaves a feed without a type even if there is a schema.
	Untyped bool
	// GuessOnce keeps the type that is guessed for the first file for later ones.
	GuessOnce bool
	// DiscardOnRead makes DiscardUnknown apply as binary is read, and not only as it is written.
	DiscardOnRead bool
}

// Reader is how a command gets its messages. It holds the state that lasts from one
// file to the next.
type Reader struct {
	Console *console.Console
	Options

	ctx       context.Context
	guessed   *dynamic.Type // the last type that was guessed
	filters   PerType[*dynamic.Filter]
	schemas   map[string]*load.Schema // by the files that a text header names
	chosen    selection
	opened    int          // files, by Files
	damage    console.List // what --salvage and --skip-damaged have gone past
	skipped   int          // records, by --skip-damaged
	sides     sync.Map     // the names of the files that flags have named
	stdinUsed atomic.Bool
}

// NewReader returns a reader that has opened nothing yet.
func NewReader(ctx context.Context, con *console.Console, options Options) *Reader {
	r := &Reader{Console: con, Options: options, ctx: ctx}
	r.Input.Resync = r.SkipDamaged
	r.filters.Make = r.compileWhere
	return r
}

// Prepare checks a command's own arguments against a type. It is called as soon as
// the type is known, even if there proves to be no record. It may be nil.
type Prepare func(*dynamic.Type) error

// FormatOptions returns what the flags ask of both decoding and encoding. Without
// discard, unknown fields stay even under --discard-unknown.
func (r *Reader) FormatOptions(discard bool) []dynamic.Option {
	options := []dynamic.Option{dynamic.AllowPartial()}
	if r.MaxDepth != DefaultDepth {
		options = append(options, dynamic.MaxDepth(r.MaxDepth))
	}
	if r.DiscardUnknown && discard {
		options = append(options, dynamic.DiscardUnknown())
	}
	if r.AllowUnresolved {
		options = append(options, dynamic.AllowUnresolved())
	}
	if len(r.Hex) > 0 {
		options = append(options, dynamic.Hex(r.Hex...))
	}
	return options
}

// Files calls use with a feed of each named file in turn, or of standard input.
// With --salvage it goes on after damage, which Outcome then reports.
func (r *Reader) Files(names []string, prepare Prepare, use func(*Feed) error) error {
	if len(names) == 0 {
		names = []string{input.Stdin}
	}
	for _, name := range names {
		if r.isFull(&r.chosen) {
			break
		}
		f, err := r.Open(name, prepare)
		if err != nil {
			return err
		}
		f.ordinal = r.opened
		r.opened++
		if len(names) > 1 && f.IsEmpty() && f.Form == (form.Form{Format: dynamic.Binary}) && !form.EndingOf(name).Known && !r.Input.Framing.Given {
			r.Console.Warnf("%s is empty, and reads as a message with no fields\n  If it is a stream with no records, give its --framing.", f.Name)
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

// Selected reports whether any record has been chosen.
func (r *Reader) Selected() bool { return r.chosen.selected.Load() > 0 }

// Damaged reports whether --salvage or --skip-damaged has gone past any damage.
func (r *Reader) Damaged() bool { return len(r.damage) > 0 }

// salvages reports whether err is damage that ends only its file, and keeps it for Outcome.
func (r *Reader) salvages(err error) bool {
	if damage, ok := errors.AsType[*input.Error](err); !ok || !damage.Damage || !r.Salvage && !r.SkipDamaged {
		return false
	}
	r.damage = append(r.damage, err)
	return true
}

// maxListed is how many skipped records are reported one by one.
const maxListed = 10

func (r *Reader) noteSkipped(err error) {
	r.skipped++
	if r.skipped <= maxListed {
		r.damage = append(r.damage, err)
	}
}

// Outcome returns the result of a command that has written its output. Damage
// outranks err if that is only a plain no.
func (r *Reader) Outcome(err error) error {
	damage := slices.Clip(r.damage)
	if r.skipped > 0 {
		damage = append(damage, fmt.Errorf("skipped %s", strs.Count(r.skipped, "damaged record")))
	}
	switch {
	case len(damage) == 0:
		return err
	case err == nil || errors.Is(err, console.ErrNo):
		return damage
	}
	return append(damage, err)
}

// Open opens one file and settles its schema and type. Close the feed, and touch
// its records only inside input.Guard; Files does both.
func (r *Reader) Open(name string, prepare Prepare) (*Feed, error) {
	// A fault in the schema or in a path should not have to wait for a pipe.
	text := r.Input.Format.Or(form.EndingOf(name).Format) == dynamic.Text
	if r.Schema.Given() || !text && !r.SchemaOptional && r.Schema.Type == "" {
		if _, err := r.load(nil); err != nil {
			return nil, err
		}
	}
	if r.Schema.Given() && r.Schema.Type != "" {
		typ, err := r.NamedType()
		if err == nil {
			err = r.checkAgainst(typ, prepare)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := r.claim(name); err != nil {
		return nil, err
	}
	src, err := input.Open(r.Console, name, r.Input)
	if err != nil {
		return nil, err
	}
	f := newFeed(r, src)
	err = input.Guard(f.findType, src)
	if err == nil {
		f.merged = f.mergedLines()
		err = r.checkAgainst(f.Type, prepare)
	}
	if err != nil {
		return nil, errors.Join(err, src.Close())
	}
	return f, nil
}

// checkAgainst finds the faults in --where and in the command's paths. typ may be nil.
func (r *Reader) checkAgainst(typ *dynamic.Type, prepare Prepare) error {
	if typ != nil && r.Where != "" {
		if _, err := r.filters.Get(typ); err != nil {
			return err
		}
	}
	if typ != nil && prepare != nil {
		return prepare(typ)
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
