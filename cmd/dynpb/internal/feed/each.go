package feed

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"runtime"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// EachOptions change what Each does.
type EachOptions struct {
	Serial     bool // visit is not safe for concurrent use
	Unselected bool // visit all records, even those that are not selected or hold no message
	Between    bool // visit what lies between messages too, such as a header or a tombstone
	Incomplete bool // do not warn of missing required fields
	// SerialWhile, unless nil, asks for Serial until it first returns false.
	SerialWhile func() bool
	// KeepLayout has messages keep their documents, and with them all that the schema does not know.
	KeepLayout bool
	OnDamage   func(*input.Error) // called in order, in place of stopping
}

// pass is one reading of a feed.
type pass struct {
	*Feed
	EachOptions
	chosen  *selection
	keeping []dynamic.Option // the decode options under KeepLayout
	passed  passed           // used in order
}

// errEnough ends a pass early and without fault, as at --limit.
var errEnough = errors.New("no more records are wanted")

// Each calls visit for the selected records: on all cores, unless o.Serial, but
// with what it writes to its sink reaching out in order. out may be nil if it writes nothing.
func (f *Feed) Each(out Output, o EachOptions, visit func(Item, *Sink) error) error {
	defer runtime.KeepAlive(make([]byte, heapFloor))
	r := f.reader
	p := &pass{Feed: f, EachOptions: o, chosen: &r.chosen}
	if r.PerFile {
		p.chosen = new(selection)
	}
	if o.KeepLayout {
		p.keeping = r.recordOptions(dynamic.KeepLayout())
	}
	if out == nil {
		out = bufio.NewWriter(io.Discard)
	}
	if r.hasVersions() {
		out = gate{out, &r.versions}
	}
	work := func(rec *input.Record, readErr error, sink *Sink) error { return p.work(rec, readErr, sink, visit) }
	serial := o.Serial || f.Single || r.Limit > 0
	// What is skipped must be counted in order, but the rest need not be.
	staysSerial := func() bool { return serial || r.isSkipping(p.chosen) || o.SerialWhile != nil && o.SerialWhile() }
	err := runSerial(f.Source, out, staysSerial, work)
	if err == nil && !serial {
		err = runParallel(f.Source, out, work)
	}
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	if n := p.passed.tombstones; n > 0 {
		r.Console.Notef("%s: passed over %s, which Kafka writes to delete a key", p.Name, strs.Count(n, "null value"))
	}
	if r.hasVersions() {
		return out.Flush()
	}
	return nil
}

// work takes a result of Source.Next to visit, and says whether the pass goes on.
func (p *pass) work(rec *input.Record, readErr error, sink *Sink, visit func(Item, *Sink) error) error {
	if readErr == nil {
		isPassed, err := p.passOver(rec, sink)
		switch isVisited := p.Unselected || p.Between && rec.Kind != input.Message; {
		case isPassed && isVisited && err == nil:
			return visit(Item{Record: rec}, sink)
		case isPassed:
			return err
		}
	}
	it, err := p.admit(rec, readErr)
	if it.Selected && !p.Incomplete {
		if missing := gapsOf(it.Message); len(missing) > 0 {
			sink.InOrder(func() { p.reader.Console.WarnOncef("%v: %s", rec, console.MissingRequired(missing)) })
		}
	}
	if it.Selected || p.Unselected && it.Record != nil {
		if err := visit(it, sink); err != nil {
			return p.withPlace(it, err)
		}
	}
	switch first, ofInput := errors.AsType[*input.Error](err); {
	case p.OnDamage != nil && ofInput:
		for _, fault := range p.faults(rec, first) {
			sink.InOrder(func() { p.OnDamage(fault) })
		}
	case p.goesPast(rec, it, err):
		salvaged := it.Salvaged
		sink.InOrder(func() { p.reader.damage.addRecord(first, salvaged) })
	case err != nil:
		return err
	}
	if !p.Unselected && p.reader.isFull(p.chosen) {
		return errEnough
	}
	return nil
}

// goesPast reports whether err is damage to one record of a stream, which the flags let go on.
func (p *pass) goesPast(rec *input.Record, it Item, err error) bool {
	return err != nil && rec != nil && !p.HoldsOne() && isDamage(err) && (it.Salvaged || p.reader.Input.SkipDamaged)
}

// All yields the selected items in order, for a command that reads feeds side by side.
// It flushes out before it waits. An error comes last, but Outcome has that of --salvage.
func (f *Feed) All(out Output) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		more := true
		err := input.Guard(func() error { // iter.Pull runs this on a goroutine of its own
			return f.Each(out, EachOptions{Serial: true, Incomplete: true}, func(it Item, _ *Sink) error {
				more = yield(it, nil)
				if !more {
					return errEnough
				}
				return nil
			})
		}, f.Source)
		if err != nil && more && !f.reader.salvages(err) {
			yield(Item{}, err)
		}
	}
}
