// Package feed is the middle of the pipe. It takes the records of package input, and gives a
// command its messages:
//
//	choose the type → sample and skip → decode → filter → the command's verb
//
// A Reader lasts for a run, and opens a Feed for each file. Feed.Each runs the steps for each
// record on all cores, and puts out the results in order.
package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/advise"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/schema"
)

// The default and the most for Options.MaxDepth, as dynamic.MaxDepth has them.
const (
	DefaultDepth = 100
	DepthLimit   = 10_000
)

// Options say what a Reader reads, and how.
type Options struct {
	Schema load.Options
	Input  input.Options
	Where  []string
	Limit  int64
	Skip   int64
	// Each record draws a number from 0 up to 1, and is taken if that is from SampleFrom up to
	// Sample. If Sample is 0, all are taken.
	SampleFrom, Sample float64
	Seed               uint64
	SkipOthers         bool // leave out tombstones, and Confluent values of another type than Schema.Type
	Salvage            bool
	DiscardUnknown     bool
	KeepUnknown        bool
	AllowUnresolved    bool
	Hex                []string
	MaxDepth           int

	// RanksTypes leaves a feed with a schema and no type, for Rank.
	RanksTypes bool
	// FindsForm goes ahead with the one framing or encoding that reads an input, where it would name that in an error.
	FindsForm bool
	// ShowsMisfit is for a command whose output shows it if the data has another type, and so need not refuse that.
	ShowsMisfit bool
	// NeedsType refuses to guess among the types of a schema.
	NeedsType bool
	// PerFile makes Skip and Limit count in each file, and not over all.
	PerFile bool
	// GuessOnce keeps the type that is guessed for the first file for later ones.
	GuessOnce bool
	// DiscardOnRead makes DiscardUnknown apply to binary once a record is chosen, and not only as it is written.
	DiscardOnRead bool
	// ExactEnums refuses the spellings that dynamic.LooseEnums takes.
	ExactEnums bool
}

// Reader is how a command gets its messages. It holds the state that lasts from one
// file to the next.
type Reader struct {
	Console *console.Console
	Options

	ctx       context.Context
	schemas   map[string]*load.Schema // by the files that a text header names
	loaded    []*schema.Set           // all that the run has loaded, which no output may overwrite
	guessed   *dynamic.Type           // the last type that was guessed
	filters   PerType[[]*dynamic.Filter]
	hexIDs    PerType[input.HexIDs]
	versions  versions
	chosen    selection
	anyChosen atomic.Bool
	damage    damage
	opened    int      // files, by Files
	operands  sync.Map // the names of the files that flags have named
	stdinUsed atomic.Bool
	// sawType is whether a Confluent value has had the type of -t, and otherType is the first that another has had.
	sawType   atomic.Bool
	otherType string
	// closed holds the permissions that some input file withholds.
	closed atomic.Uint32
}

// NewReader returns a reader that has opened nothing yet.
func NewReader(ctx context.Context, con *console.Console, options Options) *Reader {
	r := &Reader{Console: con, Options: options, ctx: ctx, schemas: map[string]*load.Schema{}}
	r.versions.found, r.versions.lacks = map[name]bool{}, map[*dynamic.Resolver][]lack{}
	r.filters = OncePerType(r.compileWhere)
	r.hexIDs = OncePerType(func(typ *dynamic.Type) (input.HexIDs, error) { return input.FindHexIDs(typ, r.Hex), nil })
	return r
}

// Prepare checks a command's own arguments against a type. It is called as soon as
// the type is known, even if there proves to be no record. It may be nil.
type Prepare func(*dynamic.Type) error

// CommonOptions returns what the flags ask of decoding, encoding and literals alike. It leaves
// out --discard-unknown, which WithDiscard adds.
func (r *Reader) CommonOptions() (options []dynamic.Option) {
	if r.AllowUnresolved {
		options = append(options, dynamic.AllowUnresolved())
	}
	if len(r.Hex) > 0 {
		options = append(options, dynamic.Hex(r.Hex...))
	}
	return options
}

// ReadOptions is CommonOptions for what people have written: documents and literals.
func (r *Reader) ReadOptions() []dynamic.Option {
	if r.ExactEnums {
		return r.CommonOptions()
	}
	return append(r.CommonOptions(), dynamic.LooseEnums())
}

// DecodeOptions is ReadOptions for decoding, where the limit on depth applies too.
func (r *Reader) DecodeOptions(more ...dynamic.Option) []dynamic.Option {
	options := append(r.ReadOptions(), dynamic.AllowPartial())
	if r.MaxDepth != DefaultDepth {
		options = append(options, dynamic.MaxDepth(r.MaxDepth))
	}
	return append(options, more...)
}

// recordOptions is DecodeOptions for the records of an input. Several cores may append to the result.
func (r *Reader) recordOptions(more ...dynamic.Option) []dynamic.Option {
	options := r.DecodeOptions(dynamic.Lend())
	if r.Input.MaxSize > 0 {
		options = append(options, dynamic.MaxSize(int(r.Input.MaxSize)))
	}
	return slices.Clip(append(options, more...))
}

