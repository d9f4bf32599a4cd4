package dynamic

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/tree"
)

// Step is one step on the way to a [Match].
type Step struct {
	// Field is nil for a number that no schema declares. In an Any, it is the field "value".
	Field protoreflect.FieldDescriptor
	// Number is the field's number. It is 0 for a step that reads bytes as a string or as numbers.
	Number protoreflect.FieldNumber
	// Key is an element's index or an entry's key. It is the zero Value if the step names the whole field.
	Key Value
	// As is set if the place holds bytes, which the step opens as a message of this type.
	As *Type
}

// Steps returns the way to the place, which is what [Match.Path] writes as text.
func (m Match) Steps() []Step {
	way, _ := m.now()
	steps := make([]Step, len(way))
	for i, at := range way {
		steps[i] = Step{Field: at.Field.Desc, Number: at.Field.Number, Key: m.keyOf(&at)}
		if at.As != nil {
			steps[i].As = typeOf(at.As)
		}
	}
	return steps
}

// Key returns the index of an element, or the key of an entry. For any other place it returns the zero Value.
func (m Match) Key() Value {
	if way, _ := m.now(); len(way) > 0 {
		return m.keyOf(&way[len(way)-1])
	}
	return Value{}
}

func (m *Match) keyOf(at *tree.Step) Value {
	switch at.Select {
	case tree.Element:
		return indexValue(at.Index())
	case tree.Entry:
		key := tree.KeyValue(at.Field.Key, at.Key)
		key.Depth = m.Value.open().Depth // which says whether it is secret
		return valueOf(&key)
	}
	return Value{}
}

// Parent returns the list or map that an element or an entry is in, and for any other place the
// message that has it. Its Value is read now, and is the zero Value if the place has since been
// removed from a builder. ok is false if the match is the whole message.
func (m Match) Parent() (parent Match, ok bool) {
	steps := m.place.Steps()
	last := len(steps) - 1
	switch {
	case last < 0:
		return Match{}, false
	case steps[last].Field.Undeclared || steps[last].Select == tree.Field || steps[last].Select == tree.Unpack:
		steps = steps[:last]
	default:
		steps[last] = tree.Step{Field: steps[last].Field}
	}
	parent = Match{place: path.LocationOf(steps), origin: m.origin}
	var from MessageOrBuilder
	switch origin := m.origin.(type) {
	case *Message:
		from = origin
	case *tree.Follower:
		from = &Builder{node: origin.Message()}
	}
	parent.Value, _ = getField(from, parent)
	return parent, true
}
