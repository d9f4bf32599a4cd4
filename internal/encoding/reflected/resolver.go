package reflected

import (
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/dynpb/dynpb/internal/wire"
)

// Resolver lets protobuf-go find the types and extensions of a schema.
type Resolver struct{ Schema *wire.Schema }

func (r Resolver) table(name protoreflect.FullName) (*wire.Table, error) {
	t, err := r.Schema.Exact(string(name))
	switch {
	case err != nil:
		return nil, err
	case t == nil:
		return nil, protoregistry.NotFound
	}
	return t, nil
}

// FindMessageByName implements protoregistry.MessageTypeResolver.
func (r Resolver) FindMessageByName(name protoreflect.FullName) (protoreflect.MessageType, error) {
	t, err := r.table(name)
	if err != nil {
		return nil, err
	}
	return t.Empty.Type(), nil
}

// FindMessageByURL implements protoregistry.MessageTypeResolver.
func (r Resolver) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	return r.FindMessageByName(protoreflect.FullName(wire.URLName(url)))
}

// FindExtensionByName implements protoregistry.ExtensionTypeResolver.
func (r Resolver) FindExtensionByName(name protoreflect.FullName) (protoreflect.ExtensionType, error) {
	return extensionType(r.Schema.Extension(name))
}

// FindExtensionByNumber implements protoregistry.ExtensionTypeResolver.
func (r Resolver) FindExtensionByNumber(message protoreflect.FullName, number protoreflect.FieldNumber) (protoreflect.ExtensionType, error) {
	t, err := r.table(message)
	if err != nil {
		return nil, err
	}
	return extensionType(t.Field(number))
}

func extensionType(f *wire.Field) (protoreflect.ExtensionType, error) {
	if f != nil {
		if x, ok := f.Desc.(protoreflect.ExtensionTypeDescriptor); ok {
			return x.Type(), nil
		}
	}
	return nil, protoregistry.NotFound
}
