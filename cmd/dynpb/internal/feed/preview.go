package feed

import (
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
	for _, it := range again.Messages(names, new(error)) {
		if !visit(it.Message) {
			return
		}
	}
}

func (f *Feed) previewAhead(visit func(*dynamic.Message) bool) {
	const maxHeld, recordCost = 64 << 20, 256
	p, held := &pass{Feed: f, chosen: new(selection)}, 0
	for rec := range f.Ahead {
		if f.otherType != nil && f.otherType(rec) != "" {
			continue
		}
		it, err := p.admit(rec, nil)
		held += len(rec.Data) + recordCost
		if it.Selected && (!visit(it.Message) || f.Live || f.reader.isFull(p.chosen)) || err != nil && !p.goesPast(rec, it, err) || held > maxHeld {
			return
		}
	}
}
