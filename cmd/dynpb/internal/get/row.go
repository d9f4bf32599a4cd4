package get

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// row is a match that is being printed, and the record that it lies in.
type row struct {
	feed.Item
	sink  *feed.Sink
	match dynamic.Match
	// message is the match, once a column has looked inside it.
	message *dynamic.Message
	// entries has the values for the columns of spreads, by slot.
	entries []dynamic.Value
	// holders keeps, for each number of ^, the last message that was looked up. It lasts
	// from one row of a record to the next, which mostly share it.
	holders map[int]holder
}

type holder struct {
	// steps lead to the message that the match was in.
	steps  []dynamic.Step
	place  dynamic.Match
	exists bool
}

// start returns the message that a column's path starts at, or nil if ^ leads above the record.
func (r *row) start(c *column) (_ *dynamic.Message, err error) {
	switch {
	case c.inEntry != nil:
		return feed.MessageOf(r.entries[c.slot]), nil
	case c.fromRecord:
		return r.Message, nil
	case c.up == 0:
		return r.matched()
	}
	place, _ := r.holder(c.up)
	return feed.MessageOf(place.Value), nil
}

// holder returns the message that lies some levels above the match, if there is one.
func (r *row) holder(levels int) (_ dynamic.Match, exists bool) {
	if levels == 0 {
		return r.match, true
	}
	steps := r.match.Steps()
	if len(steps) == 0 {
		return dynamic.Match{}, false
	}
	steps = steps[:len(steps)-1]
	h, known := r.holders[levels]
	if !known || !slices.EqualFunc(h.steps, steps, sameStep) {
		h = holder{steps, r.match, true}
		for i := 0; i < levels && h.exists; i++ {
			h.place, h.exists = messageAbove(h.place)
		}
		if r.holders == nil {
			r.holders = map[int]holder{}
		}
		r.holders[levels] = h
	}
	return h.place, h.exists
}

func sameStep(a, b dynamic.Step) bool {
	return a.Field == b.Field && a.Number == b.Number && a.As == b.As && a.Key.IsValid() == b.Key.IsValid() && (!a.Key.IsValid() || a.Key.Equal(b.Key))
}

// messageAbove returns the message that holds a place. A payload is held by the message that has its Any.
func messageAbove(place dynamic.Match) (_ dynamic.Match, exists bool) {
	for {
		steps := place.Steps()
		if place, exists = place.Parent(); !exists {
			return place, false
		}
		isPayloadOfAny := steps[len(steps)-1].As != nil && feed.TypeOf(place.Value).String() == "google.protobuf.Any"
		if feed.IsMessage(place.Value) && !isPayloadOfAny {
			return place, true
		}
	}
}

func (r *row) matched() (_ *dynamic.Message, err error) {
	if r.message == nil {
		r.message, err = asMessage(r.match.Value, "fields for --column")
	}
	return r.message, err
}

// asMessage returns a match that has to be a message, since only a message has what is needed.
func asMessage(match dynamic.Value, needed string) (*dynamic.Message, error) {
	if !feed.IsMessage(match) {
		return nil, feed.ValueErrorf("this is of type %s, and only a message has %s", feed.TypeName(match), needed)
	}
	return feed.MessageOf(match), nil
}

// holderPath returns the part of a path that leads to the message some levels above its matches, if there is one.
// A payload is held by the message that has its bytes or its Any.
func holderPath(path string, levels int) (string, bool) {
	for levels > 0 {
		if path == "." {
			return "", false
		}
		above, step := strs.CutLastStep(path)
		path = cmp.Or(above, ".")
		if !strings.HasPrefix(step, "as(") {
			levels--
		}
	}
	return path, true
}
