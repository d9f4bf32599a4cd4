package feed

import (
	"errors"
	"fmt"
	"io"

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
	hexIDs  PerType[input.HexIDs]
	// taken counts the items that Take has returned, and is -1 after the last.
	taken int64
}

// Item is a record and, if the feed has a type for it, its message.
type Item struct {
	*input.Record
	Message  *dynamic.Message
	Selected bool // by --where and --limit
	Salvaged bool // Message is only the sound start of the record

	unset string // what --where has read as its default, to select it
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
	Unselected bool               // visit the records that --where and --limit leave out too
	Incomplete bool               // do not warn of missing required fields
	OnDamage   func(*input.Error) // called in order, in place of stopping
}

// Each calls visit for the selected records: on all cores, unless o.Serial, but
// with what it writes to its sink reaching out in order.
func (f *Feed) Each(out Output, o EachOptions, visit func(Item, *Sink) error) error {
	run := Parallel
	if o.Serial || f.Single || f.reader.Limit > 0 {
		run = Serial
	}
	return run(f.Source, out, func(rec *input.Record, readErr error, sink *Sink) error {
		it, err := f.admit(rec, readErr)
		f.warnDefaulted(it, sink)
		if it.Selected && it.Message != nil && !o.Incomplete {
			f.WarnIncomplete(it.Record, it.Message, sink)
		}
		if it.Selected || o.Unselected && it.Record != nil {
			if err := visit(it, sink); err != nil {
				return placed(it.Record, err)
			}
		}
		if damage, ok := errors.AsType[*input.Error](err); ok && o.OnDamage != nil {
			sink.InOrder(func() { o.OnDamage(damage) })
			err = nil
		}
		if err == nil && !o.Unselected && f.reader.limitReached() {
			return Stop
		}
		return err
	})
}

// Take returns the next selected item. It serves a command that reads feeds side
// by side, so --limit counts in each feed and not over all. At the end, and after
// damage under --salvage, the item has no Record.
func (f *Feed) Take() (Item, error) {
	for limit := f.reader.Limit; f.taken >= 0 && (limit == 0 || f.taken < limit); {
		rec, err := f.Next()
		if err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
			break
		}
		it, err := f.filter(f.decode(rec, err))
		switch {
		case err != nil && !f.reader.salvages(err):
			return Item{}, err
		case err != nil:
			f.taken = -1
		case it.Selected:
			f.taken++
		}
		if it.Selected {
			f.warnDefaulted(it, nil)
			return it, nil
		}
	}
	f.taken = -1
	return Item{}, nil
}

// admit decodes a record and applies --where and --limit.
func (f *Feed) admit(rec *input.Record, readErr error) (Item, error) {
	it, err := f.filter(f.decode(rec, readErr))
	it.Selected = it.Selected && !f.reader.limitReached()
	if it.Selected {
		f.reader.selected.Add(1)
	}
	return it, err
}

func (f *Feed) filter(it Item, damage error) (Item, error) {
	it.Selected = it.Record != nil
	if !it.Selected || f.reader.Where == "" {
		return it, damage
	}
	filter, err := f.reader.filters.Get(it.Message.Type())
	if err != nil {
		return Item{}, err
	}
	var report dynamic.Report
	it.Selected, err = filter.WithReport(&report).Match(it.Message)
	if err != nil {
		return Item{}, placed(it.Record, err)
	}
	it.unset = report.FilterDefault
	return it, damage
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
	if f.Format != dynamic.Text {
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
