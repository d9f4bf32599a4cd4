package feed

import (
	"cmp"
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/internal/errs"
)

// This file speaks of what an input holds beside the messages that a command is given.

// passed counts what has been passed over in a feed.
type passed struct {
	tombstones  int
	sawStatusOK bool // a gRPC call in the input has ended with status OK
}

// passOver reports whether rec is no message for the command, and says what it is instead.
func (p *pass) passOver(rec *input.Record, sink *Sink) (bool, error) {
	switch {
	case rec.Kind == input.Message && p.otherType == nil:
		return false, nil
	case rec.Kind == input.Message:
		return p.passOverOther(rec, sink)
	case rec.Kind == input.Tombstone && !p.Unselected && !p.Between && !p.reader.SkipOthers:
		sink.InOrder(func() { p.passed.tombstones++ })
	case rec.Kind == input.Trailers && rec.Status != nil:
		sink.InOrder(func() { p.reportFailedCall(rec) })
	case rec.Kind == input.Trailers:
		sink.InOrder(func() {
			if !p.passed.sawStatusOK {
				p.reader.Console.Notef("%s: the call ended with status OK", p.Name)
			}
			p.passed.sawStatusOK = true
		})
	}
	return true, nil
}

// reportFailedCall makes a call's failure that of the command, since messages may be missing. An edit keeps the status.
func (p *pass) reportFailedCall(rec *input.Record) {
	failure := p.Fail(rec.Status, "")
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

// passOverOther is passOver for a Confluent value. One of another type than -t is refused, unless the
// command accounts for it: check calls it a problem, and an edit keeps it.
func (p *pass) passOverOther(rec *input.Record, sink *Sink) (bool, error) {
	r, other := p.reader, p.otherType(rec)
	if other == "" {
		r.sawType.Store(true)
		return false, nil
	}
	fault := func() *input.Error {
		return rec.Fail(errs.New(errs.ErrValue, "the Confluent header names %s, not %v", other, p.wanted()).About(other))
	}
	switch {
	case r.SkipOthers:
	case p.OnDamage != nil:
		sink.InOrder(func() { p.OnDamage(fault()) })
		return true, nil
	case p.Unselected:
		sink.InOrder(func() { r.Console.WarnOncef("%v, so such records are left alone", fault()) })
	default:
		e := fault()
		e.Advice = "Leave out -t, and each value has its own type. --skip-others takes only those of -t."
		if r.Schema.Registry.URL == "" {
			e.Advice += "\n  If the producer's .proto file has its messages in another order, give that file."
		}
		return true, e
	}
	sink.InOrder(func() { r.otherType = cmp.Or(r.otherType, other) })
	return true, nil
}

// wanted names the type of -t, of which a registry has a version for each schema.
func (p *pass) wanted() string {
	if p.Type == nil {
		return p.reader.Schema.Type
	}
	return p.Type.String()
}
