package coerce

import (
	"encoding/hex"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/typepb"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

var (
	converter = Converter{Unwrap: func(any) (tree.Value, error) { return tree.Value{}, nil }}
	wellKnown = wire.NewSchema(nil)
)

func table(name string) *wire.Table {
	t, _ := wellKnown.Exact("google.protobuf." + name)
	return t
}

func TestScalars(t *testing.T) {
	const refused = 0xbad
	for _, c := range []struct {
		kind  protoreflect.Kind
		value any
		bits  uint64
	}{
		{protoreflect.Int32Kind, int8(-1), math.MaxUint64}, // bits are extended by the sign
		{protoreflect.Int32Kind, new(7), 7},
		{protoreflect.Int32Kind, int64(1 << 31), refused},
		{protoreflect.Uint64Kind, -1, refused},
		{protoreflect.Int64Kind, "1", refused},
		{protoreflect.Int64Kind, 1.0, refused},
		{protoreflect.Int64Kind, time.Second, refused},
		{protoreflect.Int64Kind, new(time.Second), refused},
		{protoreflect.Int64Kind, (*int)(nil), refused},
		{protoreflect.FloatKind, 0.1, 0x3dcccccd}, // a float is rounded, and an integer never
		{protoreflect.FloatKind, 1 << 24, 0x4b800000},
		{protoreflect.FloatKind, 1<<24 + 1, refused},
		{protoreflect.DoubleKind, int64(1<<53 + 1), refused},
		{protoreflect.FloatKind, 1e39, refused},
		{protoreflect.BoolKind, true, 1},
		{protoreflect.BoolKind, 1, refused},
	} {
		v, err := converter.Single(wire.Scalar(c.kind), wire.Top, c.value)
		if errors.Is(err, errs.ErrValue) {
			v.Bits = refused
		}
		if v.Bits != c.bits {
			t.Errorf("%T %[1]v for %v gives %#x, %v", c.value, c.kind, v.Bits, err)
		}
	}
}

func TestMessages(t *testing.T) {
	type object = map[string]any
	url := hex.EncodeToString([]byte("type.googleapis.com/google.protobuf.Duration"))
	for _, c := range []struct {
		typ   string
		value any
		want  string // in hex, or "" for an error
	}{
		{"Field", object{"kind": "TYPE_BOOL", "jsonName": "a"}, "0808 5201 61"},
		{"Field", struct{ JSONName string }{"a"}, "5201 61"},
		{"Field", &typepb.Field{Number: 2}, "1802"},
		{"Field", object{"json_name": "a", "jsonName": "b"}, ""},
		{"Field", &typepb.Option{}, ""},
		{"Duration", 1500 * time.Millisecond, "0801 1080cab5ee01"},
		{"Timestamp", time.Second, ""},
		{"Int32Value", 5, "0805"},
		{"Value", nil, "0800"},
		{"ListValue", []any{true, "a"}, "0a02 2001 0a03 1a0161"},
		{"Struct", object{"b": false, "a": nil}, "0a07 0a0161 12020800 0a07 0a0162 12022000"},
		{"Struct", object{"a": []byte{1}}, "0a0b 0a0161 1206 1a0441513d3d"},
		{"Any", durationpb.New(time.Second), "0a2c" + url + "1202 0801"},
		{"Any", object{"@type": "type.googleapis.com/google.protobuf.Duration", "value": time.Second}, "0a2c" + url + "1202 0801"},
		{"Any", object{"@type": "x/absent"}, ""},
		{"FieldMask", object{"paths": [2]string{"a", "b"}}, "0a0161 0a0162"},
		{"FieldMask", object{"paths": "a"}, ""},
	} {
		v, err := converter.Single(table(c.typ).Self, wire.Top, c.value)
		if (err != nil) != (c.want == "") || err == nil && hex.EncodeToString(v.Data) != strings.ReplaceAll(c.want, " ", "") {
			t.Errorf("%v for %s gives %x, %v", c.value, c.typ, v.Data, err)
		}
	}
}

func TestMembers(t *testing.T) {
	type (
		Inner  struct{ Packed bool }
		Hidden struct{ Absent int }
		outer  struct {
			*Inner
			Hidden  `dynpb:"-"`
			TypeURL string
			Index   int    `json:"oneofIndex,omitempty"`
			Name    string `json:"-"`
			Default string `json:"name" dynpb:"default_value"`
			_       int
		}
	)
	var got []string
	for _, m := range Members(reflect.TypeFor[outer]()) {
		f, err := m.Field(table("Field"))
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, f.Name)
	}
	if want := "packed type_url oneof_index name default_value"; strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
