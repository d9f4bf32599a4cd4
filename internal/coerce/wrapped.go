package coerce

import (
	"encoding/base64"
	"encoding/json"
	"reflect"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// These are the names of the fields of a google.protobuf.Value. bytesMember is no field: it stands for bytes, which
// JSON lacks.
const (
	nullMember, numberMember, stringMember = "null_value", "number_value", "string_value"
	boolMember, structMember, listMember   = "bool_value", "struct_value", "list_value"
	bytesMember                            = "bytes"
)

// wrapped returns the fields of a wrapper, a Struct, a ListValue or a Value, if value is the plain Go value that
// such a message stands for, as an int is for an Int32Value. Otherwise it returns nil.
func (c *Converter) wrapped(t *wire.Table, value any) map[string]any {
	if !t.WellKnown.Wraps() {
		return nil
	}
	if t.WellKnown == wire.JSONValue {
		// These two types are converted as structpb.NewValue converts them.
		switch x := value.(type) {
		case json.Number:
			return map[string]any{numberMember: Literal{Text: string(x)}}
		case []byte:
			return map[string]any{stringMember: base64.StdEncoding.EncodeToString(x)}
		}
	}
	member, isMessage := c.memberFor(value)
	switch {
	case member == "":
	case t.WellKnown == wire.JSONValue && member == nullMember:
		return map[string]any{member: 0}
	case t.WellKnown == wire.JSONValue && member != bytesMember:
		return map[string]any{member: value}
	case isMessage || member == nullMember:
	case t.WellKnown == wire.Struct && member == structMember, t.WellKnown == wire.ListValue && member == listMember,
		t.WellKnown == wire.Wrapper && member != structMember && member != listMember:
		return map[string]any{t.Fields[0].Name: value}
	}
	return nil
}

var messageMembers = map[protoreflect.FullName]string{"google.protobuf.Struct": structMember, "google.protobuf.ListValue": listMember}

// memberFor returns the field of a google.protobuf.Value that could hold value, or
// "" if none could, and whether value is a message already.
func (c *Converter) memberFor(value any) (member string, isMessage bool) {
	switch v, err := c.Unwrap(value); {
	case err != nil:
		return "", false
	case v.Field == nil:
		return memberForForeign(value)
	case v.IsMessage():
		return messageMembers[v.Table().Desc.FullName()], true
	case v.Shape != tree.Single && v.Field.IsMap():
		return structMember, false
	case v.Shape != tree.Single:
		return listMember, false
	case v.Field.Enum != nil && v.Field.Enum.Null:
		return nullMember, false
	case v.Field.Class == wire.Bool:
		return boolMember, false
	case v.Field.Class == wire.String:
		return stringMember, false
	case v.Field.Class == wire.Bytes:
		return bytesMember, false
	}
	return numberMember, false
}

// memberForForeign is memberFor for a value that is not of one of package dynamic's types.
func memberForForeign(value any) (member string, isMessage bool) {
	switch x := value.(type) {
	case nil, structpb.NullValue:
		return nullMember, false
	case json.Number: // as a Go string, it would otherwise be taken for text
		return "", false
	case proto.Message:
		m := reflected.Reflect(x)
		if errs.IsNil(x) || m == nil || !m.IsValid() {
			return "", true
		}
		return messageMembers[m.Descriptor().FullName()], true
	}
	return memberForKind(value), false
}

func memberForKind(value any) string {
	switch x := reflect.ValueOf(value); {
	case x.CanInt() || x.CanUint() || x.CanFloat():
		return numberMember
	case x.Kind() == reflect.Bool:
		return boolMember
	case x.Kind() == reflect.String:
		return stringMember
	case errs.IsBytes(x.Type()):
		return bytesMember
	case x.Kind() == reflect.Map:
		return structMember
	case x.Kind() == reflect.Slice || x.Kind() == reflect.Array:
		return listMember
	}
	return ""
}