// WithDiscard returns the options, and under --discard-unknown the one for that.
func (r *Reader) WithDiscard(options []dynamic.Option) []dynamic.Option {
	if r.DiscardUnknown {
		return slices.Clip(append(options, dynamic.DiscardUnknown()))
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
		err = input.Guard(func() error {
			if len(names) > 1 && f.mayBeEmptyStream() {
				return fmt.Errorf("%s is empty, so it may be a message with no fields or a stream with no records\n  Say which with --framing", f.Name)
			}
			return use(f)
		}, f.Source)
		if closeErr := f.Close(); err == nil {
			err = closeErr
		}
		if err != nil && !r.salvages(err) {
			_ = r.versions.settle() // the first error is the one to report
			return err
		}
	}
	return r.CheckTypeOccurred()
}

// mayBeEmptyStream reports whether nothing says that an empty file is one message.
func (f *Feed) mayBeEmptyStream() bool {
	return f.IsEmpty() && f.Form == form.Form{Format: form.Binary} && !form.EndingOf(f.Path).Known && !f.reader.Input.Framing.Given
}

// CheckFlags finds the faults in the schema and in the paths that need no input to show, and so
// should not have to wait for a pipe. It returns the type of -t, or nil.
func (r *Reader) CheckFlags(name string, prepare Prepare) (*dynamic.Type, error) {
	named, err := r.typeOfFlags(name)
	if err == nil && r.Schema.Given() {
		err = r.checkAgainst(named, prepare)
	}
	return named, err
}

// Open opens one file and finds its schema and type. Close the feed, and touch
// its records only inside input.Guard; Files does both.
func (r *Reader) Open(name string, prepare Prepare) (*Feed, error) {
	named, err := r.CheckFlags(name, prepare)
	if err != nil {
		return nil, err
	}
	f, err := r.open(name, r.Input, named)
	if err != nil {
		return nil, err
	}
	f.prepare = prepare
	err = input.Guard(func() error { return f.start(named) }, f.Source)
	if err != nil {
		return nil, cmp.Or(f.Close(), console.Explained(err))
	}
	return f, nil
}

// start settles the feed's type, and checks the paths against that. named is the type of -t, or nil.
func (f *Feed) start(named *dynamic.Type) error {
	if err := advise.CheckOneReading(f.Source, named); err != nil {
		return err
	}
	if f.Framing == record.Lines && f.Encoding == "" {
		_, err := f.Next() // which says that it needs an encoding
		return f.explain(nil, named, err)
	}
	if err := f.loadType(); err != nil {
		return err
	}
	if f.Type != named {
		if err := advise.CheckOneReading(f.Source, f.Type); err != nil {
			return err
		}
	}
	return f.checkPaths()
}

// checkPaths is checkAgainst for the feed's type. A file may lack a schema only because it is misread.
func (f *Feed) checkPaths() error {
	err := f.reader.checkAgainst(f.Type, f.prepare)
	if errors.Is(err, load.ErrNoSchema) && !f.Live {
		if advice := advise.Diagnose(f.Source, nil); advice != "" && !input.IsMessage(slices.Concat(f.sample(nil)...)) {
			return fmt.Errorf("%w\n  %s: %s", err, f.Name, advice)
		}
	}
	return err
}

// open returns a feed that has no type yet. expected is the one that it will have, or nil.
func (r *Reader) open(name string, options input.Options, expected *dynamic.Type) (*Feed, error) {
	if err := r.claim(name); err != nil {
		return nil, err
	}
	options.ArrayIsMessage = expected.String() == "google.protobuf.ListValue" || expected.String() == "google.protobuf.Value"
	options.OpensEnvelope = r.Schema.Given() && !isEnvelope(expected)
	file, err := input.Open(r.Console, name)
	if e, ok := errors.AsType[*input.Error](err); ok && e.Advice == "" && options.Encoding.Value != "" {
		e.Advice = "If this is the payload itself, pipe it in: echo PAYLOAD | dynpb ..."
	}
	if err != nil {
		return nil, err
	}
	if r.FindsForm {
		var note string
		if options, note = advise.FindForm(file, options, expected); note != "" {
			r.Console.Notef("%s: %s", file.Name, note)
		}
	}
	src, err := file.Records(options)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	r.notePermissions(src.Info())
	f := &Feed{Source: src, reader: r, options: r.recordOptions()}
	// Binary keeps its unknown fields until they are written, which may be never.
	if f.Format != form.Binary {
		f.options = r.WithDiscard(f.options)
	}
	return f, nil
}

// checkAgainst finds the faults in --where and in the command's paths. typ may be nil.
func (r *Reader) checkAgainst(typ *dynamic.Type, prepare Prepare) error {
	if typ != nil && r.Where != nil {
		if err := r.filters.Prepare(typ); err != nil {
			return err
		}
	}
	if typ != nil && prepare != nil {
		return prepare(typ)
	}
	return nil
}
