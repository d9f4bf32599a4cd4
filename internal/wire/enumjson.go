package wire

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// The numbers of the option (pb.enumvalue.json).string, which came with edition 2026.
const jsonOption, jsonOptionString = 998, 1

// JSONName returns the custom JSON name of the first value with the number, if that value has one.
func (e *Enum) JSONName(number int32) (name string, ok bool) {
	if e.Desc.Syntax() != protoreflect.Editions {
		return "", false
	}
	return jsonNameOf(e.Desc.Values().ByNumber(protoreflect.EnumNumber(number)))
}

// ByJSONName returns the number of the value that has the custom JSON name.
func (e *Enum) ByJSONName(name string) (number int32, ok bool) {
	if e.Desc.Syntax() != protoreflect.Editions {
		return 0, false
	}
	for i := range e.Desc.Values().Len() {
		value := e.Desc.Values().Get(i)
		if own, ok := jsonNameOf(value); ok && own == name {
			return int32(value.Number()), true
		}
	}
	return 0, false
}

// jsonNameOf reads the option from its bytes, since a descriptor set may lack the file that defines it.
func jsonNameOf(value protoreflect.EnumValueDescriptor) (string, bool) {
	if value == nil || !value.Options().ProtoReflect().IsValid() {
		return "", false
	}
	options, _ := proto.MarshalOptions{AllowPartial: true}.Marshal(value.Options()) // options that fail to marshal give no name
	option, _ := lastBytes(options, jsonOption)
	name, ok := lastBytes(option, jsonOptionString)
	return string(name), ok
}

// lastBytes returns the last value of a length-delimited field in bytes that nothing has checked.
func lastBytes(b []byte, field protowire.Number) (value []byte, ok bool) {
	for {
		number, wireType, size := protowire.ConsumeField(b)
		if size < 0 {
			return value, ok
		}
		if number == field && wireType == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(b)
			value, _ = protowire.ConsumeBytes(b[tag:])
			ok = true
		}
		b = b[size:]
	}
}
