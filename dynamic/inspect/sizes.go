package inspect

import (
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
}

// Sizes returns which fields take the bytes of the messages, as a tree whose
// root stands for the messages themselves. It looks inside each Any, and inside
// unknown fields that seem to be messages. It skips nil messages.
func Sizes(messages ...*dynamic.Message) Size {
	var total sizes.Total
	for _, m := range messages {
		if v := open(m); v != nil {
			total.Add(v.Table(), v.Bytes(), v.Depth)
		}
	}
	return sizeOf(total.Tree())
}

func sizeOf(p *sizes.Part) Size {
	s := Size{Name: p.Name, Path: p.Path, Bytes: p.Bytes, Count: p.Count}
	for _, part := range p.Parts {
		s.Parts = append(s.Parts, sizeOf(part))
	}
	return s
}
