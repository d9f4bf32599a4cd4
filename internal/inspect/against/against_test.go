package against_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/proof/inline"
)

// The new readings follow from the specification of the wire format.
func TestWhatANewSchemaDoes(t *testing.T) {
	const proto2 = `syntax = "proto2"; `
	m := func(fields string) string { return "message M { " + fields + " } " }
	for _, c := range []struct{ from, text, to, want string }{
		{m(`int64 a = 1;`), `a: 5000000000`, m(`int32 a = 1;`), `altered a ×1: int64 becomes int32: 5000000000 → 705032704`},
		{m(`int64 a = 1;`), `a: 5`, m(`int32 a = 1;`), ``},
		{m(`int32 a = 1;`), `a: 7`, m(`sint32 a = 1;`), `altered a ×1: int32 becomes sint32: 7 → -4`},
		{m(`repeated int64 a = 1;`), `a: [1, -1, -2]`, m(`repeated uint64 a = 1;`), `altered a ×2: list of int64 becomes list of uint64: -1 → 18446744073709551615`},
		{m(`repeated string a = 1;`), `a: ["a", "b"]`, m(`string a = 1;`), `lost a ×1: list of string becomes string: ["a", "b"] → "b"`},
		{m(`repeated string a = 1;`), `a: ["a"]`, m(`string a = 1;`), ``},
		{m(`repeated int32 a = 1;`), `a: [1]`, m(`int32 a = 1;`), `lost a ×1: list of int32 becomes int32: [1]`},
		{m(`float a = 1;`), `a: 1.5`, m(`double a = 1;`), `lost a ×1: float becomes double: 1.5`},
		{m(`string a = 1;`), `a: "x"`, m(`bytes a = 1;`), ``},
		{m(`bytes a = 1;`), `a: "\xff"`, m(`string a = 1;`), `unreadable a ×1: bytes becomes string: 0xff`},
		{m(`bytes a = 1;`), `a: "\x10\x01"`, m(`M a = 1; int32 n = 2;`), ``},
		{m(`bytes a = 1;`), `a: "\x10\x00"`, m(`M a = 1;`), `altered a ×1: bytes becomes M: 0x1000 → { 2: 0 (unknown) }`},
		{m(`string a = 1;`), `a: "x"`, m(`M a = 1;`), `unreadable a ×1: string becomes M: "x"`},
		{m(`string a = 1; int32 b = 2;`), `a: "x"`, m(`string name = 1;`), `renamed a ×1: to name: `},
		{m(`string a = 1;`), `a: "x"`, m(`string a = 2;`), `lost a ×1: its number changes from 1 to 2: "x"`},
		{m(`int32 a = 1; int32 b = 2;`), `a: 1`, m(`int32 a = 2; int32 b = 1;`), `altered a ×1: field 1 is read as b: 1`},
		{m(`int32 a = 1; int32 b = 2;`), `a: 1 b: 2`, m(`oneof o { int32 a = 1; int32 b = 2; }`), `lost a ×1: b overrides it in the oneof o: 1`},
		{m(`repeated M a = 1; int32 n = 2;`), `a {} a { n: 3 }`, m(`repeated M a = 1;`), `lost a[1].n ×1: field 2 is gone: 3`},
		{m(`repeated M a = 1;`), `a {} a {}`, m(`M a = 1;`), `altered a ×2: list of M becomes M, so the elements merge: {}`},
		{m(`map<string, int32> a = 1;`), `a { key: "k" value: 7 }`, m(`map<string, sint32> a = 1;`), `altered a["k"] ×1: int32 becomes sint32: 7 → -4`},
		{m(`map<string, int32> a = 1;`), `a { key: "k" value: 7 }`, m(`map<string, sint32> a = 1 [debug_redact = true];`), `altered a[*] ×1: int32 becomes sint32: `},
		{m(`map<string, int32> a = 1;`), `a { key: "k" value: 7 }`, m(`repeated P a = 1;`) + `message P { string key = 1; int32 value = 2; }`, ``},
		{m(`map<string, M> a = 1; repeated M b = 2; int32 n = 3;`), `a { key: "k" value { b { n: 7 } } }`, m(`repeated P a = 1; repeated M b = 2;`) + `message P { string key = 1; M value = 2; }`, `lost a ×1: in value.b[*].n, field 3 is gone: 7`},
		{m(`repeated M a = 1; int32 n = 2;`), `a { n: 7 }`, m(`repeated M a = 1; sint32 n = 2 [debug_redact = true];`), `altered a[*].n ×1: int32 becomes sint32: `},
		{m(`E a = 1;`) + `enum E { Z = 0; A = 1; }`, `a: A`, m(`E a = 1;`) + `enum E { Z = 0; B = 1; }`, `renamed a ×1: the enum E changes: A → B`},
		{m(`E a = 1;`) + `enum E { Z = 0; A = 1; }`, ``, m(`E a = 1;`) + `enum E { A = 0; Z = 1; }`, `altered a ×1: it is unset, and its default changes: Z → A`},
		{m(`E a = 1;`) + `enum E { Z = 0; A = 1; }`, `a: A`, proto2 + m(`optional E a = 1;`) + `enum E { Z = 0; }`, `lost a ×1: the enum E changes: A`},
		{m(`M a = 1; string p = 2 [debug_redact = true];`), `a { p: "x" }`, m(`string a = 1;`), `altered a ×1: M becomes string: `},
		{m(`bytes a = 1;`), `a: "\x12\x01x\x18\x00"`, m(`M a = 1; string p = 2 [debug_redact = true];`), `altered a ×1: bytes becomes M: `},
		{m(``), ``, proto2 + m(`required int32 a = 1;`), `unreadable a ×1: it is required, and not set: `},
		{m(`google.protobuf.Any a = 1;`) + `message P {}`, `a { [x.y/P] {} }`, m(`google.protobuf.Any a = 1;`), `lost a ×1: the type P is gone: `},
		{m(`google.protobuf.Any a = 1; int32 n = 2;`), `a { [x.y/M] { n: 1 } }`, m(`google.protobuf.Any a = 1;`), `lost a.as(M).n ×1: field 2 is gone: 1`},
	} {
		var got []string
		for e := range inspect.Against(inline.Text(t, inline.Type(t, c.from), c.text), inline.Type(t, c.to)) {
			got = append(got, fmt.Sprintf("%v %s ×%d: %s: %s", e.Fate, e.Path, e.Count, e.Cause, e.Example))
		}
		if strings.Join(got, "\n") != c.want {
			t.Errorf("%s → %s\ngot  %q\nwant %q", c.from, c.to, got, c.want)
		}
	}
}
