package feed

import (
	"cmp"
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file speaks of what an input holds beside the messages that a command is given.

// passed counts what has been passed over in a feed.
type passed struct {
	tombstones  int
	sawStatusOK bool           // a gRPC call in the input has ended with status OK
	others      map[string]int // Confluent values, by the name of their type
}

// passOver reports whether rec is no message for the command, and says what it is instead.
func (p *pass) passOver(rec *input.Record, sink *Sink) bool {
	con := p.reader.Console
	switch {
	case rec.Kind == input.Message && p.otherType == nil:
		return false
	case rec.Kind == input.Message:
		other := p.otherType(rec)
		if other == "" {
			p.reader.sawType.Store(true)
		} else {
			sink.InOrder(func() { p.reportOther(rec, other) })
		}
		return other != ""
	case rec.Kind == input.Tombstone && !p.Unselected && !p.Between:
		sink.InOrder(func() { p.passed.tombstones++ })
	case rec.Kind == input.Trailers && rec.Status != nil:
		sink.InOrder(func() { p.reportFailedCall(rec) })
	case rec.Kind == input.Trailers:
		sink.InOrder(func() {
			if !p.passed.sawStatusOK {
				con.Notef("%s: the call ended with status OK", p.Name)
			}
			p.passed.sawStatusOK = true
		})
	}
	return true
}

// reportFailedCall makes a call's failure that of the command, since messages may be missing. An edit keeps the status.
func (p *pass) reportFailedCall(rec *input.Record) {
	failure := &input.Error{Name: p.Name, Position: input.Position{Offset: -1}, Err: rec.Status}
	switch {
	case p.OnDamage != nil:
		p.OnDamage(failure)
	case p.Unselected:
		p.reader.Console.Notef("%v", failure)
	default:
		p.reader.damage.listed = append(p.reader.damage.listed, failure)
	}
}

// CheckTypeOccurred ends the reading of Confluent values. It refuses a name that no version of
// the type has had, and a -t that has left out every value.
func (r *Reader) CheckTypeOccurred() error {
	if err := r.versions.settle(); err != nil {
		return err
	}
	if r.otherType == "" || r.sawType.Load() {
		return nil
	}
	return fmt.Errorf("no value has the type %s of -t, and the first has %s\n  Leave out -t, and each header chooses its type", r.Schema.Type, r.otherType)
}

func (p *pass) reportOther(rec *input.Record, other string) {
	if p.OnDamage != nil {
		p.OnDamage(rec.Fail(errs.New(errs.ErrValue, "the Confluent header names %s, not %v", other, p.wanted()).About(other)))
		return
	}
	if p.passed.others == nil {
		p.passed.others = map[string]int{}
	}
	p.reader.otherType = cmp.Or(p.reader.otherType, other)
	p.passed.others[other]++
	if p.passed.others[other] > 1 {
		return
	}
	fate := "left out"
	if p.Unselected {
		fate = "left alone"
	}
	advice := "Without -t, each has its own type."
	if p.reader.Schema.Registry.URL == "" {
		advice += " If the producer's .proto file has another order, give that file."
	}
	p.reader.Console.Warnf("%v: the Confluent header names %s, not %v, so such records are %s\n  %s", rec, other, p.wanted(), fate, advice)
}

// wanted names the type of -t, of which a registry has a version for each schema.
func (p *pass) wanted() string {
	if p.Type == nil {
		return p.reader.Schema.Type
	}
	return p.Type.String()
}

// reportPassed gives the counts, once all has been read.
func (p *pass) reportPassed() {
	con, others := p.reader.Console, 0
	for _, n := range p.passed.others {
		others += n
	}
	if others > len(p.passed.others) {
		con.Warnf("%s: %d records in all are of another type than %v", p.Name, others, p.wanted())
	}
	if n := p.passed.tombstones; n > 0 {
		con.Notef("%s: passed over %s, which Kafka writes to delete a key", p.Name, strs.Count(n, "null value"))
	}
}
