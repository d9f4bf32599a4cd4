package feed

import (
	"bufio"
	"io"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
)

// Preview shows visit the selected messages of the named files, of which f is the
// first, without using them up, for as long as it returns true. It reads a file a
// second time, and a pipe only as far as its first such message. It says nothing of
// errors, which Each will meet again.
func (f *Feed) Preview(names []string, visit func(*dynamic.Message) bool) {
	if f.Live || f.Path == "" {
		f.previewAhead(visit)
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == input.Stdin || !input.IsFile(name) })
	if len(names) == 0 {
		return
	}
	r := f.reader
	again := NewReader(r.ctx, r.Console.Muted(), r.Options)
	again.schemas = r.schemas
	_ = again.Files(names, nil, func(f *Feed) error {
		return f.Each(bufio.NewWriter(io.Discard), EachOptions{Serial: true, Incomplete: true}, func(it Item, _ *Sink) error {
			if !visit(it.Message) {
				return io.EOF // any error ends the reading
			}
			return nil
		})
	})
}

func (f *Feed) previewAhead(visit func(*dynamic.Message) bool) {
	const maxHeld = 64 << 20
	var (
		size   int64
		chosen selection
	)
	for rec := range f.Ahead {
		if f.confluent.otherType(rec, false) != "" {
			continue
		}
		it, err := f.admit(&chosen, rec, nil, false)
		size += int64(len(rec.Data)) + 256 // a record itself takes room too
		if it.Selected && (!visit(it.Message) || f.Live || f.reader.isFull(&chosen)) || err != nil && !f.skips(rec, err) || size > maxHeld {
			return
		}
	}
}
