package feed

import (
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
)

// This file has the warnings of a path or a value that may not mean what it seems to.

const searchNeedsSchema = `".." finds nothing without a schema. Name each step by its number, or make a schema with dynpb infer`

// warn gives the warnings of an item that has been admitted.
func (p *pass) warn(it Item, sink *Sink) {
	if it.unread != nil && p.OnDamage == nil {
		p.warnUnread(it, sink)
	}
	if it.Selected && !p.Incomplete {
		p.WarnIncomplete(it.Record, it.Message, sink)
	}
}

// WarnIncomplete warns, once in a run, of missing required fields.
func (f *Feed) WarnIncomplete(rec *input.Record, message *dynamic.Message, sink *Sink) {
	if missing := message.MissingRequired(); len(missing) > 0 {
		sink.InOrder(func() { f.reader.Console.WarnOncef("%v: %s", rec, console.MissingRequired(missing)) })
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
