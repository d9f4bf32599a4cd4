package dynamic

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// GetOption is [Get] on the options of any descriptor of the load: a file, a message, a
// field, a method and so on. The option is one of these:
//
//   - its name, in full or by a suffix: "deprecated", "acme.pii", "google.api.http"
//   - a path into the options: "(google.api.http).get"
//   - a generated extension, such as annotations.E_Http, which the load need not define
//
// A name that the load does not have is [ErrName]. An option that desc does not set gives
// its default, or nil if T is a pointer other than *Message. T may be the option's generated
// type, which proto.GetExtension cannot give for descriptors that were made at run time.
func GetOption[T any](types *Resolver, desc protoreflect.Descriptor, option any) (T, error) {
	options, field, err := optionsOf(types, desc, option)
	if err != nil {
		return *new(T), failed("GetOption", err)
	}
	return get[T]("GetOption", options, field)
}

// optionsOf returns the options of desc, and the option as a field of them.
func optionsOf(types *Resolver, desc protoreflect.Descriptor, option any) (options *Message, field any, err error) {
	if errs.IsNil(desc) || desc.Options() == nil {
		return nil, nil, errNil("descriptor")
	}
	own := desc.Options().ProtoReflect()
	if x, ok := option.(protoreflect.ExtensionType); ok && !errs.IsNil(x) {
		name := x.TypeDescriptor().FullName()
		option = "." + string(name)
		if types.schema().Extension(name) == nil {
			types = NewResolver(x.TypeDescriptor().ParentFile())
		}
	}
	t, unknown := types.schema().Options(string(own.Descriptor().FullName()))
	if unknown != nil {
		return nil, nil, unknown
	}
	var data []byte
	if own.IsValid() {
		data, err = converter.Message(t, wire.Top, own.Interface())
		if err != nil {
			return nil, nil, err
		}
	}
	if name, ok := option.(string); ok && !strings.ContainsAny(name, "([") {
		if first, _, _ := strings.Cut(name, "."); t.Named(first) == nil {
			f, unknown := t.Extension(name)
			if unknown != nil {
				return nil, nil, unknown
			}
			option = f.Desc
		}
	}
	return messageOf(tree.Root(t, data, wire.Top)), option, nil
}
