package path

import (
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// planStream records whether a tree.Stream can follow the rest of the path from each element that the brackets s
// select.
func (s *step) planStream() {
	if s.op != opEach || !s.list {
		return
	}
	if _, plain := s.next.plainFrom(); !plain {
		return
	}
	last, below := s.field, s.next.swept()
	for _, at := range below {
		if last = at.Field; last.Oneof != nil || last.IsClosed() {
			return
		}
	}
	s.streams, s.below = last.Class != wire.Message, below
}

// setElement runs a Set in element i of a list. If the rewrite has begun to stream the list, setElement also sets
// all the later elements on the fast path, and reports that it is done.
func (r *runner) setElement(s *step, i int, element *tree.Value) (done bool, err error) {
	w := r.writer
	before := w.edits
	if err := r.run(s.next, *element, true, nil); err != nil || w.edits == before || w.sorts || w.draft.IsWatched() {
		return false, err
	}
	stream, ok := w.rewrite.Stream(len(r.frames) - 1)
	if !ok {
		return false, nil
	}
	if s.filter == nil && len(s.below) == 0 {
		count := stream.Fill(&w.converted)
		w.count, w.edits = w.count+count, w.edits+count
		return true, nil
	}
	for i++; err == nil && stream.Next(element); i++ {
		if ok, err = r.enterElement(s, i, element); !ok {
			continue
		}
		if count, ok := stream.Set(s.below, &w.converted); ok {
			w.count, w.edits = w.count+count, w.edits+count
		} else {
			err = r.run(s.next, *element, true, nil)
			stream.Leave()
		}
	}
	return true, err
}
