package schema_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/internal/test/testenv"
	"github.com/dynpb/dynpb/schema"
)

// numbered repeats a format with the numbers from 1 to n.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}

func TestRulesOfEdition2026AsProtoc(t *testing.T) {
	t.Parallel()
	const (
		legacy   = "option features.enforce_naming_style = STYLE_LEGACY;"
		noLimits = "option features.enforce_proto_limits = LEGACY_NO_EXPLICIT_LIMITS;"
	)
	fields := func(n int) string { return numbered(n, "int32 f%d = %[1]d;") }
	protoc := testenv.Program(t, "protoc-36")
	for _, source := range []string{
		`package a_b.v1; message ABC { int32 g1_h = 1; map<int32, ABC> m_n = 2; int32 has_x = 3; } enum E { E_A1 = 0; } service S { rpc Get(ABC) returns (ABC); }`,
		`package A;`, `package a.b_1;`, `package a_.b;`, `message m {}`, `message M_x {}`, `enum E { a = 0; }`, `enum E { A_1 = 0; }`,
		`message M { int32 a__b = 1; }`, `message M { oneof O { int32 a = 1; } }`, `message M {} service S { rpc get(M) returns (M); }`,
		legacy + `message m { int32 X = 1; }`,
		`message M { oneof O {` + legacy + `int32 A = 1; } }`,
		`message M { int32 x = 1; int32 has_x = 2; }`, `message M { int32 descriptor = 1; }`,
		`message M { oneof o { int32 a = 1; } int32 o_value = 2; }`,
		`message M { int32 x = 1; extensions 2; } extend M { int32 clear_x = 2; }`,
		`message M { option features.enforce_naming_style = STYLE2024; int32 x = 1; int32 has_x = 2; }`,

		`message M {` + fields(1500) + `}`, `message M {` + fields(1501) + `}`, `message M {` + noLimits + fields(1501) + `}`,
		`message M { oneof o {` + fields(1201) + `} }`,
		`message M {` + numbered(1001, "oneof o%d { int32 f%[1]d = %[1]d; }") + `}`,
		`enum E { A = 0;` + numbered(1700, "A%d = %[1]d;") + `}`,

		`import "b.proto"; message M { Open a = 1; Space.E e = 2; }`,
		`import "b.proto"; message M { map<int32, Closed> a = 1; }`,
		`import "b.proto"; service S { rpc Get(Open) returns (Closed); }`,
		`import "b.proto"; extend Closed { int32 a = 1; }`,
		`import "c.proto"; message M { Chosen a = 1; }`,
		`message M { export message N {} }`, `message M { export enum E { A = 0; } }`,
		`option features.default_symbol_visibility = EXPORT_TOP_LEVEL; message M { export message N {} }`,
		`option cc_enable_arenas = false;`,
	} {
		dir := tree{
			"a.proto": `edition = "2026"; ` + source,
			"b.proto": `edition = "2026"; export message Open {} message Closed { extensions 1; } local message Space { export enum E { A = 0; } reserved 1 to max; }`,
			"c.proto": `edition = "2026"; option features.default_symbol_visibility = EXPORT_ALL; message Chosen {}`,
		}.write(t)
		refusal, theirs := exec.Command(protoc, "-I", dir, "a.proto", "-o", os.DevNull).CombinedOutput()
		set, err := (&schema.Loader{Paths: []string{dir + "/a.proto"}, Lenient: true, DiscardComments: true}).Load(t.Context())
		if warnings := set.Warnings(); (err != nil || len(warnings) > 0) != (theirs != nil) {
			t.Errorf("%.200s\nprotoc: %s\nours: %v, %v", source, refusal, err, warnings)
		}
	}

	loader := &schema.Loader{Paths: []string{"."}, FS: tree{"a.proto": `edition = "2026"; message M { int32 descriptor = 1; }`}.fs()}
	_, err := loader.Load(t.Context())
	wantError(t, err, "a.proto:1:37: by the rules of edition 2026, descriptor is a name", `1 | edition = "2026";`)
	loader.Lenient = true
	message(t, load(t, loader), "M")
}
