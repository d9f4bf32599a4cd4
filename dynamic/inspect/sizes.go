package inspect

import (
	"iter"
	"slices"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/inspect/sizes"
)

// Size is the room that a field takes in binary format, summed over every
// place where it occurs.
type Size struct {
	// Name is the last step of Path, the number of an unknown field, or words in
	// parentheses for what is no field, such as "(tags and lengths)".
	Name string
	// Path matches all that is counted, as graph.node[*].name does. It is "" for
	// an unknown field and for what is no field.
	Path string
	// Bytes includes tags and lengths, and any old copies that later ones
	// override. Count is the number of values.
	Bytes, Count int64
	// Parts is empty, or adds up to Bytes. The largest comes first.
	Parts []Size
	// Label is set by [Largest] for a message with a short string, which as a rule
	// is its name: the first such field, as in `name: "conv1"`.
	Label string
}

// Sizes returns which fields take the bytes of the messages, as a tree whose
// root stands for the messages themselves. It looks inside each Any, and inside
// unknown fields that seem to be messages. It skips nil messages.
//
// An argument is a message, or a stream of them. It keeps none, and its memory is bounded.
func Sizes[M *dynamic.Message | iter.Seq[*dynamic.Message]](messages ...M) Size {
	var total sizes.Total
	for _, some := range messages {
		stream, _ := any(some).(iter.Seq[*dynamic.Message])
		if one, ok := any(some).(*dynamic.Message); ok {
			stream = slices.Values([]*dynamic.Message{one})
		}
		for v := range openAll(stream) {
			total.Add(v.Table(), v.Bytes(), v.Depth)
		}
	}
	return sizeOf(total.Tree())
}

// Largest returns the n largest single things in m that take more than floor bytes,
// largest first: elements of lists, values of maps, and the strings, bytes and lists
// of numbers outside those. None lies inside another: an element with over 100
// messages and list items in it gives way to its contents.
//
// Each has a Path, a Label and its Bytes, without its own tag and length. The path
// has [*] for a key in a secret field.
func Largest(m *dynamic.Message, n int, floor int64) (largest []Size) {
	if v := open(m); v != nil {
		for _, part := range sizes.Largest(v, n, floor) {
			largest = append(largest, sizeOf(&part))
		}
	}
	return largest
}

func sizeOf(p *sizes.Part) Size {
	s := Size{Name: p.Name, Path: p.Path, Label: p.Label, Bytes: p.Bytes, Count: p.Count}
	for _, part := range p.Parts {
		s.Parts = append(s.Parts, sizeOf(part))
	}
	return s
}
