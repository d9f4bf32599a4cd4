package convert_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/inline"
)

func TestConvert(t *testing.T) {
	const (
		proto2  = `syntax = "proto2"; `
		item    = `message M { repeated Item items = 1; } message Item { string sku = 1; }`
		renamed = `message M { repeated Item items = 1; } message Item { string code = 2; }`
		colours = `message M { E e = 1; } enum E { NONE = 0; RED = 1; }`
		holder  = `message M { google.protobuf.Any a = 1; } `
		payload = `a { [type.googleapis.com/P] { n: 3 } }`
	)
	options := func(o ...dynamic.Option) []dynamic.Option { return o }
	for _, c := range []struct {
		name, from, text, to string
		options              []dynamic.Option
		// want is the result in text format, or else the start of the error after its operation.
		want string
		kind error
	}{
		{"by name", `message M { int32 a = 1; string b = 2; }`, `a: -1 b: "x"`, `message M { string b = 1; sint64 a = 2; }`, nil, `a: -1 b: "x"`, nil},
		{"a rename inside a Struct", `message M { Item a = 1; Item b = 2; } message Item { string sku = 1; }`, `a { sku: "a" }`,
			`message M { google.protobuf.Struct a = 1; Item b = 2; } message Item { string sku = 1; }`,
			options(dynamic.Rename("Item.sku", "")), "at a: it becomes a google.protobuf.Struct as a whole", dynamic.ErrValue},
		{"a misspelt rename in a payload", holder + `message P { int32 n = 1; }`, payload, holder + `message P { int32 m = 1; }`,
			options(dynamic.Rename("P.n", "k"), dynamic.DiscardUnknown()), `cannot rename "P.n", since the new type has no "k"`, dynamic.ErrName},
		{"two spellings of one rename", item, ``, renamed, options(dynamic.Rename("Item.sku", "code"), dynamic.Rename("sku", "")), `"sku" is renamed in two ways`, dynamic.ErrAmbiguous},
		{"unset stays unset", `message M { int32 a = 1; }`, `a: 0`, `message M { optional int32 a = 1; }`, nil, ``, nil},
		{"a zero that is renumbered", colours, ``, `message M { E e = 1; } enum E { UNKNOWN = 0; NONE = 1; }`, nil, `e: NONE`, nil},
		{"a zero that is lost", colours, ``, `message M { E e = 1; } enum E { UNKNOWN = 0; }`, nil, `at e: the new enum E does not have "NONE"`, dynamic.ErrUnknownField},
		{"a zero that is renamed", colours, ``, `message M { E e = 1; } enum E { UNKNOWN = 0; }`, options(dynamic.Rename("NONE", "UNKNOWN")), ``, nil},
		{"a zero beside a default", `message M { int32 a = 1; string b = 2; int32 c = 3; }`, `c: 1`,
			proto2 + `message M { optional int32 a = 1 [default = 5]; optional string b = 2 [default = "x"]; optional int32 c = 3; }`, nil, `a: 0 b: "" c: 1`, nil},
		{"a whole float", `message M { float a = 1; float b = 2; }`, `a: 123456792 b: 1073741824`, `message M { int32 a = 1; double b = 2; }`, nil, `a: 123456792 b: 1073741824`, nil},
		{"a whole double", `message M { google.protobuf.Value a = 1; }`, `a { number_value: 1152921504606846976 }`, `message M { int64 a = 1; }`, nil, `a: 1152921504606846976`, nil},
		{"a whole double rounded", `message M { double a = 1; }`, `a: 1073741800`, `message M { float a = 1; }`, nil, "at a: 1073741800 would be rounded", dynamic.ErrValue},
		{"too wide", `message M { repeated int64 a = 1; }`, `a: [1, 5000000000]`, `message M { repeated int32 a = 1; }`, nil, "at a[1]: 5000000000 does not fit the new int32", dynamic.ErrValue},
		{"secret", `message M { map<string, int64> a = 1 [debug_redact = true]; }`, `a { key: "k" value: -1 }`, `message M { map<string, uint64> a = 1; }`, nil, "at a[*]: this value of int64 does not fit", dynamic.ErrValue},
		{"same digits", `message M { double a = 1; }`, `a: 0.1`, `message M { float a = 1; }`, nil, `a: 0.1`, nil},
		{"rounded", `message M { int32 a = 1; }`, `a: 16777217`, `message M { float a = 1; }`, nil, "at a: 16777217 would be rounded", dynamic.ErrValue},
		{"rounded from a string", `message M { string a = 1; }`, `a: "16777217"`, `message M { float a = 1; }`, nil, `at a: "16777217" would be rounded`, dynamic.ErrValue},
		{"rounded to a double", `message M { string a = 1; }`, `a: "9007199254740993"`, `message M { double a = 1; }`, nil, `at a: "9007199254740993" would be rounded`, dynamic.ErrValue},
		{"rounded to zero", `message M { string a = 1; }`, `a: "1e-99999999999"`, `message M { float a = 1; }`, nil, `at a: "1e-99999999999" would be rounded`, dynamic.ErrValue},
		{"the same digits", `message M { repeated string a = 1; }`, `a: ["0.10", "1e3", "0.10000000149011612"]`, `message M { repeated float a = 1; }`, nil, `a: [0.1, 1000, 0.1]`, nil},
		{"a string rounded on purpose", `message M { string a = 1; }`, `a: "16777217"`, `message M { float a = 1; }`, options(dynamic.AllowRounding()), `a: 16777216`, nil},
		{"rounded on purpose", `message M { int32 a = 1; }`, `a: 16777217`, `message M { float a = 1; }`, options(dynamic.AllowRounding()), `a: 16777216`, nil},
		{"string to bytes", `message M { string a = 1; }`, `a: "abcd"`, `message M { bytes a = 1; }`, nil, `a: "abcd"`, nil},
		{"bytes that are no text", `message M { bytes a = 1; }`, `a: "\xff"`, `message M { string a = 1; }`, nil, "at a: this value of bytes does not fit", dynamic.ErrValue},
		{"to a list", `message M { string a = 1; }`, `a: "x"`, `message M { repeated string a = 1; }`, nil, `a: ["x"]`, nil},
		{"from a list", `message M { repeated string a = 1; }`, `a: ["x", "y"]`, `message M { string a = 1; }`, nil, "at a: the new a is no list", dynamic.ErrValue},
		{"into a oneof", `message M { int32 a = 1; int32 b = 2; }`, `a: 1 b: 2`, `message M { oneof o { int32 a = 1; int32 b = 2; } }`, nil, "at b: a is set too", dynamic.ErrValue},
		{"lost", item, `items { sku: "x" }`, renamed, nil, "at items[0].sku: the new Item has no field sku", dynamic.ErrUnknownField},
		{"discarded", item, `items { sku: "x" }`, renamed, options(dynamic.DiscardUnknown()), `items {}`, nil},
		{"dropped", item, `items { sku: "x" }`, renamed, options(dynamic.Rename("Item.sku", "")), `items {}`, nil},
		{"renamed", item, `items { sku: "x" }`, renamed, options(dynamic.Rename("items.sku", "code")), `items { code: "x" }`, nil},
		{"renamed to nothing there", item, ``, renamed, options(dynamic.Rename("sku", "cod")), `cannot rename "sku"`, dynamic.ErrName},
		{"two in one place", `message M { int32 a = 1; int32 b = 2; }`, `a: 1`, `message M { int32 b = 2; }`, options(dynamic.Rename("a", "b")), "both a and b", dynamic.ErrAmbiguous},
		{"enum by name", colours, `e: RED`, `message M { E e = 1; } enum E { NONE = 0; BLUE = 1; RED = 2; }`, nil, `e: RED`, nil},
		{"enum value lost", colours, `e: RED`, `message M { E e = 1; } enum E { NONE = 0; ROSE = 1; }`, nil, `at e: the new enum E does not have "RED"`, dynamic.ErrUnknownField},
		{"enum value renamed", colours, `e: RED`, `message M { E e = 1; } enum E { NONE = 0; ROSE = 1; }`, options(dynamic.Rename("E.RED", "ROSE")), `e: ROSE`, nil},
		{"required", `message M {}`, ``, proto2 + `message M { required int32 a = 1; }`, nil, "M lacks required fields: a", dynamic.ErrRequired},
		{"payload", holder + `message P { int32 n = 1; }`, payload, holder + `message P { int32 n = 2; }`, nil, payload, nil},
		{"time from text", `message M { string a = 1; }`, `a: "1970-01-01T00:01:00Z"`, `message M { google.protobuf.Timestamp a = 1; }`, nil, `a { seconds: 60 }`, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			to := inline.Type(t, c.to)
			got, err := to.Convert(inline.Text(t, inline.Type(t, c.from), c.text), c.options...)
			switch {
			case !errors.Is(err, c.kind):
				t.Errorf("got the error %v, want %v", err, c.kind)
			case err != nil && !strings.HasPrefix(err.Error(), "Convert: "+c.want):
				t.Errorf("got %q, want %q", err, c.want)
			case err == nil && !got.Equal(inline.Text(t, to, c.want)):
				t.Errorf("got %v, want %s", got, c.want)
			}
		})
	}
}

func TestAnUnknownFieldIsKeptWhileItsNumberIsFree(t *testing.T) {
	const unknown = "\x48\x07"
	m := inline.Binary(t, inline.Type(t, `message M { int32 a = 1; }`), "\x08\x01"+unknown)
	for _, source := range []string{`message M { int32 a = 1; }`, `message M { int32 a = 2; }`} {
		if got, err := inline.Type(t, source).Convert(m); err != nil || string(got.UnknownFields()) != unknown {
			t.Errorf("%s: got %v, %v", source, got, err)
		}
	}
	if got, err := inline.Type(t, `message M { int32 a = 1; int32 b = 9; }`).Convert(m); !errors.Is(err, dynamic.ErrUnknownField) {
		t.Errorf("got %v, %v", got, err)
	}
}
