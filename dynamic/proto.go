package dynamic

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding/layout"
	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
)

// ProtoReflect makes the builder a [proto.Message], for grpc-go, protojson, cel-go
// and the like. It copies nothing, and neither do its reads, but for bytes and the
// lists of extensions. Goroutines may share it while nobody writes. Each message
// inside it is a *Builder too.
//
// [proto.Unmarshal], [proto.Clone] and [proto.Marshal] keep every byte, as
// [Type.Decode] and [Message.Encode] do in binary; only [Builder.Clone] keeps the document
// of [KeepLayout]. Unmarshal keeps to the builder's own limit on depth and its own
// extensions. Marshal with Deterministic gives the regular form.
//
// Misuse panics, as protoreflect demands: a descriptor of another type, a value of
// the wrong Go type, a write to a read-only value. A value that only protobuf
// forbids does not: invalid UTF-8, a number that a closed enum lacks, nesting past the
// limit. It becomes the builder's error, which [Builder.Err], proto.Marshal and the
// functions of protojson return. A builder that has an error reads as an empty message.
//
// Set copies its value, except that one from NewField, NewElement or NewValue goes
// on to stand for what was stored. A value that protoreflect has replaced or removed
// keeps its content. After a write by the builder's own methods, a value that was
// read before stands for whatever is then in its place.
func (b *Builder) ProtoReflect() protoreflect.Message {
	d := reflected.Draft{Facade: facade{}, Builder: b}
	if b != nil {
		d.Anchor, d.Err, d.Link = b.anchor, b.err, &b.link
	}
	if d.Err == nil {
		d.Err = new(failed("ProtoReflect", errNoType()))
	}
	return reflected.View(d)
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
	if b == nil || b.anchor == nil {
		return
	}
	if *b.err != nil && !b.link.IsView() && b.anchor.Depth.Level == 0 {
		*b.err = nil
	}
	if m := b.ProtoReflect(); m.IsValid() {
		b.track(nil, layout.Set)
		reflected.Reset(m)
	}
}

// MessageType returns the type as protoreflect has it, for a protoregistry.Types or a
// library that makes messages. Those messages are builders. It is nil for a nil Type.
func (t *Type) MessageType() protoreflect.MessageType {
	if t.table() == nil {
		return nil
	}
	return reflected.MessageType(facade{}, t.table())
}

// facade makes this package's types for package reflected.
type facade struct{}

func (facade) NewBuilder(v *tree.Value) proto.Message { return newBuilder(v) }

func (facade) Builder(link reflected.Link, anchor *tree.Anchor, err *error) proto.Message {
	return &Builder{anchor: anchor, err: err, link: link}
}

func (facade) Error(op string, err error) error { return failed(op, err) }
