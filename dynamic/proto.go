package dynamic

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// ProtoReflect makes the builder a [proto.Message], for grpc-go, protojson, cel-go
// and the like. Goroutines may share it while nobody writes. Each message inside it is a *Builder too.
//
// It copies nothing, and neither do its reads, but for bytes and for the extensions whose Go type
// proto.GetExtension checks: lists, and the messages of a generated extension. A change to such a copy
// does not reach the builder, unless it is made to a list inside Range. Use Mutable, or give the copy to proto.SetExtension.
//
// [proto.Unmarshal], [proto.Clone] and [proto.Marshal] keep every byte, as
// [Type.Decode] and [Message.Encode] do in binary; only [Builder.Clone] keeps the document
// of [KeepLayout]. Unmarshal keeps to the builder's own limit on depth. An extension that the
// schema lacks, but that Set is given or Unmarshal's Resolver knows, is read as a copy under
// protoreflect, and is an unknown field to the builder's own methods. Marshal with Deterministic gives the regular form.
//
// Misuse panics, as protoreflect demands: a descriptor of another type, a value of
// the wrong Go type, a write to a read-only value. A value that only protobuf
// forbids does not: invalid UTF-8, a number that a closed enum lacks, nesting past the
// limit. It becomes the builder's error, which [Builder.Err], proto.Marshal and the
// functions of protojson return. A builder that has an error reads as an empty message. protojson and
// prototext can be told of that error only when they check for required fields, so with their
// AllowPartial, call Err first.
//
// Messages, lists and maps behave as those of dynamicpb do. Set and Append share the value that they
// are given, and one that has been replaced or removed keeps its content. The sharing ends with
// the next write by one of the builder's own methods, which copies the value in.
func (b *Builder) ProtoReflect() protoreflect.Message {
	t, err := b.table(), error(nil)
	switch {
	case b.isZero():
		t, err = reflected.EmptyTable(), failed("ProtoReflect", errNoType())
	case t == nil:
		t, err = reflected.EmptyTable(), b.err
	case b.host == nil && b.isAttached():
		return reflected.View(b.node)
	case b.usable() == nil:
		return b.host.Message
	default:
		err = b.failed("ProtoReflect", b.usable())
	}
	// protoreflect has no way to return an error, so an empty message carries it.
	carrier := newBuilder(new(tree.Root(t, nil, wire.Top)))
	carrier.fail(err)
	return reflected.View(carrier.node)
}

func errNoType() error {
	return errs.New(ErrValue, "the Builder is nil or a zero value, and so has no type. Make it with Type.NewBuilder")
}

// ProtoMessage marks the builder as a message for APIs that take protobuf-go's first
// interface, such as the WithDetails of a gRPC status.
func (*Builder) ProtoMessage() {}

// Reset is [Builder.Clear] that also forgets the error of an outermost builder, so
// that it can be used again. [proto.Unmarshal] begins with it.
func (b *Builder) Reset() {
	if b != nil && b.host != nil && b.host.IsAttached() {
		if family := b.host.Family(); b.host == &family.Host {
			family.Err = nil
		}
		if b.host.Ready() {
			b.host.Write(nil, &tree.Edit{})
		}
	}
	if b == nil || b.node == nil || !b.node.IsMutable() {
		return
	}
	if d := b.node.Draft(); b.node == d.Root() && b.node.Table() != reflected.EmptyTable() {
		d.Err = nil
	}
	// An empty message keeps the lists that it has handed out, as generated code does.
	if b.Err() == nil && !b.node.IsEmpty() {
		b.node.Write(nil, &tree.Edit{})
	}
}

// MessageType returns the type as protoreflect has it, for a protoregistry.Types or a
// library that makes messages. Those messages are builders. It is nil for a nil Type.
func (t *Type) MessageType() protoreflect.MessageType {
	if t.table() == nil {
		return nil
	}
	return reflected.MessageType((*draft)(nil), t.table())
}
