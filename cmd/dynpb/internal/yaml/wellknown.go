package yaml

import (
	"bytes"

	goyaml "go.yaml.in/yaml/v4"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
)

// byFields converts a well-known type that is written as its fields, such as {seconds: 5}
// for a Duration or {value: 3} for a wrapper, as Envoy and buf allow. It reports
// false if the mapping is anything else.
func (c *converter) byFields(n *goyaml.Node, s slot) bool {
	known := s.wellKnown()
	if known != wrapper && known != "Duration" && known != "Timestamp" && known != "FieldMask" {
		return false
	}
	typ, err := c.types.TypeOf(s.message)
	if err != nil {
		return false
	}
	b := typ.NewBuilder()
	seen := map[protoreflect.FieldDescriptor]bool{}
	for key, value := range c.members(n) {
		_, field := c.field(s.message, nameOf(key))
		if field.field == nil || seen[field.field] {
			return false
		}
		seen[field.field] = true
		if known == wrapper {
			continue
		}
		inner := converter{types: c.types, nesting: c.nesting, usage: c.usage}
		inner.value(value, field)
		if inner.err != nil {
			return false
		}
		b.SetField(field.field, dynamic.Literal(string(bytes.ReplaceAll(inner.out, []byte("\n"), nil))))
	}
	if known == wrapper {
		for _, value := range c.members(n) {
			c.value(value, slot{message: s.message})
			return true
		}
	}
	text, err := b.MarshalJSON()
	if err == nil {
		c.token(n, string(text))
	}
	return err == nil
}
