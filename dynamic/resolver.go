package dynamic

import (
	"iter"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/wire"
)

// Resolver is the types of one load. Each [Type] is bound to one, which gives
// it its extensions and the types that an Any can hold.
//
// Its Find methods let it serve as the Resolver of protojson, prototext and
// package proto, for the messages that [Message.Proto] returns.
type Resolver resolverContent

type resolverContent = opaque.Resolver

func resolverOf(s *wire.Schema) *Resolver { return (*Resolver)(opaque.ResolverOf(s)) }

// NewResolver returns the types of the files and of all that they import. The
// well-known types resolve as well. Nil files are skipped.
//
// Two files may define the same name. Only asking for that name is an error.
func NewResolver(files ...protoreflect.FileDescriptor) *Resolver {
	files = slices.DeleteFunc(slices.Clone(files), func(file protoreflect.FileDescriptor) bool { return errs.IsNil(file) })
	return resolverOf(wire.NewSchema(files))
}

func (r *Resolver) schema() *wire.Schema { return (*opaque.Resolver)(r).Schema() }

// Type returns the message type with a full name. A name with no dot may also be the last
// part of just one type's name: "Order" gives shop.Order, but "shop.Order" never gives
// legacy.shop.Order. A leading dot, as in ".Order", makes any name exact. The error is
// [ErrName] with suggestions, or [ErrAmbiguous] with the candidates.
func (r *Resolver) Type(name string) (*Type, error) {
	t, err := r.schema().Lookup(name)
	if err != nil {
		return nil, failed("Type", err)
	}
	return typeOf(t), nil
}

// TypeOf returns the type that a descriptor of this load describes, such as the
// message type of a field.
func (r *Resolver) TypeOf(desc protoreflect.MessageDescriptor) (*Type, error) {
	if errs.IsNil(desc) {
		return nil, failed("TypeOf", errNil("descriptor"))
	}
	t := r.schema().Of(desc)
	if t == nil {
		return nil, failed("TypeOf", errs.New(ErrName, "the descriptor of %s is from another load. Ask for the type by name", desc.FullName()))
	}
	return typeOf(t), nil
}

// Types yields the message types of the files, by name. It leaves out the
// entries of maps, and the well-known types that no file imports. It has a lazy
// schema compile all of its files.
func (r *Resolver) Types() iter.Seq[*Type] {
	return func(yield func(*Type) bool) {
		for t := range r.schema().Tables() {
			if !yield(typeOf(t)) {
				return
			}
		}
	}
}

// FindMessageByName implements protoregistry.MessageTypeResolver.
func (r *Resolver) FindMessageByName(name protoreflect.FullName) (protoreflect.MessageType, error) {
	return reflected.Resolver{Schema: r.schema()}.FindMessageByName(name)
}

// FindMessageByURL implements protoregistry.MessageTypeResolver.
func (r *Resolver) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	return reflected.Resolver{Schema: r.schema()}.FindMessageByURL(url)
}

// FindExtensionByName implements protoregistry.ExtensionTypeResolver.
func (r *Resolver) FindExtensionByName(name protoreflect.FullName) (protoreflect.ExtensionType, error) {
	return reflected.Resolver{Schema: r.schema()}.FindExtensionByName(name)
}

// FindExtensionByNumber implements protoregistry.ExtensionTypeResolver.
func (r *Resolver) FindExtensionByNumber(message protoreflect.FullName, number protoreflect.FieldNumber) (protoreflect.ExtensionType, error) {
	return reflected.Resolver{Schema: r.schema()}.FindExtensionByNumber(message, number)
}
