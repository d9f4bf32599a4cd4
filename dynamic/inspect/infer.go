package inspect

import (
	"iter"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/inspect/infer"
)

// Infer returns a .proto file that fits the samples, with their type first. For
// messages from [Raw] it works out every field, and names the type Message. For
// others it declares what their schema knows, and adds the fields, enum values and
// Any payloads that it lacks. It reads each sample once and keeps none.
//
// A wrong guess loses nothing: the samples have no unknown field under the file, and
// come back from JSON with the same meaning. If no file can do that, as when one
// number has two wire types, Infer returns the best one and [dynamic.ErrUnknownField].
//
// The names and the guesses may change between releases.
func Infer(samples iter.Seq[*dynamic.Message], options ...Option) (string, error) {
	s, err := sumOptions(options, inferOptions)
	if err != nil {
		return "", failed("Infer", err)
	}
	all := infer.Samples{AllowReordering: s.reordering}
	for v := range openAll(samples) {
		all.Add(v)
	}
	file, err := all.File()
	if err != nil {
		return file, failed("Infer", err)
	}
	return file, nil
}

// AllowReordering makes [Infer] declare a message even where its fields are not in
// the order of their numbers, or are otherwise not encoded as they would be again.
// Without it such a field is bytes, in case the true schema has bytes there.
func AllowReordering() Option {
	return Option{name: "AllowReordering", set: func(s *settings) { s.reordering = true }}
}
