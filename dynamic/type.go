package dynamic

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Type is a message type, compiled once for all its uses. A [Resolver] has one
// *Type for each type, so pointers can be compared. A type of the same name
// from another load is another type.
type Type typeContent

type typeContent = opaque.Type

func typeOf(t *wire.Table) *Type { return (*Type)(opaque.TypeOf(t)) }

// table is nil for a nil or zero Type.
func (t *Type) table() *wire.Table { return (*opaque.Type)(t).Table() }

// Descriptor returns the type's descriptor, which gives its fields and their
// numbers, and any comments and options.
func (t *Type) Descriptor() protoreflect.MessageDescriptor {
	if t.table() == nil {
		return nil
	}
	return t.table().Desc
}

// Resolver returns the load that the type belongs to.
func (t *Type) Resolver() *Resolver {
	if t.table() == nil {
		return nil
	}
	return resolverOf(t.table().Schema)
}

// String returns the type's full name.
func (t *Type) String() string {
	if t.table() == nil {
		return "<nil>"
	}
	return t.table().Name()
}

// Default returns the message with no field set.
func (t *Type) Default() *Message {
	if t.table() == nil {
		return nil
	}
	return messageOf(tree.Root(t.table(), nil, wire.Top))
}

// NewBuilder returns a builder with no field set.
func (t *Type) NewBuilder() *Builder {
	if t.table() == nil {
		return failedBuilder(failed("NewBuilder", errNil("Type")))
	}
	empty := tree.Root(t.table(), nil, wire.Top)
	return newBuilder(&empty)
}

// From copies a generated or dynamicpb message whose type has the same full
// name. Fields that this type lacks become unknown fields, and a value that would mean
// something else in this type is [ErrValue]. Required fields may be missing.
func (t *Type) From(m proto.Message) (*Message, error) {
	if t.table() == nil {
		return nil, failed("From", errNil("Type"))
	}
	data, err := converter.Message(t.table(), wire.Top, m)
	if err != nil {
		return nil, failed("From", err)
	}
	return messageOf(tree.Root(t.table(), data, wire.Top)), nil
}
