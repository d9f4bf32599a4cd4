package feed

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/dynamic"
)

// Feed is one open input with its type: a source of decoded messages.
type Feed struct {
	*input.Source
	// Type is nil if there is no schema, or if each record has a type of its own.
	Type *dynamic.Type
	// Single is whether the input is known to be one message, and no stream.
	Single bool

	reader *Reader
	schema *load.Schema // nil if none was given
	typeOf func(*input.Record) (*dynamic.Type, error)
	// misfit is whether the data seems to have another type than Type.
	misfit  bool
	options []dynamic.Option
	keeping []dynamic.Option // nil unless layouts are kept
	warned  []string         // the causes that warnUnread has given
	hexIDs  PerType[input.HexIDs]
	// merged is set if the input is read as one message, but seems to hold one a line.
	merged    *input.Error
	confluent *confluentFilter // nil unless Confluent values are read under -t
	passed    passed
	wheres    sync.Pool // of *reportingFilter
	ordinal   int       // among the files of the run
	// taken is what Take has chosen, and ended whether it has come to the end.
	taken selection
	ended bool
}

// Item is a record and, if it holds one of the feed's type, its message.
type Item struct {
	*input.Record
	Message  *dynamic.Message
	Selected bool // by --where, --limit and their like
	Salvaged bool // Message is only the sound start of the record
	// KeepsLayout is whether Message was decoded with dynamic.KeepLayout.
	KeepsLayout bool

	unread error  // what decoding has passed over
	unset  string // what --where has read as its default, to select it
}

func newFeed(r *Reader, src *input.Source) *Feed {
	// Binary keeps its unknown fields until they are written, which may be never.
	f := &Feed{Source: src, reader: r, options: append(r.FormatOptions(src.Format != dynamic.Binary || r.DiscardOnRead), dynamic.Lend())}
	if r.Input.MaxSize > 0 {
		f.options = append(f.options, dynamic.MaxSize(int(r.Input.MaxSize)))
	}
	f.typeOf = func(*input.Record) (*dynamic.Type, error) { return f.Type, nil }
	f.hexIDs.Make = func(typ *dynamic.Type) (input.HexIDs, error) { return input.FindHexIDs(typ, r.Hex), nil }
	return f
}

// EachOptions change what Each does.
type EachOptions struct {
	Serial     bool               // visit is not safe for concurrent use
	Unselected bool               // visit all records, even those that are not selected or hold no message
	Between    bool               // visit what lies between messages too, such as a header or a tombstone
	Incomplete bool               // do not warn of missing required fields
	OnDamage   func(*input.Error) // called in order, in place of stopping
}

// Each calls visit for the selected records: on all cores, unless o.Serial, but
// with what it writes to its sink reaching out in order.
func (f *Feed) Each(out Output, o EachOptions, visit func(Item, *Sink) error) error {
	r := f.reader
	f.reportMerged(o.OnDamage)
	work := func(rec *input.Record, readErr error, sink *Sink) error {
		if !f.passOver(rec, readErr, &o, sink) {
			return f.work(rec, readErr, &o, sink, visit)
		}
		if o.Unselected || o.Between && rec.Kind != input.Message {
			return visit(Item{Record: rec}, sink)
		}
		return nil
	}
	serial := o.Serial || f.Single || r.Limit > 0
	// What is skipped must be counted in order, but the rest need not be.
	err := Serial(f.Source, out, func() bool { return serial || r.isSkipping(&r.chosen) }, work)
	if err == nil && !serial {
		err = Parallel(f.Source, out, work)
	}
	if err != nil && !errors.Is(err, Stop) {
		return err
	}
	f.reportPassed()
	return nil
}

func (f *Feed) work(rec *input.Record, readErr error, o *EachOptions, sink *Sink, visit func(Item, *Sink) error) error {
	r := f.reader
	it, err := f.admit(&r.chosen, rec, readErr, o.Unselected)
	f.warnDefaulted(it, sink)
	if it.unread != nil && o.OnDamage == nil {
		f.warnUnread(it, sink)
	}
	if it.Selected && it.Message != nil && !o.Incomplete {
		f.WarnIncomplete(it.Record, it.Message, sink)
	}
	if it.Selected || o.Unselected && it.Record != nil {
		if err := visit(it, sink); err != nil {
			return placed(it.Record, err)
		}
	}
	switch damage, ok := errors.AsType[*input.Error](err); {
	case o.OnDamage != nil && (ok || err == nil && it.Selected):
		for _, fault := range f.faults(rec, damage) {
			sink.InOrder(func() { o.OnDamage(fault) })
		}
	case f.skips(rec, err):
		sink.InOrder(func() { r.noteSkipped(damage) })
	case err != nil:
		return err
	}
	if !o.Unselected && r.isFull(&r.chosen) {
		return Stop
	}
	return nil
}

// skips reports whether err is damage to rec alone, which --skip-damaged goes past.
func (f *Feed) skips(rec *input.Record, err error) bool {
	damage, ok := errors.AsType[*input.Error](err)
	return ok && damage.Damage && f.reader.SkipDamaged && rec != nil && !f.HoldsOne()
}

func (f *Feed) reportMerged(onDamage func(*input.Error)) {
	switch {
	case f.merged == nil:
	case onDamage != nil:
		onDamage(f.merged)
	default:
		f.reader.Console.Warnf("%v", f.merged)
	}
	f.merged = nil
}

// Take returns the next selected item. It serves a command that reads feeds side
// by side, so --skip and --limit count in each feed and not over all. At the end,
// and after damage under --salvage, the item has no Record.
func (f *Feed) Take() (Item, error) {
	r := f.reader
	f.reportMerged(nil)
	for !f.ended && !r.isFull(&f.taken) {
		rec, err := f.Next()
		if err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
			f.ended = true
			f.reportPassed()
			break
		}
		if f.passOver(rec, err, &EachOptions{}, nil) {
			continue
		}
		it, err := f.admit(&f.taken, rec, err, false)
		switch {
		case err == nil:
		case f.skips(rec, err):
			r.noteSkipped(err)
		case r.salvages(err):
			f.ended = true
		default:
			return Item{}, err
		}
		if it.Selected {
			f.warnDefaulted(it, nil)
			return it, nil
		}
	}
	return Item{}, nil
}

// WarnIncomplete warns, once in a run, of missing required fields.
func (f *Feed) WarnIncomplete(rec *input.Record, message *dynamic.Message, sink *Sink) {
	if missing := message.MissingRequired(); len(missing) > 0 {
		sink.InOrder(func() { f.reader.Console.WarnOncef("%v: %s", rec, console.MissingRequired(missing)) })
	}
}

// CheckOverwrite refuses an output that would replace the feed's file and lose part of it.
func (f *Feed) CheckOverwrite(output string) error {
	over := f.Is(output)
	if over && f.misfit {
		return fmt.Errorf("%s does not seem to have the type %v, so it is not overwritten\n  Check -t, or write to another file with -o", f.Name, f.Type)
	}
	if over && f.merged != nil {
		return fmt.Errorf("%s is not overwritten: %w\n  %s", f.Name, f.merged.Err, f.merged.Advice)
	}
	if f.Format != dynamic.Text || f.keeping != nil {
		return nil
	}
	for _, rec := range f.Peek(1) {
		switch line := rec.FirstComment(); {
		case line > 0 && over:
			return fmt.Errorf("%s: line %d: the file has comments, and rewriting it would lose them\n  Write to another file with -o", f.Name, line)
		case line > 0:
			f.reader.Console.Warnf("%s: line %d: comments are not carried over to the output", f.Name, line)
		}
	}
	return nil
}
