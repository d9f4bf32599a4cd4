package get

import (
	"cmp"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// row is a match that is being printed, and the record that it lies in.
type row struct {
	feed.Item
	warnf console.Warnf
	match dynamic.Match
	// message is the match, once a column has looked inside it.
	message *dynamic.Message
	// holders keeps, for each number of ^, the last message that was looked up. It lasts
	// from one row of a record to the next, which mostly share it.
	holders map[int]holder
}

type holder struct {
	path    string
	message *dynamic.Message
}

// start returns the message that a column's path starts at, or nil if ^ leads above the record.
func (r *row) start(c *column) (_ *dynamic.Message, err error) {
	switch {
	case c.fromRecord:
		return r.Message, nil
	case c.up == 0:
		return r.matched()
	}
	path, ok := holderPath(r.match.Path(), c.up)
	if !ok {
		return nil, nil
	}
	h := r.holders[c.up]
	if h.path != path {
		h.path = path
		h.message, err = dynamic.Get[*dynamic.Message](r.Message, path)
		if r.holders == nil {
			r.holders = map[int]holder{}
		}
		r.holders[c.up] = h
	}
	return h.message, err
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

// holderPath returns the path of the message that lies some levels above a place, if there is one.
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
