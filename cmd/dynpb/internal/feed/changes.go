package feed

import (
	"iter"
	"slices"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

// Changes yields the changes from one message to another as they are found. Either may be nil.
func Changes(from, to *dynamic.Message, options ...inspect.Option) iter.Seq2[inspect.Change, error] {
	return inspect.DiffStreams(slices.All([]*dynamic.Message{from}), slices.All([]*dynamic.Message{to}), options...)
}
