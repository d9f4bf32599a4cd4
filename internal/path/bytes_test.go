package path_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

// The first four cases are test vectors of RFC 4648.
func TestBytesAsBase64(t *testing.T) {
	for raw, encoded := range map[string]string{"": "", "f": "Zg==", "fo": "Zm8=", "foobar": "Zm9vYmFy", "\xfb\xff": "+/8="} {
		m := must(fixture.Order(``).ToBuilder().SetField("blob", raw).SetField("flags[true]", raw).Build())
		fixture.WantGet(t, m, "blob.as(base64)", encoded)
		fixture.WantGet(t, m, "flags[*].as(base64)", []string{encoded})
		if !must(must(m.Type().Filter("blob.as(base64) == ?", encoded)).Match(m)) {
			t.Errorf("a filter does not find %q", encoded)
		}
		for _, value := range []any{encoded, dynamic.Literal(encoded)} {
			b := fixture.Order(`blob: "old" flags { key: true value: "old" }`).ToBuilder().SetField("blob.as(base64)", value).SetField("flags[*].as(base64)", value)
			fixture.WantGet(t, must(b.Build()), "blob", raw)
			fixture.WantGet(t, must(b.Build()), "flags[true]", raw)
		}
	}
}

// Protobuf's JSON takes both alphabets, with or without padding.
func TestBase64IsReadAsInJSON(t *testing.T) {
	for _, text := range []string{"+/8", "-_8=", "-_8"} {
		fixture.WantContent(t, fixture.Order(``).ToBuilder().SetField("blob.as(base64)", text), `blob: "\xfb\xff"`)
	}
	for _, c := range []struct {
		path  string
		value any
		want  error
	}{
		{"blob.as(base64)", "not base64!", dynamic.ErrValue},
		{"blob.as(base64)", "Z", dynamic.ErrValue},
		{"blob.as(base64)", 1234, dynamic.ErrValue},
		{"total.as(base64)", "Zg==", dynamic.ErrPath},
	} {
		if err := fixture.Order(``).ToBuilder().SetField(c.path, c.value).Err(); !errors.Is(err, c.want) {
			t.Errorf("%s = %v gives %v, want %v", c.path, c.value, err, c.want)
		}
	}
}

// With no schema, -1 could be an int64 or a sint64, whose bytes differ.
func TestANegativeVarintNeedsItsType(t *testing.T) {
	for _, c := range []struct {
		path  string
		value any
		want  string // "" if the write is refused
	}{
		{"1", -1, ""},
		{"1", dynamic.Literal("-1"), ""},
		{"1[*]", int32(-1), ""},
		{"1", 150, "089601"},
		{"1.as(sint64)", -1, "0801"},
		{"1.as(int64)", -1, "08 ffffffffffffffffff01"},
	} {
		m, err := untyped("0805").ToBuilder().SetField(c.path, c.value).Build()
		if c.want == "" {
			if err == nil || !strings.Contains(err.Error(), "as(sint64)") {
				t.Errorf("%s = %v gives %v, %v", c.path, c.value, m, err)
			}
		} else if got := must(must(m, err).Encode(dynamic.Binary)); !bytes.Equal(got, fixture.Unhex(c.want)) {
			t.Errorf("%s = %v gives %x, want %s", c.path, c.value, got, c.want)
		}
	}
}
