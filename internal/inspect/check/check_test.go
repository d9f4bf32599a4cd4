package check_test

import (
	"errors"
	"slices"
	"testing"

	"google.golang.org/protobuf/testing/protopack"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/proof/inline"
	"github.com/dynpb/dynpb/internal/test/yard"
)

func TestWhatTheBytesGiveAway(t *testing.T) {
	typ := inline.Type(t, `message M {
		int32 n = 1; string s = 2; repeated uint32 list = 3; bool b = 4; map<string, int32> counts = 5;
		oneof pick { int32 left = 6; int32 right = 7; }
		int32 pin = 8 [debug_redact = true]; M next = 9; sint32 z = 10;
	}`)
	const fiveBillion, twoToThe32 = "\x80\xe4\x97\xd0\x12", "\x80\x80\x80\x80\x10"
	for data, want := range map[string][]string{
		"\x08" + fiveBillion:                           {"n: 5000000000 is too wide for the int32 M.n, and reads as 705032704"},
		"\x08" + twoToThe32:                            {"n: 4294967296 is too wide for the int32 M.n, and reads as 0"},
		"\x4a\x06\x08" + fiveBillion:                   {"next.n: 5000000000 is too wide for the int32 M.n, and reads as 705032704"},
		"\x1a\x06\x01" + fiveBillion:                   {"list: 5000000000 is too wide for the uint32 M.list, and reads as 705032704"},
		"\x2a\x09\x0a\x01k\x10" + fiveBillion:          {`counts["k"]: 5000000000 is too wide for the int32 M.CountsEntry.value, and reads as 705032704`},
		"\x50" + fiveBillion:                           {"z: 2500000000 is too wide for the sint32 M.z, and reads as 352516352"},
		"\x20\x07":                                     {"b: 7 is too wide for the bool M.b, and reads as true"},
		"\x40" + fiveBillion:                           {"pin: a number is too wide for the int32 M.pin"},
		"\x12\x01a\x12\x01b":                           {"s: M.s has several values but is no list, so only the last is read"},
		"\x30\x01\x38\x02":                             {"left: M.left is overridden by another member of its oneof"},
		"\x12\x01a\x12\x01a":                           nil,
		"\x4a\x02\x08\x01\x4a\x02\x20\x01":             nil, // the parts of a message merge
		"\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01": nil, // -1
	} {
		var got []string
		for problem := range inspect.Check(inline.Binary(t, typ, data)) {
			got = append(got, problem.Path+": "+problem.Err.Error())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", data, got, want)
		}
	}
}

func TestCheck(t *testing.T) {
	typ := inline.Type(t, `syntax = "proto2"; message M { required int32 id = 1; repeated google.protobuf.Any all = 2; }`)
	data := protopack.Message{yard.Nested(2, yard.Str(1, "x/Absent")), yard.Nested(2, yard.Str(1, "x/M"), yard.Str(2, "\x08")), yard.Nested(2, yard.Str(1, "x/M"), yard.Nested(2, yard.Integer(9, 1)))}.Marshal()
	want := []struct {
		kind error
		path string
	}{{dynamic.ErrRequired, "id"}, {dynamic.ErrUnresolved, "all[0]"}, {dynamic.ErrMalformed, "all[1].as(M).id"}, {dynamic.ErrUnknownField, "all[2].as(M)"}}
	got := slices.Collect(inspect.Check(inline.Binary(t, typ, string(data))))
	if len(got) != len(want) {
		t.Fatalf("got %v", got)
	}
	for i, e := range got {
		if !errors.Is(e, want[i].kind) || e.Path != want[i].path {
			t.Errorf("got %v, want %v", e, want[i])
		}
	}
	if got := slices.Collect(inspect.Check(nil)); len(got) != 1 || !errors.Is(got[0], dynamic.ErrValue) {
		t.Errorf("for nil, got %v", got)
	}
}
