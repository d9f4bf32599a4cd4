package get

import (
	"cmp"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// source is what a row is made from: a match, and the record that it lies in.
type source struct {
	feed.Item
	match *dynamic.Match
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
func (s *source) start(c *column) (_ *dynamic.Message, err error) {
	switch {
	case c.fromRecord:
		return s.Message, nil
	case c.up == 0:
		return s.matched()
	}
	path, ok := holderPath(s.match.Path(), c.up)
	if !ok {
		return nil, nil
	}
	h := s.holders[c.up]
	if h.path != path {
		h.path = path
		h.message, err = dynamic.Get[*dynamic.Message](s.Message, path)
		if s.holders == nil {
			s.holders = map[int]holder{}
		}
		s.holders[c.up] = h
	}
	return h.message, err
}

func (s *source) matched() (_ *dynamic.Message, err error) {
	if s.message == nil {
		s.message, err = asMessage(s.match.Value, "fields for --column")
	}
	return s.message, err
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
