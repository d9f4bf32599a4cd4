package proof

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/documents"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
	"github.com/dynpb/dynpb/schema"
)

// clashingNames are alike enough that fields and their JSON names often clash.
var clashingNames = []string{"foo_bar", "fooBar", "FooBar", "foo__bar", "a", "b", "value", "id", "trace_id"}

// randomSchema returns a message M whose fields have those names.
func randomSchema(maker *sample.Maker) string {
	types := []string{"int32", "sint64", "uint64", "bool", "double", "string", "bytes", "bytes", "E", "M", "google.protobuf.BytesValue", "google.protobuf.Int64Value"}
	var text strings.Builder
	text.WriteString(`syntax = "proto2"; import "google/protobuf/wrappers.proto"; enum E { ZERO = 0; ONE = 1; } message M {`)
	for i, n := range maker.Perm(len(clashingNames))[:2+maker.IntN(5)] {
		declaration := fmt.Sprintf(sample.Pick(maker, []string{"optional %s", "optional %s", "repeated %s", "map<int32, %s>"}), sample.Pick(maker, types))
		fmt.Fprintf(&text, "\n%s %s = %d", declaration, clashingNames[n], i+1)
		if maker.OneIn(4) {
			fmt.Fprintf(&text, " [json_name = %q]", sample.Pick(maker, clashingNames))
		}
		text.WriteString(";")
	}
	return text.String() + "}"
}

func TestJSONReadsBackUnderEveryOption(t *testing.T) {
	t.Parallel()
	flags := []dynamic.Option{dynamic.ProtoNames(), dynamic.EmitDefaults(), dynamic.EnumNumbers(), dynamic.Int64Numbers(), dynamic.Pretty()}
	written, refused := 0, 0
	for seed := range 120 {
		maker := sample.Seeded(seed)
		maker.Large = false
		source := randomSchema(maker)
		loader := schema.Loader{FS: fstest.MapFS{"m.proto": {Data: []byte(source)}}, Paths: []string{"m.proto"}}
		set, err := loader.Load(t.Context())
		if err != nil {
			continue // protoc refuses some clashes too
		}
		typ := must(dynamic.NewResolver(set.Files()...).Type("M"))
		m := documents.WithoutUnknown(decode(typ, maker.Message(typ.Descriptor(), 2).Encode()))
		for chosen := range 1 << len(flags) {
			var options []dynamic.Option
			for i, flag := range flags {
				if chosen>>i&1 != 0 {
					options = append(options, flag)
				}
			}
			hex := dynamic.Hex(sample.Pick(maker, clashingNames))
			if _, err := typ.Default().Encode(dynamic.JSON, hex); err != nil {
				hex = dynamic.Option{}
			}
			document, err := m.Encode(dynamic.JSON, append(options, hex)...)
			if errors.Is(err, dynamic.ErrValue) {
				refused++
				continue
			}
			written++
			back, backErr := typ.Decode(dynamic.JSON, document, hex)
			if err := errors.Join(err, backErr); err != nil || !back.Equal(m) {
				t.Fatalf("seed %d: %s\n%s\nreads back as %v, %v", seed, source, document, back, err)
			}
		}
	}
	if refused == 0 || written < 4*refused {
		t.Errorf("%d were written and %d refused", written, refused)
	}
}

func TestClashingNamesKeepTheirValues(t *testing.T) {
	const source = `syntax = "proto2";
		message M { optional int32 foo_bar = 1; optional int32 fooBar = 2; }
		message N { optional int32 a = 1 [json_name = "b"]; optional int32 b = 2 [json_name = "c"]; }`
	loader := schema.Loader{FS: fstest.MapFS{"m.proto": {Data: []byte(source)}}, Paths: []string{"m.proto"}}
	types := dynamic.NewResolver(must(loader.Load(t.Context())).Files()...)
	_, err := decode(must(types.Type("M")), unhex("0801 1002")).Encode(dynamic.JSON)
	wantError(t, err, dynamic.ErrValue, "fooBar back as the field foo_bar")
	if got := must(decode(must(types.Type("N")), unhex("0801 1002")).Encode(dynamic.JSON, dynamic.ProtoNames())); !bytes.Equal(got, []byte(`{"a":1,"c":2}`)) {
		t.Errorf("got %s", got)
	}
}
