package schema

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"
)

type extensionKey struct {
	message protoreflect.FullName
	number  protoreflect.FieldNumber
}

func (l *linker) registerExtension(field protoreflect.ExtensionDescriptor) {
	key := extensionKey{field.ContainingMessage().FullName(), field.Number()}
	l.extensions[key] = append(l.extensions[key], dynamicpb.NewExtensionType(field))
}

// parseOptions turns custom options from unknown fields into
// extensions. It changes the options in place, so they must not be shared yet.
// Options that do not fit their definitions stay as they are.
func (s *scope) parseOptions(options protoreflect.Message) {
	raw := options.GetUnknown()
	if len(raw) == 0 {
		return
	}
	parsed := options.New().Interface()
	if (proto.UnmarshalOptions{AllowPartial: true, Resolver: s}).Unmarshal(raw, parsed) == nil {
		options.SetUnknown(nil)
		proto.Merge(options.Interface(), parsed)
	}
}

// FindExtensionByNumber implements [protoregistry.ExtensionTypeResolver].
func (s *scope) FindExtensionByNumber(message protoreflect.FullName, number protoreflect.FieldNumber) (protoreflect.ExtensionType, error) {
	for _, extension := range s.extensions[extensionKey{message, number}] {
		if s.sees(extension.TypeDescriptor()) {
			return extension, nil
		}
	}
	return nil, protoregistry.NotFound
}

// FindExtensionByName implements [protoregistry.ExtensionTypeResolver]. Binary data holds no names.
func (*scope) FindExtensionByName(protoreflect.FullName) (protoreflect.ExtensionType, error) {
	return nil, protoregistry.NotFound
}
