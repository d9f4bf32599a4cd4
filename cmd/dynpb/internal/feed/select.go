package feed

import (
	"math/rand/v2"
	"sync/atomic"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
)

// This file chooses records: by --sample and --where, and of those by --skip and --limit.

// selection counts what has been chosen so far: in a run, or in one feed.
type selection struct {
	skipped  atomic.Int64
	selected atomic.Int64
}

// Chooses reports whether the options leave some records out.
func (o *Options) Chooses() bool {
	return o.Where != nil || o.Limit > 0 || o.Skip > 0 || o.Sample > 0 || o.SkipOthers
}

func (r *Reader) isSkipping(s *selection) bool { return s.skipped.Load() < r.Skip }

func (r *Reader) isFull(s *selection) bool { return r.Limit > 0 && s.selected.Load() >= r.Limit }

// inSample draws by the seed and the record's place alone, so no core waits for another.
func (f *Feed) inSample(rec *input.Record) bool {
	r := f.reader
	if r.Sample == 0 {
		return true
	}
	// PCG multiplies before it draws, but near seeds need a second round to part.
	var place rand.PCG
	place.Seed(uint64(f.ordinal), uint64(rec.Number))
	place.Seed(place.Uint64(), r.Seed)
	place.Uint64()
	draw := float64(place.Uint64()>>11) / (1 << 53)
	return r.SampleFrom <= draw && draw < r.Sample
}

// admit decides on a result of Source.Next that is a message or an error. It decodes
// what it leaves out only if it must, or if that is visited too.
func (p *pass) admit(rec *input.Record, readErr error) (Item, error) {
	r, s := p.reader, p.chosen
	wanted := rec == nil || p.inSample(rec)
	if wanted && readErr == nil && r.Where == nil && r.isSkipping(s) {
		s.skipped.Add(1)
		wanted = false
	}
	if !wanted && !p.Unselected && readErr == nil {
		return Item{}, nil
	}
	it, damage := p.decode(rec, readErr)
	if it.Record == nil || !wanted {
		return it, damage
	}
	if r.Where != nil {
		var err error
		wanted, err = r.matches(it.Message)
		if err != nil {
			return Item{}, p.withPlace(it, err)
		}
	}
	switch {
	case !wanted || r.isFull(s):
	case r.isSkipping(s):
		s.skipped.Add(1)
	default:
		it.Selected = true
		// Cores that count in one place would wait for each other, and only a limit needs the count.
		if r.Limit > 0 {
			s.selected.Add(1)
		}
		if !r.anyChosen.Load() {
			r.anyChosen.Store(true)
		}
	}
	if it.Selected && r.DiscardUnknown && r.DiscardOnRead && p.Format == form.Binary {
		known, err := it.Message.ToBuilder().DiscardUnknownFields().BuildPartial()
		if err != nil {
			return Item{}, p.withPlace(it, err)
		}
		it.Message = known
	}
	return it, damage
}

// matches applies --where.
func (r *Reader) matches(message *dynamic.Message) (bool, error) {
	filters, err := r.filters(message.Type())
	for _, filter := range filters {
		if holds, err := filter.Match(message); !holds || err != nil {
			return false, err
		}
	}
	return filters != nil, err
}

// Selected reports whether any record has been chosen.
func (r *Reader) Selected() bool { return r.anyChosen.Load() }

// NoneChosen says so and returns console.ErrNo if the options have left out every record. Otherwise it returns nil.
func (r *Reader) NoneChosen() error {
	switch {
	case r.Selected() || r.Damaged():
		return nil
	case r.Skip > 0 || r.Sample > 0:
		r.Console.Notef("no record is chosen")
	case r.Where != nil:
		r.Console.Notef("no record satisfies --where")
	default:
		return nil
	}
	return console.ErrNo
}
