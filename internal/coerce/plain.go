package coerce

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dynpb/dynpb/internal/argument"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// plain returns the fields of a wrapper, a Struct, a ListValue or a Value, if
// value is the Go value that such a message stands for. Otherwise it returns nil.
func (c *Converter) plain(t *wire.Table, value any) map[string]any {
	if t.WellKnown < wire.Wrapper {
		return nil
	}
	member := c.memberFor(value)
	switch {
	case t.WellKnown == wire.Wrapper && member != "" && member != structMember && member != listMember:
		return map[string]any{t.Fields[0].Name: value}
	case t.WellKnown == wire.Struct && member == structMember, t.WellKnown == wire.ListValue && member == listMember:
		return map[string]any{t.Fields[0].Name: withNulls(value)}
	case t.WellKnown == wire.JSONValue && member != "" && member != noMember:
		return map[string]any{member: value}
	}
	return nil
}

// The fields of a google.protobuf.Value. noMember is for bytes, which JSON lacks.
const (
	numberMember, stringMember, boolMember = "number_value", "string_value", "bool_value"
	structMember, listMember, noMember     = "struct_value", "list_value", "bytes"
)

// memberFor returns the field of a google.protobuf.Value that could hold value,
// or "" if it is a message or of no use.
func (c *Converter) memberFor(value any) string {
	if v, _ := c.Unwrap(value); v.Field != nil {
		switch {
		case v.Shape == tree.Single:
			return [...]string{
				wire.Signed: numberMember, wire.Unsigned: numberMember, wire.Float: numberMember,
				wire.Bool: boolMember, wire.String: stringMember, wire.Bytes: noMember, wire.Message: "",
			}[v.Field.Class]
		case v.Field.IsMap():
			return structMember
		}
		return listMember
	}
	switch x := reflect.ValueOf(value); {
	case x.CanInt() || x.CanUint() || x.CanFloat():
		return numberMember
	case x.Kind() == reflect.Bool:
		return boolMember
	case x.Kind() == reflect.String && x.Type() != reflect.TypeFor[json.Number](): // which would turn into text
		return stringMember
	case argument.IsBytes(reflect.TypeOf(value)):
		return noMember
	case x.Kind() == reflect.Map:
		return structMember
	case x.Kind() == reflect.Slice || x.Kind() == reflect.Array:
		return listMember
	}
	return ""
}

// withNulls returns what encoding/json gives for an object or an array, with a null
// in the place of each nil.
func withNulls(value any) any {
	switch x := value.(type) {
	case map[string]any:
		x = maps.Clone(x)
		for key, member := range x {
			if member == nil {
				x[key] = structpb.NewNullValue()
			}
		}
		return x
	case []any:
		x = slices.Clone(x)
		for i, element := range x {
			if element == nil {
				x[i] = structpb.NewNullValue()
			}
		}
		return x
	}
	return value
}
