package feed

import (
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
)

// This file has the warnings of the records that are read.

// warn gives the warnings of an item that has been admitted.
func (p *pass) warn(it Item, sink *Sink) {
	if !it.Selected || p.Incomplete {
		return
	}
	if missing := it.Message.MissingRequired(); len(missing) > 0 {
		sink.InOrder(func() { p.reader.Console.WarnOncef("%v: %s", it.Record, console.MissingRequired(missing)) })
	}
}

// Warner returns a function that prints the first warning of each kind in the
// whole run, when the record's turn comes.
func (r *Reader) Warner(rec *input.Record, sink *Sink) console.Warnf {
	return func(format string, args ...any) {
		if format := "%v: " + format; !r.Console.Said(format) {
			sink.InOrder(func() { r.Console.WarnOncef(format, append([]any{rec}, args...)...) })
		}
	}
}
