package feed

import (
	"errors"
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file speaks of what an input holds beside the messages that a command is given.

// passed counts what has been passed over in a feed. It is used in order.
type passed struct {
	tombstones int
	succeeded  bool           // whether a call has
	others     map[string]int // Confluent values, by the name of their type
}

// passOver reports whether rec is no message for the command, and says what it is instead.
func (f *Feed) passOver(rec *input.Record, readErr error, o *EachOptions, sink *Sink) bool {
	con := f.reader.Console
	switch {
	case rec == nil || readErr != nil:
		return false
	case rec.Kind == input.Message:
		other := f.confluent.otherType(rec, o.Unselected || o.OnDamage != nil)
		if other != "" {
			sink.InOrder(func() { f.reportOther(rec, other, o) })
		}
		return other != ""
	case rec.Kind == input.Tombstone && !o.Unselected && !o.Between:
		sink.InOrder(func() { f.passed.tombstones++ })
	case rec.Kind == input.Trailers && rec.Status != nil:
		sink.InOrder(func() { con.Warnf("%s: %v", f.Name, rec.Status) })
	case rec.Kind == input.Trailers:
		sink.InOrder(func() {
			if !f.passed.succeeded {
				con.Notef("%s: the call ended with status OK", f.Name)
			}
			f.passed.succeeded = true
		})
	}
	return true
}

func (f *Feed) reportOther(rec *input.Record, other string, o *EachOptions) {
	if o.OnDamage != nil {
		o.OnDamage(rec.Fail(fmt.Errorf("the Confluent header names %s, not %v", other, f.Type)))
		return
	}
	if f.passed.others == nil {
		f.passed.others = map[string]int{}
	}
	f.passed.others[other]++
	if f.passed.others[other] > 1 {
		return
	}
	fate := "left out"
	if o.Unselected {
		fate = "left alone"
	}
	f.reader.Console.Warnf("%v: the Confluent header names %s, not %v, so such records are %s\n"+
		"  Without -t, each has its own type. If the producer's .proto file has another order, give that file.", rec, other, f.Type, fate)
}

// reportPassed gives the counts, once all has been read.
func (f *Feed) reportPassed() {
	con, others := f.reader.Console, 0
	for _, n := range f.passed.others {
		others += n
	}
	if others > len(f.passed.others) {
		con.Warnf("%s: %d records in all are of another type than %v", f.Name, others, f.Type)
	}
	if n := f.passed.tombstones; n > 0 {
		con.Notef("%s: passed over %s, which Kafka writes to delete a key", f.Name, strs.Count(n, "null value"))
	}
}

// mergedLines returns the fault of an input whose lines are whole messages, but are read as one.
func (f *Feed) mergedLines() *input.Error {
	n := f.MergedLines(f.Type)
	if n == 0 {
		return nil
	}
	return &input.Error{
		Name: f.Name, Position: input.Position{Offset: -1},
		Err:    errors.New("each of the " + strs.Count(n, "line") + " is a whole message, and they merge into one"),
		Advice: "To read one a line, give --framing lines. If they are one message, give --framing none.",
	}
}
