package dynamic

import (
	"slices"
	"strings"

	"github.com/dynpb/dynpb/internal/encoding/layout"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
)

// tracker hears of the writes to a message that was decoded with [KeepLayout]. A builder
// shares it with its children. It is nil for any other message.
type tracker struct{ origins *layout.Origins }

func newTracker(origins *layout.Origins) *tracker {
	if origins == nil {
		return nil
	}
	return &tracker{origins}
}

// origins returns those of the message that b holds now. A child builder holds only a
// part of the document, and has none.
func (b *Builder) origins() *layout.Origins {
	if b.tracker == nil || b.anchor.Root() != b.anchor {
		return nil
	}
	return b.tracker.origins
}

// track notes a write to the place that the steps lead to from b's message.
func (b *Builder) track(steps []tree.Step, verb layout.Verb) {
	if b.tracker != nil {
		b.tracker.origins = b.tracker.origins.After(append(b.anchor.Steps(), steps...), verb)
	}
}

// trackField comes before a write to each place that field names.
func (b *Builder) trackField(field any, verb layout.Verb) {
	if b.tracker != nil {
		b.trackAll(field, b.writesTo(field, verb), nil)
	}
}

// trackElement comes before a write to one element of each list that field names.
func (b *Builder) trackElement(field any, index int, verb layout.Verb) {
	if b.tracker != nil {
		b.trackAll(field, b.writesTo(field, verb), new(index))
	}
}

type trackedWrite struct {
	place path.Location
	verb  layout.Verb
}

func (b *Builder) writesTo(field any, verb layout.Verb) (writes []trackedWrite) {
	if p, ok := field.(*Path); ok {
		field = p.WithReport(nil) // only the write itself is to count
	}
	// No value is handed out, since to freeze a list would have the write copy it.
	if v, p, err := locate(b, field); err == nil {
		_ = p.Select(&v, func(match *path.Match) bool { // the write itself reports an error, or creates what is missing
			writes = append(writes, trackedWrite{match.Location, verb})
			return true
		})
	}
	return writes
}

// trackAll notes the writes to the places that field has matched, which come in their order.
// With an index, each is to that element of its place.
func (b *Builder) trackAll(field any, writes []trackedWrite, index *int) {
	text, _ := field.(string)
	if p, ok := field.(*Path); ok {
		text = p.String()
	}
	if strings.Contains(text, "..") {
		b.track(nil, layout.Search)
	}
	for _, w := range slices.Backward(writes) {
		steps := w.place.Steps()
		if last := len(steps) - 1; index != nil && last >= 0 {
			steps[last] = tree.ElementStep(steps[last].Field, *index)
		}
		b.track(steps, w.verb)
	}
}
