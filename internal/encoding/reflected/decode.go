package reflected

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Decode returns the message v as a dynamicpb message that shares no memory
// with it.
func Decode(v *tree.Value) *dynamicpb.Message {
	m := dynamicpb.NewMessage(v.Table().Desc)
	for value := range v.Fields {
		switch f := value.Field; {
		case f.IsMap():
			entries := m.Mutable(f.Desc).Map()
			for key, entry := range value.Entries {
				entries.Set(f.Key.ToReflect(key.Bits, slices.Clone(strs.UnsafeBytes(key.Text))).MapKey(), single(&entry))
			}
		case f.Repeated:
			list := m.Mutable(f.Desc).List()
			for _, element := range value.Elements {
				list.Append(single(&element))
			}
		default:
			m.Set(f.Desc, single(&value))
		}
	}
	m.SetUnknown(v.Unknown())
	return m
}

func single(v *tree.Value) protoreflect.Value {
	if v.Field.Class == wire.Message {
		return protoreflect.ValueOfMessage(Decode(v))
	}
	return v.Field.ToReflect(v.Bits, slices.Clone(v.Bytes()))
}
